//! Finds the functions of one file, and decides which of them are generic, public, or can take `#[target_feature]`.
//!
//! A build's debug information names a function by its file and line. That file may belong to any
//! crate, and the function may stand in a macro's rules, so the tokens are read as they are written:
//! no module is followed and no macro is expanded.

use crate::syntax::{Delimiter, RustAttributes, Token, TokenCursor, TokenKind, tokenize};
use crate::{Inlining, ReadError, SourceFile, Span};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// The functions that are written in one file.
#[derive(Debug)]
pub struct FileOutline {
    /// In the order of the text.
    functions: Vec<OutlinedFunction>,
    /// The indices of the functions with each name. `None` is for those whose name a macro supplies.
    by_name: HashMap<Option<String>, Vec<usize>>,
    /// Every identifier and keyword, in the order of the text.
    words: Vec<Span>,
    has_main: bool,
}

/// A function or a method in a [`FileOutline`].
#[derive(Debug)]
pub struct OutlinedFunction {
    /// From its first attribute or keyword to the end of its body.
    extent: Span,
    takes_features: bool,
    /// Whether it is marked `unsafe`.
    pub is_unsafe: bool,
    /// Whether it has `pub` with no restriction, or is a member of a trait or of an `impl` of one.
    pub is_public: bool,
    /// Whether it, or the `impl` or trait that holds it, has parameters other than lifetimes.
    pub is_generic: bool,
    /// Whether a parameter may have a type of some crate, and not only one of the standard library.
    pub takes_own_type: bool,
    /// The names in the header of the `impl` or trait that holds it, but for those between `<` and `>`.
    pub owners: Vec<String>,
}

/// What a run of items stands in.
#[derive(Clone, Copy, Default)]
struct Surroundings<'a> {
    /// The names in the header of their `impl` or trait.
    owners: &'a [String],
    /// They are members of a trait, or of an `impl` of one.
    is_in_trait: bool,
    is_generic: bool,
}

/// What has been seen of the item or statement that is being read.
#[derive(Default)]
struct ItemHeader<'a> {
    first_token: Option<&'a Token>,
    /// Whether it has an attribute that rustc doesn't take beside `#[target_feature]`.
    refuses_features: bool,
    is_unsafe: bool,
    is_public: bool,
    is_generic: bool,
    /// Whether a `<` that comes next declares parameters, as after `impl` or a function's name.
    expects_parameters: bool,
    braces: NextBraces,
    /// The names after `impl` or `trait`.
    owners: Vec<String>,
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
        let tokens = tokenize(file)?;
        let words = tokens.iter().filter(|it| it.ident().is_some()).map(|it| it.span.clone());
        let (words, has_main) = (words.collect(), has_main(TokenCursor::new(&tokens)));
        let mut outline = Self { functions: Vec::new(), by_name: HashMap::new(), words, has_main };
        outline.read(&tokens, Surroundings::default());
        Ok(outline)
    }

    /// The innermost function around a line, counted from 1, that may have this name.
    pub fn function_at(&self, line: usize, name: &str) -> Option<&OutlinedFunction> {
        let innermost = |name: Option<String>| {
            let indices = self.by_name.get(&name)?;
            let extent = |index: usize| &self.functions[index].extent;
            let started = indices.partition_point(|&index| extent(index).line_column().0 <= line);
            indices[..started].iter().rfind(|&&index| line <= extent(index).end_line_column().0)
        };
        let index = innermost(Some(name.to_owned())).max(innermost(None))?;
        Some(&self.functions[*index])
    }

    /// Whether a function `main` stands outside of all brackets.
    pub fn has_main(&self) -> bool {
        self.has_main
    }

    /// Whether an identifier is anywhere in it.
    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|it| it.text() == word)
    }

    /// The identifiers in a function's attributes, signature and body.
    pub fn words_in(&self, function: &OutlinedFunction) -> impl Iterator<Item = &str> {
        let Range { start, end } = function.extent.range();
        let first = self.words.partition_point(|word| word.range().start < start);
        self.words[first..].iter().take_while(move |word| word.range().start < end).map(Span::text)
    }

    /// Adds the functions among `tokens`, at any depth.
    fn read(&mut self, tokens: &[Token], around: Surroundings<'_>) {
        let mut cursor = TokenCursor::new(tokens);
        let mut header = ItemHeader::default();
        while let Some(token) = cursor.peek() {
            let first_token = *header.first_token.get_or_insert(token);
            if token.is("#") && cursor.skipped().at_kind(TokenKind::Open(Delimiter::Bracket)) {
                let attributes = RustAttributes::outer(&mut cursor, None);
                header.refuses_features |= attributes.inlining() == Inlining::Always
                    || attributes.has("test")
                    || attributes.has("bench");
            } else if token.is("fn") && is_function_name(cursor.skipped()) {
                cursor.tree();
                let index = self.functions.len();
                self.by_name.entry(cursor.ident().map(str::to_owned)).or_default().push(index);
                self.functions.push(OutlinedFunction {
                    extent: first_token.span.to(&token.span),
                    takes_features: !header.refuses_features
                        && (header.is_unsafe || !around.is_in_trait),
                    is_unsafe: header.is_unsafe,
                    is_public: header.is_public || around.is_in_trait,
                    is_generic: around.is_generic,
                    takes_own_type: takes_own_type(cursor),
                    owners: around.owners.to_vec(),
                });
                let braces = NextBraces::FunctionBody(index);
                header = ItemHeader { braces, expects_parameters: true, ..ItemHeader::default() };
            } else if token.is("<") && header.has_generics() {
                header.note_angles(cursor.angles());
            } else if token.is_body() {
                self.read_braces(cursor.tree().unwrap_or_default(), &header, around);
                header = ItemHeader::default();
            } else if let Some(inside) = cursor.any_group() {
                header.note_group(inside);
                let is_of_macro = header.braces == NextBraces::Undecided;
                self.read(inside, if is_of_macro { around } else { Surroundings::default() });
            } else if cursor.eat(";") {
                header = ItemHeader::default();
            } else {
                cursor.tree();
                header.note(token, cursor);
            }
        }
    }

    /// Reads a group with its braces, which ends the item that has this header.
    fn read_braces(&mut self, group: &[Token], header: &ItemHeader<'_>, around: Surroundings<'_>) {
        let [_, inside @ .., closing] = group else { return };
        let (owners, is_generic) = (&header.owners[..], header.is_generic);
        let within = match header.braces {
            NextBraces::FunctionBody(index) => {
                let function = &mut self.functions[index];
                function.extent = function.extent.to(&closing.span);
                function.is_generic |= is_generic;
                Surroundings::default()
            }
            NextBraces::Undecided => around,
            NextBraces::TraitMembers => Surroundings { owners, is_in_trait: true, is_generic },
            NextBraces::InherentMembers => Surroundings { owners, is_in_trait: false, is_generic },
            NextBraces::Value => Surroundings::default(),
        };
        self.read(inside, within);
    }
}

