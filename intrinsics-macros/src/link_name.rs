//! The value of a link name, whose macros arrive unexpanded.

use intrinsics_core::internal::StringMacro;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Token};

/// The string. The error holds as much of its start as is known, and why the rest is not.
pub(crate) fn value(expression: &Expr) -> Result<String, (String, String)> {
    let mut text = String::new();
    match append(expression, &mut text) {
        Ok(()) => Ok(text),
        Err(reason) => Err((text, reason)),
    }
}

fn append(expression: &Expr, text: &mut String) -> Result<(), String> {
    match expression {
        Expr::Group(group) => return append(&group.expr, text),
        Expr::Macro(call) => return append_call(&call.mac, text),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            text.push('-');
            return append(expr, text);
        }
        Expr::Lit(literal) => match &literal.lit {
            Lit::Str(string) => *text += &string.value(),
            Lit::Char(letter) => text.push(letter.value()),
            Lit::Int(number) => *text += number.base10_digits(),
            Lit::Float(number) => *text += number.base10_digits(),
            Lit::Bool(flag) => *text += &flag.value.to_string(),
            _ => return Err("it is not a string".to_owned()),
        },
        _ => return Err("it is not a literal".to_owned()),
    }
    Ok(())
}

fn append_call(call: &Macro, text: &mut String) -> Result<(), String> {
    let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    let arguments = || {
        let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        parsed.map_err(|error| error.to_string())
    };
    match StringMacro::named(&name) {
        Some(StringMacro::Concat) => {
            arguments()?.iter().try_for_each(|argument| append(argument, text))
        }
        Some(StringMacro::Stringify) => {
            // Between several tokens, rustc's spacing depends on the source.
            let word =
                sole_token(call.tokens.clone()).ok_or("`stringify!` is given several tokens")?;
            *text += &word.to_string();
            Ok(())
        }
        Some(StringMacro::Env) => {
            let mut variable = String::new();
            arguments()?.first().map(|argument| append(argument, &mut variable)).transpose()?;
            *text += &std::env::var(&variable).map_err(|error| format!("`{variable}`: {error}"))?;
            Ok(())
        }
        None => Err(format!("`{name}!` can't be expanded from here")),
    }
}

fn sole_token(tokens: TokenStream) -> Option<TokenTree> {
    let mut tokens = tokens.into_iter();
    match (tokens.next()?, tokens.next()) {
        (TokenTree::Group(group), None) if group.delimiter() == Delimiter::None => {
            sole_token(group.stream())
        }
        (token, next) => next.is_none().then_some(token),
    }
}
