//! `#[llvm_intrinsic]` under another name.
//!
//! The `use .. as` that renames it may stand anywhere, even in a dependency. So an item with an attribute
//! whose arguments would suit ours is read last, when that attribute's path can be resolved.

use super::context::{Container, ItemContext};
use super::deferred::{AliasedItem, AliasedKind};

use super::items::Item;
use super::macro_paths::{call_span, macro_name};
use super::reader::CrateReader;
use super::strings::Purpose;
use crate::limits::Limit;
use crate::names::{AttributeMeaning, LoadDeps, find_attribute};
use crate::syntax::{
    NoExpansion, RustAttribute, RustAttributes, RustParser, Token, TokenCursor, is_built_in,
    link_name_mentions, render, split_commas, ungroup,
};
use crate::{Cfg, CfgCondition, ReadError, Unresolved};
use intrinsics_core::attribute::StringMacro;
use std::sync::Arc;

/// Resolving an attribute's path counts as this many tokens towards the token limit.
const COST_OF_LOOKUP: usize = 64;

/// The options that the attribute takes on an extern block.
const BLOCK_OPTIONS: [&str; 3] = ["allow", "features", "crate"];

impl CrateReader<'_> {
    pub(super) fn read_or_postpone(
        &mut self,
        kind: AliasedKind,
        item: Item<'_>,
    ) -> Result<(), ReadError> {
        if !self.may_have_alias(kind, &item) {
            return self.read_as(kind, item);
        }
        let macros_before = Some(self.macros.macros_before(item.context));
        self.aliased.push(AliasedItem {
            tokens: item.tokens.to_vec(),
            after_keyword: item.rest.rest.len(),
            visibility: item.visibility,
            kind,
            context: ItemContext { macros_before, ..item.context.clone() },
        });
        Ok(())
    }

    fn read_as(&mut self, kind: AliasedKind, item: Item<'_>) -> Result<(), ReadError> {
        match kind {
            AliasedKind::Function => self.function(item),
            AliasedKind::ExternBlock => self.extern_block(item),
        }
    }

    fn may_have_alias(&mut self, kind: AliasedKind, item: &Item<'_>) -> bool {
        let Some(prefix) = self.prefix() else { return false };
        let written = item.attribute_tokens;
        // Parsing every `cfg_attr` is slow, so a few words are looked for first.
        let is_worth_parsing = match (kind, &item.context.container) {
            (_, Container::Extern(_)) => false,
            (AliasedKind::Function, _) => {
                written.iter().any(|token| token.is("ir") || token.is("!"))
                    || link_name_mentions(written, prefix).next().is_some()
            }
            (AliasedKind::ExternBlock, _) => {
                !written.is_empty()
                    && (item.rest.rest.iter().any(|it| it.is("!"))
                        || !self.possible_link_names(item.rest.rest).is_empty())
            }
        };
        is_worth_parsing
            && parse(&mut TokenCursor::new(written), kind, prefix)
                .possible_aliases()
                .next()
                .is_some()
    }

    /// Reads the postponed items. Returns whether there were any.
    pub(super) fn read_aliased(&mut self) -> Result<bool, ReadError> {
        let Some(prefix) = self.prefix() else { return Ok(false) };
        let items = std::mem::take(&mut self.aliased);
        for postponed in &items {
            let AliasedItem { tokens, after_keyword, visibility, kind, context } = postponed;
            let (start, mut cursor) = (TokenCursor::new(tokens), TokenCursor::new(tokens));
            let mut attributes = parse(&mut cursor, *kind, prefix);
            let mut size = 0;
            for attribute in attributes.possible_aliases() {
                let is_ours = self.when_ours(attribute, postponed)?;
                if is_ours != CfgCondition::FALSE {
                    attribute.make_ours(&is_ours);
                    size += attribute.path.len() + attribute.input.len();
                }
            }
            Limit::ATTRIBUTES
                .check(size)
                .and_then(|()| Limit::DECLARATIONS.check(self.found.declarations.len()))
                .map_err(|limit| limit.at(&tokens[0].span))?;
            let intrinsic = attributes.intrinsic(None).map(Arc::new);
            let may_be_rewritten = context.may_be_rewritten && size == 0;
            let item = Item {
                attributes: &attributes,
                attribute_tokens: cursor.since(start),
                visibility: *visibility,
                tokens,
                rest: TokenCursor::new(&tokens[tokens.len() - after_keyword..]),
                context: &ItemContext { intrinsic, may_be_rewritten, ..context.clone() },
            };
            self.read_as(*kind, item)?;
        }
        Ok(!items.is_empty())
    }

    /// The condition under which an attribute is ours. Where there is no telling, it is reported.
    fn when_ours(
        &mut self,
        attribute: &RustAttribute<'_>,
        item: &AliasedItem,
    ) -> Result<CfgCondition, ReadError> {
        let (span, context) = (call_span(attribute.path), &item.context);
        self.budget.spend(COST_OF_LOOKUP).map_err(|limit| limit.at(&span))?;
        let AttributeMeaning { is_ours, is_unknown } = self.meaning(attribute.path, context);
        let in_doubt = context.when(&attribute.condition.and(&is_unknown));
        if !in_doubt.condition.may_hold(&Cfg::new())
            || !self.may_name_intrinsic(attribute, item).map_err(|it| it.at(&span))?
        {
            return Ok(is_ours);
        }
        if self.found.unit.environment.trusts_look_alikes() {
            return Ok(CfgCondition::any([is_ours, is_unknown]));
        }
        let reason =
            "may be `#[llvm_intrinsic]` under another name, but its definition was not found";
        self.report_unreadable(
            &span,
            Unresolved::unknown(render(attribute.path), reason),
            &in_doubt,
        );
        Ok(is_ours)
    }

    fn meaning(&self, path: &[Token], context: &ItemContext) -> AttributeMeaning {
        let Ok(path) = RustParser::new(&mut NoExpansion).whole(path, RustParser::path) else {
            return AttributeMeaning {
                is_ours: CfgCondition::FALSE,
                is_unknown: CfgCondition::TRUE,
            };
        };
        let find = |load_deps| find_attribute(&self.found.unit, context.scope, &path, load_deps);
        let in_this_crate = find(LoadDeps::Never);
        if in_this_crate.is_ours.is_true() { in_this_crate } else { find(LoadDeps::All) }
    }

    /// Whether the attribute may ask for a shim, or its block may have a link name with the prefix.
    fn may_name_intrinsic(
        &mut self,
        attribute: &RustAttribute<'_>,
        item: &AliasedItem,
    ) -> Result<bool, Limit> {
        if matches!(item.kind, AliasedKind::ExternBlock) {
            return Ok(!self.possible_link_names(&item.tokens).is_empty());
        }
        if attribute.ir().is_some() {
            return Ok(true);
        }
        let prefix = self.prefix().unwrap_or_default();
        match self.strings(attribute.input, Purpose::Name, &item.context) {
            Ok(values) => Ok(values.iter().any(|(_, text)| text.may_start_with(prefix))),
            // The string is too long for a link name.
            Err(Limit::NAME) => Ok(false),
            Err(limit) => Err(limit),
        }
    }
}

