//! From what the source says of a shim to the Rust that the attribute pastes.

use crate::lock::{Linked, ShimCode, ShimRequest};
use intrinsics_core::Report;

use crate::generate::{Error, Part, Plan, Shim};

impl Plan {
    /// The plan for one form of a request's intrinsic.
    #[doc(hidden)]
    pub fn requested(request: &ShimRequest, form: &Report) -> Result<Self, Error> {
        let signature = form.declared.as_ref();
        let mut plan =
            Self::new(form, signature.ok_or(Error::refused("its signature is not known"))?)?;
        if let Some(text) = &request.ir {
            plan.set_ir(request, text, form)?;
        }
        for (immediate, (name, values)) in plan.immediates.iter_mut().zip(&request.constants) {
            // x86's back end does not check a tile or a scale. A whole byte may be written as signed.
            if let (Some(given), Some(known)) = (values, &immediate.values)
                && request.link_name.starts_with("llvm.x86.")
                && known.count() < 256
                && given.iter().take(256).any(|it| !known.contains(it.into()))
            {
                return Err(Error::Refused(format!(
                    "the range of `{name}` must be within {known}"
                )));
            }
            immediate.values = values.clone().or(immediate.values.take());
        }
        plan.choices()?;
        Ok(plan)
    }

    /// The code on a GPU, without the bitcode.
    #[doc(hidden)]
    pub fn linked_code(&self, request: &ShimRequest) -> Result<ShimCode, Error> {
        let linked = Linked { symbol: self.linked_symbol(), bitcode: Vec::new() };
        Ok(ShimCode {
            linked: Some(linked),
            ..self.code(self.linked_body(&request.constant_names())?)?
        })
    }

    fn code(&self, body: String) -> Result<ShimCode, Error> {
        let parameters = self.params.iter().map(Part::storage).collect::<Result<_, _>>()?;
        Ok(ShimCode { parameters, results: self.results.len(), body, ..ShimCode::default() })
    }
}

impl Shim {
    /// The code on a target that has `asm!`.
    #[doc(hidden)]
    pub fn code(&self, request: &ShimRequest) -> Result<ShimCode, Error> {
        let body = self.body(&request.constant_names())?;
        Ok(ShimCode { features: self.processor.needs.clone(), ..self.plan.code(body)? })
    }
}
