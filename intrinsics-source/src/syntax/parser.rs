//! Parses types and paths.

use super::model::PointerKind;
use super::{
    Delimiter, Fragment, GenericArgument, GenericParameter, PathRoot, RustPath, Segment, Token,
    TokenCursor, TokenKind, TypeExpr, render, ungroup,
};
use crate::Unresolved;
use crate::condition::Choices;
use crate::limits::Limit;

pub(crate) enum GrammarError {
    Syntax,
    Limit(Limit),
}

impl From<Limit> for GrammarError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(super) type GrammarResult<T> = Result<T, GrammarError>;

/// Expands the macro calls that the parser meets.
pub(crate) trait Expander {
    fn expand(
        &mut self,
        path: &[Token],
        arguments: &[Token],
    ) -> Result<Choices<Result<Vec<Token>, Unresolved>>, Limit>;
}

/// An expander that expands nothing, for callers that only need to know where a type ends.
pub(crate) struct NoExpansion;

impl Expander for NoExpansion {
    fn expand(
        &mut self,
        _: &[Token],
        _: &[Token],
    ) -> Result<Choices<Result<Vec<Token>, Unresolved>>, Limit> {
        Ok(Vec::new())
    }
}

pub(crate) struct RustParser<'e> {
    expander: &'e mut dyn Expander,
    pub(super) depth: usize,
}

pub(super) fn require(holds: bool) -> GrammarResult<()> {
    if holds { Ok(()) } else { Err(GrammarError::Syntax) }
}

impl<'e> RustParser<'e> {
    pub(crate) fn new(expander: &'e mut dyn Expander) -> Self {
        Self { expander, depth: 0 }
    }

    /// Parses all of `tokens`. Unknown syntax makes only this type unresolved.
    pub(crate) fn whole_type(&mut self, tokens: &[Token]) -> Result<TypeExpr, Limit> {
        match self.whole(tokens, Self::ty) {
            Ok(ty) => Ok(ty),
            Err(GrammarError::Syntax) => Ok(TypeExpr::Unresolved(Unresolved::unsupported(
                render(tokens),
                "could not be parsed as a type",
            ))),
            Err(GrammarError::Limit(limit)) => Err(limit),
        }
    }

