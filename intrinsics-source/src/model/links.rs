//! The declarations and macros that a crate can reach in other crates which were read.

use super::CalledItem;
use crate::Span;
use foldhash::{HashMap, HashSet};

/// Where a function is defined, which is the same in every reading of its crate.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct DefinedAt {
    pub(crate) name: Span,
    /// The outermost call of the macro that made it, if one did.
    pub(crate) call_site: Option<Span>,
}

/// The names through which a crate's users may reach a declaration.
#[derive(Clone, Default)]
pub(crate) struct Exports {
    /// The declarations and their aliases.
    pub(crate) functions: HashSet<String>,
    /// The macros whose expansion may have one of those.
    pub(crate) macros: HashSet<String>,
    /// The procedural macros that the crate defines.
    pub(crate) procedural: HashSet<String>,
}

impl Exports {
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.functions.iter().chain(&self.macros).chain(&self.procedural)
    }
}

#[derive(Default)]
pub(crate) struct Links {
    pub(crate) exports: Exports,
    /// The procedural macros whose crate has a link name in its source, and so may write a declaration.
    pub(crate) declaring_macros: HashSet<String>,
    /// A macro may make several declarations in one place, such as for different architectures.
    pub(crate) declarations: HashMap<DefinedAt, Vec<CalledItem>>,
    /// Whether one of the declarations is in an extern block.
    pub(crate) has_extern: bool,
}
