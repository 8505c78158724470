//! A function with `ir = ..`: its signature, each call in it, and whether LLVM makes a shim of it.

use intrinsics_core::{Checker, Level, OracleKind, Report, Target};
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{IrFunction, Reason, Refusal, RefusalKind, Route, ShimBuild, ShimRequest};
use intrinsics_source::{Declaration, Variant};

use super::outcome::Outcome;
use super::platforms::{Platform, Platforms};
use crate::generators::Generators;

/// One variant of a declaration, under one LLVM.
pub(super) struct IrFunctionCheck<'a> {
    pub(super) declaration: &'a Declaration,
    pub(super) variant: &'a Variant,
    pub(super) checker: &'a Checker,
    pub(super) platforms: &'a Platforms<'a>,
    pub(super) generators: &'a Generators<'a>,
}

impl IrFunctionCheck<'_> {
    pub(super) fn outcomes(&self, targets: &[Target]) -> Vec<Outcome> {
        // Like any shim without a `cfg`, it passes if some architecture can have it.
        let is_for_each = self.platforms.are_explicit()
            || !self.declaration.condition().values_of("target_arch").is_empty();
        let (mut outcomes, mut refusals, mut is_made) = (Vec::new(), Vec::new(), false);
        for platform in targets.iter().filter_map(|it| self.platforms.get(it)) {
            let target = platform.target;
            for request in self.declaration.shim_requests(self.variant, platform.cfg) {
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
                if self.generators.options.skips_trials
                    || has_fault
                    || !(is_for_each || may_be_first)
                {
                    continue;
                }
                match self.compile(&request, platform) {
                    Ok(()) => is_made = true,
                    Err(refusal) if self.falls_back_after(&refusal) => {}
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

    fn falls_back_after(&self, refusal: &Refusal) -> bool {
        self.declaration.has_fallback() && refusal.kind() == RefusalKind::Unsupported
    }

    /// The outcome of the signature, and one for each call.
    fn parts(&self, request: &ShimRequest, function: &IrFunction, target: &Target) -> Vec<Outcome> {
        let signature = self.variant.rust_signature();
        let (name, defined) = (&request.link_name, &function.signature);
        let report = match &signature {
            Ok(written) => self.checker.check_ir_signature(name, defined, written, target),
            Err(unresolved) => self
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
            let mut outcome = self.at(Some(call.line), call.check(self.checker, target));
            outcome.variant.link_name.value = Ok(call.link_name.as_str().into());
            outcome
        });
        [own].into_iter().chain(calls).collect()
    }

    /// Makes the shim as the attribute would.
    fn compile(&self, request: &ShimRequest, platform: Platform<'_>) -> Result<(), Refusal> {
        let (Platform { target, flags, .. }, checker) = (platform, self.checker);
        let session = self.platforms.session;
        session.learn_features(target, request.features.iter().map(String::as_str));
        let generator = || match self.generators.options.kind {
            OracleKind::Tables => {
                Err(Reason::NoLlvm("`--oracle tables` runs no trials".to_owned()))
            }
            _ => self.generators.of(checker.llvm(), session),
        };
        let widths = self.declaration.widths(self.variant, target);
        make::code(ShimOrder {
            request,
            form: &request.fitting_forms(&widths, checker, target)?[0],
            build: &ShimBuild::with_flags(target.clone(), checker.rustc(), flags),
            checker,
            generator: &generator,
            seeks_speed: false,
            seeks_remedy: true,
        })?;
        // A GPU's code can be had without LLVM, but then nothing has verified the IR.
        generator()?;
        Ok(())
    }

    fn refused(&self, refusal: &Refusal, request: &ShimRequest, target: &Target) -> Outcome {
        let faults = refusal.findings(&request.link_name);
        let reason = Vec::from_iter(faults.iter().map(|it| it.message.as_str())).join("; ");
        let report = self.checker.unread_ir(&request.link_name, &reason, target);
        Outcome { faults, ..self.at(refusal.line, report) }
    }

    /// An outcome about a part of the IR.
    fn at(&self, line: Option<usize>, report: Report) -> Outcome {
        let mut variant = self.variant.clone();
        if let Some(line) = line {
            variant.link_name.span = self.declaration.ir_line(&self.variant.link_name, line);
        }
        Outcome {
            variant,
            targets: vec![report.target.clone()],
            llvm: self.checker.llvm(),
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
