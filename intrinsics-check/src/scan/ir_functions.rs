//! A function with `ir = ..`: its signature, each call in it, and whether LLVM makes a shim of it.

use intrinsics_core::{Level, Report, Target};
use intrinsics_shim::{IrFunction, Refusal, RefusalKind, Route, ShimRequest};

use super::outcome::Outcome;
use super::shim_making::{ShimMaker, falls_back_after};

/// Judges the function of IR that this maker is for.
pub(super) struct IrFunctionCheck<'a> {
    pub(super) maker: ShimMaker<'a>,
}

impl IrFunctionCheck<'_> {
    pub(super) fn outcomes(&self, targets: &[Target]) -> Vec<Outcome> {
        // Like any shim without a `cfg`, it passes if some architecture can have it.
        let is_for_each = self.maker.platforms.are_explicit()
            || !self.maker.declaration.condition().values_of("target_arch").is_empty();
        let (mut outcomes, mut refusals, mut is_made) = (Vec::new(), Vec::new(), false);
        for platform in targets.iter().filter_map(|it| self.maker.platforms.get(it)) {
            let target = platform.target;
            for request in self.maker.declaration.shim_requests(self.maker.variant, platform.cfg) {
                let parts = match request.function(target) {
                    Some(Ok(function))
                        if !is_for_each && function.origin.other_than(target.arch()).is_some() =>
                    {
                        continue;
                    }
                    Some(Ok(function)) => self.parts(&request, &function, target),
                    Some(Err(error)) => {
                        outcomes.push(self.refused(&error.into(), &request, target));
                        continue;
                    }
                    None => continue,
                };
                let has_fault = parts.iter().any(is_error) || request.check_features().is_err();
                outcomes.extend(parts);
                let may_be_first =
                    !is_made && Route::of(target).is_some() && request.is_for(target.arch());
                if self.maker.generators.options.skips_trials
                    || has_fault
                    || !(is_for_each || may_be_first)
                {
                    continue;
                }
                match self.maker.make(&request, platform) {
                    Ok(()) => is_made = true,
                    Err(refusal) if falls_back_after(self.maker.declaration, &refusal) => {}
                    Err(refusal) => refusals.push((refusal, request, target)),
                }
            }
        }
        // An architecture that LLVM was not asked about may be the one that can have it.
        let is_open = refusals.iter().any(|(refusal, ..)| refusal.kind() == RefusalKind::NoLlvm);
        for (refusal, request, target) in refusals {
            let is_excused = is_made || is_open && refusal.kind() == RefusalKind::Unsupported;
            if is_for_each || !is_excused {
                outcomes.push(self.refused(&refusal, &request, target));
            }
        }
        outcomes
    }

    /// The outcome of the signature, and one for each call.
    fn parts(&self, request: &ShimRequest, function: &IrFunction, target: &Target) -> Vec<Outcome> {
        let signature = self.maker.variant.rust_signature();
        let (name, defined) = (&request.link_name, &function.signature);
        let report = match &signature {
            Ok(written) => self.maker.checker.check_ir_signature(name, defined, written, target),
            Err(unresolved) => self
                .maker
                .checker
                .ir_form(name, defined, target)
                .unresolved_for(unresolved.reason.to_string()),
        };
        let own = Outcome {
            obstacle: signature.err().and_then(|it| it.span),
            is_call_in_ir: false,
            ..self.at(None, report)
        };
        let calls = function.calls.iter().map(|call| {
            let mut outcome = self.at(Some(call.line), call.check(self.maker.checker, target));
            outcome.variant.link_name.value = Ok(call.link_name.as_str().into());
            outcome
        });
        [own].into_iter().chain(calls).collect()
    }

    fn refused(&self, refusal: &Refusal, request: &ShimRequest, target: &Target) -> Outcome {
        let faults = refusal.findings(&request.link_name);
        let reason = Vec::from_iter(faults.iter().map(|it| it.message.as_str())).join("; ");
        let report = self.maker.checker.unread_ir(&request.link_name, &reason, target);
        Outcome { faults, ..self.at(refusal.line, report) }
    }

    /// An outcome about a part of the IR.
    fn at(&self, line: Option<usize>, report: Report) -> Outcome {
        let mut variant = self.maker.variant.clone();
        if let Some(line) = line {
            variant.link_name.span =
                self.maker.declaration.ir_line(&self.maker.variant.link_name, line);
        }
        Outcome {
            variant,
            targets: vec![report.target.clone()],
            llvm: self.maker.checker.llvm(),
            report: Ok(report),
            obstacle: None,
            is_call_in_ir: true,
            faults: Vec::new(),
        }
    }
}

/// Whether its verdict is an error by default.
fn is_error(outcome: &Outcome) -> bool {
    let lint = outcome.report.as_ref().ok().and_then(|report| report.verdict.lint());
    lint.is_some_and(|lint| lint.level() == Level::Deny)
}
