//! Functions and extern blocks. syn parses them only with its feature `full`, which would make a
//! user's first build a fifth longer.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Generics, LitStr, Result, ReturnType, Token, Type, Visibility, parenthesized, token,
};

/// A function up to its semicolon.
pub(crate) struct Function {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: FunctionHead,
}

#[derive(Clone)]
pub(crate) struct FunctionHead {
    /// Such as `unsafe` and `extern "C"`.
    pub(crate) qualifiers: Vec<TokenTree>,
    fn_token: Token![fn],
    pub(crate) ident: Ident,
    pub(crate) generics: Generics,
    pub(crate) paren_token: token::Paren,
    pub(crate) inputs: Vec<Param>,
    pub(crate) variadic: Option<TokenStream>,
    pub(crate) output: ReturnType,
    /// The `where` clause.
    bounds: TokenStream,
}

#[derive(Clone)]
pub(crate) struct Param {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) pattern: TokenStream,
    /// `None` for `self`, whose pattern is all of it.
    pub(crate) ty: Option<Type>,
}

pub(crate) struct ExternBlock {
    /// The outer ones, and then the inner ones.
    pub(crate) attrs: Vec<Attribute>,
    /// `unsafe extern`
    pub(crate) keywords: TokenStream,
    pub(crate) abi: Option<LitStr>,
    brace_token: token::Brace,
    /// The tokens of each.
    pub(crate) items: Vec<TokenStream>,
}

pub(crate) enum ForeignItem {
    Function(Box<Function>),
    Macro(Vec<Attribute>, syn::Path),
    Other,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let qualifiers = until(input, |it| it.peek(Token![fn]))?.into_iter().collect();
        let (fn_token, ident, generics) =
            (input.parse()?, input.parse()?, input.parse::<Generics>()?);
        let list;
        let (paren_token, mut inputs, mut variadic) =
            (parenthesized!(list in input), Vec::new(), None);
        while !list.is_empty() {
            let attrs = list.call(Attribute::parse_outer)?;
            let mut pattern = TokenStream::new();
            while !(list.is_empty() || list.peek(Token![,]) || list.peek(Token![:])) {
                pattern.extend([list.parse::<TokenTree>()?]);
                pattern.extend(list.parse::<Option<Token![::]>>()?.into_token_stream());
            }
            let word = |name| {
                pattern
                    .clone()
                    .into_iter()
                    .any(|it| matches!(it, TokenTree::Ident(it) if it == name))
            };
            if list.peek(Token![:]) && !list.peek2(Token![...]) && !word("self") {
                list.parse::<Token![:]>()?;
                inputs.push(Param {
                    attrs,
                    pattern,
                    ty: Some(ty(&list, |it| it.peek(Token![,]))?),
                });
            } else if word("self") {
                pattern.extend(until(&list, |it| it.peek(Token![,]))?);
                inputs.push(Param { attrs, pattern, ty: None });
            } else if list.peek(Token![:]) || pattern.to_string() == "..." {
                let rest = until(&list, |it| it.peek(Token![,]))?;
                variadic = Some(quote!(#(#attrs)* #pattern #rest));
            } else {
                return Err(list.error("expected `:`"));
            }
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        let output = match input.parse::<Option<Token![->]>>()? {
            Some(arrow) => {
                let ty = ty(input, |it| it.peek(Token![;]) || it.peek(Token![where]))?;
                ReturnType::Type(arrow, ty.into())
            }
            None => ReturnType::Default,
        };
        let bounds = until(input, |it| it.peek(Token![;]))?;
        if bounds.clone().into_iter().next().is_some_and(|it| it.to_string() != "where") {
            return Err(syn::Error::new_spanned(bounds, "expected `;`"));
        }
        input.parse::<Token![;]>()?;
        let sig = FunctionHead {
            qualifiers,
            fn_token,
            ident,
            generics,
            paren_token,
            inputs,
            variadic,
            output,
            bounds,
        };
        Ok(Self { attrs, vis, sig })
    }
}

/// A type with an expression that syn can't parse stays tokens, for rustc to judge.
fn ty(input: ParseStream<'_>, ends: fn(ParseStream<'_>) -> bool) -> Result<Type> {
    let ahead = input.fork();
    match ahead.parse() {
        Ok(ty) => {
            input.advance_to(&ahead);
            Ok(ty)
        }
        Err(error) => {
            let (mut tokens, mut depth) = (TokenStream::new(), 0);
            while !input.is_empty() && (depth > 0 || !ends(input)) {
                tokens.extend(input.parse::<Option<Token![->]>>()?.into_token_stream());
                depth += i32::from(input.peek(Token![<])) - i32::from(input.peek(Token![>]));
                tokens.extend([input.parse::<TokenTree>()?]);
            }
            if tokens.is_empty() { Err(error) } else { Ok(Type::Verbatim(tokens)) }
        }
    }
}

fn until(input: ParseStream<'_>, ends: fn(ParseStream<'_>) -> bool) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !ends(input) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}

