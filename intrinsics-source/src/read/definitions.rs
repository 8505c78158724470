//! Types, constants, traits and `impl` blocks.

use super::context::{Container, Context};
use super::expansion::InContext;
use super::items::Item;
use super::reader::Reader;
use crate::Error;
use crate::condition::Choices;
use crate::model::{Definition, EnumVariant, Impl, TypeDefinition, TypeKind};
use crate::syntax::{
    Argument, Attributes, Cursor, Delimiter, Expr, GenericParameter, Parser, Token, TypeExpr,
    split_commas,
};

impl Reader<'_> {
    fn parse<T>(&mut self, context: &Context, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        parse(&mut Parser::new(&mut InContext { reader: self, context }))
    }

    pub(super) fn ty(&mut self, tokens: &[Token], context: &Context) -> Result<TypeExpr, Error> {
        for name in tokens.iter().filter_map(Token::ident) {
            if !self.type_names.contains(name) {
                self.type_names.insert(name.to_owned());
            }
        }
        self.parse(context, |parser| parser.whole_type(tokens))
            .map_err(|limit| limit.at(&tokens[0].span))
    }

    fn expression(&mut self, tokens: &[Token], context: &Context) -> Expr {
        self.parse(context, |parser| parser.whole_expression(tokens))
    }

    fn generics(&mut self, cursor: &mut Cursor<'_>, context: &Context) -> Vec<GenericParameter> {
        self.parse(context, |parser| parser.generics(cursor.angles()))
    }

    /// Reads the name and the generics, and leaves the rest to `shape`.
    fn define(
        &mut self,
        item: &Item<'_>,
        kind: impl FnOnce(&mut Self, Cursor<'_>) -> Result<TypeKind, Error>,
    ) -> Result<(), Error> {
        let mut cursor = item.rest;
        let Some(name) = cursor.ident() else { return Ok(()) };
        let generics = self.generics(&mut cursor, item.context);
        let definition = TypeDefinition {
            name: name.into(),
            generics,
            repr: item.attributes.repr(),
            kind: kind(self, cursor)?,
        };
        self.bind(name, Definition::Type(definition), item);
        Ok(())
    }

    fn add_member(&mut self, index: usize, name: &str, value: Argument, context: &Context) {
        self.found.unit.impls[index]
            .members
            .push((context.condition.clone(), (name.into(), value)));
    }

    pub(super) fn alias(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        fn value(mut cursor: Cursor<'_>) -> &[Token] {
            cursor.until_outside_angles(|token| token.is("="));
            cursor.eat("=");
            cursor.until(|token| token.is(";") || token.is("where"))
        }
        match item.context.container {
            Container::Module | Container::Block => self.define(&item, |reader, rest| {
                reader.ty(value(rest), item.context).map(TypeKind::Alias)
            }),
            Container::Extern(_) => self.define(&item, |_, _| Ok(TypeKind::Opaque)),
            Container::Associated(None) => Ok(()),
            Container::Associated(Some(index)) => {
                let ty = self.ty(value(item.rest), item.context)?;
                self.add_member(
                    index,
                    item.rest.ident().unwrap_or_default(),
                    Argument::Type(ty),
                    item.context,
                );
                Ok(())
            }
        }
    }

    pub(super) fn constant(&mut self, item: Item<'_>) -> Result<(), Error> {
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
                Container::Associated(Some(index)) => {
                    self.add_member(index, name, Argument::Const(value), item.context)
                }
                Container::Associated(None) => {}
                _ => self.bind(name, Definition::Const(value), &item),
            }
        }
        self.initializer(item)
    }

    pub(super) fn structure(&mut self, item: Item<'_>) -> Result<(), Error> {
        self.define(&item, |reader, rest| reader.fields(rest, item.context).map(TypeKind::Struct))
    }

    pub(super) fn union(&mut self, item: Item<'_>) -> Result<(), Error> {
        self.define(&item, |reader, rest| reader.fields(rest, item.context).map(TypeKind::Union))
    }

    fn fields(
        &mut self,
        mut rest: Cursor<'_>,
        context: &Context,
    ) -> Result<Choices<TypeExpr>, Error> {
        let unnamed = rest.group(Delimiter::Parenthesis);
        rest.until_outside_angles(Token::is_body);
        let mut list = Cursor::new(unnamed.or_else(|| rest.body()).unwrap_or_default());
        let mut fields = Vec::new();
        while let Some(mut field) = list.typed_entry().map(Cursor::new) {
            let condition = Attributes::parse(&mut field, false, self.features()).condition();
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

    pub(super) fn enumeration(&mut self, item: Item<'_>) -> Result<(), Error> {
        self.define(&item, |reader, mut rest| {
            rest.until_outside_angles(Token::is_body);
            let variants = split_commas(rest.body().unwrap_or_default()).map(|tokens| {
                let mut variant = Cursor::new(tokens);
                let condition =
                    Attributes::parse(&mut variant, false, reader.features()).condition();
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

    pub(super) fn trait_definition(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        self.define(&item, |_, _| Ok(TypeKind::Trait))?;
        let context = item.context.among_members(None, item.rest.skipped());
        item.rest.until_outside_angles(Token::is_body);
        self.contents(item.rest.body().unwrap_or_default(), &context)
    }

    pub(super) fn implementation(&mut self, mut item: Item<'_>) -> Result<(), Error> {
        let start = item.rest;
        let mut header = Cursor::new(item.rest.until_outside_angles(Token::is_body));
        let Some(members) = item.rest.body() else { return self.unknown_item(item) };
        let generics = self.generics(&mut header, item.context);
        header.eat("const");
        let mut self_type =
            header.until_outside_angles(|token| token.is("for") || token.is("where"));
        let mut of_trait = None;
        if header.eat("for") {
            of_trait =
                self.parse(item.context, |parser| parser.whole(self_type, Parser::path).ok());
            self_type = header.until(|token| token.is("where"));
        }
        let self_type = self
            .parse(item.context, |parser| parser.whole_type(self_type))
            .map_err(|limit| limit.at(&item.tokens[0].span))?;
        let impls = &mut self.found.unit.impls;
        impls.push(Impl {
            scope: item.context.scope,
            generics,
            of_trait,
            self_type,
            members: Vec::new(),
        });
        let context = item.context.among_members(Some(impls.len() - 1), start);
        self.contents(members, &context)
    }
}
