//! Function bodies and initializers, which are entered only if they may hold an item that matters.

use super::branch_test::BranchTest;
use super::context::{Container, ItemContext};
use super::deferred::{DeferredBody, Outside};
use super::items::Item;
use super::locals::Locals;
use super::reader::CrateReader;
use crate::model::{ItemDefinition, ScopeId};
use crate::syntax::{Token, TokenCursor, TokenKind};
use crate::{Doubt, ReadError, Span};
use std::borrow::Cow;

/// Only so many tokens of a test are looked at, so that the time taken is linear.
const MAX_TEST: usize = 512;

impl CrateReader<'_> {
    pub(super) fn static_item(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        let mut rest = item.rest;
        rest.eat("mut");
        self.bind(rest.ident().unwrap_or_default(), ItemDefinition::Static, &item);
        self.initializer(item)
    }

    pub(super) fn initializer(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let header = item.rest.until_outside_angles(|token| token.is("="));
        item.rest.tree();
        let first_scope = self.found.unit.next_scope();
        self.block(item.rest.rest, item.context)?;
        if let Some(name) = header.iter().find(|it| !it.is("mut")) {
            let doubt = Doubt::OutsideFunction;
            self.keep_outside(&name.span, item.rest.rest, first_scope, item.context, doubt);
        }
        Ok(())
    }

    /// Keeps tokens for the search for calls. `first_scope` is the first that they opened.
    pub(super) fn keep_outside(
        &mut self,
        name: &Span,
        tokens: &[Token],
        first_scope: ScopeId,
        context: &ItemContext,
        doubt: Doubt,
    ) {
        let has_name = || tokens.iter().any(|token| token.kind == TokenKind::Ident);
        if self.prefix().is_some() && has_name() {
            let body = self.deferred_body(&[], tokens, first_scope, context);
            self.outside.push(Outside { name: name.clone(), body, doubt });
        }
    }

    pub(super) fn deferred_body(
        &self,
        signature: &[Token],
        tokens: &[Token],
        first_scope: ScopeId,
        context: &ItemContext,
    ) -> DeferredBody {
        DeferredBody {
            signature: signature.to_vec(),
            tokens: tokens.to_vec(),
            context: ItemContext {
                macros_before: Some(self.macros.macros_before(context)),
                ..context.clone()
            },
            scopes: first_scope..self.found.unit.next_scope(),
        }
    }

    pub(super) fn block(
        &mut self,
        tokens: &[Token],
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        if !self.may_have_items(tokens) {
            return Ok(());
        }
        let scope = self.found.unit.add_scope(context.scope, true);
        self.found.unit.set_opening(scope, tokens.first().map(|token| token.span.clone()));
        self.contents(tokens, &context.entering(scope, Container::Block))
    }

    fn may_have_items(&mut self, tokens: &[Token]) -> bool {
        self.prefix().is_some_and(|prefix| self.macros.may_have_items(tokens, prefix))
    }

    /// Consumes one statement or match arm, and reads the items in its groups and macro calls.
    pub(super) fn statement(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        let is_binding = cursor.at("let");
        let (mut is_arm, mut context) = (false, Cow::Borrowed(context));
        while let Some(token) = cursor.peek() {
            let start = *cursor;
            if starts_constant_test(start) {
                context.to_mut().may_be_dead = true;
            }
            if let Some((path, arguments)) = cursor.macro_call() {
                if self.may_have_items(cursor.since(start)) {
                    self.call(path, arguments, &context)?;
                }
            } else if let Some(inside) = cursor.any_group() {
                self.block(inside, &context)?;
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

/// Whether a branch is next whose test a constant or a `cfg!` may decide.
fn starts_constant_test(cursor: TokenCursor<'_>) -> bool {
    if !["if", "match", "while"].iter().any(|word| cursor.at(word)) {
        return false;
    }
    let tokens = cursor.skipped().within(MAX_TEST).until(Token::is_body);
    let test = BranchTest::of(tokens, &Locals::default());
    test.has_cfg() || test.has_constant
}