impl FunctionHead {
    pub(crate) fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|it| matches!(it, TokenTree::Ident(it) if it == qualifier))
    }
}

impl ToTokens for FunctionHead {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            qualifiers,
            fn_token,
            ident,
            generics,
            paren_token,
            inputs,
            variadic,
            output,
            bounds,
        } = self;
        tokens.extend(quote!(#(#qualifiers)* #fn_token #ident #generics));
        paren_token.surround(tokens, |list| {
            for Param { attrs, pattern, ty } in inputs {
                let ty = ty.iter();
                list.extend(quote!(#(#attrs)* #pattern #(: #ty)*,));
            }
            variadic.to_tokens(list);
        });
        output.to_tokens(tokens);
        bounds.to_tokens(tokens);
    }
}

impl Param {
    /// The name that it binds, if that is all that its pattern does.
    pub(crate) fn name(&self) -> Option<Ident> {
        let binding = |input: ParseStream<'_>| {
            input.parse::<Option<Token![ref]>>()?;
            input.parse::<Option<Token![mut]>>()?;
            input.parse()
        };
        binding.parse2(self.pattern.clone()).ok()
    }
}

impl Parse for ExternBlock {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        let safety = input.parse::<Option<Token![unsafe]>>()?;
        let (keyword, abi) = (input.parse::<Token![extern]>()?, input.parse()?);
        let content;
        let brace_token = syn::braced!(content in input);
        attrs.extend(content.call(Attribute::parse_inner)?);
        let mut items = vec![Vec::new()];
        split(content.parse()?, &mut items);
        let items =
            items.into_iter().filter(|it| !it.is_empty()).map(TokenStream::from_iter).collect();
        Ok(Self { attrs, keywords: quote!(#safety #keyword), abi, brace_token, items })
    }
}

/// An item ends in a semicolon, or in the braces of a macro call.
fn split(tokens: TokenStream, items: &mut Vec<Vec<TokenTree>>) {
    let is = |token: Option<&TokenTree>, sign| matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == sign);
    let is_brace = |token: Option<&TokenTree>| matches!(token, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
    // A macro's `$item` arrives in an invisible group.
    let is_item = |group: &Group| {
        let last = group.stream().into_iter().last();
        is(last.as_ref(), ';') || is_brace(last.as_ref())
    };
    for token in tokens {
        let item = items.last_mut().expect("one is always open");
        match &token {
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::None
                    && is_item(group)
                    && !is(item.last(), '>') =>
            {
                split(group.stream(), items);
            }
            _ => {
                let ends = is(Some(&token), ';') || is_brace(Some(&token)) && is(item.last(), '!');
                item.push(token);
                items.extend(ends.then(Vec::new));
            }
        }
    }
}

impl ToTokens for ExternBlock {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, keywords, abi, brace_token, items } = self;
        let (outer, inner): (Vec<_>, Vec<_>) =
            attrs.iter().partition(|it| matches!(it.style, syn::AttrStyle::Outer));
        tokens.extend(quote!(#(#outer)* #keywords #abi));
        brace_token.surround(tokens, |content| content.extend(quote!(#(#inner)* #(#items)*)));
    }
}

impl Parse for ForeignItem {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let ahead = input.fork();
        let attrs = ahead.call(Attribute::parse_outer)?;
        let call = ahead.fork();
        let path = syn::Path::parse_mod_style(&call).ok().filter(|_| call.peek(Token![!]));
        until(&ahead, |it| {
            it.peek(Token![fn]) || it.peek(Token![static]) || it.peek(Token![type])
        })?;
        if path.is_none() && ahead.peek(Token![fn]) {
            return Ok(Self::Function(input.parse()?));
        }
        input.parse::<TokenStream>()?;
        Ok(path.map_or(Self::Other, |path| Self::Macro(attrs, path)))
    }
}

/// The `statements` in the braces of a `body` that the user wrote.
///
/// With braces of our own, rustc would place the whole function in our macro, also in debug information.
pub(crate) fn in_braces_of(body: &Group, statements: TokenStream) -> Group {
    let mut braces = Group::new(Delimiter::Brace, statements);
    braces.set_span(body.span());
    braces
}

/// A function without its body, and the body.
pub(crate) fn split_body(item: TokenStream) -> Result<(Function, Option<Group>)> {
    let mut tokens: Vec<_> = item.clone().into_iter().collect();
    match tokens.pop() {
        Some(TokenTree::Group(mut body)) => {
            // A macro's `$block` arrives in an invisible group.
            while let (Delimiter::None, Some(TokenTree::Group(inner))) =
                (body.delimiter(), body.stream().into_iter().next())
            {
                body = inner;
            }
            Ok((syn::parse2(quote!(#(#tokens)*;))?, Some(body)))
        }
        _ => Ok((syn::parse2(item)?, None)),
    }
}
