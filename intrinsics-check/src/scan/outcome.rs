//! The distinct verdicts that one declaration gets over targets and LLVM majors.

use intrinsics_core::arch::are_judged_alike;
use intrinsics_core::lints::unknown_link_name;
use intrinsics_core::{Checker, Finding, Lint, Report, RustSignature, Target, architectures};
use intrinsics_shim::{IrFunction, Route, shim_route};
use intrinsics_source::{
    Declaration, DeclarationForm, LinkName, Parameter, ResolvedSignature, Span, Unresolved,
    UnresolvedKind, Variant,
};

use super::ir_functions::Judge;
use super::options;
use super::platforms::{Platform, Platforms};
use crate::generators::Generators;

/// What one LLVM major makes of a declaration on some targets.
pub(crate) struct Outcome {
    pub(crate) variant: Variant,
    pub(crate) targets: Vec<Target>,
    pub(crate) llvm: u32,
    /// The report for the first target, unless the link name is unknown.
    pub(crate) report: Result<Report, Unresolved>,
    /// The type that couldn't be worked out.
    pub(crate) obstacle: Option<Span>,
    /// Whether it is about a line of a function's IR, and not about the Rust signature.
    pub(crate) is_inner: bool,
    /// What is wrong with the IR or the attribute's options, which is then all that there is to say.
    pub(crate) fault: Option<Finding>,
}

impl Outcome {
    pub(crate) fn verdict(&self) -> &'static str {
        let unresolved = Lint::UnresolvedDeclaration.name();
        let own = self.report.as_ref().map_or(unresolved, |report| report.verdict.name());
        self.fault.as_ref().filter(|_| self.is_inner).map_or(own, |it| it.lint.name())
    }

    /// Whether `#[llvm_intrinsic]` replaces it. On a target that has no shims, the attribute itself
    /// stops the build.
    pub(crate) fn has_shim(&self, declaration: &Declaration) -> bool {
        let declared = declaration.declared();
        let has_route =
            |report| self.targets.iter().any(|it| shim_route(report, declared, it).is_some());
        declaration.has_fallback()
            || ir_of(declaration, &self.variant.link_name).is_some()
            || self.report.as_ref().is_ok_and(has_route)
    }

    /// The parameters as the report counts them, if they are known.
    pub(crate) fn parameters(&self) -> Option<Vec<&Parameter>> {
        let ResolvedSignature { parameters, const_parameters, .. } =
            self.variant.signature.as_ref().ok().filter(|_| !self.is_inner)?;
        Some(self.report.as_ref().ok()?.with_constants(parameters, const_parameters))
    }

    /// What the same targets and LLVM would make of the declaration under another link name.
    pub(crate) fn renamed(
        &self,
        declaration: &Declaration,
        link_name: &str,
        checker: &Checker,
    ) -> Vec<Self> {
        let mut variant = self.variant.clone();
        variant.link_name.value = Ok(link_name.into());
        judge(declaration.form(), &variant, self.targets.clone(), &[checker])
    }

    /// What there is to say of it.
    pub(crate) fn findings(&self, declaration: &Declaration) -> Vec<Finding> {
        if let Some(fault) = &self.fault {
            return vec![fault.clone()];
        }
        let unknown = |reason: &Unresolved| vec![unknown_link_name(&reason.to_string())];
        let mut findings = self.report.as_ref().map_or_else(unknown, Report::findings);
        findings.retain(|it| it.lint != Lint::UnsupportedBypass || !self.has_shim(declaration));
        findings
    }

    fn absorb(&mut self, other: &mut Self) -> bool {
        let same_report = match (&self.report, &other.report) {
            (Ok(a), Ok(b)) => {
                (&a.verdict, &a.declared, &a.expected) == (&b.verdict, &b.declared, &b.expected)
            }
            (a, b) => a == b,
        };
        let same = same_report
            && self.fault == other.fault
            && (self.llvm, &self.variant.link_name) == (other.llvm, &other.variant.link_name);
        if same {
            other.targets.retain(|target| !self.targets.contains(target));
            self.targets.append(&mut other.targets);
        }
        same
    }
}

pub(super) fn all(
    declaration: &Declaration,
    platforms: &Platforms<'_>,
    checkers: &[&Checker],
    generators: &Generators<'_>,
) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    for (variant, targets) in variants(declaration, platforms) {
        let of_ir = |&checker: &&Checker| {
            Judge { declaration, variant: &variant, checker, platforms, generators }
                .outcomes(&targets)
        };
        let found = match ir_of(declaration, &variant.link_name) {
            Some(_) if variant.signature.is_ok() => checkers.iter().flat_map(of_ir).collect(),
            _ => judge(declaration.form(), &variant, targets, checkers),
        };
        for mut outcome in found {
            let checker = checkers.iter().find(|it| it.llvm() == outcome.llvm);
            let fault = checker.and_then(|it| options::fault(declaration, &outcome, platforms, it));
            outcome.fault = outcome.fault.or(fault);
            if !outcomes.iter_mut().any(|known| known.absorb(&mut outcome)) {
                outcomes.push(outcome);
            }
        }
    }
    for outcome in &mut outcomes {
        outcome.targets.sort_by(|a, b| a.triple().cmp(b.triple()));
    }
    outcomes
}

