//! The declarations that one crate's calls lead to, with their outcomes on its targets.

use std::collections::HashMap;

use intrinsics_source::{CalledItem, CrateSource, Declaration};

use super::outcome::Outcome;

pub(super) struct Callees {
    /// The outcomes of each of the crate's own declarations.
    pub(super) own: Vec<Vec<Outcome>>,
    /// The outcomes of the declarations of other crates that it calls.
    pub(super) linked: HashMap<CalledItem, Vec<Outcome>>,
}

impl Callees {
    /// `None` for a wrapper.
    pub(super) fn get<'a>(
        &'a self,
        source: &'a CrateSource,
        callee: CalledItem,
    ) -> Option<(&'a Declaration, &'a [Outcome])> {
        let outcomes = match callee {
            CalledItem::Declaration(index) => &self.own[index],
            _ => self.linked.get(&callee)?,
        };
        Some((source.declaration(callee)?, outcomes))
    }
}
