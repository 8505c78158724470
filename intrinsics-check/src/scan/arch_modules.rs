//! A module of `core::arch` that is compiled for an architecture which lacks it.

use std::collections::BTreeSet;

use intrinsics_core::Target;
use intrinsics_core::arch::family;
use intrinsics_core::lints::SourceFact;
use intrinsics_core::needs::Feature;
use intrinsics_source::{ArchUse, Cfg, TestedOption};

use super::placer::CratePlacer;
use super::platforms::Platforms;
use crate::diagnostic::Diagnostic;

/// The options that only a tool other than a build sets.
const SET_BY_TOOLS: [&str; 3] = ["clippy", "docsrs", "miri"];

/// Only an architecture that a `cfg` or the user names counts: code without either is for its author's.
pub(super) fn check(
    uses: &[ArchUse],
    platforms: &Platforms<'_>,
    placer: &CratePlacer<'_>,
) -> Vec<Diagnostic> {
    let has_script = placer.krate.package.as_ref().is_some_and(|it| it.has_build_script());
    let mut diagnostics = Vec::new();
    for used in uses {
        let named = used.condition.wanted_values("target_arch");
        let is_named = |arch: &str| platforms.are_explicit() || named.iter().any(|it| it == arch);
        let fails = |target: &Target, cfg: &Cfg| {
            !used.available.may_hold(cfg) && is_meant_for(used, target, cfg, has_script)
        };
        for target in platforms.first_of_each(is_named, fails) {
            let (module, available) = (used.module.text(), &used.available.to_string());
            let fact = SourceFact::MissingArchModule { module, arch: target.arch(), available };
            diagnostics.extend(fact.findings().into_iter().map(|finding| Diagnostic {
                targets: BTreeSet::from([target.clone()]),
                ..placer.text(finding, &used.module, &used.lint_levels)
            }));
        }
    }
    diagnostics
}

/// Whether a build for `target` compiles the path, with options that make sense there.
fn is_meant_for(used: &ArchUse, target: &Target, cfg: &Cfg, has_script: bool) -> bool {
    let (arch, mut cfg) = (target.arch(), cfg.clone());
    let is_of_same_family =
        used.available.values_of("target_arch").iter().any(|it| family(it) == family(arch));
    let mut scripted = Vec::new();
    for TestedOption { key, value, .. } in used.condition.options() {
        let is_off = match (key.as_str(), value.as_deref()) {
            (key, value) if cfg.decides(key, value) => false,
            ("target_feature", Some(name)) => Feature::named(arch, name).is_none(),
            // A cargo feature such as `avx2` is how some crates choose their architecture.
            ("feature", _) => !is_of_same_family,
            ("test" | "debug_assertions", _) => false,
            (name, _) => {
                if has_script && !SET_BY_TOOLS.contains(&name) {
                    scripted.push((key.clone(), value.clone()));
                    continue;
                }
                true
            }
        };
        if is_off {
            cfg.unset(&key, value.as_deref());
        }
    }
    // A build script may set an option or not, as suits the target.
    let (mut with, mut without) = (cfg.clone(), cfg);
    for (key, value) in &scripted {
        with.set(key, value.as_deref());
        without.unset(key, value.as_deref());
    }
    used.condition.may_hold(&with) && used.condition.may_hold(&without)
}
