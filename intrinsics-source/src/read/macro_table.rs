//! The `macro_rules!` definitions read so far, and their textual scope.

use super::context::Context;
use crate::Condition;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{ScopeId, Unit};
use crate::syntax::{Token, link_name_mentions};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The standard library's macros that declare nothing and leave their arguments as they are.
pub(super) const STD_MACROS: [&str; 38] = [
    "addr_of",
    "addr_of_mut",
    "asm",
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "column",
    "compile_error",
    "concat",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "format_args",
    "global_asm",
    "include_bytes",
    "include_str",
    "line",
    "matches",
    "naked_asm",
    "option_env",
    "panic",
    "print",
    "println",
    "stringify",
    "thread_local",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

#[derive(Default)]
pub(super) struct MacroTable {
    by_name: HashMap<String, Vec<Entry>>,
    defined: usize,
    /// The macros known to declare nothing. The set is cleared when one of them is defined again.
    without_declarations: HashSet<String>,
}

struct Entry {
    definition: Arc<Macro>,
    condition: Condition,
    scope: ScopeId,
    macros_before: usize,
}

impl MacroTable {
    /// The number of macros that are defined before `context` in the text.
    pub(super) fn macros_before(&self, context: &Context) -> usize {
        context.macros_before.unwrap_or(self.defined)
    }

    pub(super) fn define(&mut self, name: &str, definition: Arc<Macro>, context: &Context) {
        self.defined += 1;
        if self.without_declarations.contains(name) {
            self.without_declarations.clear();
        }
        let entry = Entry {
            definition,
            condition: context.condition.clone(),
            scope: context.macro_scope,
            macros_before: self.macros_before(context),
        };
        self.by_name.entry(name.to_owned()).or_default().push(entry);
    }

    /// The definitions that `name` may mean; the first whose condition holds wins.
    pub(super) fn visible(
        &self,
        name: &str,
        context: &Context,
        unit: &Unit,
    ) -> Choices<Arc<Macro>> {
        let mut visible = Vec::new();
        for entry in self.by_name.get(name).into_iter().flatten().rev() {
            if entry.macros_before > self.macros_before(context)
                || !unit.encloses(entry.scope, context.scope)
            {
                continue;
            }
            if context.condition.narrows(&entry.condition) {
                visible.push((Condition::TRUE, entry.definition.clone()));
                break;
            }
            visible.push((entry.condition.clone(), entry.definition.clone()));
        }
        visible
    }

    /// The macros that mention a wanted word, or another such macro.
    pub(super) fn mentioning(&self, is_wanted: &dyn Fn(&str) -> bool) -> HashSet<String> {
        let mut users = HashMap::<&str, Vec<&str>>::default();
        for (name, entries) in &self.by_name {
            for word in entries.iter().flat_map(|it| &it.definition.body).filter_map(Token::ident) {
                users.entry(word).or_default().push(name);
            }
        }
        let mut pending: Vec<_> = users.keys().copied().filter(|word| is_wanted(word)).collect();
        let mut found = HashSet::default();
        while let Some(word) = pending.pop() {
            let new = users.remove(word).into_iter().flatten();
            pending.extend(new.filter(|name| found.insert((*name).to_owned())));
        }
        found
    }

    /// Whether a macro of this name has a link name in its body.
    pub(super) fn has_link_name(&self, name: &str) -> bool {
        let mut bodies = self.by_name.get(name).into_iter().flatten().map(|it| &it.definition.body);
        bodies.any(|body| body.iter().any(|token| token.is("link_name")))
    }

    /// Whether `tokens` may hold a declaration once every macro in them is expanded.
    pub(super) fn may_declare(&mut self, tokens: &[Token], prefix: &str) -> bool {
        let mut pending = vec![tokens];
        let mut followed = HashSet::default();
        while let Some(tokens) = pending.pop() {
            if tokens.iter().any(|token| token.is("link_name"))
                || link_name_mentions(tokens, prefix).next().is_some()
            {
                return true;
            }
            for window in
                tokens.windows(3).filter(|window| window[1].is("!") && window[2].is_bracket())
            {
                let Some(name) =
                    window[0].ident().filter(|name| !self.without_declarations.contains(*name))
                else {
                    continue;
                };
                match self.by_name.get(name) {
                    Some(entries) if followed.insert(name) => {
                        pending.extend(entries.iter().map(|entry| &entry.definition.body[..]))
                    }
                    None if !STD_MACROS.contains(&name) && !["if", "while"].contains(&name) => {
                        return true;
                    }
                    _ => {}
                }
            }
        }
        let followed: Vec<String> = followed.into_iter().map(str::to_owned).collect();
        self.without_declarations.extend(followed);
        false
    }
}
