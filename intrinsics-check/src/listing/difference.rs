//! `cargo intrinsics diff`

use anyhow::{Result, ensure};

use super::effects::{self, CrateEffect};
use super::releases::{self, IntrinsicChange};
use super::rows::OnTargets;
use crate::check::Check;
use crate::run::RunResults;
use crate::scan::Scan;

/// What differs between two LLVM majors.
pub enum Difference {
    /// The changes in LLVM's intrinsics, if no crate is named.
    OfLlvm(Vec<IntrinsicChange>),
    /// The changes in the verdicts on a crate.
    OnCrate(Vec<OnTargets<CrateEffect>>, RunResults),
}

impl Check {
    /// Does the work of `cargo intrinsics diff`. This serves the command, and may change in any release.
    pub fn diff(&self, from: u32, to: u32) -> Result<Difference> {
        let mut options = self.options.clone();
        ensure!(
            options.oracle.llvm.is_empty(),
            "`diff` takes its majors as FROM and TO, not as `--llvm`"
        );
        options.oracle.llvm = vec![from, to];
        self.in_session(|session| {
            if !options.selection.names_something() {
                let targets = session.targets(&options.build.targets)?;
                return releases::changes(from, to, &targets).map(Difference::OfLlvm);
            }
            let (effects, run) = effects::all(Scan::of_rust(&options, session)?, from, to);
            Ok(Difference::OnCrate(effects, run))
        })
    }
}
