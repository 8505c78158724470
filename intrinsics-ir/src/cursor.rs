//! A position among the tokens of a text, with the steps from which every reader here is made.

use std::str::FromStr;

use crate::lexer::{Bracketed, IrToken, IrTokenKind, closing_bracket, token_at};
use crate::unknown::UnknownSyntax;

/// How deep types and constants may nest. The limit keeps the stack from overflowing.
pub(crate) const MAX_NESTING: usize = 100;

/// What should have stood where the cursor is: a phrase, or a token.
pub(crate) struct Expected(pub(crate) &'static str);

pub(crate) type Reading<T> = Result<T, Expected>;

pub(crate) const TOO_DEEP: Expected = Expected("less nesting");

pub(crate) struct IrCursor<'a> {
    text: &'a str,
    /// The token that is to be read next. It is never a comment.
    pub(crate) next: IrToken<'a>,
    /// The end of the last token that was read.
    read_up_to: usize,
    depth: usize,
}

impl<'a> IrCursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, next: code_at(text, 0), read_up_to: 0, depth: 0 }
    }

    pub(crate) fn advance(&mut self) -> IrToken<'a> {
        let token = self.next;
        self.move_to(token.range().end);
        token
    }

    fn move_to(&mut self, offset: usize) {
        self.read_up_to = offset;
        self.next = code_at(self.text, offset);
    }

    /// The token after the next one.
    pub(crate) fn second(&self) -> IrToken<'a> {
        code_at(self.text, self.next.range().end)
    }

    /// The text that has been read from an offset on.
    pub(crate) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.read_up_to.max(start)]
    }

    pub(crate) fn is_at(&self, kind: IrTokenKind) -> bool {
        self.next.kind == kind
    }

    /// Whether the next token is the first of its line.
    pub(crate) fn is_at_line_start(&self) -> bool {
        self.text.as_bytes()[self.read_up_to..self.next.start].contains(&b'\n')
    }

    /// Reads the next token if it is `token`.
    #[inline]
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.next.is(token);
        if is_next {
            self.advance();
        }
        is_next
    }

    #[inline]
    pub(crate) fn expect(&mut self, token: &'static str) -> Reading<()> {
        if self.eat(token) { Ok(()) } else { Err(Expected(token)) }
    }

    /// Reads a token of one kind, and gives its [name](IrToken::name).
    pub(crate) fn name(&mut self, kind: IrTokenKind, expected: &'static str) -> Reading<&'a str> {
        if self.is_at(kind) { Ok(self.advance().name()) } else { Err(Expected(expected)) }
    }

    /// Reads a string, and gives what stands between its quotes.
    pub(crate) fn string(&mut self) -> Reading<&'a str> {
        self.name(IrTokenKind::String, "a string")
    }

    pub(crate) fn number<T: FromStr>(&mut self) -> Reading<T> {
        let number = self.next.text.parse().map_err(|_| Expected("a number"))?;
        self.advance();
        Ok(number)
    }

    /// Passes over `( .. )` or `{ .. }` inside a statement, and gives what stands inside.
    pub(crate) fn skip_brackets(&mut self) -> Reading<&'a str> {
        self.skip(Bracketed::List)
    }

    /// Passes over the braces of a function, and gives what stands inside.
    pub(crate) fn skip_body(&mut self) -> Reading<&'a str> {
        if self.next.is("{") { self.skip(Bracketed::Body) } else { Err(Expected("{")) }
    }

    fn skip(&mut self, inside: Bracketed) -> Reading<&'a str> {
        let close = match self.next.text {
            "(" => ")",
            "{" => "}",
            _ => return Err(Expected("a bracket")),
        };
        let start = self.next.start;
        let end = closing_bracket(self.text, start, inside);
        // The cursor moves on even if the bracket is missing, so that no text is searched twice.
        self.move_to(end);
        self.expect(close)?;
        Ok(&self.text[start + 1..end])
    }

    /// Reads `open`, items with commas between them, and `close`.
    pub(crate) fn list<T>(
        &mut self,
        [open, close]: [&'static str; 2],
        mut item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(Expected(close));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a list in parentheses, and tells whether it ends in `...`.
    pub(crate) fn variadic_list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Reading<T>,
    ) -> Reading<(Vec<T>, bool)> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return Err(Expected(")"));
            }
            if self.eat("...") {
                self.expect(")")?;
                return Ok((items, true));
            }
            items.push(item(self)?);
        }
        Ok((items, false))
    }

    /// Runs a reader that may call itself.
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        if self.depth >= MAX_NESTING {
            return Err(TOO_DEEP);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Gives up the statement that began at `start`, and moves on to the next start of a line.
    pub(crate) fn give_up(&mut self, start: usize, expected: Expected) -> UnknownSyntax<'a> {
        let found = self.next.text;
        if self.next.start == start {
            self.advance();
        }
        while !self.is_at(IrTokenKind::End) && !self.is_at_line_start() {
            self.advance();
        }
        UnknownSyntax { text: self.since(start), expected: expected.0, found }
    }
}

/// The first token from `offset` on that is not a comment.
fn code_at(text: &str, offset: usize) -> IrToken<'_> {
    let mut token = token_at(text, offset);
    while token.kind == IrTokenKind::Comment {
        token = token_at(text, token.range().end);
    }
    token
}
