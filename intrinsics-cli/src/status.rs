//! How a command ends.

use anyhow::Result;
use intrinsics_check::run::RunResults;

use crate::report::{self, Format, shell};

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Passed = 0,
    Denied = 1,
    CouldNotRun = 2,
}

impl Status {
    /// Prints the error.
    pub(crate) fn after_error(error: &anyhow::Error) -> Self {
        shell::error(&format!("{error:#}"));
        Self::CouldNotRun
    }

    /// Prints what could not be read, and how much was checked.
    pub(crate) fn after(run: &RunResults) -> Self {
        run.failures.iter().for_each(|failure| shell::error(failure));
        run.summary.iter().for_each(|summary| shell::status("Checked", summary));
        if run.failures.is_empty() { Self::Passed } else { Self::CouldNotRun }
    }

    /// Prints the diagnostics on unread source, which a listing leaves out, and then does as `after`.
    pub(crate) fn after_listing(run: &RunResults) -> Result<Self> {
        report::print(run, Format::Short)?;
        Ok(Self::after(run))
    }
}
