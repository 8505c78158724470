//! Splits tokens into items, and hands each to its reader.

use super::context::{Container, ItemContext};
use super::deferred::AliasedKind;
use super::reader::CrateReader;
use crate::limits::Limit;
use crate::model::{Binding, BlockAbi, ItemDefinition, Visibility};
use crate::syntax::{
    Delimiter, Fragment, RustAttributes, Token, TokenCursor, TokenKind, span_of, string_value,
};
use crate::{CfgCondition, ReadError};

/// An item counts as this many tokens towards the token limit.
const COST_OF_ITEM: usize = 32;

/// An item whose attributes and visibility have been read.
pub(super) struct Item<'a> {
    pub(super) attributes: &'a RustAttributes<'a>,
    pub(super) attribute_tokens: &'a [Token],
    pub(super) visibility: Visibility,
    /// Every token, from the attributes on.
    pub(super) tokens: &'a [Token],
    /// What follows the keyword.
    pub(super) rest: TokenCursor<'a>,
    pub(super) context: &'a ItemContext,
}

impl<'a> Item<'a> {
    /// What a function has between its attributes and `fn`, such as `unsafe`.
    pub(super) fn qualifiers(&self) -> impl Iterator<Item = &'a Token> + use<'a> {
        self.tokens[self.attribute_tokens.len()..].iter().take_while(|it| !it.is("fn"))
    }
}

