//! Parses an expression of a function's body into its outline.

use super::code::{BlockKind, Branch, Code, CodeKind, LetCode, PathUse};
use super::statements::CodeParser;
use super::{Delimiter, Fragment, Token, TokenCursor, TokenKind, ungroup};

/// The signs that binary operators are made of, but for `=`.
const BINARY_SIGNS: [&str; 10] = ["+", "-", "*", "/", "%", "^", "&", "|", "<", ">"];

/// No operand starts with one of these words.
const ENDING_WORDS: [&str; 5] = ["as", "else", "fn", "impl", "in"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum BinaryOperator {
    Lazy,
    Assign,
    CompoundAssign,
    Range,
    Other,
}

impl CodeParser {
    pub(super) fn expression<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Code<'t>> {
        self.lazy_chain(cursor, true)
    }

    /// Unless `takes_braces`, a path before braces is no struct, as in the test of an `if`.
    fn lazy_chain<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        takes_braces: bool,
    ) -> Option<Code<'t>> {
        let start = *cursor;
        let mut operands = vec![self.eager_chain(cursor, takes_braces)?];
        while let Some((BinaryOperator::Lazy, ahead)) = binary_operator(*cursor) {
            *cursor = ahead;
            operands.push(self.eager_chain(cursor, takes_braces)?);
        }
        let left = joined(operands, cursor.since(start), CodeKind::Lazy);
        let is_compound = match binary_operator(*cursor) {
            Some((operator, ahead)) => {
                *cursor = ahead;
                operator == BinaryOperator::CompoundAssign
            }
            None => return Some(left),
        };
        let assignment = self.code(cursor, |parser, cursor| {
            let sides = [left, parser.lazy_chain(cursor, takes_braces)?].into();
            Some(CodeKind::Assignment { sides, is_compound })
        })?;
        Some(Code { tokens: cursor.since(start), ..assignment })
    }

    /// Parses operands up to `&&`, `||` or an assignment.
    fn eager_chain<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        takes_braces: bool,
    ) -> Option<Code<'t>> {
        let (start, mut parts) = (*cursor, Vec::new());
        let mut may_end = false;
        loop {
            may_end |= cursor.eat("..") || cursor.eat("..=");
            if may_end && !starts_operand(*cursor, takes_braces) {
                break;
            }
            skip_prefixes(cursor);
            parts.push(self.attributed(cursor, |parser, it| parser.primary(it, takes_braces))?);
            self.suffixes(cursor, &mut parts)?;
            match binary_operator(*cursor) {
                Some((operator @ (BinaryOperator::Range | BinaryOperator::Other), ahead)) => {
                    *cursor = ahead;
                    may_end = operator == BinaryOperator::Range;
                }
                _ => break,
            }
        }
        Some(joined(parts, cursor.since(start), CodeKind::Parts))
    }

    /// Adds the code in the calls, indexes, methods and casts that follow an operand.
    pub(super) fn suffixes<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        parts: &mut Vec<Code<'t>>,
    ) -> Option<()> {
        loop {
            let start = *cursor;
            if cursor.eat("?") {
                parts.push(Code { tokens: cursor.since(start), kind: CodeKind::Try });
            } else if cursor.eat(".") || cursor.eat("::") {
                // A field, a method, a member of a type, or the generics of one of those.
                if cursor.at("<") {
                    parts.push(Code { tokens: cursor.angles(), kind: CodeKind::Generics });
                } else {
                    cursor.tree()?;
                }
            } else if cursor.eat("as") {
                skip_type(cursor)?;
            } else if let Some(inside) =
                cursor.group(Delimiter::Parenthesis).or_else(|| cursor.group(Delimiter::Bracket))
            {
                parts.extend(self.elements(inside));
            } else {
                return Some(());
            }
        }
    }

    /// Parses an operand without its prefixes and suffixes. The arguments of a path belong to it.
    pub(super) fn primary<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        takes_braces: bool,
    ) -> Option<Code<'t>> {
        self.code(cursor, |parser, cursor| {
            let first = cursor.peek()?;
            if let Some((path, arguments)) = cursor.macro_call() {
                return Some(CodeKind::Macro { path, arguments });
            }
            if let Some((path, generics)) = fragment_path(*cursor) {
                cursor.tree();
                return parser.after_path(cursor, (path, generics), takes_braces);
            }
            match first.kind {
                _ if first.is_body() => Some(CodeKind::Block(BlockKind::Plain, cursor.body()?)),
                TokenKind::Literal => cursor.tree().map(|_| CodeKind::Parts(Vec::new())),
                TokenKind::Lifetime => parser.labelled(cursor),
                TokenKind::Open(Delimiter::Invisible(Fragment::Ty)) => {
                    cursor.tree().map(|_| CodeKind::Generics)
                }
                TokenKind::Open(_) => Some(CodeKind::Parts(parser.elements(cursor.any_group()?))),
                _ if first.is("<") => {
                    cursor.angles();
                    Some(CodeKind::Generics)
                }
                _ => parser.after_word(cursor, takes_braces),
            }
        })
    }

    /// Parses an operand that starts with a keyword, a `|` or a path.
    fn after_word<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        takes_braces: bool,
    ) -> Option<CodeKind<'t>> {
        let mut ahead = *cursor;
        if ahead.at("for") && ahead.skipped().at("<") {
            ahead.tree();
            ahead.angles();
        }
        let is_deferred = ["static", "async", "move"].map(|word| ahead.eat(word)).contains(&true);
        if ahead.eat("|") {
            *cursor = ahead;
            return self.closure(cursor, takes_braces);
        }
        if is_deferred || ahead.eat("loop") {
            *cursor = ahead;
            return Some(CodeKind::Block(BlockKind::Enclosing, cursor.body()?));
        }
        if cursor.eat("unsafe") {
            Some(CodeKind::Block(BlockKind::Plain, cursor.body()?))
        } else if cursor.eat("const") {
            Some(CodeKind::Block(BlockKind::Const, cursor.body()?))
        } else if cursor.eat("if") {
            self.branches(cursor).map(CodeKind::If)
        } else if cursor.eat("match") {
            let subject = self.lazy_chain(cursor, false)?;
            Some(CodeKind::Match(subject.into(), self.arms(cursor.body()?)?))
        } else if cursor.eat("while") {
            Some(CodeKind::While([self.lazy_chain(cursor, false)?, self.block(cursor)?].into()))
        } else if cursor.eat("for") {
            let pattern = cursor.until(|token| token.is("in"));
            cursor.tree();
            let parts = [self.lazy_chain(cursor, false)?, self.block(cursor)?];
            Some(CodeKind::For(pattern, parts.into()))
        } else if cursor.eat("let") {
            let pattern = cursor.until(|token| token.is("="));
            cursor.tree();
            let value = Some(self.eager_chain(cursor, takes_braces)?);
            Some(CodeKind::Let(LetCode { pattern, annotation: &[], value, otherwise: None }.into()))
        } else if ["return", "break", "continue", "become"].iter().any(|word| cursor.eat(word)) {
            cursor.eat_kind(TokenKind::Lifetime);
            let mut value = Vec::new();
            if starts_operand(*cursor, takes_braces) {
                value.push(self.lazy_chain(cursor, takes_braces)?);
            }
            Some(CodeKind::Jump(value))
        } else if starts_operand(*cursor, takes_braces) {
            let path = path(cursor)?;
            self.after_path(cursor, path, takes_braces)
        } else {
            None
        }
    }

    fn after_path<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        (path, generics): PathWithGenerics<'t>,
        takes_braces: bool,
    ) -> Option<CodeKind<'t>> {
        let of_type = Code { tokens: generics, kind: CodeKind::Generics };
        if cursor.at("::") {
            return Some(CodeKind::Parts(vec![of_type]));
        }
        if takes_braces && let Some(fields) = cursor.group(Delimiter::Brace) {
            let parts = [of_type].into_iter().chain(self.elements(fields));
            return Some(CodeKind::Parts(parts.collect()));
        }
        let arguments = cursor.group(Delimiter::Parenthesis).map(|inside| self.elements(inside));
        Some(CodeKind::Path(PathUse { path, generics, arguments }))
    }

    pub(super) fn block<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Code<'t>> {
        self.code(cursor, |_, cursor| Some(CodeKind::Block(BlockKind::Plain, cursor.body()?)))
    }

    fn labelled<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<CodeKind<'t>> {
        cursor.tree();
        cursor.eat(":").then_some(())?;
        match cursor.body() {
            Some(inside) => Some(CodeKind::Block(BlockKind::Enclosing, inside)),
            None => self.after_word(cursor, true),
        }
    }

    /// Parses what follows the first `|`.
    fn closure<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
        takes_braces: bool,
    ) -> Option<CodeKind<'t>> {
        let parameters = cursor.until(|token| token.is("|"));
        cursor.tree()?;
        let body = if cursor.eat("->") {
            cursor.until_outside_angles(Token::is_body);
            self.block(cursor)?
        } else {
            self.lazy_chain(cursor, takes_braces)?
        };
        Some(CodeKind::Closure(parameters, body.into()))
    }

    /// Parses what follows the first `if`.
    fn branches<'t>(&mut self, cursor: &mut TokenCursor<'t>) -> Option<Vec<Branch<'t>>> {
        let mut branches = Vec::new();
        loop {
            let test = Some(self.lazy_chain(cursor, false)?);
            branches.push(Branch { test, body: self.block(cursor)? });
            if !cursor.eat("else") {
                return Some(branches);
            }
            if !cursor.eat("if") {
                branches.push(Branch { test: None, body: self.block(cursor)? });
                return Some(branches);
            }
        }
    }
}

