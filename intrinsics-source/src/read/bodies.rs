//! Function bodies and initializers, which are entered only if they may hold a declaration.

use super::Reader;
use super::context::{Container, Context};
use super::items::Item;
use crate::syntax::{Cursor, Token, ungroup};
use crate::{Error, Function};

impl Reader<'_> {
    pub(super) fn function(&mut self, item: Item<'_>) -> Result<(), Error> {
        if self.prefix().is_none() {
            return Ok(());
        }
        let mut cursor = item.rest;
        let signature = cursor.until_outside_angles(Token::is_body);
        let ([name, ..], [open, .., close]) = (signature, ungroup(cursor.rest)) else {
            return self.declaration(item);
        };
        if matches!(item.context.container, Container::Extern(_)) {
            // A missing semicolon has run the declaration into something else.
            return self.unknown_item(item);
        }
        if !self.found.unit.scope(item.context.scope).is_block {
            let attributes = item.attribute_tokens.first().zip(item.attribute_tokens.last());
            let attributes = attributes.map(|(first, last)| first.span.to(&last.span));
            self.found.functions.push(Function {
                name: name.span.clone(),
                attributes,
                body: open.span.to(&close.span),
            });
        }
        self.block(cursor.body().unwrap_or_default(), item.context)
    }

    pub(super) fn initializer(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        item.rest.until(|token| token.is("="));
        self.block(item.rest.rest, item.context)
    }

    pub(super) fn block(&mut self, tokens: &[Token], context: &Context) -> Result<(), Error> {
        if !self.may_declare(tokens) {
            return Ok(());
        }
        let scope = self.found.unit.add_scope(context.scope, true);
        self.contents(tokens, &context.entering(scope, Container::Block))
    }

    fn may_declare(&mut self, tokens: &[Token]) -> bool {
        self.prefix().is_some_and(|prefix| self.macros.may_declare(tokens, prefix))
    }

    /// Consumes as much as an attribute would apply to, entering the groups and macros on the way.
    pub(super) fn statement(
        &mut self,
        cursor: &mut Cursor<'_>,
        context: &Context,
    ) -> Result<(), Error> {
        let is_binding = cursor.at("let");
        let mut is_arm = false;
        while let Some(token) = cursor.peek() {
            let start = *cursor;
            if let Some((path, arguments)) = cursor.macro_call() {
                if self.may_declare(cursor.since(start)) {
                    self.call(path, arguments, context)?;
                }
            } else if let Some(inside) = cursor.any_group() {
                self.block(inside, context)?;
                if token.is_body() && !is_binding && !cursor.at("else") && !cursor.at(".") {
                    break;
                }
            } else {
                cursor.tree();
                is_arm |= token.is("=>");
                if token.is(";") || token.is(",") && (is_arm || cursor.at("#")) {
                    break;
                }
                // A path that isn't a macro's is skipped whole, so that it is scanned only once.
                while token.ident().is_some() && cursor.eat("::") && cursor.ident().is_some() {}
            }
        }
        Ok(())
    }
}
