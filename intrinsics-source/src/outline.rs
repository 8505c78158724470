//! Finds the functions of one file, and decides which of them can take `#[target_feature]`.
//!
//! A build's debug information names a function by its file and line. That file may belong to any
//! crate, and the function may stand in a macro's rules, so the tokens are read as they are written:
//! no module is followed and no macro is expanded.

use crate::syntax::{Delimiter, RustAttributes, Token, TokenCursor, TokenKind, tokenize};
use crate::{Inlining, ReadError, SourceFile, Span};
use std::sync::Arc;

/// The functions that are written in one file, in the order of the text.
#[derive(Debug)]
pub struct FileOutline {
    functions: Vec<OutlinedFunction>,
}

/// A function or a method in a [`FileOutline`].
#[derive(Debug)]
pub struct OutlinedFunction {
    /// `None` if a macro supplies the name.
    name: Option<String>,
    /// From its first attribute or keyword to the end of its body.
    extent: Span,
    takes_features: bool,
}

/// What has been seen of the item or statement that is being read.
#[derive(Default)]
struct ItemHeader<'a> {
    first_token: Option<&'a Token>,
    is_always_inlined: bool,
    is_unsafe: bool,
    braces: NextBraces,
}

/// What the next braces of an item hold.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum NextBraces {
    /// No keyword has told yet. They may be a macro's, which passes on what is inside.
    #[default]
    Undecided,
    /// The body of the function at this index.
    FunctionBody(usize),
    InherentMembers,
    /// The members of a trait, or of an `impl` of one.
    TraitMembers,
    /// A part of the expression after `=`.
    Value,
}

impl FileOutline {
    /// Fails if the file is not made of Rust's tokens.
    pub fn of(file: &Arc<SourceFile>) -> Result<Self, ReadError> {
        let mut outline = Self { functions: Vec::new() };
        outline.read(&tokenize(file)?, false);
        Ok(outline)
    }

    /// The innermost function around a line, counted from 1, that may have this name.
    pub fn function_at(&self, line: usize, name: &str) -> Option<&OutlinedFunction> {
        self.functions.iter().rfind(|function| {
            let extent = &function.extent;
            function.name.as_ref().is_none_or(|own| own == name)
                && (extent.line_column().0..=extent.end_line_column().0).contains(&line)
        })
    }

    /// Adds the functions among `tokens`, at any depth. `is_in_trait` says that the tokens are
    /// members of a trait, or of an `impl` of one.
    fn read(&mut self, tokens: &[Token], is_in_trait: bool) {
        let mut cursor = TokenCursor::new(tokens);
        let mut header = ItemHeader::default();
        while let Some(token) = cursor.peek() {
            let first_token = *header.first_token.get_or_insert(token);
            if token.is("#") && cursor.skipped().at_kind(TokenKind::Open(Delimiter::Bracket)) {
                let attributes = RustAttributes::outer(&mut cursor, None);
                header.is_always_inlined |= attributes.inlining() == Inlining::Always;
            } else if token.is("fn") && is_function_name(cursor.skipped()) {
                cursor.tree();
                self.functions.push(OutlinedFunction {
                    name: cursor.ident().map(str::to_owned),
                    extent: first_token.span.to(&token.span),
                    takes_features: !header.is_always_inlined && (header.is_unsafe || !is_in_trait),
                });
                let braces = NextBraces::FunctionBody(self.functions.len() - 1);
                header = ItemHeader { braces, ..ItemHeader::default() };
            } else if token.is("<") && header.has_generics() {
                cursor.angles();
            } else if token.is_body() {
                self.read_braces(cursor.tree().unwrap_or_default(), header.braces, is_in_trait);
                header = ItemHeader::default();
            } else if let Some(inside) = cursor.any_group() {
                self.read(inside, is_in_trait && header.braces == NextBraces::Undecided);
            } else if cursor.eat(";") {
                header = ItemHeader::default();
            } else {
                cursor.tree();
                header.note(token, cursor);
            }
        }
    }

    /// Reads a group with its braces.
    fn read_braces(&mut self, group: &[Token], braces: NextBraces, is_in_trait: bool) {
        let [_, inside @ .., closing] = group else { return };
        if let NextBraces::FunctionBody(index) = braces {
            let extent = &mut self.functions[index].extent;
            *extent = extent.to(&closing.span);
        }
        let stays_in_trait = is_in_trait && braces == NextBraces::Undecided;
        self.read(inside, stays_in_trait || braces == NextBraces::TraitMembers);
    }
}

impl OutlinedFunction {
    /// Whether rustc accepts `#[target_feature]` on it. rustc refuses the attribute on a function
    /// that is always inlined, and on a safe method of a trait.
    pub fn takes_features(&self) -> bool {
        self.takes_features
    }
}

impl ItemHeader<'_> {
    /// Takes in a keyword or a sign. `after` has the tokens that follow it.
    fn note(&mut self, token: &Token, after: TokenCursor<'_>) {
        self.is_unsafe |= token.is("unsafe");
        // `for<'a>` starts a bound, and does not name the type that a trait is implemented for.
        let is_binder = after.at("<") && after.skipped().at_kind(TokenKind::Lifetime);
        self.braces = match (self.braces, token.text()) {
            (NextBraces::Undecided, "trait") => NextBraces::TraitMembers,
            // A colon follows the name of a macro's variable, as in `$impl:ty`.
            (NextBraces::Undecided, "impl") if !after.at(":") => NextBraces::InherentMembers,
            (NextBraces::Undecided, "=") => NextBraces::Value,
            (NextBraces::InherentMembers, "for") if !is_binder => NextBraces::TraitMembers,
            (unchanged, _) => unchanged,
        };
    }

    /// Whether a `<` opens generics here. In an expression it may be a comparison.
    fn has_generics(&self) -> bool {
        !matches!(self.braces, NextBraces::Undecided | NextBraces::Value)
    }
}

/// Whether a name is next: a plain one, a macro's variable, or the `[<a b>]` of the crate `paste`.
fn is_function_name(cursor: TokenCursor<'_>) -> bool {
    cursor.at_kind(TokenKind::Ident)
        || cursor.at("$")
        || cursor.at_kind(TokenKind::Open(Delimiter::Bracket))
}
