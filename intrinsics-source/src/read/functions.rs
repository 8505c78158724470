//! Functions with a body: what their attributes say, and their tokens for the search for calls.

use super::context::Container;
use super::items::Item;
use super::reader::CrateReader;
use crate::model::ItemDefinition;
use crate::syntax::{
    ATTRIBUTE, Delimiter, RustAttributes, Token, TokenCursor, string_value, ungroup,
};
use crate::{CalledItem, Cfg, ReadError, SourceFunction};

/// The attributes of a function whose meaning is known.
const BUILT_IN: [&str; 26] = [
    "allow",
    "bench",
    "cfg",
    "cfg_attr",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "ignore",
    "inline",
    "instruction_set",
    "link_section",
    "must_use",
    "no_mangle",
    "optimize",
    "should_panic",
    "stable",
    "target_feature",
    "test",
    "track_caller",
    "unsafe",
    "unstable",
    "warn",
];

impl CrateReader<'_> {
    /// Reads a function. One without a body is read as a declaration.
    pub(super) fn function(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        if self.prefix().is_none() {
            return Ok(());
        }
        let mut cursor = item.rest;
        let signature = cursor.until_outside_angles(Token::is_body);
        let ([name, signature @ ..], [_, .., _]) = (signature, ungroup(cursor.rest)) else {
            return self.declaration(item);
        };
        if matches!(item.context.container, Container::Extern(_)) {
            // A missing semicolon has run the declaration into something else.
            return self.unknown_item(item);
        }
        let (tokens, first_scope) =
            (cursor.body().unwrap_or_default(), self.found.unit.next_scope());
        self.block(tokens, item.context)?;
        let declared = if item.attributes.has(ATTRIBUTE) {
            self.signature(name, TokenCursor::new(signature), &item, true)?
        } else {
            None
        };

        if !item.context.container.is_associated() {
            let callee = declared.unwrap_or(CalledItem::Wrapper(self.found.functions.len()));
            self.bind(
                name.ident().unwrap_or_default(),
                ItemDefinition::Function(Some(callee)),
                &item,
            );
        }
        let mut qualifiers =
            item.tokens[item.attribute_tokens.len()..].iter().take_while(|it| !it.is("fn"));
        let mut features = item.attributes.target_features();
        features
            .extend(RustAttributes::inner(&mut TokenCursor::new(tokens), None).target_features());
        self.found.functions.push(SourceFunction {
            name: name.span.clone(),
            condition: item.context.condition.clone(),
            abi: qualifiers.find_map(|token| string_value(std::slice::from_ref(token))),
            inlining: item.attributes.inlining(),
            has_unknown_attribute: has_unknown_attribute(&item),
            has_instruction_set: item.attributes.has("instruction_set"),
            is_test: item.attributes.has("test")
                || !item.context.condition.may_hold(Cfg::new().unset("test", None)),
            lint_levels: item.context.levels.clone(),
            features,
        });
        self.bodies.push(self.deferred_body(signature, tokens, first_scope, item.context));
        Ok(())
    }
}

/// Whether an attribute whose path starts with this word is rustc's or a tool's, and so no macro.
pub(super) fn is_built_in(word: &str) -> bool {
    BUILT_IN.contains(&word)
        || ["clippy", "rustfmt", "diagnostic"].contains(&word)
        || word.starts_with("rustc_")
}

fn has_unknown_attribute(item: &Item<'_>) -> bool {
    let is_ours = |meta: &[Token]| {
        item.attributes.named(ATTRIBUTE).any(|it| it.path.as_ptr() == meta.as_ptr())
    };
    let mut cursor = TokenCursor::new(item.attribute_tokens);
    while !cursor.is_empty() {
        match cursor.group(Delimiter::Bracket).map(ungroup) {
            Some(meta @ [name, ..]) if !is_built_in(name.text()) && !is_ours(meta) => return true,
            Some(_) => {}
            None => _ = cursor.tree(),
        }
    }
    false
}
