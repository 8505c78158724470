//! How much a change of LLVM matters.

use serde::Serialize;

/// How much a change matters. Changes are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// What compiled no longer does.
    Breaks,
    /// It still compiles, because LLVM rewrites it.
    Rewritten,
    /// Any other change, such as a new intrinsic.
    Other,
}

impl Impact {
    /// Counts the impacts, as in `2 breaking, 10 rewritten, 0 other`.
    pub fn counts(all: impl Iterator<Item = Self> + Clone) -> String {
        let count = |impact| all.clone().filter(|it| *it == impact).count();
        let [breaks, rewritten, other] = [Self::Breaks, Self::Rewritten, Self::Other].map(count);
        format!("{breaks} breaking, {rewritten} rewritten, {other} other")
    }
}