    /// Runs `parse`, which must consume all of `tokens`.
    pub(crate) fn whole<T>(
        &mut self,
        tokens: &[Token],
        parse: impl FnOnce(&mut Self, &mut TokenCursor<'_>) -> GrammarResult<T>,
    ) -> GrammarResult<T> {
        let mut cursor = TokenCursor::new(tokens);
        let parsed = parse(self, &mut cursor)?;
        require(cursor.is_empty())?;
        Ok(parsed)
    }

    /// Runs `parse` one level deeper, unless that passes the limit on nesting.
    pub(super) fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> GrammarResult<T>,
    ) -> GrammarResult<T> {
        let depth = self.depth;
        Limit::NESTING.check(depth)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    pub(crate) fn ty(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        self.nested(|parser| {
            let first = cursor.peek().ok_or(GrammarError::Syntax)?;
            if let Some((path, arguments)) = cursor.macro_call() {
                return parser.expanded(path, arguments, Self::whole_type);
            }
            match (first.kind, first.text()) {
                (TokenKind::Open(delimiter), _) => parser.bracketed(delimiter, cursor),
                (TokenKind::Punct, "!") => {
                    cursor.tree();
                    Ok(TypeExpr::Never)
                }
                (TokenKind::Punct, "*" | "&") => parser.pointer(cursor),
                (TokenKind::Ident, "for" | "unsafe" | "extern" | "fn") => {
                    parser.function_pointer(cursor)
                }
                (TokenKind::Ident, "dyn" | "impl") => parser.bounds(cursor),
                _ => parser.named(cursor),
            }
        })
    }

    /// Parses each expansion of a macro call.
    pub(super) fn expanded(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        parse: fn(&mut Self, &[Token]) -> Result<TypeExpr, Limit>,
    ) -> GrammarResult<TypeExpr> {
        let mut choices = Vec::new();
        for (condition, expansion) in self.expander.expand(path, arguments)? {
            let ty = match expansion {
                Ok(tokens) => parse(self, &tokens)?,
                Err(reason) => TypeExpr::Unresolved(reason),
            };
            choices.push((condition, ty));
        }
        Ok(TypeExpr::Choice(choices))
    }

    /// Parses an array, a slice, a tuple, or a type in parentheses or in a macro's variable.
    fn bracketed(
        &mut self,
        delimiter: Delimiter,
        cursor: &mut TokenCursor<'_>,
    ) -> GrammarResult<TypeExpr> {
        let tokens = cursor.group(delimiter).ok_or(GrammarError::Syntax)?;
        let mut inside = TokenCursor::new(tokens);
        match delimiter {
            Delimiter::Invisible(Fragment::Ty | Fragment::Path) => {
                let base = self.whole(tokens, Self::ty)?;
                self.projections(base, None, cursor)
            }
            Delimiter::Bracket => {
                let element = self.ty(&mut inside)?;
                if inside.eat(";") {
                    return Ok(TypeExpr::Array(
                        element.into(),
                        self.whole_expression(inside.rest).into(),
                    ));
                }
                require(inside.is_empty())?;
                Ok(TypeExpr::Slice)
            }
            Delimiter::Parenthesis => {
                let mut fields = Vec::new();
                while !inside.is_empty() {
                    let field = self.ty(&mut inside)?;
                    if fields.is_empty() && inside.is_empty() {
                        return Ok(field);
                    }
                    fields.push(field);
                    require(inside.eat(",") || inside.is_empty())?;
                }
                Ok(TypeExpr::Tuple(fields))
            }
            _ => Err(GrammarError::Syntax),
        }
    }

    fn pointer(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        let raw = cursor.at("*");
        cursor.tree();
        cursor.eat_kind(TokenKind::Lifetime);
        let mutable = cursor.eat("mut");
        require(!raw || mutable || cursor.eat("const"))?;
        Ok(TypeExpr::Pointer {
            pointee: self.ty(cursor)?.into(),
            kind: PointerKind { raw, mutable },
        })
    }

    fn function_pointer(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        if cursor.eat("for") {
            cursor.angles();
        }
        cursor.eat("unsafe");
        if cursor.eat("extern") && !cursor.at("fn") {
            cursor.tree();
        }
        require(cursor.eat("fn") && self.parenthesized_arguments(cursor)?)?;
        Ok(TypeExpr::FnPointer)
    }

    /// Consumes `(A, B) -> C` if it is next.
    fn parenthesized_arguments(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<bool> {
        let found = cursor.group(Delimiter::Parenthesis).is_some();
        if found && cursor.eat("->") {
            self.ty(cursor)?;
        }
        Ok(found)
    }

    /// Parses `dyn A + B` or `impl A + B`.
    fn bounds(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        let is_object = cursor.at("dyn");
        cursor.tree();
        loop {
            if cursor.eat("for") {
                cursor.angles();
            }
            cursor.eat("?");
            if cursor
                .eat_kind(TokenKind::Lifetime)
                .or_else(|| cursor.group(Delimiter::Parenthesis))
                .is_none()
            {
                self.path(cursor)?;
                self.parenthesized_arguments(cursor)?;
            }
            if !cursor.eat("+") {
                let anonymous = || {
                    TypeExpr::Unresolved(Unresolved::unsupported(
                        "impl Trait",
                        "has no known layout",
                    ))
                };
                return Ok(if is_object { TypeExpr::TraitObject } else { anonymous() });
            }
        }
    }

    /// A path, or `<T as Trait>::Name`.
    pub(super) fn named(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<TypeExpr> {
        if !cursor.eat("<") {
            return self.path(cursor).map(TypeExpr::Path);
        }
        let base = self.ty(cursor)?;
        let of_trait = if cursor.eat("as") { Some(self.path(cursor)?) } else { None };
        require(cursor.eat(">") && cursor.at("::"))?;
        self.projections(base, of_trait, cursor)
    }

    /// Parses each `::Name` after `base`. The first is a member of `of_trait`, if that is given.
    fn projections(
        &mut self,
        mut base: TypeExpr,
        mut of_trait: Option<RustPath>,
        cursor: &mut TokenCursor<'_>,
    ) -> GrammarResult<TypeExpr> {
        while cursor.eat("::") {
            self.depth += 1;
            Limit::NESTING.check(self.depth)?;
            let name = cursor.ident().ok_or(GrammarError::Syntax)?;
            base = match cursor.angles() {
                [] => TypeExpr::Projection {
                    base: base.into(),
                    of_trait: of_trait.take(),
                    name: name.into(),
                },
                _ => TypeExpr::Unresolved(Unresolved::unsupported(
                    name,
                    "is a generic associated type",
                )),
            };
        }
        Ok(base)
    }

    pub(crate) fn path(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<RustPath> {
        self.path_with(cursor, true)
    }

    /// Parses a path. With `bare_angles`, as in a type, `<` starts generic arguments. Without, as in
    /// an expression, only `::<` does.
    pub(super) fn path_with(
        &mut self,
        cursor: &mut TokenCursor<'_>,
        bare_angles: bool,
    ) -> GrammarResult<RustPath> {
        let mut path = RustPath { root: PathRoot::Relative, segments: Vec::with_capacity(1) };
        if cursor.peek().is_some_and(Token::is_invisible) {
            let inside = ungroup(cursor.tree().unwrap_or_default());
            return self.nested(|parser| parser.whole(inside, Self::path));
        } else if let Some(token) = cursor.eat_kind(TokenKind::DollarCrate) {
            path.root = PathRoot::Unit(token[0].span.file().unit);
            require(cursor.eat("::"))?;
        } else if cursor.eat("::") {
            path.root = PathRoot::Global;
        }
        loop {
            let name = cursor.ident().ok_or(GrammarError::Syntax)?.into();
            let turbofish = cursor.at("::") && cursor.skipped().at("<") && cursor.eat("::");
            // In `a as u8 <= b`, the type ends before `<=`.
            let has_arguments =
                (bare_angles || turbofish) && !cursor.skipped().at("=") && cursor.eat("<");
            let arguments = if has_arguments { self.arguments(cursor)? } else { Vec::new() };
            path.segments.push(Segment { name, arguments });
            Limit::NESTING.check(path.segments.len())?;
            if !(cursor.at("::") && cursor.skipped().at_kind(TokenKind::Ident) && cursor.eat("::"))
            {
                return Ok(path);
            }
        }
    }

    /// What follows `<`, without lifetimes and bindings of associated types.
    fn arguments(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<Vec<GenericArgument>> {
        let mut arguments = Vec::new();
        while !cursor.eat(">") {
            if cursor.at_kind(TokenKind::Lifetime)
                || cursor.skipped().at("=")
                || cursor.skipped().at(":")
            {
                cursor.until_outside_angles(|token| token.is(",") || token.is(">"));
            } else {
                arguments.push(self.argument(cursor)?);
            }
            require(cursor.eat(",") || cursor.at(">"))?;
        }
        Ok(arguments)
    }

    fn argument(&mut self, cursor: &mut TokenCursor<'_>) -> GrammarResult<GenericArgument> {
        use Delimiter::{Brace, Invisible};
        let start = *cursor;
        cursor.eat("-");
        match cursor.peek().map(|token| token.kind) {
            Some(
                TokenKind::Literal
                | TokenKind::Open(
                    Brace | Invisible(Fragment::Expr | Fragment::Literal | Fragment::Block),
                ),
            ) => {
                cursor.tree();
                Ok(GenericArgument::Const(self.whole_expression(cursor.since(start))))
            }
            _ => self.ty(cursor).map(GenericArgument::Type),
        }
    }

    /// Parses what is between the angle brackets of a definition, leaving out lifetimes.
    pub(crate) fn generics(&mut self, tokens: &[Token]) -> Vec<GenericParameter> {
        let mut list = TokenCursor::new(tokens);
        let parameter = |tokens| {
            let mut cursor = TokenCursor::new(tokens);
            while cursor.eat("#") && cursor.tree().is_some() {}
            let is_const = cursor.eat("const");
            let name = cursor.ident()?.into();
            cursor.until_outside_angles(|token| token.is("="));
            let default = if cursor.eat("=") { self.argument(&mut cursor).ok() } else { None };
            Some(GenericParameter { name, is_const, default })
        };
        std::iter::from_fn(|| list.typed_entry()).filter_map(parameter).collect()
    }
}
