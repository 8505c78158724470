//! From what the source says of a shim to the Rust that the attribute pastes.

use intrinsics_core::Report;

use crate::code::{Linked, ShimCode};
use crate::generate::{AssemblyShim, Plan};
use crate::refusal::{Reason, Refusal};
use crate::request::ShimRequest;
use crate::rules::Carried;

impl Plan {
    /// The plan for one form of a request, in which every const parameter has its values.
    pub fn requested(request: &ShimRequest, form: &Report) -> Result<Self, Refusal> {
        let Some(signature) = &form.declared else {
            return Err(Reason::Fault("its signature is not known".to_owned()).into());
        };
        let mut plan = Self::new(form, signature)?;
        match &request.ir {
            Some(text) => plan.set_ir(request, text, form)?,
            None => plan.set_ranges(request, form)?,
        }
        plan.choices()?;
        Ok(plan)
    }

    /// Gives each immediate the values of its `range`, if it has one.
    fn set_ranges(&mut self, request: &ShimRequest, form: &Report) -> Result<(), Reason> {
        for (immediate, (_, values)) in self.immediates.iter_mut().zip(&request.constants) {
            let (Some(position), Some(values)) = (immediate.position, values) else { continue };
            if let Some(finding) = form.check_immediate_values(position, values) {
                return Err(Reason::Lint(finding.into()));
            }
            immediate.values = Some(values.clone());
        }
        Ok(())
    }

    /// The code on a GPU, without the bitcode.
    pub(crate) fn linked_code(&self, request: &ShimRequest) -> Result<ShimCode, Reason> {
        let linked = Linked { symbol: self.linked_symbol(), bitcode: Vec::new() };
        let body = self.linked_body(&request.constant_names())?;
        Ok(ShimCode { linked: Some(linked), ..self.code(body)? })
    }

    fn code(&self, body: String) -> Result<ShimCode, Reason> {
        let parameters = self.params.iter().map(Carried::storage).collect::<Result<_, _>>()?;
        Ok(ShimCode { parameters, results: self.results.len(), body, ..ShimCode::default() })
    }
}

impl AssemblyShim {
    /// The code on a target that has `asm!`.
    pub(crate) fn code(&self, request: &ShimRequest) -> Result<ShimCode, Reason> {
        let body = self.body(&request.constant_names())?;
        Ok(ShimCode { features: self.processor.needs.clone(), ..self.plan.code(body)? })
    }
}
