//! The `macro_rules!` definitions read so far, and their textual scope.

use super::context::ItemContext;
use super::macro_paths::{called_paths, is_std, macro_name};
use crate::CfgCondition;
use crate::condition::Choices;
use crate::macros::Macro;
use crate::model::{CrateUnit, ScopeId};
use crate::syntax::{Token, TokenKind, attribute_mentions, link_name_mentions};
use foldhash::{HashMap, HashSet};
use std::slice;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct MacroTable {
    by_name: HashMap<String, Vec<DefinedMacro>>,
    defined: usize,
    /// The `macro` items, which have no textual scope.
    items: Vec<(String, Arc<Macro>)>,
    /// The macros known to have no item that matters. The set is cleared when one of them is defined again.
    without_items: HashSet<String>,
}

struct DefinedMacro {
    definition: Arc<Macro>,
    condition: CfgCondition,
    scope: ScopeId,
    macro_use: Option<Arc<[(CfgCondition, ScopeId)]>>,
    macros_before: usize,
}

/// For each word, the names of the macros whose rules have it.
pub(super) struct Mentions<'a>(HashMap<&'a str, Vec<&'a str>>);

impl Mentions<'_> {
    /// The macros that mention a wanted word, or another such macro.
    pub(super) fn leading_to(&self, is_wanted: &dyn Fn(&str) -> bool) -> HashSet<String> {
        let mut pending: Vec<_> = self.0.keys().copied().filter(|word| is_wanted(word)).collect();
        let mut found = HashSet::default();
        while let Some(word) = pending.pop() {
            for &name in self.0.get(word).into_iter().flatten() {
                if !found.contains(name) {
                    found.insert(name.to_owned());
                    pending.push(name);
                }
            }
        }
        found
    }
}

impl MacroTable {
    /// The number of macros that are defined before `context` in the text.
    pub(super) fn macros_before(&self, context: &ItemContext) -> usize {
        context.macros_before.unwrap_or(self.defined)
    }

    pub(super) fn define(&mut self, name: &str, definition: Arc<Macro>, context: &ItemContext) {
        self.defined += 1;
        if self.without_items.contains(name) {
            self.without_items.clear();
        }
        let entry = DefinedMacro {
            definition,
            condition: context.condition.clone(),
            scope: context.scope,
            macro_use: context.macro_use.clone(),
            macros_before: self.macros_before(context),
        };
        self.by_name.entry(name.to_owned()).or_default().push(entry);
    }

    pub(super) fn add_item(&mut self, name: &str, definition: Arc<Macro>) {
        self.items.push((name.to_owned(), definition));
    }

    /// The definitions that `name` may mean; the first whose condition holds wins.
    pub(super) fn visible(
        &self,
        name: &str,
        context: &ItemContext,
        unit: &CrateUnit,
    ) -> Choices<Arc<Macro>> {
        let mut visible = Vec::new();
        for entry in self.by_name.get(name).into_iter().flatten().rev() {
            if entry.macros_before > self.macros_before(context) {
                continue;
            }
            let own = (CfgCondition::TRUE, entry.scope);
            let mut scopes =
                [&own].into_iter().chain(entry.macro_use.as_deref().unwrap_or_default());
            let Some((is_used, _)) = scopes.find(|it| unit.encloses(it.1, context.scope)) else {
                continue;
            };
            let condition = entry.condition.and(is_used);
            if context.condition.narrows(&condition) {
                visible.push((CfgCondition::TRUE, entry.definition.clone()));
                break;
            }
            visible.push((condition, entry.definition.clone()));
        }
        visible
    }

    /// The macros that mention each word.
    pub(super) fn mentions(&self) -> Mentions<'_> {
        let rules = self
            .by_name
            .iter()
            .flat_map(|(name, entries)| entries.iter().map(move |it| (name, &it.definition)));
        let mut users = HashMap::<&str, Vec<&str>>::default();
        for (name, definition) in rules.chain(self.items.iter().map(|(name, it)| (name, it))) {
            for word in definition.body.iter().filter_map(Token::ident) {
                users.entry(word).or_default().push(name);
            }
        }
        Mentions(users)
    }

    /// Every macro of this name, in any scope.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Arc<Macro>> {
        self.by_name.get(name).into_iter().flatten().map(|entry| &entry.definition)
    }

    /// Whether `tokens` may hold an item that matters, once every macro in them is expanded: a
    /// declaration, or one that has a call or changes what a call's path names.
    pub(super) fn may_have_items(&mut self, tokens: &[Token], prefix: &str) -> bool {
        let mut pending = vec![tokens];
        let mut followed = HashSet::default();
        while let Some(tokens) = pending.pop() {
            if attribute_mentions(tokens, prefix).next().is_some() {
                return true;
            }
            let mut may_call = false;
            for (index, token) in tokens.iter().enumerate() {
                let declares = match token.kind {
                    TokenKind::Ident => token.is("link_name") || starts_item(tokens, index),
                    TokenKind::Literal => {
                        link_name_mentions(slice::from_ref(token), prefix).next().is_some()
                    }
                    _ => false,
                };
                if declares {
                    return true;
                }
                may_call |= token.is("!");
            }
            if !may_call {
                continue;
            }
            for path in called_paths(tokens) {
                let name = macro_name(path);
                // A path may lead to a macro that only shares its name with one of these.
                if path.len() > 1
                    && !is_std(path)
                    && !(path[0].is("crate") && self.by_name.contains_key(name))
                {
                    return true;
                }
                if self.without_items.contains(name) {
                    continue;
                }
                match self.by_name.get(name) {
                    Some(entries) if followed.insert(name) => {
                        pending.extend(entries.iter().map(|entry| &entry.definition.body[..]))
                    }
                    None if !is_std(path) => return true,
                    _ => {}
                }
            }
        }
        let followed: Vec<String> = followed.into_iter().map(str::to_owned).collect();
        self.without_items.extend(followed);
        false
    }
}

/// Whether the word at `index` starts an item that may have a call, or bind a name that a call uses.
fn starts_item(tokens: &[Token], index: usize) -> bool {
    const KEYWORDS: [&str; 12] = [
        "const",
        "enum",
        "fn",
        "impl",
        "macro_rules",
        "mod",
        "static",
        "struct",
        "trait",
        "type",
        "union",
        "use",
    ];
    let is_in_type = tokens[..index].last().is_some_and(|it| it.is("*") || it.is("raw"));
    KEYWORDS.iter().any(|word| tokens[index].is(word))
        && !is_in_type
        && tokens.get(index + 1).is_some_and(|next| !next.is_bracket() || tokens[index].is("use"))
}
