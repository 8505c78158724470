//! Counts the work done for one crate, so that a runaway macro ends.

use crate::limits::Limit;

/// The tokens and macro calls that one crate has used so far.
#[derive(Default)]
pub(crate) struct Budget {
    tokens: usize,
    expansions: u16,
}

impl Budget {
    pub(crate) fn spend(&mut self, tokens: usize) -> Result<(), Limit> {
        self.tokens += tokens;
        Limit::TOKENS.check(self.tokens)
    }

    /// Returns a new hygiene mark. The counter may wrap, because only marks within one function are
    /// compared.
    pub(super) fn next_mark(&mut self) -> u16 {
        self.expansions = self.expansions.checked_add(1).unwrap_or(1);
        self.expansions
    }
}
