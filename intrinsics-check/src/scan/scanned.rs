//! Judging one crate's declarations and calls.

use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Finding, Target};
use intrinsics_source::{self as source, Declaration, Notice, NoticeKind};
use rayon::prelude::*;

use super::abi::{self, AbiFinding};
use super::calls::{self, CheckedCall};

use super::kernels;
use super::outcome::{self, Outcome};
use super::platforms::{Platforms, Scope};
use crate::generators::Generators;
use crate::project::{Crate, CrateKind};
use crate::session::Session;
use crate::settings::Settings;

pub(crate) struct Scanned {
    pub(crate) krate: Crate,
    /// With the flags' targets and majors in place of its own.
    pub(crate) settings: Settings,
    pub(crate) source: source::CrateSource,
    pub(crate) abi_finding: Option<AbiFinding>,
    pub(crate) calls: Vec<CheckedCall>,
    /// Each with the index of its function.
    pub(crate) kernel_findings: Vec<(usize, Finding, Target)>,
    /// Those of each declaration, in the same order.
    outcomes: Vec<Vec<Outcome>>,
    /// Why the crate compiles in no configuration.
    pub(super) faults: Vec<String>,
    /// The source that may hold declarations and was not read.
    pub(crate) notices: Vec<Notice>,
}

impl Scanned {
    pub(super) fn new(
        krate: &Crate,
        source: source::CrateSource,
        mut settings: Settings,
        flags: &Flags,
        checkers: &[Checker],
        generators: &Generators<'_>,
        session: &Session,
    ) -> Self {
        let (mut configuration, mut flags, none) =
            (Some(krate.configuration()), flags, Flags::default());
        if krate.kind == CrateKind::BuildScript {
            // Once a target is named, cargo keeps its flags from what runs on the host.
            if !settings.targets.is_empty()
                || !krate.configuration().build_targets(session).is_empty()
            {
                (configuration, flags) = (None, &none);
            }
            settings.targets = Vec::from_iter(session.host().cloned());
        }
        let scope = Scope::new(&settings.targets, krate.configuration(), session);
        let own = checkers.iter().filter(|it| settings.llvms.contains(&it.llvm()));
        let own = Vec::from_iter(own.map(|it| it.clone().with_extra(settings.extra.clone())));
        let checkers = Vec::from_iter(&own);
        let platforms = Platforms::new(&scope, krate, flags, configuration, session);
        let judge = |declaration| outcome::all(declaration, &platforms, &checkers, generators);
        let outcomes: Vec<_> = source.declarations().par_iter().map(judge).collect();
        let abi_finding =
            checkers.first().and_then(|it| abi::check(&source, &platforms, it.rustc()));
        let calls = calls::check(&source, &outcomes, &platforms, &checkers);
        let kernel_findings = kernels::check(source.functions(), &platforms);
        let relevant = source.notices().iter().filter(|it| platforms.may_hold(&it.condition));
        let (faults, notices): (Vec<_>, Vec<_>) = relevant.cloned().partition(|notice| {
            matches!(notice.kind, NoticeKind::MissingFile(_) | NoticeKind::CircularFile(_))
                && notice.condition.is_true()
        });
        let faults = faults.iter().map(|notice| format!("{}: {notice}", notice.span)).collect();
        Self {
            krate: krate.clone(),
            settings,
            source,
            abi_finding,
            calls,
            kernel_findings,
            outcomes,
            faults,
            notices,
        }
    }

    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Declaration, &Outcome)> {
        let each = self.declarations();
        each.flat_map(|(declaration, outcomes)| outcomes.iter().map(move |it| (declaration, it)))
    }

    /// Each declaration with its outcomes, of which it has none if no checked target compiles it.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&Declaration, &[Outcome])> {
        self.source.declarations().iter().zip(self.outcomes.iter().map(Vec::as_slice))
    }
}