/// What the declaration resolves to, each with the targets where it does.
fn variants(declaration: &Declaration, platforms: &Platforms<'_>) -> Vec<(Variant, Vec<Target>)> {
    let names = declaration.link_names();
    let mut found: Vec<(Variant, Vec<Target>)> = Vec::new();
    for (index, (_, name)) in names.iter().enumerate() {
        let is_same = |other: &LinkName| other == name;
        if names[..index].iter().any(|(_, earlier)| is_same(earlier)) {
            continue;
        }
        let conditions: Vec<_> = names.iter().filter(|it| is_same(&it.1)).map(|it| &it.0).collect();
        // A function of IR is for the architecture whose intrinsics it calls.
        let mut callees = ir_of(declaration, name).into_iter().flat_map(IrFunction::callees_in);
        let owned = callees.find(|it| architectures(it).is_some());
        let meant = owned.or(name.value.as_deref().ok()).unwrap_or_default();
        for platform in platforms.of(meant, &conditions) {
            let resolved = declaration.resolve(platform.cfg).into_iter();
            let own = resolved.filter(|variant| is_same(&variant.link_name));
            for variant in own.filter(|it| !runs_its_body(declaration, it, platform)) {
                match found.iter_mut().find(|(known, _)| *known == variant) {
                    Some((_, targets)) if targets.contains(platform.target) => {}
                    Some((_, targets)) => targets.push(platform.target.clone()),
                    None => found.push((variant, vec![platform.target.clone()])),
                }
            }
        }
    }
    // A configuration in which one of its types does not exist can't compile, so nobody uses it.
    let compiling: Vec<_> = found.iter().filter(|it| !is_configured_out(&it.0)).cloned().collect();
    found.retain_mut(|(variant, targets)| {
        let mut siblings = compiling.iter().filter(|it| it.0.link_name == variant.link_name);
        if is_configured_out(variant) && platforms.are_explicit() {
            targets.retain(|target| !siblings.clone().any(|it| it.1.contains(target)));
            return !targets.is_empty();
        }
        !is_configured_out(variant) || siblings.next().is_none()
    });
    found
}

fn ir_of<'a>(declaration: &'a Declaration, name: &LinkName) -> Option<&'a str> {
    declaration.options(name)?.ir.as_deref()
}

/// Where its fallback takes its place, the attribute says nothing of a declaration.
fn runs_its_body(declaration: &Declaration, variant: &Variant, platform: Platform<'_>) -> bool {
    let Platform { target, cfg, .. } = platform;
    let is_for_others = || {
        let requests = declaration.shim_requests(variant, cfg);
        !requests.is_empty() && !requests.iter().any(|it| it.is_for(target.arch()))
    };
    declaration.has_fallback() && (Route::of(target).is_none() || is_for_others())
}

fn is_configured_out(variant: &Variant) -> bool {
    let signature = variant.signature.iter();
    let mut parts = signature.flat_map(|it| it.parameters.iter().chain([&it.output]));
    parts.any(|part| part.ty.as_ref().is_err_and(|it| it.kind == UnresolvedKind::ConfiguredOut))
}

fn judge(
    form: DeclarationForm,
    variant: &Variant,
    targets: Vec<Target>,
    checkers: &[&Checker],
) -> Vec<Outcome> {
    let signature = variant.rust_signature();
    let link_name = variant.link_name.value.as_deref();
    let mut outcomes = Vec::new();
    for targets in alike(link_name.unwrap_or_default(), signature.as_ref().ok(), targets) {
        outcomes.extend(checkers.iter().map(|checker| Outcome {
            variant: variant.clone(),
            llvm: checker.llvm(),
            report: link_name.map_err(Clone::clone).map(|name| {
                match (&signature, &variant.signature) {
                    (Ok(signature), Ok(written)) if form == DeclarationForm::Bodiless => {
                        let constants = written.const_parameters.iter().map(|it| it.ty.clone());
                        match constants.collect::<Result<Vec<_>, _>>() {
                            Ok(constants) => {
                                checker.check_bodiless(name, signature, &constants, &targets[0])
                            }
                            Err(reason) => {
                                checker.check_name(name, &reason.to_string(), &targets[0])
                            }
                        }
                    }
                    (Ok(signature), _) => checker.check(name, signature, &targets[0]),
                    (Err(obstacle), _) => {
                        checker.check_name(name, &obstacle.reason.to_string(), &targets[0])
                    }
                }
            }),
            obstacle: signature.as_ref().err().and_then(|obstacle| obstacle.span.clone()),
            targets: targets.clone(),
            is_inner: false,
            fault: None,
        }));
    }
    outcomes
}

/// Groups the targets that are sure to share a verdict, so that it is worked out once.
fn alike(name: &str, signature: Option<&RustSignature>, targets: Vec<Target>) -> Vec<Vec<Target>> {
    if targets.len() == 1 {
        return vec![targets];
    }
    let mut groups: Vec<(_, Vec<Target>)> = Vec::new();
    for target in targets {
        let lowered = signature.map(|signature| signature.lower(&target));
        let shares = |(known, members): &&mut (_, Vec<Target>)| {
            *known == lowered && are_judged_alike(name, members[0].arch(), target.arch())
        };
        match groups.iter_mut().find(shares) {
            Some((_, members)) => members.push(target),
            None => groups.push((lowered, vec![target])),
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}
