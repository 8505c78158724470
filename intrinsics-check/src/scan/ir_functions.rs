//! A function with `ir = ..`: its signature, each call in it, and whether LLVM makes a shim of it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use intrinsics_core::lints::{rejected_function, unchecked_call, unsupported_shim};
use intrinsics_core::{Checker, Finding, Level, Lint, OracleKind, Report, Target};
use intrinsics_shim::{Build, Error, Generator, Plan};
use intrinsics_shim::{IrFunction, Route, ShimRequest};
use intrinsics_source::{Declaration, Variant};

use super::outcome::Outcome;
use super::platforms::{Platform, Platforms};
use crate::options::OracleOptions;
use crate::oracles;
use crate::session::Session;

/// One for each LLVM major, started when it is first needed.
pub(super) struct Generators<'a> {
    options: &'a OracleOptions,
    started: Mutex<BTreeMap<u32, Result<Arc<Generator>, String>>>,
}

impl<'a> Generators<'a> {
    pub(super) fn new(options: &'a OracleOptions) -> Self {
        Self { options, started: Mutex::default() }
    }

    fn of(&self, major: u32, session: &Session) -> Result<Arc<Generator>, String> {
        let start = || match self.options.kind {
            OracleKind::Tables => Err("`--oracle tables` runs no trials".to_owned()),
            _ => match oracles::library(self.options, major, session) {
                Ok(live) => Ok(Arc::new(Generator::new(live))),
                Err(error) => Err(format!("{error:#}")),
            },
        };
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        started.entry(major).or_insert_with(start).clone()
    }
}

/// One variant of a declaration, under one LLVM.
pub(super) struct Judge<'a> {
    pub(super) declaration: &'a Declaration,
    pub(super) variant: &'a Variant,
    pub(super) checker: &'a Checker,
    pub(super) platforms: &'a Platforms<'a>,
    pub(super) generators: &'a Generators<'a>,
}

impl Judge<'_> {
    pub(super) fn outcomes(&self, targets: &[Target]) -> Vec<Outcome> {
        // Like any shim without a `cfg`, it passes if some architecture can have it.
        let is_for_each = self.platforms.are_explicit()
            || !self.declaration.condition().values_of("target_arch").is_empty();
        let (mut outcomes, mut failures, mut is_made) = (Vec::new(), Vec::new(), false);
        for platform in targets.iter().filter_map(|it| self.platforms.get(it)) {
            for request in self.declaration.shim_requests(self.variant, platform.cfg) {
                let (target, start) = (platform.target, outcomes.len());
                let function = match request.function() {
                    Some(Ok(function)) => function,
                    Some(Err(error)) => {
                        let finding = rejected_function(&request.link_name, &error.message);
                        outcomes.push(self.fault(finding, Some(error.line), &request, target));
                        continue;
                    }
                    None => continue,
                };
                outcomes.extend(self.parts(&request, &function, target));
                let is_wrong = |it: &Outcome| {
                    let lint = it.report.as_ref().ok().and_then(|it| it.verdict.lint());
                    lint.is_some_and(|it| it.level() == Level::Deny)
                };
                let is_candidate = Route::of(target).is_some() && request.is_for(target.arch());
                if self.generators.options.skips_trials
                    || request.unknown_feature().is_some()
                    || outcomes[start..].iter().any(is_wrong)
                    || !is_for_each && (is_made || !is_candidate)
                {
                    continue;
                }
                match self.compile(&request, platform) {
                    Ok(()) => is_made = true,
                    Err((finding, line)) => {
                        failures.push(self.fault(*finding, line, &request, target))
                    }
                }
            }
        }
        // A fallback runs where the back end fails.
        let is_covered = |it: &Outcome| {
            self.declaration.has_fallback()
                && it.fault.as_ref().is_some_and(|it| it.lint == Lint::UnsupportedCall)
        };
        failures.retain(|it| (is_for_each || !is_made) && !is_covered(it));
        outcomes.into_iter().chain(failures).collect()
    }

    /// The outcome of the signature, and one for each call.
    fn parts(&self, request: &ShimRequest, function: &IrFunction, target: &Target) -> Vec<Outcome> {
        let signature = self.variant.rust_signature();
        let written = signature.as_ref().map_err(|it| it.reason.to_string());
        let report = self.checker.check_ir_signature(
            &request.link_name,
            &function.signature,
            written,
            target,
        );
        let own = Outcome {
            obstacle: signature.err().and_then(|it| it.span),
            is_inner: false,
            ..self.at(None, report)
        };
        let calls = function.calls.iter().map(|call| {
            let mut outcome = self.at(Some(call.line), call.check(self.checker, target));
            outcome.variant.link_name.value = Ok(call.link_name.as_str().into());
            outcome
        });
        [own].into_iter().chain(calls).collect()
    }

    /// The error has the line that it is at.
    fn compile(
        &self,
        request: &ShimRequest,
        platform: Platform<'_>,
    ) -> Result<(), (Box<Finding>, Option<usize>)> {
        let (Platform { target, flags, .. }, name) = (platform, &request.link_name);
        let generator = self.generators.of(self.checker.llvm(), self.platforms.session);
        let generator = generator.map_err(|cause| (unchecked_call(name, &cause).into(), None))?;
        let build = Build {
            cpu: flags.cpu.clone(),
            enabled: flags.turned(true),
            features: request.features.clone(),
            ..Build::new(target.clone(), self.checker.rustc())
        };
        self.platforms.session.learn_features(target, request.features.iter().map(String::as_str));
        let forms = request.forms(self.checker, target).unwrap_or_default();
        let widths = self.declaration.widths(self.variant, target);
        let Some(form) = forms.iter().flat_map(|it| it.with_masks(&widths)).next() else {
            return Ok(());
        };
        let made = Plan::requested(request, &form).and_then(|plan| {
            let build = build.for_plan(&plan, self.checker.llvm())?;
            match Route::of(target) {
                Some(Route::Bitcode) => plan.verify(generator.live(), target),
                _ => generator.shim(&plan, &build).map(drop),
            }
        });
        let Err(error) = made else { return Ok(()) };
        let (cause, line) = error.placed();
        let finding = match cause {
            Error::Unanswered(reason) => unchecked_call(name, reason),
            Error::Invalid(reason) => rejected_function(name, reason),
            Error::NoValues(_) => rejected_function(name, "each const parameter needs a `range`"),
            _ => {
                let advice = generator.advice(&error, request, &form, self.checker, &build);
                unsupported_shim(name, &cause.to_string(), advice)
            }
        };
        Err((finding.into(), line))
    }

    fn fault(
        &self,
        finding: Finding,
        line: Option<usize>,
        request: &ShimRequest,
        target: &Target,
    ) -> Outcome {
        let report = self.checker.unread_ir(&request.link_name, &finding.message, target);
        Outcome { fault: Some(finding), ..self.at(line, report) }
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
            is_inner: true,
            fault: None,
        }
    }
}
