//! Link names in tokens that can't be read as declarations.

use super::context::ItemContext;
use super::reader::CrateReader;
use crate::syntax::{
    ATTRIBUTE, Token, TokenCursor, TokenKind, attribute_mentions, link_name_mentions, string_value,
};
use crate::{DeclarationForm, LinkName, Span, Unresolved};

impl CrateReader<'_> {
    /// The tokens that may be a link name with the prefix, or stand for a function of IR.
    pub(super) fn possible_link_names<'t>(&self, tokens: &'t [Token]) -> Vec<&'t Token> {
        let mut names = Vec::new();
        if let Some(prefix) = self.prefix() {
            names.extend(link_name_mentions(tokens, prefix));
            names.extend(attribute_mentions(tokens, prefix));
            for (index, _) in tokens.iter().enumerate().filter(|(_, token)| token.is("link_name")) {
                let mut cursor = TokenCursor::new(&tokens[index + 1..]);
                let is_assigned = cursor.eat("=");
                let value = cursor.until(|token| {
                    token.is(",")
                        || token.is(";")
                        || token.is("link_name")
                        || matches!(token.kind, TokenKind::Close(_))
                });
                if is_assigned
                    && string_value(value).is_none()
                    && link_name_mentions(value, prefix).next().is_none()
                {
                    names.extend(value.first());
                }
            }
        }
        names
    }

    /// Makes an unresolved declaration of each link name in tokens that couldn't be read.
    pub(super) fn report_link_names(
        &mut self,
        tokens: &[Token],
        reason: &str,
        context: &ItemContext,
    ) {
        for token in self.possible_link_names(tokens) {
            let word =
                if token.is("ir") || token.is(ATTRIBUTE) { token.text() } else { "link_name" };
            let name = string_value(std::slice::from_ref(token)).unwrap_or_else(|| word.to_owned());
            self.report_unreadable(&token.span, Unresolved::unsupported(name, reason), context);
        }
    }

    pub(super) fn report_unreadable(
        &mut self,
        span: &Span,
        reason: Unresolved,
        context: &ItemContext,
    ) {
        let link_name = LinkName {
            value: Err(reason.clone()),
            span: span.clone(),
            literal: None,
            attribute: None,
        };
        self.declare(
            DeclarationForm::Unreadable,
            "",
            span,
            vec![(context.condition.clone(), link_name)],
            Err(reason),
            context,
        );
    }
}
