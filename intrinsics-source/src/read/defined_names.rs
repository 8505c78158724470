//! Guesses which types and constants the tokens of an unexpanded macro call define.

use crate::syntax::{Delimiter, Token, TokenCursor, string_value, ungroup};

const TYPE_KEYWORDS: [&str; 6] = ["type", "struct", "enum", "union", "mod", "trait"];

pub(super) struct DefinedName {
    pub(super) name: String,
    pub(super) is_constant: bool,
    /// Whether it only leads a macro's arguments. The macro may just as well use the name.
    pub(super) is_guess: bool,
}

impl DefinedName {
    fn of_item(name: String, is_constant: bool) -> Self {
        Self { name, is_constant, is_guess: false }
    }
}

/// Whether a macro's rules have a type that is named by a variable, as in `struct $name`.
pub(super) fn names_a_type_by_variable(rules: &[Token]) -> bool {
    rules.windows(2).any(|pair| pair[1].is("$") && TYPE_KEYWORDS.iter().any(|it| pair[0].is(it)))
}

/// The names that the items in `tokens` bind, and those that lead the arguments of its macro calls.
pub(super) fn defined_names(tokens: &[Token]) -> Vec<DefinedName> {
    let mut names = Vec::new();
    let mut pending = vec![tokens];
    while let Some(tokens) = pending.pop() {
        let mut cursor = TokenCursor::new(tokens);
        while !cursor.is_empty() {
            let is_constant = cursor.at("const");
            if let Some((_, arguments)) = cursor.macro_call() {
                names.extend(leading_name(arguments));
                pending.push(arguments);
            } else if cursor.eat("use") {
                imported(cursor.until(|token| token.is(";")), &mut names);
            } else if is_constant && !cursor.skipped().at("fn") && !cursor.skipped().at("unsafe") {
                cursor.tree();
                names.extend(name(&mut cursor).map(|name| DefinedName::of_item(name, is_constant)));
            } else if TYPE_KEYWORDS.iter().any(|it| cursor.eat(it)) {
                names.extend(name(&mut cursor).map(|name| DefinedName::of_item(name, is_constant)));
                skip_item(&mut cursor);
            } else if cursor.eat("fn") || cursor.eat("impl") {
                skip_item(&mut cursor);
            } else if let Some(inside) = cursor.any_group() {
                pending.push(inside);
            } else {
                cursor.tree();
            }
        }
    }
    names
}

/// The first argument if it is a lone name, as in `vector!(Name, 4)`.
pub(super) fn leading_name(arguments: &[Token]) -> Option<DefinedName> {
    let mut cursor = TokenCursor::new(arguments);
    cursor.visibility();
    let name = name(&mut cursor).filter(|_| !cursor.at("::") && !cursor.at("!"))?;
    Some(DefinedName { name, is_constant: false, is_guess: true })
}

fn skip_item(cursor: &mut TokenCursor<'_>) {
    cursor.until(|token| token.is(";") || token.is_body());
    cursor.tree();
}

/// Adds the names that a `use` binds. Each may be a type or a constant.
fn imported(tree: &[Token], names: &mut Vec<DefinedName>) {
    let mut cursor = TokenCursor::new(tree);
    while !cursor.is_empty() {
        match name(&mut cursor) {
            Some(name) if !cursor.at("::") && !cursor.at("as") => {
                names.extend(
                    [false, true]
                        .map(|is_constant| DefinedName::of_item(name.clone(), is_constant)),
                );
            }
            Some(_) => {}
            None => cursor.rest = &cursor.rest[1..],
        }
    }
}

/// Consumes an identifier, or the `[<A b>]` that the `paste` crate joins into one.
fn name(cursor: &mut TokenCursor<'_>) -> Option<String> {
    match cursor.peek_group(Delimiter::Bracket) {
        Some([open, parts @ .., close]) if open.is("<") && close.is(">") => {
            cursor.tree();
            Some(pasted(parts))
        }
        _ => cursor.ident().map(str::to_owned),
    }
}

fn pasted(parts: &[Token]) -> String {
    let (mut cursor, mut joined) = (TokenCursor::new(parts), String::new());
    while let Some(part) = cursor.tree() {
        let written = || ungroup(part).iter().map(Token::text).collect();
        let mut text = string_value(part).unwrap_or_else(written);
        while cursor.eat(":") {
            text = recased(&text, cursor.ident().unwrap_or_default());
        }
        joined += &text;
    }
    joined
}

/// Applies a modifier of the `paste` crate, such as the `snake` of `[<A:snake>]`.
fn recased(text: &str, modifier: &str) -> String {
    let (mut recased, mut previous) = (String::new(), '_');
    for letter in text.chars() {
        match modifier {
            "snake" if letter.is_uppercase() && previous != '_' => {
                recased.extend(['_', letter.to_ascii_lowercase()])
            }
            "camel" if letter == '_' => {}
            "camel" if previous == '_' => recased.extend(letter.to_uppercase()),
            "camel" if previous.is_uppercase() => recased.extend(letter.to_lowercase()),
            "lower" | "snake" => recased.extend(letter.to_lowercase()),
            "upper" => recased.extend(letter.to_uppercase()),
            _ => recased.push(letter),
        }
        previous = letter;
    }
    recased
}
