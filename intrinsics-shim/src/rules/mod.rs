//! Which declarations get a shim, and by which route.

mod assembly;
pub(crate) mod linked;
mod refusals;
pub(crate) mod runtime;
mod shadowing;
pub(crate) mod stated;
pub(crate) mod whole_build;

pub use self::assembly::{ASSEMBLY_ARCHITECTURES, assembly_since};
pub use self::linked::{LinkedSymbols, expect_linked};
pub use self::refusals::{illegal_result, reason_in_ir};
pub use self::runtime::runtime_misfit;
pub use self::shadowing::shadowed_on_architectures;
pub use self::stated::stated_features;
pub use self::whole_build::{WholeBuild, restrictions_of_every_shim};
use intrinsics_core::arch::{is_gpu, uncastable};
use intrinsics_core::spelling::primitive;
use intrinsics_core::{Cast, Lanes, Report, Scalar, Signature, Target, Type, ValueType};

/// How a shim gets into a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The attribute writes its assembly.
    Assembly,
    /// The build script hands its bitcode to the linker, since the target has no stable `asm!`.
    Bitcode,
}

impl Route {
    /// `None` for a target that has no shims.
    pub fn of(target: &Target) -> Option<Self> {
        match is_gpu(target.arch()) {
            true => Some(Self::Bitcode),
            false => assembly::has_assembly(target).then_some(Self::Assembly),
        }
    }

    /// The same, but also `None` if `rustc` is too old for the target's shims.
    pub fn with(rustc: intrinsics_core::RustcVersion, target: &Target) -> Option<Self> {
        Self::of(target).filter(|_| assembly_since(target.arch()).is_none_or(|it| it <= rustc))
    }
}

/// How an intrinsic is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// In a plain extern block.
    InBlock,
    /// In an extern block with `#[llvm_intrinsic]`.
    InCheckedBlock,
    /// As a function without a body.
    Bodiless,
    /// As a function whose body runs where no shim can.
    WithFallback,
}

/// Why an intrinsic can have no shim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No Rust type can carry this type.
    Uncarried(Type),
    /// Any other reason.
    Other(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Uncarried(ty) => write!(f, "no stable Rust type can carry `{ty}`"),
            Self::Other(reason) => f.write_str(reason),
        }
    }
}

/// A parameter or a result, and what the shim's caller sees in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carried {
    /// LLVM's type.
    pub expected: ValueType,
    /// The same, or its stand-in.
    pub stand_in: ValueType,
    /// What turns one into the other, if they differ.
    pub cast: Option<Cast>,
}

/// What a shim takes and returns.
#[derive(Clone, Debug)]
pub struct Interface {
    /// The parameters that are not immediates.
    pub params: Vec<Carried>,
    /// The position and the width of each immediate.
    pub immediates: Vec<(usize, u32)>,
    /// The members of the result.
    pub results: Vec<Carried>,
}

impl Interface {
    /// The interface for a report's link name with this signature, which LLVM accepts for it.
    pub fn new(report: &Report, signature: &Signature) -> Result<Self, Refusal> {
        let arch = report.target.arch();
        if let Some(reason) = refusals::reason(&report.link_name, arch) {
            return Err(Refusal::Other(reason.to_owned()));
        }
        let (constants, mut params, mut immediates) = (report.immediates(), Vec::new(), Vec::new());
        for (position, ty) in signature.params.iter().enumerate() {
            match ty.value() {
                _ if !constants.iter().any(|it| it.param == position) => {
                    params.push(carried(ty, arch)?)
                }
                Some(ValueType { lanes, element: Scalar::Int(bits @ ..=64) })
                    if lanes == Lanes::None || report.written().constants.contains(&position) =>
                {
                    immediates.push((position, bits))
                }
                _ => return Err(Refusal::Other(format!("a const parameter can't be a `{ty}`"))),
            }
        }
        let results = signature.result.parts().iter().map(|ty| carried(ty, arch));
        let mut results: Vec<_> = results.collect::<Result<_, _>>()?;
        for &(index, lane) in &report.written().masks {
            if let Some(mask) = params.iter_mut().chain(&mut results).nth(index) {
                mask.stand_in = ValueType { element: Scalar::Int(lane), ..mask.expected };
            }
        }
        let is_packed = |it: &Carried| it.cast == Some(Cast::Mask) && !it.stand_in.is_vector();
        if params.iter().chain(&results).any(is_packed)
            && report.target.data_layout().starts_with('E')
        {
            let reason = "on a big-endian target, LLVM numbers a mask's lanes from the highest bit";
            return Err(Refusal::Other(reason.to_owned()));
        }
        Ok(Self { params, immediates, results })
    }
}

fn carried(ty: &Type, arch: &str) -> Result<Carried, Refusal> {
    let expected = ty.value().ok_or_else(|| Refusal::Uncarried(ty.clone()))?;
    if let Scalar::Ptr(space) = expected.element
        && let Some(reason) = uncastable(arch, space)
    {
        return Err(Refusal::Other(format!("no plain pointer can be cast to `{ty}`: {reason}")));
    }
    let (stand_in, cast) =
        Cast::stand_in(expected).map_or((expected, None), |(ty, cast)| (ty, Some(cast)));
    let is_lane = !stand_in.is_vector() || stand_in.element != Scalar::Int(1);
    match primitive(stand_in.element) {
        Some(_) if is_lane => Ok(Carried { expected, stand_in, cast }),
        _ => Err(Refusal::Uncarried(ty.clone())),
    }
}

/// The route of the shim that replaces a declaration on `target`, if one does.
pub fn shim_route(report: &Report, declared: Declared, target: &Target) -> Option<Route> {
    let is_wanted = match declared {
        Declared::InBlock => false,
        Declared::InCheckedBlock => report.needs_shim(),
        Declared::Bodiless | Declared::WithFallback => true,
    };
    let interface = Interface::new(report, report.expected.as_ref().filter(|_| is_wanted)?).ok()?;
    // A function in an extern block has no const parameters, and stable Rust no scalable vectors.
    let has_constants = declared != Declared::InCheckedBlock || interface.immediates.is_empty();
    let mut values = interface.params.iter().chain(&interface.results);
    let is_fixed = values.all(|it| !matches!(it.stand_in.lanes, Lanes::Scalable(_)));
    Route::of(target).filter(|_| has_constants && is_fixed)
}