/// Makes one piece of code of several. A single one that has all the `tokens` stays as it is.
fn joined<'t>(
    mut parts: Vec<Code<'t>>,
    tokens: &'t [Token],
    kind: fn(Vec<Code<'t>>) -> CodeKind<'t>,
) -> Code<'t> {
    match &parts[..] {
        [only] if only.tokens.len() == tokens.len() => parts.remove(0),
        _ => Code { tokens, kind: kind(parts) },
    }
}

/// The operator that is next, and the cursor after it.
fn binary_operator(mut cursor: TokenCursor<'_>) -> Option<(BinaryOperator, TokenCursor<'_>)> {
    let [sign] = cursor.tree()? else { return None };
    let operator = if sign.is("..") || sign.is("..=") {
        BinaryOperator::Range
    } else if sign.is("=") {
        if cursor.eat("=") { BinaryOperator::Other } else { BinaryOperator::Assign }
    } else if sign.is("!") {
        cursor.eat("=").then_some(BinaryOperator::Other)?
    } else if !BINARY_SIGNS.iter().any(|it| sign.is(it)) {
        return None;
    } else if (sign.is("&") || sign.is("|")) && cursor.eat(sign.text()) {
        BinaryOperator::Lazy
    } else {
        let is_comparison = (sign.is("<") || sign.is(">")) && !cursor.eat(sign.text());
        let has_equals = cursor.eat("=");
        if has_equals && !is_comparison {
            BinaryOperator::CompoundAssign
        } else {
            BinaryOperator::Other
        }
    };
    Some((operator, cursor))
}

