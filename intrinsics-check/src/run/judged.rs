//! A scan with its diagnostics.

use std::sync::Arc;

use anyhow::Result;

use super::collect;
use crate::diagnostic::Diagnostic;
use crate::levels::Levels;
use crate::options::Options;
use crate::scan::Scan;
use crate::session::Session;

pub(super) struct Judged {
    pub(super) scan: Scan,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The diagnostics that `--skip-generated` leaves out.
    pub(super) skipped: Vec<Diagnostic>,
}

impl Judged {
    pub(super) fn new(options: &Options, levels: &Levels, session: &Arc<Session>) -> Result<Self> {
        let scan = Scan::run(options, session)?;
        let is_skipped = |it: &Diagnostic| options.skips_generated && it.generated.is_some();
        let (skipped, mut diagnostics): (Vec<_>, Vec<_>) =
            collect::all(&scan, levels).into_iter().partition(is_skipped);
        if options.skips_generated {
            // An ABI string is renamed in every file or in none.
            for diagnostic in &mut diagnostics {
                diagnostic.fix.take_if(|fix| fix.edits.iter().any(|it| it.is_in_generated_file()));
            }
        }
        Ok(Self { scan, diagnostics, skipped })
    }
}
