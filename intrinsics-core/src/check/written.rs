//! Const parameters that a function with the attribute has in place of ordinary integers.
//!
//! A *form* is one way to write an intrinsic as such a function. Each immediate is always a const
//! parameter. A function with further const parameters passes them for the intrinsic's last integers:
//! `fn shift<const N: i32>(a: [i32; 4])` calls `llvm.x86.sse2.pslli.d(a, N)`.

use intrinsics_db::{Scalar, Signature, Type, ValueType};

use crate::verdict::Report;

impl Report {
    /// The numbers of parameters and of const parameters that a function of this form has.
    pub fn arity(&self) -> (usize, usize) {
        let all = self.declared.as_ref().map_or(0, |it| it.params.len());
        let constants = self.immediates().len();
        (all.saturating_sub(constants), constants)
    }

    /// This form with as many further const parameters as give it this arity, if it has the integers.
    ///
    /// The last scalars are taken first. If they are too few, a const parameter fills every lane of a vector.
    pub fn with_arity(&self, (parameters, constants): (usize, usize)) -> Option<Self> {
        let immediates = self.immediates();
        let further = constants.checked_sub(immediates.len())?;
        let (mut scalars, mut vectors) = (Vec::new(), Vec::new());
        for (position, ty) in self.declared.as_ref()?.params.iter().enumerate().rev() {
            let Some(ty) = ty.value() else { continue };
            if immediates.iter().any(|it| it.param == position) {
                continue;
            }
            match (ty.is_vector(), ty.element) {
                (false, Scalar::Int(1 | 8..=64)) => scalars.push(position),
                (true, Scalar::Int(8..=64)) => vectors.push(position),
                _ => {}
            }
        }
        let mut form = self.clone();
        form.written.constants = scalars.into_iter().chain(vectors).take(further).collect();
        (form.arity() == (parameters, constants)).then_some(form)
    }

    /// Merges a function's parameters and const parameters into the order of the intrinsic's own.
    /// Const parameters that are too many go last.
    pub fn with_constants<T>(
        &self,
        params: impl IntoIterator<Item = T>,
        constants: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let mut params = Vec::from_iter(params);
        let mut immediates = self.immediates().into_iter();
        for constant in constants {
            match immediates.next() {
                Some(immediate) if immediate.param < params.len() => {
                    params.insert(immediate.param, constant)
                }
                _ => params.push(constant),
            }
        }
        params
    }

    /// The intrinsic's signature with the types that a function of this form writes: an integer where a
    /// const parameter fills a vector, and a vector of integers where one holds a mask.
    pub fn written_signature(&self) -> Option<Signature> {
        let mut signature = self.declared.clone()?;
        for &position in &self.written.constants {
            signature.params[position] = signature.params[position].value()?.element.into();
        }
        let passed = self.passed();
        for &(index, lane_bits) in &self.written.masks {
            let (position, mask) = passed[index];
            let vector = ValueType { element: Scalar::Int(lane_bits), ..mask.value()? }.into();
            if position < signature.params.len() {
                signature.params[position] = vector;
            } else if let Type::Struct { fields, .. } = &mut signature.result {
                fields[position - signature.params.len()] = vector;
            } else {
                signature.result = vector;
            }
        }
        Some(signature)
    }

    /// The types that a function of this form passes at run time, and then those that it gets back.
    /// Each comes with its position, which counts all of the intrinsic's parameters and then its results.
    pub fn passed(&self) -> Vec<(usize, &Type)> {
        let Some(signature) = &self.declared else { return Vec::new() };
        let immediates = self.immediates();
        let all = signature.params.iter().chain(signature.result.parts()).enumerate();
        all.filter(|(position, _)| !immediates.iter().any(|it| it.param == *position)).collect()
    }
}
