//! Keeps the parts of items that no other reader looks into, so that a mention there is not lost.

use super::context::{Container, ItemContext};
use super::deferred::OpaqueCall;
use super::reader::CrateReader;
use super::wanted::ARCH;
use crate::syntax::{Token, TokenCursor, foreign_attributes};
use crate::{Doubt, Span};

impl CrateReader<'_> {
    /// Keeps the attributes that may be macros. Returns whether one of them may rewrite the item.
    pub(super) fn keep_attributes(&mut self, attributes: &[Token], context: &ItemContext) -> bool {
        if self.prefix().is_none() {
            return false;
        }
        let foreign = foreign_attributes(attributes);
        for attribute in &foreign {
            let (name, scope) = (&attribute.tokens[0].span, self.found.unit.next_scope());
            self.keep_outside(name, attribute.tokens, scope, context, Doubt::InUnexpandedMacro);
        }
        foreign.iter().any(|attribute| !attribute.is_derive)
    }

    /// Keeps what the reader of an item passes over. `tokens` are the item without its attributes.
    pub(super) fn account_for(
        &mut self,
        keyword: Option<&str>,
        tokens: &[Token],
        context: &ItemContext,
    ) {
        let (Some(_), Some(first)) = (self.prefix(), tokens.first()) else { return };
        if matches!(context.container, Container::Block) {
            self.items_in_blocks.insert((first.span.clone(), context.call_site.clone()));
        }
        let mut cursor = TokenCursor::new(tokens);
        let unread = match keyword {
            // The uses of an alias or a macro are searched for in their turn.
            Some("use" | "macro_rules" | "macro") => return,
            Some("fn" | "mod" | "impl" | "trait" | "extern") => {
                cursor.until_outside_angles(Token::is_body)
            }
            Some("const" | "static") => cursor.until_outside_angles(|token| token.is("=")),
            _ => tokens,
        };
        if matches!(keyword, Some("struct" | "enum" | "union" | "type")) {
            self.report_link_names(unread, "is inside a type", context);
        }
        if may_name_a_value(unread) || unread.iter().any(|token| token.is(ARCH)) {
            let scope = self.found.unit.next_scope();
            self.keep_outside(&first.span, unread, scope, context, Doubt::NotUnderstood);
        }
    }

    /// Notes a macro call that is not expanded, and of which only `name` is known.
    pub(super) fn note_unexpanded(&mut self, name: &Span, context: &ItemContext) {
        let (name, whole) = (name.clone(), name.clone());
        self.opaque_calls.push(OpaqueCall { name, whole, context: context.clone() });
    }

    /// Notes an item that is no declaration, if it stands in an extern block.
    pub(super) fn note_other_item(&mut self, context: &ItemContext) {
        if let Container::Extern(abi) = &context.container {
            self.found.mixed_blocks.insert(abi.keyword.clone());
        }
    }
}

/// Whether a signature or a definition has a place for an expression: a block, a discriminant, an
/// array's length or a macro call.
fn may_name_a_value(tokens: &[Token]) -> bool {
    let tokens = tokens.split_last().map_or(tokens, |(_, before)| before);
    tokens.iter().any(|token| token.is_body() || ["=", ";", "!"].iter().any(|sign| token.is(sign)))
}