impl CrateReader<'_> {
    /// Reads inner attributes and the items or statements after them.
    pub(super) fn contents(
        &mut self,
        tokens: &[Token],
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        let Some(first) = tokens.first() else { return Ok(()) };
        Limit::RECURSION
            .check(context.depth)
            .and_then(|()| self.budget.spend(1))
            .map_err(|limit| limit.at(&first.span))?;
        let mut cursor = TokenCursor::new(tokens);
        let inner = RustAttributes::inner(&mut cursor, self.features());
        Limit::ATTRIBUTES.check(inner.size).map_err(|limit| limit.at(&first.span))?;
        let mut context = context.with(&inner).into_owned();
        context.depth += 1;
        while let Some(token) = cursor.peek() {
            let start = cursor;
            let attributes = RustAttributes::outer(&mut cursor, self.features());
            Limit::ATTRIBUTES
                .check(attributes.size)
                .and_then(|()| Limit::DECLARATIONS.check(self.found.declarations.len()))
                .and_then(|()| self.budget.spend(COST_OF_ITEM))
                .map_err(|limit| limit.at(&token.span))?;
            let mut context = context.with(&attributes);
            if self.keep_attributes(cursor.since(start), &context) {
                context.to_mut().may_be_rewritten = true;
            }
            self.item(start, &mut cursor, &attributes, &context)?;
        }
        Ok(())
    }

    /// Consumes one item or statement. Its attributes, which begin at `start`, are already consumed.
    fn item<'t>(
        &mut self,
        start: TokenCursor<'t>,
        cursor: &mut TokenCursor<'t>,
        attributes: &RustAttributes<'_>,
        context: &ItemContext,
    ) -> Result<(), ReadError> {
        let attribute_tokens = cursor.since(start);
        if cursor.eat(";") || cursor.eat_kind(TokenKind::DocComment { inner: true }).is_some() {
            return Ok(());
        }
        if let Some(inner) = cursor
            .group(Delimiter::Invisible(Fragment::Item))
            .or_else(|| cursor.group(Delimiter::Invisible(Fragment::Stmt)))
        {
            return self.contents(&[attribute_tokens, inner].concat(), context);
        }
        if let Some((path, arguments)) = cursor.macro_call() {
            return self.call(path, arguments, context);
        }
        let header = *cursor;
        let visibility = self.visibility(cursor.visibility(), context);
        let mut rest = *cursor;
        rest.qualifiers();
        let keyword = rest
            .tree()
            .map(|tree| &tree[0])
            .filter(|it| it.kind == TokenKind::Ident)
            .map(Token::text);
        let named = rest.at_kind(TokenKind::Ident);
        let read: fn(&mut Self, Item<'_>) -> Result<(), ReadError> = match keyword {
            Some("fn") if named => {
                |reader, item| reader.read_or_postpone(AliasedKind::Function, item)
            }
            Some("mod") => Self::module,
            Some("use") => Self::import,
            Some("extern") if rest.at("crate") => Self::extern_crate,
            Some("extern") => {
                |reader, item| reader.read_or_postpone(AliasedKind::ExternBlock, item)
            }
            Some("type") => Self::alias,
            Some("struct") => Self::structure,
            Some("union") if named => Self::union,
            Some("enum") => Self::enumeration,
            Some("trait") => Self::trait_definition,
            Some("impl") => Self::implementation,
            Some("const") if named => Self::constant,
            Some("static") if named => Self::static_item,
            Some("macro_rules") if rest.at("!") => Self::macro_rules,
            Some("macro") if named => Self::macro_item,
            _ if matches!(context.container, Container::Block) => {
                return self.statement(cursor, context);
            }
            _ => Self::unknown_item,
        };
        if keyword == Some("macro_rules") {
            // Its `!`, its name and its rules follow.
            *cursor = rest.skipped().skipped().skipped();
        } else {
            cursor.item();
        }
        if context.condition == CfgCondition::FALSE && self.prefix().is_none() {
            return Ok(());
        }
        self.account_for(keyword, cursor.since(header), context);
        let rest = TokenCursor::new(cursor.since(rest));
        read(
            self,
            Item {
                attributes,
                attribute_tokens,
                visibility,
                tokens: cursor.since(start),
                rest,
                context,
            },
        )
    }

    /// Reports the link names in an item whose syntax is not understood.
    pub(super) fn unknown_item(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        self.report_link_names(item.tokens, "is in an item that could not be parsed", item.context);
        Ok(())
    }

    pub(super) fn extern_block(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let written = item.rest.until(Token::is_body);
        let abi = if written.is_empty() { Some("C".to_owned()) } else { string_value(written) };

        let keyword = item.tokens[item.attribute_tokens.len()..].iter().find(|it| it.is("extern"));
        match (abi, keyword, item.rest.body()) {
            (Some(abi), Some(Token { span, .. }), Some(items)) => {
                let abi =
                    BlockAbi { name: abi.into(), literal: span_of(written), keyword: span.clone() };
                self.contents(items, &item.context.within(Container::Extern(abi)))
            }
            _ => self.unknown_item(item),
        }
    }

    /// The meaning of `pub`, `pub(..)` or no tokens at all, for an item in `context`.
    fn visibility(&self, tokens: &[Token], context: &ItemContext) -> Visibility {
        let unit = &self.found.unit;
        let module = unit.module_of(context.scope);
        let mut cursor = TokenCursor::new(tokens);
        if !cursor.eat("pub") {
            return Visibility::Within(module);
        }
        let Some(restriction) = cursor.any_group() else { return Visibility::Public };
        let steps: Vec<_> =
            restriction.iter().filter(|token| !token.is("in") && !token.is("::")).collect();
        let outwards = |scope, step: &&Token| match step.text() {
            "self" => Some(scope),
            "super" => unit.parent_module(scope),
            _ => None,
        };
        // The path in `pub(in path)` must name an ancestor, so its length identifies the module.
        let from_root = || {
            let modules: Vec<_> =
                std::iter::successors(Some(module), |&scope| unit.parent_module(scope)).collect();
            let depth = steps.iter().filter(|step| !step.is("crate")).count();
            modules[modules.len().saturating_sub(depth + 1)]
        };
        Visibility::Within(steps.iter().try_fold(module, outwards).unwrap_or_else(from_root))
    }

    pub(super) fn bind(&mut self, name: &str, definition: ItemDefinition, item: &Item<'_>) {
        if !matches!(definition, ItemDefinition::Function(Some(_))) {
            self.note_other_item(item.context);
        }
        let condition = item.context.local_condition.clone();
        self.found.unit.bind(
            item.context.scope,
            name.into(),
            Binding { condition, visibility: item.visibility, definition },
        );
    }
}
