//! The values of literals.

use super::{Token, TokenKind, ungroup};
use intrinsics_core::{IntType, RustType};
use syn::Lit;

/// The value of `tokens` if they are one string literal.
pub(crate) fn string_value(tokens: &[Token]) -> Option<String> {
    let [token] = ungroup(tokens) else { return None };
    if token.kind != TokenKind::Literal || !token.text().starts_with(['"', 'r']) {
        return None;
    }
    let plain = token.text().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    match plain {
        Some(plain) if !plain.contains(['\\', '\r']) => Some(plain.to_owned()),
        _ => syn::parse_str::<syn::LitStr>(&token.text().replace("\r\n", "\n"))
            .ok()
            .map(|literal| literal.value()),
    }
}

/// The value of an integer, byte or character literal.
pub(crate) fn integer_value(token: &Token) -> Option<i128> {
    token.text().parse().ok().or_else(|| match number_or_character(token)? {
        // `1f32` is a float.
        Lit::Int(integer) if !integer.suffix().starts_with('f') => integer.base10_parse().ok(),
        Lit::Byte(byte) => Some(byte.value().into()),
        Lit::Char(character) => Some(u32::from(character.value()).into()),
        _ => None,
    })
}

/// The type that an integer or byte literal states.
pub(super) fn integer_type(token: &Token) -> Option<IntType> {
    let text = token.text();
    if text.starts_with("b'") {
        return Some(IntType::U8);
    }
    match RustType::primitive(&text[text.find(['i', 'u'])?..])? {
        RustType::Int(int) => Some(int),
        _ => None,
    }
}

/// Longer numbers are refused: they fit no integer type, and decoding takes quadratic time.
const MAX_NUMBER_LENGTH: usize = 256;

fn number_or_character(token: &Token) -> Option<Lit> {
    let fits = token.kind == TokenKind::Literal && token.text().len() <= MAX_NUMBER_LENGTH;
    if fits { syn::parse_str(token.text()).ok() } else { None }
}

/// What `concat!` makes of `tokens` if they are one literal.
pub(crate) fn literal_text(tokens: &[Token]) -> Option<String> {
    match ungroup(tokens) {
        [minus, number] if minus.is("-") => Some(format!("-{}", integer_value(number)?)),
        [word] if word.is("true") || word.is("false") => Some(word.text().to_owned()),
        [token] => string_value(tokens).or_else(|| match number_or_character(token)? {
            Lit::Int(integer) => Some(integer.base10_digits().to_owned()),
            Lit::Float(float) => Some(float.base10_digits().to_owned()),
            Lit::Char(character) => Some(character.value().to_string()),
            _ => None,
        }),
        _ => None,
    }
}

/// The strings in `tokens` that look like a link name with the prefix, or the start of one.
pub(crate) fn link_name_mentions<'a>(
    tokens: &'a [Token],
    prefix: &str,
) -> impl Iterator<Item = &'a Token> {
    let is_name = move |value: String| value.starts_with(prefix) && !value.trim_end().contains(' ');
    tokens.iter().filter(move |token| {
        token.kind == TokenKind::Literal
            && (token.text().contains(prefix) || token.text().contains('\\'))
            && string_value(std::slice::from_ref(token)).is_some_and(is_name)
    })
}
