//! Steps through tokens one tree at a time.

use super::{Delimiter, Fragment, Token, TokenKind, ungroup};

/// After these keywords, `!` is a negation and not a macro call.
pub(crate) const BEFORE_NEGATION: [&str; 6] = ["if", "while", "match", "return", "break", "in"];

/// A position among tokens.  Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct TokenCursor<'a> {
    pub(crate) rest: &'a [Token],
}

impl<'a> TokenCursor<'a> {
    pub(crate) fn new(tokens: &'a [Token]) -> Self {
        Self { rest: tokens }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(crate) fn peek(&self) -> Option<&'a Token> {
        self.rest.first()
    }

    #[inline]
    pub(crate) fn at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.is(text))
    }

    pub(crate) fn at_kind(&self, kind: TokenKind) -> bool {
        self.peek().is_some_and(|token| token.kind == kind)
    }

    /// A cursor that ends after at most `count` tokens, and so may end inside a group.
    pub(crate) fn within(self, count: usize) -> Self {
        Self::new(&self.rest[..self.rest.len().min(count)])
    }

    /// The inside of the next group, if that has the given delimiter. Nothing is consumed.
    pub(crate) fn peek_group(mut self, delimiter: Delimiter) -> Option<&'a [Token]> {
        self.group(delimiter)
    }

    /// Whether a macro call is next.
    pub(crate) fn at_macro_call(mut self) -> bool {
        self.macro_call().is_some()
    }

    /// The cursor one tree further on.
    pub(crate) fn skipped(mut self) -> Self {
        self.tree();
        self
    }

    /// Consumes a token, or a group with its brackets.
    pub(crate) fn tree(&mut self) -> Option<&'a [Token]> {
        let (tree, rest) = self.rest.split_at_checked(self.peek()?.extent as usize)?;
        self.rest = rest;
        Some(tree)
    }

    /// Consumes a keyword or a sign if it is next, and returns whether it was.
    #[inline]
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        self.at(text) && self.tree().is_some()
    }

    pub(crate) fn eat_kind(&mut self, kind: TokenKind) -> Option<&'a [Token]> {
        if self.at_kind(kind) { self.tree() } else { None }
    }

    /// Consumes an identifier, and returns it without `r#`.
    pub(crate) fn ident(&mut self) -> Option<&'a str> {
        self.eat_kind(TokenKind::Ident)?[0].ident()
    }

    /// Consumes a group with the given delimiter, and returns what is inside.
    pub(crate) fn group(&mut self, delimiter: Delimiter) -> Option<&'a [Token]> {
        self.eat_kind(TokenKind::Open(delimiter)).map(|tree| &tree[1..tree.len() - 1])
    }

    /// Consumes a group with any delimiter, and returns what is inside.
    pub(crate) fn any_group(&mut self) -> Option<&'a [Token]> {
        let TokenKind::Open(delimiter) = self.peek()?.kind else { return None };
        self.group(delimiter)
    }

    /// Consumes braces or a `$block`, and returns what is inside.
    pub(crate) fn body(&mut self) -> Option<&'a [Token]> {
        if !self.peek()?.is_body() {
            return None;
        }
        Self::new(ungroup(self.tree()?)).group(Delimiter::Brace)
    }

    /// What has been consumed since `start`.
    pub(crate) fn since(&self, start: Self) -> &'a [Token] {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    /// Consumes trees up to one that `stop` accepts.
    pub(crate) fn until(&mut self, stop: impl Fn(&Token) -> bool) -> &'a [Token] {
        let start = *self;
        while self.peek().is_some_and(|token| !stop(token)) && self.tree().is_some() {}
        self.since(start)
    }

    /// Like [`until`](Self::until) among types, where `<` and `>` are brackets. It also stops at `;`.
    pub(crate) fn until_outside_angles(&mut self, stop: impl Fn(&Token) -> bool) -> &'a [Token] {
        let start = *self;
        let mut depth = 0_usize;
        while let Some(token) = self.peek()
            && !(depth == 0 && stop(token) || token.is(";"))
            && self.tree().is_some()
        {
            if token.is("<") {
                depth += 1;
            } else if token.is(">") {
                depth = depth.saturating_sub(1);
            }
        }
        self.since(start)
    }

    /// Consumes `<..>` if it is next, and returns what is inside.
    pub(crate) fn angles(&mut self) -> &'a [Token] {
        if !self.eat("<") {
            return &[];
        }
        let inside = self.until_outside_angles(|token| token.is(">"));
        self.eat(">");
        inside
    }

    /// Consumes the next entry of a list of typed things, and its comma.
    pub(crate) fn typed_entry(&mut self) -> Option<&'a [Token]> {
        let entry = self.until_outside_angles(|token| token.is(","));
        (self.tree().is_some() || !entry.is_empty()).then_some(entry)
    }

    /// Consumes a visibility, and returns it; a private item's is empty.
    pub(crate) fn visibility(&mut self) -> &'a [Token] {
        let start = *self;
        if self.eat("pub") {
            let restriction = self.peek_group(Delimiter::Parenthesis).unwrap_or_default();
            let is_restriction = match restriction {
                [only] => ["crate", "self", "super"].iter().any(|keyword| only.is(keyword)),
                _ => TokenCursor::new(restriction).at("in"),
            };
            if is_restriction {
                self.tree();
            }
        } else {
            self.group(Delimiter::Invisible(Fragment::Vis));
        }
        ungroup(self.since(start))
    }

    /// Consumes the qualifiers before `fn`, `impl`, `trait` and the like.
    pub(crate) fn qualifiers(&mut self) {
        const QUALIFIED: [&str; 10] =
            ["fn", "impl", "trait", "extern", "static", "mod", "unsafe", "async", "auto", "safe"];
        loop {
            let next = self.skipped();
            let qualifies = || QUALIFIED.iter().any(|keyword| next.at(keyword));
            *self =
                match self.peek().filter(|token| token.kind == TokenKind::Ident).map(Token::text) {
                    Some("const" | "unsafe" | "async" | "auto" | "safe") if qualifies() => next,
                    Some("default") if qualifies() || next.at("const") || next.at("type") => next,
                    Some("extern") if next.at("fn") => next,
                    Some("extern")
                        if next.skipped().at("fn")
                            && !next.at_kind(TokenKind::Open(Delimiter::Brace)) =>
                    {
                        next.skipped()
                    }
                    _ => return,
                };
        }
    }

    /// Consumes an item whose attributes and visibility are gone, whatever its inner syntax.
    pub(crate) fn item(&mut self) -> &'a [Token] {
        let start = *self;
        self.qualifiers();
        if ["const", "static", "type", "use"].iter().any(|keyword| self.at(keyword)) {
            self.until(|token| token.is(";"));
        } else {
            self.until_outside_angles(Token::is_body);
        }
        self.tree();
        self.since(start)
    }

    /// Consumes a path without generic arguments, and returns its last segment.
    fn plain_path(&mut self) -> Option<&'a Token> {
        self.eat("::");
        loop {
            let segment = &self.tree()?[0];
            if !matches!(segment.kind, TokenKind::Ident | TokenKind::DollarCrate) {
                return None;
            }
            if !self.eat("::") {
                return Some(segment);
            }
        }
    }

    /// Consumes `path!(..)`, and returns the path and the arguments.
    pub(crate) fn macro_call(&mut self) -> Option<(&'a [Token], &'a [Token])> {
        let mut ahead = *self;
        if ahead.eat_kind(TokenKind::Open(Delimiter::Invisible(Fragment::Path))).is_none() {
            let name = ahead.plain_path()?;
            if !ahead.at("!") || BEFORE_NEGATION.contains(&name.text()) {
                return None;
            }
        }
        let path = ahead.since(*self);
        if !(ahead.eat("!") && ahead.peek()?.is_bracket()) {
            return None;
        }
        let arguments = ahead.any_group()?;
        *self = ahead;
        Some((path, arguments))
    }
}

/// The entries of a list in which `<` is not a bracket.
pub(crate) fn split_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut cursor = TokenCursor::new(tokens);
    std::iter::from_fn(move || {
        let entry = cursor.until(|token| token.is(","));
        (cursor.eat(",") || !entry.is_empty()).then_some(entry)
    })
}
