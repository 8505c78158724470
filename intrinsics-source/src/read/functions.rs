//! Functions with a body: what their attributes say, and their tokens for the search for calls.

use super::context::Container;
use super::items::Item;
use super::reader::CrateReader;
use crate::model::{DefinedAt, ItemDefinition};
use crate::syntax::{ATTRIBUTE, RustAttributes, Token, TokenCursor, string_value, ungroup};
use crate::{CalledItem, Cfg, ReadError, SourceFunction};

impl CrateReader<'_> {
    /// Reads a function. One without a body is read as a declaration.
    pub(super) fn function(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        if self.prefix().is_none() {
            self.dependency_function(&item);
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
        let mut features = item.attributes.target_features();
        features
            .extend(RustAttributes::inner(&mut TokenCursor::new(tokens), None).target_features());
        self.found.functions.push(SourceFunction {
            name: name.span.clone(),
            condition: item.context.condition.clone(),
            abi: item.qualifiers().find_map(|token| string_value(std::slice::from_ref(token))),
            inlining: item.attributes.inlining(),
            has_unknown_attribute: item.context.may_be_rewritten,
            has_instruction_set: item.attributes.has("instruction_set"),
            is_test: item.attributes.has("test")
                || !item.context.condition.may_hold(Cfg::new().unset("test", None)),
            lint_levels: item.context.levels.clone(),
            features,
        });
        self.bodies.push(self.deferred_body(signature, tokens, first_scope, item.context));
        let procedural = procedural_name(name, item.attribute_tokens);
        self.found.exports.procedural.extend(procedural.map(str::to_owned));
        Ok(())
    }

    /// Binds the name of a dependency's function. Its crate's own reading knows the rest.
    fn dependency_function(&mut self, item: &Item<'_>) {
        if let Some(name) = item.rest.peek().filter(|_| !item.context.container.is_associated()) {
            let place =
                DefinedAt { name: name.span.clone(), call_site: item.context.call_site.clone() };
            let definition = ItemDefinition::DependencyFunction(place);
            self.bind(name.ident().unwrap_or_default(), definition, item);
        }
    }
}

/// The name by which a procedural macro is used, if the function defines one.
fn procedural_name<'t>(name: &'t Token, attributes: &'t [Token]) -> Option<&'t str> {
    let position = attributes.iter().position(|it| it.text().starts_with("proc_macro"))?;
    if attributes[position].is("proc_macro_derive") {
        attributes.get(position + 2)?.ident()
    } else {
        name.ident().filter(|_| attributes[position].ident().is_some())
    }
}
