//! The distinct outcomes that one declaration gets over targets and LLVM majors.

use intrinsics_core::{Checker, Target, architectures};
use intrinsics_shim::{IrFunction, RefusalKind, Route};
use intrinsics_source::{Declaration, DeclarationForm, LinkName, UnresolvedKind, Variant};

use super::ir_functions::IrFunctionCheck;
use super::options;
use super::outcome::{Outcome, ir_of};
use super::platforms::{Platform, Platforms};
use super::shim_making::{ShimMaker, falls_back_after};
use crate::generators::Generators;

/// Judges the declarations of one crate.
pub(super) struct DeclarationJudge<'a> {
    pub(super) platforms: &'a Platforms<'a>,
    pub(super) checkers: &'a [Checker],
    pub(super) generators: &'a Generators<'a>,
    /// Whether to make the shim of a lone intrinsic for each target that the user named.
    pub(super) makes_shims: bool,
}

/// What a declaration resolves to, with the targets where it does.
struct TargetedVariant {
    variant: Variant,
    targets: Vec<Target>,
}

impl DeclarationJudge<'_> {
    /// No two of the outcomes say the same. There is none if no checked target compiles the declaration.
    pub(super) fn outcomes(&self, declaration: &Declaration) -> Vec<Outcome> {
        let mut distinct: Vec<Outcome> = Vec::new();
        for TargetedVariant { variant, targets } in variants(declaration, self.platforms) {
            for mut outcome in self.judge_variant(declaration, &variant, targets) {
                self.check_options(declaration, &mut outcome);
                self.check_making(declaration, &mut outcome);
                match distinct.iter_mut().find(|known| known.says_the_same_as(&outcome)) {
                    Some(known) => {
                        outcome.targets.retain(|target| !known.targets.contains(target));
                        known.targets.append(&mut outcome.targets);
                    }
                    None => distinct.push(outcome),
                }
            }
        }
        for outcome in &mut distinct {
            outcome.targets.sort_by(|a, b| a.triple().cmp(b.triple()));
        }
        distinct
    }

    fn judge_variant(
        &self,
        declaration: &Declaration,
        variant: &Variant,
        targets: Vec<Target>,
    ) -> Vec<Outcome> {
        let (form, checkers) = (declaration.form(), self.checkers);
        if ir_of(declaration, &variant.link_name).is_some() && variant.signature.is_ok() {
            let checks = checkers
                .iter()
                .map(|it| IrFunctionCheck { maker: self.maker(declaration, variant, it) });
            checks.flat_map(|check| check.outcomes(&targets)).collect()
        } else if self.makes_shim_of(declaration, variant) {
            // Targets that agree on a signature may differ in whether they can have its shim.
            let on_one = |target| Outcome::of_signature(form, variant, vec![target], checkers);
            targets.into_iter().flat_map(on_one).collect()
        } else {
            Outcome::of_signature(form, variant, targets, checkers)
        }
    }

    fn maker<'a>(
        &'a self,
        declaration: &'a Declaration,
        variant: &'a Variant,
        checker: &'a Checker,
    ) -> ShimMaker<'a> {
        let Self { platforms, generators, .. } = *self;
        ShimMaker { declaration, variant, checker, platforms, generators }
    }

    /// Whether it is the shim of a lone intrinsic, and is made for each target that the user named.
    fn makes_shim_of(&self, declaration: &Declaration, variant: &Variant) -> bool {
        self.makes_shims
            && self.platforms.are_explicit()
            && declaration.form() == DeclarationForm::OutsideBlock
            && ir_of(declaration, &variant.link_name).is_none()
    }

    /// Gives an outcome with no finding the refusal of its shim, if the attribute would refuse it.
    fn check_making(&self, declaration: &Declaration, outcome: &mut Outcome) {
        let (variant, target) = (&outcome.variant, &outcome.targets[0]);
        // A GPU's shim depends on the processor, which a library leaves to its users.
        if self.makes_shim_of(declaration, variant)
            && Route::of(target) != Some(Route::Bitcode)
            && outcome.findings(declaration).is_empty()
            && let Some(checker) = self.checkers.iter().find(|it| it.llvm() == outcome.llvm)
            && let Some(platform) = self.platforms.get(target)
            && let Some(request) = declaration.shim_requests(variant, platform.cfg).pop()
            && let Err(refusal) = self.maker(declaration, variant, checker).make(&request, platform)
            && refusal.kind() != RefusalKind::NoLlvm
            && !falls_back_after(declaration, &refusal)
        {
            outcome.faults = refusal.findings(&request.link_name);
        }
    }

    /// Gives an outcome the faults in the attribute's options, unless it has faults already.
    fn check_options(&self, declaration: &Declaration, outcome: &mut Outcome) {
        if outcome.faults.is_empty()
            && let Some(checker) = self.checkers.iter().find(|it| it.llvm() == outcome.llvm)
            && let Some(faults) = options::faults(declaration, outcome, self.platforms, checker)
        {
            outcome.faults = faults;
        }
    }
}

