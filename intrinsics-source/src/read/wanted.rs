//! The names that one pass over a crate's code searches for.

use super::reader::CrateReader;
use crate::syntax::Token;
use foldhash::HashSet;

/// The word before a module of `core::arch` in a path.
pub(super) const ARCH: &str = "arch";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    /// Every use of a declaration.
    Declarations,
    /// The calls of wrappers, where they should be inlined.
    Wrappers,
    /// The paths through a module of `core::arch`.
    ArchModules,
}

pub(super) struct SearchFor {
    pub(super) sought: Sought,
    /// The wanted names, and their aliases.
    pub(super) names: HashSet<String>,
    /// The macros whose expansion may mention one of `names`, and their aliases.
    pub(super) macros: HashSet<String>,
    /// The macros that may return or panic.
    pub(super) exiting_macros: HashSet<String>,
    /// The macros that may test for a target feature.
    pub(super) feature_testing_macros: HashSet<String>,
    /// The macros that may assert something.
    pub(super) asserting_macros: HashSet<String>,
}

impl SearchFor {
    pub(super) fn matches(&self, word: &str) -> bool {
        self.names.contains(word) || self.macros.contains(word)
    }

    pub(super) fn is_in(&self, tokens: &[Token]) -> bool {
        !self.names.is_empty() && tokens.iter().filter_map(Token::ident).any(|it| self.matches(it))
    }
}

impl CrateReader<'_> {
    /// The search for this crate's declarations so far, and for those of the linked crates.
    pub(super) fn search_for_declarations(&self) -> SearchFor {
        let linked = &self.links.exports;
        let own = self.found.declarations.iter().filter(|it| !it.name.is_empty());
        let names = own.map(|it| it.name.to_string()).chain(linked.functions.iter().cloned());
        self.search_for(Sought::Declarations, names.collect(), linked.macros.clone())
    }

    pub(super) fn search_for(
        &self,
        sought: Sought,
        names: HashSet<String>,
        mut macros: HashSet<String>,
    ) -> SearchFor {
        let names = self.with_aliases(names);
        let mentions = self.macros.mentions();
        loop {
            let count = macros.len();
            let leading = mentions.leading_to(&|it| names.contains(it) || macros.contains(it));
            macros.extend(leading);
            macros = self.with_aliases(macros);
            if macros.len() == count {
                break;
            }
        }
        let mentioning = |words: &[&str]| mentions.leading_to(&|word| words.contains(&word));
        SearchFor {
            sought,
            names,
            macros,
            exiting_macros: mentioning(&["return", "break", "continue", "panic", "abort"]),
            feature_testing_macros: mentioning(&["target_feature"]),
            asserting_macros: mentioning(&["assert", "assert_eq", "assert_ne", "panic"]),
        }
    }

    /// Adds the names that any chain of `use .. as` gives them.
    pub(super) fn with_aliases(&self, mut names: HashSet<String>) -> HashSet<String> {
        if names.is_empty() {
            return names;
        }
        let aliases = self.found.unit.aliases();
        let mut pending = Vec::from_iter(aliases.keys().copied().filter(|it| names.contains(*it)));
        while let Some(name) = pending.pop() {
            for &alias in aliases.get(name).into_iter().flatten() {
                if names.insert(alias.to_owned()) {
                    pending.push(alias);
                }
            }
        }
        names
    }
}
