//! From Rust's types to the LLVM types that rustc gives them in a call to an intrinsic.
//!
//! A type is first laid out as rustc lays it out, because the LLVM type shows the order of its
//! fields, its padding, and whether it travels in registers.

mod calculator;
mod enums;
mod error;
mod layout;
mod llvm_type;
mod rust_type;
mod structs;
mod unions;
mod vectors;

use intrinsics_db::{Signature, Type};

use crate::Target;
use calculator::Calculator;
pub use error::{LayoutError, LowerError};
pub use rust_type::{EnumRepr, FloatType, IntType, Pointee, Repr, ReprKind, RustType};

/// The signature of a function in an `extern "unadjusted"` block.
///
/// ```
/// use intrinsics_core::{FloatType, RustSignature, RustType, Target};
///
/// let vector = RustType::simd(FloatType::F32, 4);
/// let signature = RustSignature::new([RustType::UNIT, vector.clone(), RustType::Bool], vector);
/// let lowered = signature.lower(&Target::builtin("wasm32-unknown-unknown").unwrap())?;
/// assert_eq!(lowered.signature.to_string(), "<4 x float> (<4 x float>, i1)");
/// assert_eq!(lowered.origins, [1, 2]);
/// # Ok::<(), intrinsics_core::LowerError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RustSignature {
    /// The fixed parameters.
    pub params: Vec<RustType>,
    /// What it returns; [`RustType::UNIT`] if that is not written.
    pub result: RustType,
    /// Whether the parameters end in `...`.
    pub variadic: bool,
}

/// A signature as LLVM sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LoweredSignature {
    /// The LLVM function type.
    pub signature: Signature,
    /// For each LLVM parameter, the index of its Rust parameter. Zero-sized ones have none.
    pub origins: Vec<usize>,
}

impl RustSignature {
    /// A signature that is not variadic.
    pub fn new(params: impl IntoIterator<Item = RustType>, result: RustType) -> Self {
        Self { params: params.into_iter().collect(), result, variadic: false }
    }

    /// The function type that rustc declares for it under an `llvm.*` link name.
    pub fn lower(&self, target: &Target) -> Result<LoweredSignature, LowerError> {
        let lower =
            |ty: &RustType, param| ty.lower(target).map_err(|reason| LowerError { param, reason });
        let (mut params, mut origins) = (Vec::new(), Vec::new());
        for (index, param) in self.params.iter().enumerate() {
            let ty = lower(param, Some(index))?;
            if ty != Type::Void {
                params.push(ty);
                origins.push(index);
            }
        }
        let result = lower(&self.result, None)?;
        let signature = Signature { result, params, variadic: self.variadic };
        Ok(LoweredSignature { signature, origins })
    }
}

impl RustType {
    /// The LLVM type of a parameter or a result of this type; `void` if it has no size.
    pub fn lower(&self, target: &Target) -> Result<Type, LayoutError> {
        let calculator = Calculator::new(target);
        match self {
            Self::Scalable { .. } => calculator.scalable(self),
            Self::ScalableTuple(fields) => calculator.scalable_tuple(fields),
            _ => Ok(calculator.layout(self)?.immediate_type(target.layout())),
        }
    }
}
