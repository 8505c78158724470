//! Reads foreign functions, and functions with `#[llvm_intrinsic]`.

use super::context::{Container, ItemContext};
use super::items::Item;
use super::reader::CrateReader;
use super::strings::Purpose;
use crate::condition::{Choices, first_match};
use crate::model::{DeclarationData, ItemDefinition, Role, ShimAttribute, ShimData, SignaturePart};
use crate::syntax::{
    ATTRIBUTE, Delimiter, RustAttributes, Token, TokenCursor, TypeExpr, render, span_of,
    split_commas, string_value, ungroup,
};
use crate::{
    CalledItem, Cfg, CfgCondition, DeclarationForm, LinkName, ReadError, Span, Unresolved,
};
use intrinsics_shim::IrFunction;
use std::sync::Arc;

impl CrateReader<'_> {
    /// Reads a function that has no body.
    pub(super) fn declaration(&mut self, item: Item<'_>) -> Result<(), ReadError> {
        let mut cursor = item.rest;
        let Some([name]) = cursor.tree() else { return self.unknown_item(item) };
        // A missing semicolon has run other declarations into this one.
        self.report_link_names(cursor.rest, "is in an item that could not be parsed", item.context);
        let callee = self.signature(name, cursor, &item, false)?;
        if !item.context.container.is_associated() {
            self.bind(name.ident().unwrap_or_default(), ItemDefinition::Function(callee), &item);
        }
        Ok(())
    }

    /// Declares a function, if it has a link name of interest. `cursor` has what follows its name.
    pub(super) fn signature(
        &mut self,
        name: &Token,
        cursor: TokenCursor<'_>,
        item: &Item<'_>,
        has_fallback: bool,
    ) -> Result<Option<CalledItem>, ReadError> {
        let context = item.context;
        let (form, attribute) = match context.container {
            Container::Extern(_) => (DeclarationForm::Extern, "link_name"),
            _ => (DeclarationForm::OutsideBlock, ATTRIBUTE),
        };
        let named = item.attributes.named(attribute).map(|found| (found.condition.clone(), found));
        // The first name wins, unless a fallback lets each architecture take its own.
        let named = if has_fallback { named.collect() } else { first_match(named) };
        let mut features = item.attributes.target_features();
        // The attribute on a block sees its items before their `cfg_attr`s are unfolded, and ignores
        // the features in those.
        features
            .retain(|(condition, _)| form == DeclarationForm::OutsideBlock || condition.is_true());
        let is_unsafe = item.qualifiers().any(|it| it.is("unsafe"));
        let mut shim = ShimData { has_fallback, is_unsafe, features, ..ShimData::default() };
        let mut link_names = Vec::new();
        for (condition, attribute) in named {
            let is_bodiless = form == DeclarationForm::OutsideBlock;
            let ir = if is_bodiless { attribute.ir() } else { None };
            let tokens = ir.or(split_commas(attribute.input).next()).unwrap_or_default();
            let span = span_of(tokens).unwrap_or_else(|| name.span.clone());
            let index = is_bodiless.then_some(shim.attributes.len());
            let mut own = ShimAttribute::default();
            if is_bodiless {
                attribute.add_options(&mut own.options);
            }
            let names = if ir.is_some() {
                let value = match self.ir_text(tokens, &span, item.tokens, context)? {
                    Ok((text, source)) => {
                        own.ir_source = Some(source);
                        own.options.set_ir(&text);
                        Ok(IrFunction::name_in(&text, own.options.function.as_deref()).into())
                    }
                    Err(reason) => Err(reason),
                };
                vec![(
                    CfgCondition::TRUE,
                    LinkName { value, span, literal: None, attribute: index },
                )]
            } else {
                self.link_names(tokens, &span, index, context)?
            };
            let outer = context.condition.and(&condition);
            link_names.extend(names.into_iter().map(|(inner, name)| (outer.and(&inner), name)));
            if is_bodiless {
                shim.attributes.push(own);
            }
        }
        if link_names.is_empty() {
            return Ok(None);
        }
        // Where it lacks an intrinsic's name, it is an ordinary foreign function.
        let known = link_names.iter().filter(|(_, name)| name.value.is_ok());
        let is_intrinsic = CfgCondition::any(known.map(|(condition, _)| condition.clone()));
        if is_intrinsic != context.condition
            && context.condition.and(&is_intrinsic.not()).may_hold(&Cfg::new())
        {
            self.note_other_item(context);
        }
        let rust_name = name.ident().unwrap_or_default();
        let parts = self.parts(cursor, context)?.ok_or_else(|| {
            Unresolved::unsupported(rust_name, "has a signature that could not be parsed")
        });
        let callee = CalledItem::Declaration(self.found.declarations.len());
        self.declare(form, rust_name, &name.span, link_names, parts, context).shim = shim;
        Ok(Some(callee))
    }

    /// Records a declaration that has no shim data yet.
    pub(super) fn declare(
        &mut self,
        form: DeclarationForm,
        name: &str,
        span: &Span,
        link_names: Choices<LinkName>,
        parts: Result<Vec<SignaturePart>, Unresolved>,
        context: &ItemContext,
    ) -> &mut DeclarationData {
        let index = self.found.declarations.len();
        self.found.declarations.push(DeclarationData {
            form,
            name: name.into(),
            span: span.clone(),
            call_site: context.call_site.clone(),
            whole_call: context.whole_call.clone(),
            abi: match &context.container {
                Container::Extern(abi) => Some(abi.clone()),
                _ => None,
            },
            attribute: context.intrinsic.clone(),
            levels: context.levels.clone(),
            scope: context.scope,
            link_names,
            parts,
            shim: ShimData::default(),
        });
        &mut self.found.declarations[index]
    }

    /// The link names that an attribute's value may be, if they may have the prefix.
    fn link_names(
        &mut self,
        tokens: &[Token],
        span: &Span,
        attribute: Option<usize>,
        context: &ItemContext,
    ) -> Result<Choices<LinkName>, ReadError> {
        let prefix = self.prefix().unwrap_or_default();
        let is_plain_literal = context.call_site.is_none() && string_value(tokens).is_some();
        let literal = is_plain_literal.then(|| span.clone());
        let mut link_names = Vec::new();
        for (condition, text) in
            self.strings(tokens, Purpose::Name, context).map_err(|limit| limit.at(span))?
        {
            if text.may_start_with(prefix) {
                let value = text.unresolved.map_or_else(|| Ok(text.known.into()), Err);
                link_names.push((
                    condition,
                    LinkName { value, span: span.clone(), literal: literal.clone(), attribute },
                ));
            }
        }
        Ok(link_names)
    }

    /// Reads what follows the function's name; `None` if it is malformed.
    fn parts(
        &mut self,
        mut cursor: TokenCursor<'_>,
        context: &ItemContext,
    ) -> Result<Option<Vec<SignaturePart>>, ReadError> {
        let mut generics = TokenCursor::new(cursor.angles());
        let start = cursor;
        let Some(mut parameters) = cursor.group(Delimiter::Parenthesis).map(TokenCursor::new)
        else {
            return Ok(None);
        };
        let parentheses = cursor.since(start);
        let mut parts = Vec::new();
        while let Some(mut generic) = generics.typed_entry().map(TokenCursor::new) {
            if generic.eat("const") {
                parts.push(self.parameter(generic, Role::Const, context)?);
            }
        }
        while let Some(parameter) = parameters.typed_entry().map(TokenCursor::new) {
            parts.push(self.parameter(parameter, Role::Parameter, context)?);
        }
        let has_output = cursor.eat("->");
        let output = cursor.until(|token| token.is(";") || token.is("where"));
        parts.push(match (has_output, output) {
            (true, _) => self.part(Role::Output, CfgCondition::TRUE, "", output, context)?,
            (false, [_, ..]) => None,
            (false, []) => Some(SignaturePart {
                role: Role::Output,
                condition: CfgCondition::TRUE,
                name: "".into(),
                text: "()".into(),
                span: parentheses[parentheses.len() - 1].span.clone(),
                ty: Arc::new(TypeExpr::Tuple(Vec::new())),
            }),
        });
        Ok(parts.into_iter().collect())
    }

    fn parameter(
        &mut self,
        mut cursor: TokenCursor<'_>,
        role: Role,
        context: &ItemContext,
    ) -> Result<Option<SignaturePart>, ReadError> {
        let condition = RustAttributes::outer(&mut cursor, None).condition();
        let pattern = cursor.until(|token| token.is(":") || token.is("..."));
        cursor.eat(":");
        let name = ungroup(pattern).last().and_then(Token::ident).unwrap_or("_");
        let role = if cursor.at("...") { Role::Variadic } else { role };
        self.part(role, condition, name, cursor.rest, context)
    }

    /// Reads the type of a parameter or the result. `None` if `tokens` are empty.
    fn part(
        &mut self,
        role: Role,
        condition: CfgCondition,
        name: &str,
        tokens: &[Token],
        context: &ItemContext,
    ) -> Result<Option<SignaturePart>, ReadError> {
        let Some(span) = span_of(tokens) else { return Ok(None) };
        let ty = Arc::new(self.ty(tokens, context)?);
        Ok(Some(SignaturePart {
            role,
            condition,
            name: name.into(),
            text: render(tokens).into(),
            span,
            ty,
        }))
    }
}
