//! Tokens in a flat list, where an opening bracket knows how far away its partner is.

use crate::Span;

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) span: Span,
    pub(crate) kind: TokenKind,
    /// The number of tokens in the tree that starts here: 1, or a group with both its brackets.
    pub(crate) extent: u32,
    /// The hygiene mark: the macro expansion that wrote the token, or 0. Two names are the same
    /// variable only if their marks are equal.
    pub(crate) mark: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Ident,
    Lifetime,
    Literal,
    /// One character, or one of `::`, `->`, `=>`, `..`, `...` and `..=`.
    Punct,
    DocComment {
        inner: bool,
    },
    /// `$crate`, once transcribed.
    DollarCrate,
    Open(Delimiter),
    Close(Delimiter),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delimiter {
    Parenthesis,
    Bracket,
    Brace,
    /// Keeps a substituted macro variable in one piece.
    Invisible(Fragment),
}

/// What a macro variable matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fragment {
    Block,
    Expr,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

impl Token {
    /// Makes a token with no hygiene mark. `measure_groups` sets its extent later.
    pub(crate) fn new(span: Span, kind: TokenKind) -> Self {
        Self { span, kind, extent: 1, mark: 0 }
    }

    pub(crate) fn text(&self) -> &str {
        self.span.text()
    }

    /// Whether this is the given keyword, identifier or punctuation.
    #[inline]
    pub(crate) fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Ident | TokenKind::Punct)
            && self.span.range().len() == text.len()
            && self.span.bytes() == text.as_bytes()
    }

    /// The identifier, without `r#`.
    pub(crate) fn ident(&self) -> Option<&str> {
        let text = (self.kind == TokenKind::Ident).then(|| self.text())?;
        Some(text.strip_prefix("r#").unwrap_or(text))
    }

    pub(crate) fn is_invisible(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Open(Delimiter::Invisible(_)) | TokenKind::Close(Delimiter::Invisible(_))
        )
    }

    /// Whether this opens braces, or a macro variable that stands for them.
    pub(crate) fn is_body(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Open(Delimiter::Brace | Delimiter::Invisible(Fragment::Block))
        )
    }

    /// Whether this opens a group that is written with brackets.
    pub(crate) fn is_bracket(&self) -> bool {
        matches!(self.kind, TokenKind::Open(_)) && !self.is_invisible()
    }
}

/// Removes invisible groups that surround all of `tokens`.
pub(crate) fn ungroup(mut tokens: &[Token]) -> &[Token] {
    while let [first, inner @ .., _] = tokens
        && first.is_invisible()
        && first.extent as usize == tokens.len()
    {
        tokens = inner;
    }
    tokens
}

/// The text that the tokens cover, or the first token if a macro gathered them from several places.
pub(crate) fn span_of(tokens: &[Token]) -> Option<Span> {
    let tokens = ungroup(tokens);
    let first = &tokens.first()?.span;
    let mut last = first;
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        // An invisible group has the span of the variable that it replaced.
        let is_blank = |gap: &str| gap.trim_start().is_empty() || gap.trim_start().starts_with('/');
        if index > 0 && !last.gap(&token.span).is_some_and(is_blank) {
            return Some(first.clone());
        }
        last = &token.span;
        index += if token.is_invisible() { token.extent as usize } else { 1 };
    }
    Some(first.to(last))
}

/// The tokens as text, spaced as they were written where that is known.
pub(crate) fn render(tokens: &[Token]) -> String {
    let is_word = |token: &Token| {
        matches!(token.kind, TokenKind::Ident | TokenKind::Lifetime | TokenKind::Literal)
    };
    let mut text = String::new();
    let mut previous: Option<&Token> = None;
    for token in tokens.iter().filter(|token| !token.is_invisible()) {
        let spaced = previous.is_some_and(|previous| match previous.span.gap(&token.span) {
            Some(gap) if gap.trim_start().is_empty() => !gap.is_empty(),
            _ => is_word(previous) && is_word(token) || previous.is(",") || previous.is(";"),
        });
        if spaced {
            text.push(' ');
        }
        text.push_str(if token.kind == TokenKind::DollarCrate { "$crate" } else { token.text() });
        previous = Some(token);
    }
    text
}

/// Sets the extent of every group, and returns how deeply they nest.
pub(crate) fn measure_groups(tokens: &mut [Token]) -> usize {
    let mut open_groups = Vec::new();
    let mut deepest = 0;
    for index in 0..tokens.len() {
        if let TokenKind::Open(_) = tokens[index].kind {
            open_groups.push(index);
            deepest = deepest.max(open_groups.len());
        } else if let TokenKind::Close(_) = tokens[index].kind
            && let Some(open) = open_groups.pop()
        {
            tokens[open].extent = (index - open + 1) as u32;
        }
    }
    deepest
}
