//! Judging one crate's declarations and calls.

use std::collections::HashMap;
use std::sync::Arc;

use intrinsics_core::Checker;
use intrinsics_core::lints::SourceFact;
use intrinsics_core::toolchain::Flags;
use intrinsics_source::{BlindSpot, CalledItem, CrateSource, Declaration, Notice, NoticeKind};
use rayon::prelude::*;

use super::calls::{CallChecker, CheckedCall};
use super::declarations::DeclarationJudge;

use super::callees::Callees;
use super::outcome::Outcome;
use super::placer::CratePlacer;
use super::platforms::{Platforms, TargetGroups};
use super::sources::{LinkedLibrary, LinkedSource};
use super::{abi, arch_modules, kernels};
use crate::build::BuiltCode;
use crate::diagnostic::Diagnostic;
use crate::generators::Generators;
use crate::project::{Crate, CrateKind};
use crate::session::Session;
use crate::settings::Settings;

/// A crate that was read and judged.
pub(crate) struct Scanned {
    pub(crate) krate: Crate,
    /// The crate's settings, with the flags' targets and majors in place of its own.
    pub(crate) settings: Settings,
    pub(crate) source: Arc<CrateSource>,
    pub(crate) calls: Vec<CheckedCall>,
    /// A diagnostic for each place that may call an intrinsic, and can't be looked into.
    pub(crate) blind_spots: Vec<Diagnostic>,
    /// The diagnostics on source that may hold declarations and was not read.
    pub(crate) unread: Vec<Diagnostic>,
    /// Why the crate compiles in no configuration.
    pub(super) failures: Vec<String>,
    callees: Callees,
    /// The diagnostics on declarations, ABI strings, kernels and modules of `core::arch`.
    pub(crate) on_items: Vec<Diagnostic>,
}

/// What all the crates of a run are judged with.
pub(super) struct CrateScanner<'a> {
    pub(super) flags: &'a Flags,
    pub(super) checkers: &'a [Checker],
    pub(super) generators: &'a Generators<'a>,
    /// Set for `--build`.
    pub(super) code: Option<&'a BuiltCode>,
    /// Whether the run judges calls from the source alone, as `check` does without `--build`.
    pub(super) judges_calls: bool,
    pub(super) session: &'a Session,
}

impl CrateScanner<'_> {
    pub(super) fn scan(&self, krate: &Crate, source: LinkedSource, settings: Settings) -> Scanned {
        let is_built_twice = source.is_used_on_host
            && krate.kind == CrateKind::Lib
            && self.names_a_target(krate, &settings);
        if !is_built_twice {
            return self.scan_build(krate, source, settings);
        }
        let on_host = self.scan_build(&krate.host_copy(), source.clone(), settings.clone());
        let mut scanned = self.scan_build(krate, source, settings);
        scanned.add_host_copy(on_host);
        scanned
    }

    /// Once a target is named, cargo keeps its flags from what runs on the host.
    fn names_a_target(&self, krate: &Crate, settings: &Settings) -> bool {
        !settings.targets.is_empty()
            || !krate.configuration().build_targets(self.session).is_empty()
    }

    fn scan_build(
        &self,
        krate: &Crate,
        LinkedSource { source, libraries, .. }: LinkedSource,
        mut settings: Settings,
    ) -> Scanned {
        let (session, no_flags) = (self.session, Flags::default());
        let (mut configuration, mut flags) = (Some(krate.configuration()), self.flags);
        let mut built = Vec::new();
        // Without a named target, a procedural macro is checked for every host that may build it.
        let is_macro_for_host = krate.kind == CrateKind::Macro
            && self.judges_calls
            && self.names_a_target(krate, &settings);
        if krate.kind == CrateKind::BuildScript || krate.is_host_copy || is_macro_for_host {
            if self.names_a_target(krate, &settings) {
                (configuration, flags) = (None, &no_flags);
            }
            settings.targets = Vec::from_iter(session.host().cloned());
        } else if let Some(code) = self.code {
            built = code.flags_for(krate);
            settings.targets = built.iter().map(|(target, _)| target.clone()).collect();
            // A package of procedural macros is built only for the host.
            if built.is_empty() {
                settings.targets.extend(session.host().cloned());
            }
        }
        let groups = TargetGroups::new(&settings.targets, krate.configuration(), session);
        let platforms = &Platforms::new(&groups, krate, flags, configuration, &built, session);
        let checkers = &self.checkers_for(&settings);
        let placer = &CratePlacer::new(krate, &settings.levels);

        let judge = DeclarationJudge {
            platforms,
            checkers,
            generators: self.generators,
            makes_shims: self.judges_calls,
        };
        let outcomes: Vec<_> =
            source.declarations().par_iter().map(|it| judge.outcomes(it)).collect();
        let judged = source.declarations().par_iter().zip(&outcomes);
        // The build for the host may lack the cargo features that a declaration is under.
        let mut on_items: Vec<_> = judged
            .filter(|(it, _)| !krate.is_host_copy || it.condition().values_of("feature").is_empty())
            .flat_map_iter(|(declaration, own)| placer.declaration(declaration, own, checkers))
            .collect();
        if let Some(checker) = checkers.first() {
            on_items.extend(abi::check(&source, platforms, checker.rustc(), placer));
        }
        if !krate.is_host_copy {
            on_items.extend(kernels::check(source.functions(), platforms, placer));
            on_items.extend(arch_modules::check(source.arch_uses(), platforms, placer));
        }

        // Another crate's declaration has that crate's cargo features, and this one's targets.
        let mut linked = HashMap::new();
        for (index, LinkedLibrary { krate: library, is_selected }) in libraries.iter().enumerate() {
            let platforms =
                &Platforms::new(&groups, library, flags, configuration, &built, session);
            let judge = DeclarationJudge { platforms, makes_shims: false, ..judge };
            for (callee, declaration) in called_in(&source, index) {
                let outcomes = linked.entry(callee).insert_entry(judge.outcomes(declaration));
                if !is_selected {
                    let found = placer.declaration(declaration, outcomes.get(), checkers);
                    // `--fix` edits only the selected crates.
                    on_items.extend(
                        found.into_iter().map(|it| Diagnostic { link_literal: None, ..it }),
                    );
                }
            }
        }
        let callees = Callees { own: outcomes, linked };
        let calls = CallChecker::new(&source, &callees, platforms, checkers, placer).check_all();
        let blind_spots =
            source.blind_spots().iter().filter(|it| platforms.may_hold(&it.condition));
        let blind_spots = blind_spots.flat_map(|spot| unchecked(spot, placer)).collect();

        let (mut failures, mut unread) = (Vec::new(), Vec::new());
        for notice in source.notices().iter().filter(|it| platforms.may_hold(&it.condition)) {
            if stops_every_build(notice) {
                failures.push(format!("{}: {notice}", notice.span));
            } else {
                unread.extend(placer.notice(notice));
            }
        }
        let krate = krate.clone();
        Scanned { krate, settings, source, calls, blind_spots, unread, failures, callees, on_items }
    }

    /// The checkers of a crate's LLVM majors, which also know the intrinsics of its own back end.
    fn checkers_for(&self, settings: &Settings) -> Vec<Checker> {
        let own = self.checkers.iter().filter(|checker| settings.llvms.contains(&checker.llvm()));
        own.map(|checker| checker.clone().with_extra(settings.extra.clone())).collect()
    }
}

