//! The outline of a function's body: what binds a name, what branches, and what calls.
//!
//! Operators have no precedence here, and types and patterns stay tokens.

use super::Token;

/// A statement or an expression.
pub(crate) struct Code<'t> {
    pub(crate) tokens: &'t [Token],
    pub(crate) kind: CodeKind<'t>,
}

pub(crate) enum CodeKind<'t> {
    /// A path that may name a function.
    Path(PathUse<'t>),
    /// The `<..>` of a method or a type, whose member is no free function.
    Generics,
    Macro {
        path: &'t [Token],
        arguments: &'t [Token],
    },
    /// Outer attributes, and the code that follows them.
    Attributed(Box<Code<'t>>),
    /// Braces, with the tokens between them. Those are parsed when they are needed.
    Block(BlockKind, &'t [Token]),
    Item,
    /// A `let` statement, or a `let` in a test.
    Let(Box<LetCode<'t>>),
    /// An `if` with all its `else`s.
    If(Vec<Branch<'t>>),
    Match(Box<Code<'t>>, Vec<MatchArm<'t>>),
    While(Box<[Code<'t>; 2]>),
    /// The pattern, the iterator and the body.
    For(&'t [Token], Box<[Code<'t>; 2]>),
    /// The parameters and the body.
    Closure(&'t [Token], Box<Code<'t>>),
    /// The operands of `&&` and `||`. Any but the first may be skipped.
    Lazy(Vec<Code<'t>>),
    /// The place and the value of `=`, or of an operator such as `+=`.
    Assignment {
        sides: Box<[Code<'t>; 2]>,
        is_compound: bool,
    },
    /// `return`, `break` or `continue`, with its value if it has one.
    Jump(Vec<Code<'t>>),
    /// `?`
    Try,
    /// Anything else, with the code inside it in the order in which that runs.
    Parts(Vec<Code<'t>>),
    /// Syntax that is not known, up to the end of its brackets.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Plain,
    Const,
    /// A jump out of it may lead to the code after it: it is a loop, has a label, or is `async`.
    Enclosing,
}

pub(crate) struct PathUse<'t> {
    pub(crate) path: &'t [Token],
    /// What is between the angles of its `::<..>`.
    pub(crate) generics: &'t [Token],
    /// `None` if it is not called.
    pub(crate) arguments: Option<Vec<Code<'t>>>,
}

pub(crate) struct LetCode<'t> {
    pub(crate) pattern: &'t [Token],
    /// Its `: Type`, or nothing.
    pub(crate) annotation: &'t [Token],
    pub(crate) value: Option<Code<'t>>,
    /// The block after `else`.
    pub(crate) otherwise: Option<Code<'t>>,
}

pub(crate) struct Branch<'t> {
    /// `None` for the last `else`.
    pub(crate) test: Option<Code<'t>>,
    pub(crate) body: Code<'t>,
}

pub(crate) struct MatchArm<'t> {
    /// The whole arm, from its attributes on.
    pub(crate) tokens: &'t [Token],
    pub(crate) pattern: &'t [Token],
    pub(crate) guard: Option<Code<'t>>,
    pub(crate) body: Code<'t>,
}
