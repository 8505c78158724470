//! Types, constants, traits and `impl` blocks.

use super::context::{Container, ItemContext};
use super::expansion::InContext;
use super::items::Item;
use super::reader::CrateReader;
use crate::condition::Choices;
use crate::mapping::MappedType;
use crate::model::{
    Binding, EnumVariant, Impl, ItemDefinition, TypeDefinition, TypeKind, Visibility,
};
use crate::syntax::{
    Delimiter, Expr, GenericArgument, GenericParameter, RustAttributes, RustParser, Token,
    TokenCursor, TypeExpr, split_commas,
};
use crate::{CfgCondition, ReadError, TypeMapping};

impl CrateReader<'_> {
    fn parse<T>(
        &mut self,
        context: &ItemContext,
        parse: impl FnOnce(&mut RustParser<'_>) -> T,
    ) -> T {
        parse(&mut RustParser::new(&mut InContext { reader: self, context }))
    }

    /// Parses a type, and notes the names in it as being in use.
    pub(super) fn ty(
        &mut self,
        tokens: &[Token],
        context: &ItemContext,
    ) -> Result<TypeExpr, ReadError> {
        for name in tokens.iter().filter_map(Token::ident) {
            if !self.type_names.contains(name) {
                self.type_names.insert(name.to_owned());
            }
        }
        self.parse(context, |parser| parser.whole_type(tokens))
            .map_err(|limit| limit.at(&tokens[0].span))
    }

    fn expression(&mut self, tokens: &[Token], context: &ItemContext) -> Expr {
        self.parse(context, |parser| parser.whole_expression(tokens))
    }

    fn generics(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        context: &ItemContext,
    ) -> Vec<GenericParameter> {
        self.parse(context, |parser| parser.generics(cursor.angles()))
    }

    /// Defines a type: reads its name and generics, and has `kind` read the rest.
    fn define(
        &mut self,
        item: &Item<'_>,
        kind: impl FnOnce(&mut Self, TokenCursor<'_>) -> Result<TypeKind, ReadError>,
    ) -> Result<(), ReadError> {
        let mut cursor = item.rest;
        let Some(name) = cursor.ident() else { return Ok(()) };
        let generics = self.generics(&mut cursor, item.context);
        let definition = TypeDefinition {
            name: name.into(),
            generics,
            repr: item.attributes.repr(),
            kind: kind(self, cursor)?,
        };
        self.bind(name, ItemDefinition::Type(definition), item);
        Ok(())
    }

    /// Defines the mapped types in a block inside the root, so that they see the root's names.
    pub(super) fn define_mappings(
        &mut self,
        mappings: &[TypeMapping],
        root: &ItemContext,
    ) -> Result<(), ReadError> {
        if mappings.is_empty() {
            return Ok(());
        }
        let scope = self.found.unit.add_scope(root.scope, true);
        let context = root.entering(scope, Container::Module);
        for TypeMapping { name, ty } in mappings {
            let ty = match ty {
                MappedType::Known(ty) => TypeExpr::Known(ty.clone()),
                MappedType::Written(tokens) => self.ty(tokens, &context)?,
            };
            let definition = ItemDefinition::Type(TypeDefinition {
                name: name.clone(),
                generics: Vec::new(),
                repr: Vec::new(),
                kind: TypeKind::Alias(ty),
            });
            let visibility = Visibility::Within(root.scope);
            let binding = Binding { condition: CfgCondition::TRUE, visibility, definition };
            self.found.unit.bind(scope, name.clone(), binding);
        }
        self.found.unit.mappings = Some(scope);
        Ok(())
    }

    fn add_member(
        &mut self,
        index: usize,
        name: &str,
        value: GenericArgument,
        context: &ItemContext,
    ) {
        self.found.unit.impls[index]
            .members
            .push((context.condition.clone(), (name.into(), value)));
    }

    pub(super) fn alias(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        fn value(mut cursor: TokenCursor<'_>) -> &[Token] {
            cursor.until_outside_angles(|token| token.is("="));
            cursor.eat("=");
            cursor.until(|token| token.is(";") || token.is("where"))
        }
        match item.context.container {
            Container::Module | Container::Block => self.define(&item, |reader, rest| {
                reader.ty(value(rest), item.context).map(TypeKind::Alias)
            }),
            Container::Extern(_) => self.define(&item, |_, _| Ok(TypeKind::Opaque)),
            Container::Trait => Ok(()),
            Container::Impl(index) => {
                let ty = self.ty(value(item.rest), item.context)?;
                self.add_member(
                    index,
                    item.rest.ident().unwrap_or_default(),
                    GenericArgument::Type(ty),
                    item.context,
                );
                Ok(())
            }
        }
    }

    pub(super) fn constant(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        let mut cursor = item.rest;
        let name = cursor.ident().unwrap_or_default();
        cursor.eat(":");
        let ty = cursor.until_outside_angles(|token| token.is("="));
        if name != "_" && cursor.eat("=") {
            let mut value = self.expression(cursor.until(|token| token.is(";")), item.context);
            if !matches!(value, Expr::Unresolved(_)) {
                let ty = self.parse(item.context, |parser| parser.whole_type(ty));
                value =
                    Expr::Typed(value.into(), ty.map_err(|limit| limit.at(&item.tokens[0].span))?);
            }
            match item.context.container {
                Container::Impl(index) => {
                    self.add_member(index, name, GenericArgument::Const(value), item.context)
                }
                Container::Trait => {}
                _ => self.bind(name, ItemDefinition::Const(value), &item),
            }
        }
        self.initializer(item)
    }

    pub(super) fn structure(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        self.define(&item, |reader, rest| reader.fields(rest, item.context).map(TypeKind::Struct))
    }

    pub(super) fn union(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        self.define(&item, |reader, rest| reader.fields(rest, item.context).map(TypeKind::Union))
    }

    fn fields(
        &mut self,
        mut rest: TokenCursor<'_>,
        context: &ItemContext,
    ) -> Result<Choices<TypeExpr>, ReadError> {
        let unnamed = rest.group(Delimiter::Parenthesis);
        rest.until_outside_angles(Token::is_body);
        let mut list = TokenCursor::new(unnamed.or_else(|| rest.body()).unwrap_or_default());
        let mut fields = Vec::new();
        while let Some(mut field) = list.typed_entry().map(TokenCursor::new) {
            let condition = RustAttributes::outer(&mut field, self.features()).condition();
            field.visibility();
            if unnamed.is_none() {
                field.until(|token| token.is(":"));
                field.eat(":");
            }
            fields.push((
                condition,
                self.ty(field.until_outside_angles(|token| token.is("=")), context)?,
            ));
        }
        Ok(fields)
    }

    pub(super) fn enumeration(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        self.define(&item, |reader, mut rest| {
            rest.until_outside_angles(Token::is_body);
            let variants = split_commas(rest.body().unwrap_or_default()).map(|tokens| {
                let mut variant = TokenCursor::new(tokens);
                let condition = RustAttributes::outer(&mut variant, reader.features()).condition();
                variant.visibility();
                variant.tree();
                let has_fields = variant.any_group().is_some_and(|fields| !fields.is_empty());
                let discriminant =
                    variant.eat("=").then(|| reader.expression(variant.rest, item.context));
                (condition, EnumVariant { has_fields, discriminant })
            });
            Ok(TypeKind::Enum(variants.collect()))
        })
    }

    pub(super) fn trait_definition(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        self.define(&item, |_, _| Ok(TypeKind::Trait))?;
        let context = item.context.among_members(Container::Trait, item.rest.skipped());
        item.rest.until_outside_angles(Token::is_body);
        self.contents(item.rest.body().unwrap_or_default(), &context)
    }

    pub(super) fn implementation(&mut self, mut item: Item<'_>) -> Result<(), ReadError> {
        let start = item.rest;
        let mut header = TokenCursor::new(item.rest.until_outside_angles(Token::is_body));
        let Some(members) = item.rest.body() else { return self.unknown_item(item) };
        let generics = self.generics(&mut header, item.context);
        header.eat("const");
        let mut self_type =
            header.until_outside_angles(|token| token.is("for") || token.is("where"));
        let mut of_trait = None;
        if header.eat("for") {
            of_trait =
                self.parse(item.context, |parser| parser.whole(self_type, RustParser::path).ok());
            self_type = header.until(|token| token.is("where"));
        }
        let self_type = self
            .parse(item.context, |parser| parser.whole_type(self_type))
            .map_err(|limit| limit.at(&item.tokens[0].span))?;
        let index = self.found.unit.add_impl(Impl {
            scope: item.context.scope,
            generics,
            of_trait,
            self_type,
            members: Vec::new(),
        });
        let context = item.context.among_members(Container::Impl(index), start);
        self.contents(members, &context)
    }
}