impl OutlinedFunction {
    /// Whether rustc accepts `#[target_feature]` on it. rustc refuses the attribute on a function
    /// that is always inlined, on a test, and on a safe method of a trait.
    pub fn takes_features(&self) -> bool {
        self.takes_features
    }
}

impl ItemHeader<'_> {
    /// Takes in what stands between `<` and `>`.
    fn note_angles(&mut self, inside: &[Token]) {
        let has_only_lifetimes = inside.iter().all(|token| token.ident().is_none());
        self.is_generic |= std::mem::take(&mut self.expects_parameters) && !has_only_lifetimes;
    }

    /// Takes in what stands in parentheses or brackets. `impl Trait` there makes a function generic.
    fn note_group(&mut self, inside: &[Token]) {
        self.is_generic |= self.expects_parameters && inside.iter().any(|token| token.is("impl"));
        self.expects_parameters = false;
    }

    /// Takes in a keyword or a sign. `after` has the tokens that follow it.
    fn note(&mut self, token: &Token, after: TokenCursor<'_>) {
        self.is_unsafe |= token.is("unsafe");
        self.is_public |=
            token.is("pub") && !after.at_kind(TokenKind::Open(Delimiter::Parenthesis));
        if matches!(self.braces, NextBraces::InherentMembers | NextBraces::TraitMembers) {
            self.owners.extend(token.ident().map(str::to_owned));
        }
        // A trait's own methods are generic over `Self`.
        self.is_generic |= token.is("trait");
        if !matches!(self.braces, NextBraces::FunctionBody(_)) {
            self.expects_parameters = token.is("impl") && self.braces == NextBraces::Undecided;
        }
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

fn has_main(mut cursor: TokenCursor<'_>) -> bool {
    while let Some(tree) = cursor.tree() {
        if tree[0].is("fn") && cursor.at("main") {
            return true;
        }
    }
    false
}

/// Whether a name is next: a plain one, a macro's variable, or the `[<a b>]` of the crate `paste`.
fn is_function_name(cursor: TokenCursor<'_>) -> bool {
    cursor.at_kind(TokenKind::Ident)
        || cursor.at("$")
        || cursor.at_kind(TokenKind::Open(Delimiter::Bracket))
}

/// `cursor` stands after a function's name.
fn takes_own_type(mut cursor: TokenCursor<'_>) -> bool {
    const STANDARD: [&str; 7] = ["Box", "MaybeUninit", "Option", "Path", "Range", "String", "Vec"];
    if cursor.at("<") {
        cursor.angles();
    }
    let Some(parameters) = cursor.group(Delimiter::Parenthesis) else { return true };
    let is_own = |word: &str| word.starts_with(char::is_uppercase) && !STANDARD.contains(&word);
    parameters.iter().any(|it| it.is("self") || it.is("$") || it.ident().is_some_and(is_own))
}
