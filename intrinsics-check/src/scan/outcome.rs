//! What one LLVM major makes of a declaration.

use intrinsics_core::arch::are_judged_alike;
use intrinsics_core::lints::SourceFact;
use intrinsics_core::{Checker, Finding, Lint, Report, RustSignature, Target};
use intrinsics_shim::shim_route;
use intrinsics_source::{
    Declaration, DeclarationForm, LinkName, Parameter, ResolvedSignature, Span, Unresolved, Variant,
};

/// What one LLVM major makes of a declaration on some targets.
pub(crate) struct Outcome {
    pub(crate) variant: Variant,
    pub(crate) targets: Vec<Target>,
    pub(crate) llvm: u32,
    /// The report for the first target, unless the link name is unknown.
    pub(crate) report: Result<Report, Unresolved>,
    /// The type that couldn't be worked out.
    pub(crate) obstacle: Option<Span>,
    /// Whether the outcome is about a line of a function's IR, and not about the Rust signature.
    pub(crate) is_call_in_ir: bool,
    /// What is wrong with the IR or the attribute's options. These replace the report's findings.
    pub(crate) faults: Vec<Finding>,
}

impl Outcome {
    /// Judges a variant's signature with each checker, once for each group of targets that are alike.
    pub(super) fn of_signature(
        form: DeclarationForm,
        variant: &Variant,
        targets: Vec<Target>,
        checkers: &[Checker],
    ) -> Vec<Self> {
        let signature = variant.rust_signature();
        let obstacle = signature.as_ref().err().and_then(|obstacle| obstacle.span.clone());
        let signature = signature.as_ref().map_err(|obstacle| &obstacle.reason);
        let link_name = variant.link_name.value.as_deref();
        let mut outcomes = Vec::new();
        for targets in group_alike(link_name.ok(), signature.ok(), targets) {
            for checker in checkers {
                let report = match link_name {
                    Ok(name) => Ok(report(checker, name, signature, form, variant, &targets[0])),
                    Err(reason) => Err(reason.clone()),
                };
                outcomes.push(Self {
                    variant: variant.clone(),
                    targets: targets.clone(),
                    llvm: checker.llvm(),
                    report,
                    obstacle: obstacle.clone(),
                    is_call_in_ir: false,
                    faults: Vec::new(),
                });
            }
        }
        outcomes
    }

    /// `ok`, `bypass`, or the name of a lint.
    pub(crate) fn verdict(&self) -> &'static str {
        match (self.faults.first(), &self.report) {
            (Some(fault), _) if self.is_call_in_ir => fault.lint.name(),
            (_, Ok(report)) => report.verdict.name(),
            (_, Err(_)) => Lint::UnresolvedDeclaration.name(),
        }
    }

    /// Whether the link name or a type could not be worked out.
    pub(crate) fn is_unresolved(&self) -> bool {
        self.verdict() == Lint::UnresolvedDeclaration.name()
    }

    /// Whether `#[llvm_intrinsic]` replaces the declaration. On a target that has no shims, the
    /// attribute itself stops the build.
    pub(crate) fn has_shim(&self, declaration: &Declaration) -> bool {
        if declaration.has_fallback() || ir_of(declaration, &self.variant.link_name).is_some() {
            return true;
        }
        let Ok(report) = &self.report else { return false };
        let declared = declaration.declared();
        self.targets.iter().any(|target| shim_route(report, declared, target).is_some())
    }

    /// The parameters as the report counts them, if they are known.
    pub(crate) fn parameters(&self) -> Option<Vec<&Parameter>> {
        if self.is_call_in_ir {
            return None;
        }
        let ResolvedSignature { parameters, const_parameters, .. } =
            self.variant.signature.as_ref().ok()?;
        Some(self.report.as_ref().ok()?.with_constants(parameters, const_parameters))
    }

    /// What `checker` would make of the declaration under another link name, on the same targets.
    pub(crate) fn renamed(
        &self,
        declaration: &Declaration,
        link_name: &str,
        checker: &Checker,
    ) -> Vec<Self> {
        let mut variant = self.variant.clone();
        variant.link_name.value = Ok(link_name.into());
        let checkers = std::slice::from_ref(checker);
        Self::of_signature(declaration.form(), &variant, self.targets.clone(), checkers)
    }

    /// What the lints say of the declaration.
    pub(crate) fn findings(&self, declaration: &Declaration) -> Vec<Finding> {
        if !self.faults.is_empty() {
            return self.faults.clone();
        }
        let mut findings = match &self.report {
            Ok(report) => report.findings(),
            Err(reason) => SourceFact::UnknownLinkName { reason: &reason.to_string() }.findings(),
        };
        // A shim makes the casts that rustc doesn't.
        findings.retain(|it| it.lint != Lint::UnsupportedBypass || !self.has_shim(declaration));
        findings
    }

    /// Whether two outcomes differ only in their targets.
    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        let has_same_report = match (&self.report, &other.report) {
            (Ok(a), Ok(b)) => {
                a.verdict == b.verdict && a.declared == b.declared && a.expected == b.expected
            }
            (a, b) => a == b,
        };
        has_same_report
            && self.faults == other.faults
            && self.llvm == other.llvm
            && self.variant.link_name == other.variant.link_name
    }
}

/// The `ir = ..` of the attribute that gives a declaration this link name.
pub(super) fn ir_of<'a>(declaration: &'a Declaration, name: &LinkName) -> Option<&'a str> {
    declaration.options(name)?.ir.as_deref()
}

/// Asks the checker about one target. If a type is not known, only the name is judged.
fn report(
    checker: &Checker,
    link_name: &str,
    signature: Result<&RustSignature, &Unresolved>,
    form: DeclarationForm,
    variant: &Variant,
    target: &Target,
) -> Report {
    let of_name = |reason: &Unresolved| checker.check_name(link_name, &reason.to_string(), target);
    match (signature, &variant.signature) {
        (Ok(signature), Ok(written)) if form == DeclarationForm::OutsideBlock => {
            let constants = written.const_parameters.iter().map(|parameter| parameter.ty.clone());
            match constants.collect::<Result<Vec<_>, _>>() {
                Ok(constants) => checker.check_bodiless(link_name, signature, &constants, target),
                Err(reason) => of_name(&reason),
            }
        }
        (Ok(signature), _) => checker.check(link_name, signature, target),
        (Err(reason), _) => of_name(reason),
    }
}

/// Groups the targets that are sure to share a verdict, so that it is worked out once.
fn group_alike(
    link_name: Option<&str>,
    signature: Option<&RustSignature>,
    targets: Vec<Target>,
) -> Vec<Vec<Target>> {
    if targets.len() == 1 {
        return vec![targets];
    }
    // An unknown name, like an empty one, belongs to no architecture.
    let link_name = link_name.unwrap_or_default();
    let mut groups: Vec<(_, Vec<Target>)> = Vec::new();
    for target in targets {
        let lowered = signature.map(|signature| signature.lower(&target));
        let group = groups.iter_mut().find(|(known, members)| {
            *known == lowered && are_judged_alike(link_name, members[0].arch(), target.arch())
        });
        match group {
            Some((_, members)) => members.push(target),
            None => groups.push((lowered, vec![target])),
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}