fn starts_operand(cursor: TokenCursor<'_>, takes_braces: bool) -> bool {
    cursor.peek().is_some_and(|token| match token.kind {
        TokenKind::Punct => {
            ["!", "-", "*", "&", "|", "<", "::", "..", "#"].iter().any(|it| token.is(it))
        }
        _ if token.is_body() => takes_braces,
        _ => !ENDING_WORDS.iter().any(|word| token.is(word)),
    })
}

fn skip_prefixes(cursor: &mut TokenCursor<'_>) {
    loop {
        if cursor.eat("&") {
            let next = cursor.skipped();
            if cursor.at("raw") && (next.at("const") || next.at("mut")) {
                *cursor = next.skipped();
            }
            cursor.eat("mut");
        } else if !["!", "-", "*"].iter().any(|sign| cursor.eat(sign)) {
            return;
        }
    }
}

/// Consumes the type after `as`.
fn skip_type(cursor: &mut TokenCursor<'_>) -> Option<()> {
    const BEFORE_TYPE: [&str; 7] = ["*", "&", "const", "mut", "dyn", "unsafe", "extern"];
    while BEFORE_TYPE.iter().any(|word| cursor.eat(word))
        || cursor.eat_kind(TokenKind::Lifetime).is_some()
        || cursor.eat_kind(TokenKind::Literal).is_some()
    {}
    if cursor.macro_call().is_some() || cursor.at("_") && cursor.eat("_") {
        return Some(());
    }
    cursor.eat("::");
    loop {
        let is_named = cursor.at_kind(TokenKind::Ident);
        if !cursor.at("<") {
            cursor.tree()?;
        }
        // `as u32 <= 3` is a comparison.
        if cursor.at("<") && !cursor.skipped().at("=") {
            cursor.angles();
        }
        let has_parameters = is_named && cursor.group(Delimiter::Parenthesis).is_some();
        if has_parameters && cursor.eat("->") {
            return skip_type(cursor);
        }
        if !cursor.eat("::") {
            return Some(());
        }
    }
}

/// A path, and what is between the angles of its `::<..>`.
type PathWithGenerics<'t> = (&'t [Token], &'t [Token]);

fn path<'t>(cursor: &mut TokenCursor<'t>) -> Option<PathWithGenerics<'t>> {
    let start = *cursor;
    cursor.eat("::");
    cursor.eat_kind(TokenKind::Ident).or_else(|| cursor.eat_kind(TokenKind::DollarCrate))?;
    while cursor.at("::") && cursor.skipped().at_kind(TokenKind::Ident) {
        *cursor = cursor.skipped().skipped();
    }
    let path = cursor.since(start);
    let has_generics = cursor.at("::") && cursor.skipped().at("<") && cursor.eat("::");
    Some((path, if has_generics { cursor.angles() } else { &[] }))
}

/// The path that the next token stands for, if that is a macro variable and all of it is a path.
fn fragment_path(mut cursor: TokenCursor<'_>) -> Option<PathWithGenerics<'_>> {
    let fragment = match cursor.peek()?.kind {
        TokenKind::Open(Delimiter::Invisible(it @ (Fragment::Expr | Fragment::Path))) => it,
        _ => return None,
    };
    let mut inside = TokenCursor::new(ungroup(cursor.tree()?));
    let is_keyword = ["return", "break", "continue"].iter().any(|word| inside.at(word));
    // Braces after an expression belong to an `if` or the like.
    let is_before_block = fragment == Fragment::Expr && cursor.peek().is_some_and(Token::is_body);
    path(&mut inside).filter(|_| inside.is_empty() && !is_keyword && !is_before_block)
}
