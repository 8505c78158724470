//! Checking a function of IR: the Rust signature against its `define`, and each call in it.

use super::Checker;
use super::bodiless::Function;
use super::judge::Judgement;

use crate::{
    Bypass, Caster, Fault, Mismatch, Place, Report, RustSignature, Signature, Target, Verdict,
    bypass,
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
        signature: Result<&RustSignature, String>,
        target: &Target,
    ) -> Report {
        let form = self.ir_form(name, defined, target);
        let lowered =
            signature.and_then(|it| Function { signature: it, constants: &[] }.lower(&form));
        let verdict = match lowered.as_ref().map(|it| bypass::plan(it, defined, target.arch())) {
            Ok(Ok(casts)) if casts.is_empty() => Verdict::Ok,
            Ok(Ok(casts)) => Verdict::Bypass(Bypass { casts, caster: None }),
            Ok(Err(faults)) => {
                let fitting = form.expected.clone();
                Verdict::SignatureMismatch(Mismatch { fitting, faults, ..Mismatch::default() })
            }
            Err(reason) => Verdict::Unresolved { reason: reason.clone(), deprecation: None },
        };
        Report { declared: lowered.ok(), verdict, ..form }
    }

    /// The report on a call in IR, where nothing stands in for a type.
    pub fn check_ir_call(&self, link_name: &str, signature: &Signature, target: &Target) -> Report {
        let mut report = self.check_lowered(link_name, signature, target);
        if matches!(&report.verdict, Verdict::Bypass(it) if it.caster != Some(Caster::AutoUpgrade))
        {
            let types =
                |it: &Signature| [&it.params[..], std::slice::from_ref(&it.result)].concat();
            let pairs = report.expected.iter().flat_map(types).zip(types(signature)).enumerate();
            let faults = pairs.filter(|(_, (a, b))| a != b).map(|(index, (expected, declared))| {
                let place = if index < signature.params.len() {
                    Place::Param(index)
                } else {
                    Place::Result
                };
                Fault::Type { place, declared, expected }
            });
            let (fitting, faults) = (report.expected.clone(), faults.collect());
            report.verdict =
                Verdict::SignatureMismatch(Mismatch { fitting, faults, ..Mismatch::default() });
        }
        report
    }
}