fn variants(declaration: &Declaration, platforms: &Platforms<'_>) -> Vec<TargetedVariant> {
    let names = declaration.link_names();
    let mut found: Vec<TargetedVariant> = Vec::new();
    for (index, (_, name)) in names.iter().enumerate() {
        if names[..index].iter().any(|(_, earlier)| earlier == name) {
            continue;
        }
        let with_this_name = names.iter().filter(|(_, other)| other == name);
        let conditions = Vec::from_iter(with_this_name.map(|(condition, _)| condition));
        for platform in platforms.of(deciding_intrinsic(declaration, name), &conditions) {
            for variant in declaration.resolve(platform.cfg) {
                if variant.link_name != *name || runs_its_body(declaration, &variant, platform) {
                    continue;
                }
                match found.iter_mut().find(|known| known.variant == variant) {
                    Some(known) if known.targets.contains(platform.target) => {}
                    Some(known) => known.targets.push(platform.target.clone()),
                    None => found
                        .push(TargetedVariant { variant, targets: vec![platform.target.clone()] }),
                }
            }
        }
    }
    drop_configured_out(&mut found, platforms.are_explicit());
    found
}

/// The intrinsic that tells which architectures a declaration is for. A function of IR is for the
/// architecture whose intrinsics it calls.
fn deciding_intrinsic<'a>(declaration: &'a Declaration, name: &'a LinkName) -> Option<&'a str> {
    let mut callees = ir_of(declaration, name).into_iter().flat_map(IrFunction::callees_in);
    callees.find(|callee| architectures(callee).is_some()).or(name.value.as_deref().ok())
}

/// A configuration in which one of a declaration's types does not exist can't compile, so nobody
/// uses it. Its variant is dropped if another with the same link name compiles. Where the user named
/// the targets, that holds for each target by itself.
fn drop_configured_out(variants: &mut Vec<TargetedVariant>, are_targets_explicit: bool) {
    let mut compiling = Vec::new();
    for TargetedVariant { variant, targets } in variants.iter() {
        if !is_configured_out(variant) {
            compiling.push((variant.link_name.clone(), targets.clone()));
        }
    }
    variants.retain_mut(|TargetedVariant { variant, targets }| {
        if !is_configured_out(variant) {
            return true;
        }
        for (_, others) in compiling.iter().filter(|(name, _)| *name == variant.link_name) {
            if !are_targets_explicit {
                return false;
            }
            targets.retain(|target| !others.contains(target));
        }
        !targets.is_empty()
    });
}

/// Whether a `cfg` leaves out one of the variant's types.
fn is_configured_out(variant: &Variant) -> bool {
    let Ok(signature) = &variant.signature else { return false };
    let mut parts = signature.parameters.iter().chain([&signature.output]);
    parts.any(|part| part.ty.as_ref().is_err_and(|it| it.kind == UnresolvedKind::ConfiguredOut))
}

/// Whether a function's fallback takes the place of its shim. The attribute then says nothing of it.
fn runs_its_body(declaration: &Declaration, variant: &Variant, platform: Platform<'_>) -> bool {
    if !declaration.has_fallback() {
        return false;
    }
    if Route::of(platform.target).is_none() {
        return true;
    }
    let requests = declaration.shim_requests(variant, platform.cfg);
    !requests.is_empty() && !requests.iter().any(|request| request.is_for(platform.target.arch()))
}
