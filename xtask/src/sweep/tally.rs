//! Counts what became of the shims of a run, and judges the run by that.

use anyhow::{Result, ensure};

use super::maker::Maker;
use super::program::RunResult;

#[derive(Default)]
pub(super) struct Tally {
    /// The random functions that were tried, that got a shim, and whose shim is inline.
    pub(super) functions: usize,
    pub(super) made: usize,
    pub(super) inline: usize,
    /// The random functions whose direct call faults or varies, which none should.
    pub(super) unsound: usize,
    agrees: usize,
    varies: usize,
    faults: usize,
    differs: usize,
}

impl Tally {
    pub(super) fn count(&mut self, verdict: &RunResult) {
        match verdict {
            RunResult::Agrees => self.agrees += 1,
            RunResult::Varies => self.varies += 1,
            RunResult::Faults => self.faults += 1,
            RunResult::Differs(_) => self.differs += 1,
        }
    }

    /// Prints the figures, and fails if a shim is wrong or too few were tried.
    pub(super) fn conclude(self, maker: &Maker) -> Result<()> {
        let Self { functions, made, inline, unsound, agrees, varies, faults, differs } = self;
        if functions > 0 {
            println!(
                "{made} of {functions} random functions of IR get a shim, and {inline} of those are inline"
            );
        }
        let shims = agrees + varies + faults + differs;
        println!(
            "{} with LLVM {}: {shims} shims for this processor; {agrees} agree with a direct call; {varies} keep \
             their promises, but have no one result; {faults} can't run here; {differs} differences",
            maker.target,
            maker.table.major(),
        );
        ensure!(differs == 0, "some shims are wrong");
        ensure!(unsound == 0, "some random functions fault or vary even when called directly");
        ensure!(made * 10 >= functions * 9, "too few functions of IR get a shim");
        ensure!(agrees * 2 > shims, "too few shims ran");
        Ok(())
    }
}
