//! Records the wanted names in tokens that were not walked as code.

use super::context::ItemContext;
use super::locals::Shadowing;
use super::route::Route;
use super::walk::CallVisitor;
use super::wanted::{ARCH, Sought};
use crate::Doubt;
use crate::syntax::{Token, TokenCursor, TokenKind};
use foldhash::HashSet;

impl CallVisitor<'_, '_> {
    /// Enters the mentions in a body or an expansion in the ledger.
    pub(super) fn enter_mentions(&mut self, tokens: &[Token]) {
        self.ledger.enter(tokens, |word| self.search_for.matches(word));
    }

    /// Notes that the names in `tokens` are accounted for. A module of `core::arch` is never walked, so
    /// its paths stay open until they are settled.
    pub(super) fn explain(&mut self, tokens: &[Token]) {
        if self.search_for.sought != Sought::ArchModules {
            self.ledger.strike(tokens);
        }
    }

    /// Leaves out the modules of `core::arch` in a pattern or a type that has an attribute, which may
    /// be a `cfg` on a parameter or a field.
    pub(super) fn pass_over_attributed(&mut self, tokens: &[Token]) {
        if self.search_for.sought == Sought::ArchModules && tokens.iter().any(|it| it.is("#")) {
            self.ledger.strike(tokens);
        }
    }

    /// Records the mentions among `tokens` that nothing has explained.
    pub(super) fn settle(&mut self, tokens: &[Token], route: &Route) {
        let open = self.ledger.strike(tokens);
        match self.search_for.sought {
            Sought::Declarations => {
                self.record_mentions(tokens, open, &route.context, Doubt::NotUnderstood)
            }
            Sought::ArchModules => {
                open.into_iter().for_each(|index| self.record_module(tokens, index, route))
            }
            Sought::Wrappers => {}
        }
    }

    /// Records each wanted name in the tokens of a macro call that is not expanded.
    pub(super) fn record_unexpanded(&mut self, tokens: &[Token], context: &ItemContext) {
        if self.search_for.sought == Sought::Declarations {
            self.record_mentions(tokens, 0..tokens.len(), context, Doubt::InUnexpandedMacro);
        }
    }

    /// Records the wanted names at these `indexes`, and those in the rules of the macros there.
    fn record_mentions(
        &mut self,
        tokens: &[Token],
        indexes: impl IntoIterator<Item = usize>,
        context: &ItemContext,
        doubt: Doubt,
    ) {
        let search_for = self.search_for;
        let mut macros = Vec::new();
        for index in indexes {
            self.record_name(tokens, index, context, doubt);
            // Only another macro can call one that is passed by its name.
            if doubt == Doubt::InUnexpandedMacro
                || tokens.get(index + 1).is_some_and(|it| it.is("!"))
            {
                macros.extend(
                    tokens[index]
                        .ident()
                        .and_then(|it| search_for.macros.get(it))
                        .map(|it| (it, &tokens[index])),
                );
            }
        }
        let mut followed = HashSet::default();
        while let Some((name, mention)) = macros.pop() {
            if !followed.insert(name) {
                continue;
            }
            let definitions = Vec::from_iter(self.reader.macros.named(name).cloned());
            // It is an alias, or another crate's.
            if definitions.is_empty() {
                self.reader.note_unexpanded(&mention.span, context);
            }
            for definition in definitions {
                for (index, token) in definition.body.iter().enumerate() {
                    self.record_name(&definition.body, index, context, Doubt::InUnexpandedMacro);
                    let inner = token.ident().and_then(|it| search_for.macros.get(it));
                    macros.extend(inner.map(|inner| (inner, mention)));
                }
            }
        }
    }

    /// Records the path that ends at `end`, if it may name a wanted function.
    fn record_name(&mut self, tokens: &[Token], end: usize, context: &ItemContext, doubt: Doubt) {
        let is_wanted = tokens[end].ident().is_some_and(|it| self.search_for.names.contains(it));
        if !self.has_budget() || !is_wanted {
            return;
        }
        let start = path_start(tokens, end);
        let is_after = |word: &str| tokens[..start].last().is_some_and(|it| it.is(word));
        let after = TokenCursor::new(&tokens[end + 1..]);
        let is_member_or_new = [".", "fn", "::"].into_iter().any(is_after);
        let is_macro_variable = is_after("$") && !tokens[start].is("crate");
        let is_field_or_owner = after.at(":") || after.at("::") && !after.skipped().at("<");
        let is_variable = start == end && self.locals.shadowing(&tokens[end]) == Shadowing::Certain;
        if !(is_member_or_new || is_macro_variable || is_field_or_owner || is_variable) {
            self.record_doubt(&tokens[start..=end], context, doubt);
        }
    }

    /// Records the path through the `arch` at `index`, if there is one.
    fn record_module(&mut self, tokens: &[Token], index: usize, route: &Route) {
        if let [word, separator, module, ..] = &tokens[index..]
            && word.is(ARCH)
            && separator.is("::")
            && module.ident().is_some()
        {
            let path = &tokens[path_start(tokens, index)..index + 3];
            self.record_doubt(path, &route.context, Doubt::NotCalled);
        }
    }
}

/// Where the path that ends at `end` starts.
fn path_start(tokens: &[Token], end: usize) -> usize {
    let is_segment =
        |token: &Token| matches!(token.kind, TokenKind::Ident | TokenKind::DollarCrate);
    let mut start = end;
    while start >= 2 && tokens[start - 1].is("::") && is_segment(&tokens[start - 2]) {
        start -= 2;
    }
    // After a type, `::` leads to a member. Anywhere else, it leads to a crate.
    let ends_type = |it: &Token| it.is(">") || it.is_invisible();
    match &tokens[..start] {
        [before @ .., last] if last.is("::") && !before.last().is_some_and(ends_type) => start - 1,
        _ => start,
    }
}