/// Consumes an item's attributes, and keeps those whose arguments would suit ours.
fn parse<'a>(cursor: &mut TokenCursor<'a>, kind: AliasedKind, prefix: &str) -> RustAttributes<'a> {
    RustAttributes::parse_with_aliases(cursor, &|path, input| match kind {
        AliasedKind::Function => suits_function(input, prefix),
        AliasedKind::ExternBlock => {
            !ungroup(path).first().is_some_and(|word| is_built_in(word.text()))
                && split_commas(input).all(is_block_option)
        }
    })
}

/// Whether the arguments have an `ir`, or start with what may be the name of an intrinsic.
fn suits_function(input: &[Token], prefix: &str) -> bool {
    let first = ungroup(split_commas(input).next().unwrap_or_default());
    let is_ir = |option| matches!(ungroup(option), [key, sign, ..] if key.is("ir") && sign.is("="));
    let is_name = match TokenCursor::new(first).macro_call() {
        Some((path, _)) => StringMacro::named(macro_name(path)).is_some(),
        None => first.len() == 1 && link_name_mentions(first, prefix).next().is_some(),
    };
    is_name || split_commas(input).any(is_ir)
}

fn is_block_option(option: &[Token]) -> bool {
    ungroup(option).first().is_some_and(|key| BLOCK_OPTIONS.iter().any(|it| key.is(it)))
}
