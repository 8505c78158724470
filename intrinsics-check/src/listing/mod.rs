//! The commands `list` and `diff`.

#![expect(missing_docs, reason = "the fields of the results are those of the JSON in docs/")]

mod effects;
mod impact;
mod releases;
mod rows;

use anyhow::{Result, ensure};

pub use self::effects::Effect;
pub use self::impact::Impact;
pub use self::releases::Change;
pub use self::rows::{OnTargets, Row, list};
use crate::check::Check;
use crate::report::Run;
use crate::scan::Scan;

pub enum Difference {
    /// In LLVM's intrinsics, if no crate is named.
    OfLlvm(Vec<Change>),
    /// In the verdicts on a crate.
    OnCrate(Vec<OnTargets<Effect>>, Run),
}

pub fn diff(check: &Check, from: u32, to: u32) -> Result<Difference> {
    let mut options = check.options.clone();
    ensure!(
        options.oracle.llvm.is_empty(),
        "`diff` takes its majors as FROM and TO, not as `--llvm`"
    );
    options.oracle.llvm = vec![from, to];
    check.in_session(|session| {
        if !options.selection.names_something() {
            let targets = session.targets(&options.build.targets)?;
            return releases::changes(from, to, &targets).map(Difference::OfLlvm);
        }
        let (effects, run) = effects::all(Scan::of_rust(&options, session)?, from, to);
        Ok(Difference::OnCrate(effects, run))
    })
}
