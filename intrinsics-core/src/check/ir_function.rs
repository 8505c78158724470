//! Checking a function of IR: the Rust signature against its `define`, and each call in it.

use super::Checker;
use super::function_types::lower_function;
use super::judge::Judgement;
use crate::{
    Bypass, Caster, Fault, Place, Report, RustSignature, Signature, Target, Verdict, bypass,
};

impl Checker {
    /// The report on a function whose signature is that of the `define`.
    pub fn ir_form(&self, name: &str, defined: &Signature, target: &Target) -> Report {
        let judgement = Judgement { verdict: Verdict::Ok, expected: Some(defined.clone()) };
        self.report(name, Some(defined), target, judgement)
    }

    /// The report on a function of IR of which nothing is known but this reason.
    pub fn unread_ir(&self, name: &str, reason: &str, target: &Target) -> Report {
        self.report(name, None, target, Judgement::unresolved(reason.to_owned()))
    }

    /// Like [`Checker::check_bodiless`], with the `define` in place of an intrinsic.
    pub fn check_ir_signature(
        &self,
        name: &str,
        defined: &Signature,
        signature: &RustSignature,
        target: &Target,
    ) -> Report {
        let form = self.ir_form(name, defined, target);
        let lowered = match lower_function(signature, &[], &form) {
            Ok(lowered) => lowered,
            Err(error) => return form.unresolved_for(error.to_string()),
        };
        let verdict = match bypass::plan(&lowered, defined, target.arch()) {
            Ok(casts) if casts.is_empty() => Verdict::Ok,
            Ok(casts) => Verdict::Bypass(Bypass { casts, caster: None }),
            Err(faults) => form.mismatch(faults),
        };
        Report { declared: Some(lowered), verdict, ..form }
    }

    /// The report on a call in IR, where nothing stands in for a type.
    pub fn check_ir_call(&self, link_name: &str, signature: &Signature, target: &Target) -> Report {
        let mut report = self.check_lowered(link_name, signature, target);
        if let Verdict::Bypass(bypass) = &report.verdict
            && bypass.caster != Some(Caster::AutoUpgrade)
            && let Some(expected) = &report.expected
        {
            report.verdict = report.mismatch(differences(signature, expected));
        }
        report
    }
}

impl Report {
    /// This report, for a declaration whose own types are not known for `reason`.
    #[must_use]
    pub fn unresolved_for(self, reason: String) -> Self {
        Self { declared: None, verdict: Verdict::Unresolved { reason, deprecation: None }, ..self }
    }
}

/// Each type that differs between two signatures of one arity.
fn differences(declared: &Signature, expected: &Signature) -> Vec<Fault> {
    let params = declared.params.iter().zip(&expected.params).enumerate();
    let params = params.map(|(index, types)| (Place::Param(index), types));
    let mut faults = Vec::new();
    for (place, (declared, expected)) in
        params.chain([(Place::Result, (&declared.result, &expected.result))])
    {
        if declared != expected {
            faults.push(Fault::Type {
                place,
                declared: declared.clone(),
                expected: expected.clone(),
            });
        }
    }
    faults
}
