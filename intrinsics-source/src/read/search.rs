//! Choosing the function bodies to search for calls, once every name is known.

use super::Reader;
use super::functions::Body;
use super::walk::{Quarry, Sighting, Walk};
use crate::condition::first_match;
use crate::limits::Limit;
use crate::resolve::Functions;
use crate::syntax::Token;
use crate::{Call, Callee, Error, Inlining};
use foldhash::{HashMap, HashSet};

impl Reader<'_> {
    /// Finds the calls of declarations, and then those of the wrappers that this shows.
    pub(super) fn find_calls(&mut self) -> Result<(), Error> {
        let bodies = std::mem::take(&mut self.bodies);
        let mut bodies: Vec<_> = bodies.iter().enumerate().collect();
        let names = self.found.declarations.iter().map(|it| it.name.to_string()).collect();
        let sightings = self.search(&bodies, names)?;
        self.identify(sightings, |callee| matches!(callee, Callee::Declaration(_)));

        let functions = &self.found.functions;
        let is_wrapper = |index: &usize| {
            functions[*index].inlining == Inlining::Hint && !functions[*index].features.is_empty()
        };
        let wrappers: HashSet<_> =
            self.found.calls.iter().map(|call| call.caller).filter(is_wrapper).collect();
        let names = wrappers.iter().map(|index| functions[*index].name.text().to_owned()).collect();
        bodies.retain(|(index, _)| functions[*index].should_inline_its_callees());
        let sightings = self.search(&bodies, names)?;
        self.identify(
            sightings,
            |callee| matches!(callee, Callee::Wrapper(it) if wrappers.contains(&it)),
        );
        Ok(())
    }

    fn search(
        &mut self,
        bodies: &[(usize, &Body)],
        mut names: HashSet<String>,
    ) -> Result<Vec<Sighting>, Error> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        self.found.unit.add_aliases(&mut names);
        let mentioning = |words: &[&str]| self.macros.mentioning(&|word| words.contains(&word));
        let quarry = Quarry {
            macros: self.macros.mentioning(&|word| names.contains(word)),
            exiting_macros: mentioning(&["return", "break", "continue", "panic", "abort"]),
            testing_macros: mentioning(&["target_feature"]),
            names,
        };
        let is_worth_it = |body: &Body| {
            body.tokens.iter().filter_map(Token::ident).any(|it| quarry.may_lead_to_it(it))
        };
        let mut sightings = Vec::new();
        for &(caller, body) in bodies.iter().filter(|(_, body)| is_worth_it(body)) {
            sightings.extend(Walk::through(self, &quarry, caller, body));
            Limit::CALLS
                .check(sightings.len())
                .and(self.budget.spend(0))
                .map_err(|limit| limit.at(&self.found.functions[caller].name))?;
        }
        Ok(sightings)
    }

    /// Keeps the sightings whose path names a wanted function.
    fn identify(&mut self, sightings: Vec<Sighting>, is_wanted: impl Fn(Callee) -> bool) {
        let unit = &self.found.unit;
        let (mut functions, mut known) = (Functions::new(unit), HashMap::default());
        for Sighting { path, call } in sightings {
            let callees = known.entry((unit.nearest_with_names(call.scope), path));
            let callees = callees
                .or_insert_with_key(|(scope, path)| first_match(functions.find(*scope, path)).0);
            for (condition, callee) in callees {
                if let Some(callee) = callee.filter(|callee| is_wanted(*callee)) {
                    self.found.calls.push(Call {
                        callee,
                        condition: call.condition.and(condition),
                        ..call.clone()
                    });
                }
            }
        }
    }
}
