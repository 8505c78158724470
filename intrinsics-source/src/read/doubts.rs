//! Finds the names of declarations in tokens that can't be walked as code.

use super::context::ItemContext;
use super::expressions::may_be_function;
use super::walk::CallVisitor;
use crate::Doubt;
use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind};
use foldhash::HashSet;

impl CallVisitor<'_, '_> {
    /// Records each wanted name in `tokens`, and in the rules of the macros that they lead to.
    pub(super) fn record_unexpanded(&mut self, tokens: &[Token], context: &ItemContext) {
        if !self.search_for.are_declarations {
            return;
        }
        let search_for = self.search_for;
        let (mut pending, mut followed) = (Vec::new(), HashSet::default());
        let mut follow = |walk: &Self, tokens: &[Token], pending: &mut Vec<_>| {
            let names = tokens.iter().filter_map(Token::ident);
            let names = names.filter_map(|name| search_for.macros.get(name));
            for name in names.filter(|name| followed.insert(*name)) {
                pending.extend(walk.reader.macros.named(name).cloned());
            }
        };
        follow(self, tokens, &mut pending);
        self.record_names(tokens, context);
        while let Some(definition) = pending.pop() {
            follow(self, &definition.body, &mut pending);
            self.record_names(&definition.body, context);
        }
    }

    fn record_names(&mut self, tokens: &[Token], context: &ItemContext) {
        let is_segment =
            |token: &Token| matches!(token.kind, TokenKind::Ident | TokenKind::DollarCrate);
        for end in 0..tokens.len() {
            if !self.has_budget() {
                return;
            }
            if !tokens[end].ident().is_some_and(|word| self.search_for.names.contains(word)) {
                continue;
            }
            let mut start = end;
            while start >= 2 && tokens[start - 1].is("::") && is_segment(&tokens[start - 2]) {
                start -= 2;
            }
            let is_after = |word: &str| tokens[..start].last().is_some_and(|it| it.is(word));
            let mut after = TokenCursor::new(&tokens[end + 1..]);
            let is_other = [".", "fn", "::"].into_iter().any(is_after)
                || is_after("$") && !tokens[start].is("crate")
                || !may_be_function(after);
            if !is_other && self.is_wanted(&tokens[start..=end]) {
                let arguments = after.group(Delimiter::Parenthesis).unwrap_or_default();
                self.record(
                    &tokens[start..=end],
                    arguments,
                    context,
                    true,
                    Some(Doubt::InUnexpandedMacro),
                );
            }
        }
    }
}
