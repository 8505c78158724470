//! Choosing the function bodies to search for calls, once every name is known.

use super::Reader;
use super::functions::Body;
use super::walk::{Quarry, Walk};
use crate::syntax::Token;
use crate::{Callee, Inlining};
use std::collections::HashSet;

impl Reader<'_> {
    /// Finds the calls of declarations, and then those of the wrappers that this shows.
    pub(super) fn find_calls(&mut self) {
        let bodies = std::mem::take(&mut self.bodies);
        let declared = self.found.declarations.iter().map(|it| it.name.to_string());
        let names = declared.collect();
        self.search(&bodies, names, &|callee| matches!(callee, Callee::Declaration(_)));

        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        self.search(
            &bodies,
            names,
            &|callee| matches!(callee, Callee::Wrapper(index) if wrappers.contains(&index)),
        );
    }

    fn search(
        &mut self,
        bodies: &[Body],
        mut names: HashSet<String>,
        wanted: &dyn Fn(Callee) -> bool,
    ) {
        if names.is_empty() {
            return;
        }
        self.found.unit.add_aliases(&mut names);
        let mentioning = |words: &[&str]| self.macros.mentioning(&|word| words.contains(&word));
        let quarry = Quarry {
            macros: self.macros.mentioning(&|word| names.contains(word)),
            exiting_macros: mentioning(&["return", "break", "continue", "panic", "abort"]),
            testing_macros: mentioning(&["target_feature"]),
            names,
            wanted,
        };
        for (caller, body) in bodies.iter().enumerate() {
            if body.tokens.iter().filter_map(Token::ident).any(|word| quarry.may_lead_to_it(word)) {
                Walk::through(self, &quarry, caller, body);
            }
        }
    }
}
