//! `use` and `extern crate`.

use super::items::Item;
use super::reader::CrateReader;
use crate::ReadError;
use crate::limits::Limit;
use crate::model::{Binding, Glob, ItemDefinition, ScopeId};
use crate::syntax::{
    Delimiter, PathRoot, RustPath, Segment, Token, TokenCursor, TokenKind, split_commas,
};
use std::sync::Arc;

impl CrateReader<'_> {
    pub(super) fn import(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let tree = item.rest.until(|token| token.is(";"));
        let empty = RustPath { root: PathRoot::Relative, segments: Vec::new() };
        self.use_tree(tree, empty, &item).map_err(|limit| limit.at(&item.tokens[0].span))
    }

    /// Binds what one branch of a `use` imports. `path` has the segments before the branch.
    fn use_tree(
        &mut self,
        tokens: &[Token],
        mut path: RustPath,
        item: &Item<'_>,
    ) -> Result<(), Limit> {
        let mut cursor = TokenCursor::new(tokens);
        let mut alias = None;
        while let Some(token) = cursor.peek() {
            if let Some(list) = cursor.group(Delimiter::Brace) {
                return split_commas(list)
                    .try_for_each(|tree| self.use_tree(tree, path.clone(), item));
            } else if token.is("*") {
                let condition = item.context.local_condition.clone();
                self.found.unit.add_glob(
                    item.context.scope,
                    Glob { condition, visibility: item.visibility, path },
                );
                return Ok(());
            } else if cursor.eat("as") {
                alias = cursor.ident();
                break;
            } else if token.kind == TokenKind::DollarCrate {
                path.root = PathRoot::Unit(token.span.file().unit);
            } else if token.is("::") && path.segments.is_empty() && path.root == PathRoot::Relative
            {
                path.root = PathRoot::Global;
            } else if let Some(name) =
                token.ident().filter(|&name| name != "self" || path.segments.is_empty())
            {
                path.segments.push(Segment { name: name.into(), arguments: Vec::new() });
                Limit::NESTING.check(path.segments.len())?;
                self.note_arch_path(&path, &token.span, item.context);
            }
            // The cursor moves by one token, not one tree, so that it enters a `$path` fragment.
            cursor.rest = &cursor.rest[1..];
        }
        let name = alias.unwrap_or(path.last_name()).to_owned();
        if let Some(original) = path.as_name() {
            for (condition, definition) in
                self.macros.visible(original, item.context, &self.found.unit)
            {
                let context = &item.context.when(&condition);
                self.bind(&name, ItemDefinition::Macro(definition), &Item { context, ..*item });
            }
        }
        self.bind(&name, ItemDefinition::Import(path), item);
        Ok(())
    }

    pub(super) fn extern_crate(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        item.rest.eat("crate");
        let Some(name) = item.rest.ident().map(Arc::<str>::from) else { return Ok(()) };
        let alias = if item.rest.eat("as") { item.rest.ident().unwrap_or(&name) } else { &name };
        let definition = || match &*name {
            "self" => ItemDefinition::Module(ScopeId::ROOT),
            _ => ItemDefinition::ExternCrate(name.clone()),
        };
        self.bind(alias, definition(), &item);
        if item.context.scope == ScopeId::ROOT {
            let binding = Binding {
                condition: item.context.local_condition.clone(),
                visibility: item.visibility,
                definition: definition(),
            };
            self.found.unit.extern_prelude.push((alias.into(), binding));
        }
        if item.attributes.has("macro_use") {
            let condition = item.context.condition.and(&item.attributes.when_has("macro_use"));
            self.found.unit.macro_crates.push((condition, name));
        }
        Ok(())
    }
}