/// The declarations that a crate calls in the linked source at `index`, each once.
fn called_in(source: &CrateSource, index: usize) -> HashMap<CalledItem, &Declaration> {
    let calls = source.calls().iter().chain(source.doubtful_calls().iter().map(|(call, _)| call));
    let is_there =
        |it: &CalledItem| matches!(it, CalledItem::Linked { source, .. } if *source == index);
    let callees = calls.map(|call| call.callee).filter(is_there);
    callees.filter_map(|callee| Some((callee, source.declaration(callee)?))).collect()
}

fn unchecked(spot: &BlindSpot, placer: &CratePlacer<'_>) -> Vec<Diagnostic> {
    let fact = SourceFact::BlindSpot { name: spot.span.text(), reason: &spot.reason.to_string() };
    fact.findings().into_iter().map(|it| placer.text(it, &spot.span, &spot.lint_levels)).collect()
}

fn stops_every_build(notice: &Notice) -> bool {
    matches!(notice.kind, NoticeKind::MissingFile(_) | NoticeKind::CircularFile(_))
        && notice.condition.is_true()
}

impl Scanned {
    /// Adds what was found in the same library's build for the host. Each call still counts once.
    fn add_host_copy(&mut self, copy: Self) {
        let key = |CheckedCall { call, .. }: &CheckedCall| {
            (call.span.clone(), call.call_site.clone(), call.caller, call.callee)
        };
        let positions = HashMap::<_, _>::from_iter(self.calls.iter().map(key).zip(0..));
        for call in copy.calls {
            match positions.get(&key(&call)) {
                Some(&position) => self.calls[position].diagnostics.extend(call.diagnostics),
                None => self.calls.push(call),
            }
        }
        self.on_items.extend(copy.on_items);
    }

    pub(super) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let on_calls = self.calls.iter().flat_map(|call| &call.diagnostics);
        self.on_items.iter().chain(on_calls).chain(&self.blind_spots).chain(&self.unread)
    }

    /// Each outcome of each declaration.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Declaration, &Outcome)> {
        let each = self.declarations();
        each.flat_map(|(declaration, outcomes)| outcomes.iter().map(move |it| (declaration, it)))
    }

    /// Each declaration with its outcomes, of which it has none if no checked target compiles it.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&Declaration, &[Outcome])> {
        self.source.declarations().iter().zip(self.callees.own.iter().map(Vec::as_slice))
    }

    /// Each declaration of another crate that this one calls, with its outcomes.
    pub(crate) fn linked(&self) -> impl Iterator<Item = (&Declaration, &[Outcome])> {
        self.callees.linked.keys().filter_map(|callee| self.callees.get(&self.source, *callee))
    }
}
