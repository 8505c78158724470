//! Types, paths and constants as written.

use crate::Unresolved;
use crate::condition::Choices;
use crate::unit_id::UnitId;
use intrinsics_core::{IntType, RustType};
use std::fmt;
use std::ops::Bound;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeExpr {
    Path(RustPath),
    /// `<base as of_trait>::name`.
    Projection {
        base: Box<TypeExpr>,
        of_trait: Option<RustPath>,
        name: Arc<str>,
    },
    Pointer {
        pointee: Box<TypeExpr>,
        kind: PointerKind,
    },
    FnPointer,
    Never,
    Tuple(Vec<TypeExpr>),
    Array(Box<TypeExpr>, Box<Expr>),
    Slice,
    TraitObject,
    /// The expansions of a macro that has several definitions.
    Choice(Choices<TypeExpr>),
    /// The expansion of a macro that stands for a constant.
    Const(Box<Expr>),
    /// A type that the configuration gives, and that no source spells.
    Known(RustType),
    Unresolved(Unresolved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PointerKind {
    pub(crate) raw: bool,
    pub(crate) mutable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RustPath {
    pub(crate) root: PathRoot,
    pub(crate) segments: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PathRoot {
    Relative,
    /// A leading `::`.
    Global,
    /// `$crate`.
    Unit(UnitId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Segment {
    pub(crate) name: Arc<str>,
    pub(crate) arguments: Vec<GenericArgument>,
}

/// A generic argument. A lone path is kept as a type, though it may name a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GenericArgument {
    Type(TypeExpr),
    Const(Expr),
}

pub(crate) struct GenericParameter {
    pub(crate) name: Arc<str>,
    pub(crate) is_const: bool,
    pub(crate) default: Option<GenericArgument>,
}

/// An integer or `bool` constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// A value and the type in its suffix.
    Literal(i128, Option<IntType>),
    Bool(bool),
    /// A literal of another type, such as a float.
    OtherLiteral,
    /// A path or a projection, which are written as in types.
    Named(TypeExpr),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Compare(Comparator, Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// A test and two branches. `&&` and `||` are kept in this form too.
    If(Box<[Expr; 3]>),
    /// `matches!` or `contains`: whether a value is in one of the ranges.
    Within(Box<Expr>, Vec<(Bound<Expr>, Bound<Expr>)>),
    /// `const { .. }`.
    Const(Box<Expr>),
    /// The value of a variable whose type isn't written.
    Variable(Box<Expr>),
    /// `cast_signed` if the flag is set, and otherwise `cast_unsigned`.
    CastSign(Box<Expr>, bool),
    Cast(Box<Expr>, TypeExpr),
    /// The value of a `const` item or a variable, and its declared type.
    Typed(Box<Expr>, TypeExpr),
    Unresolved(Unresolved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// One entry of `#[repr(..)]`, or an attribute to the same effect.
pub(crate) enum ReprHint {
    Rust,
    C,
    Transparent,
    Simd,
    Packed(u64),
    Align(u64),
    Int(IntType),
    Scalable(Scalable),
    Unknown(String),
}

/// The two forms of `#[rustc_scalable_vector]`.
#[derive(Clone, Copy)]
pub(crate) enum Scalable {
    /// A vector of `vscale` times this many lanes of the only field.
    Vector(u64),
    /// A tuple whose fields are scalable vectors.
    Tuple,
}

impl Expr {
    /// Whether it calls a method outside any `const` block. A debug build makes that call at run time.
    pub(crate) fn has_call(&self) -> bool {
        match self {
            Self::Const(_) => false,
            Self::CastSign(..) => true,
            _ => self.operands().iter().any(|it| it.has_call()),
        }
    }

    /// Whether an unoptimised build has to branch for its value, which is then no constant to LLVM.
    pub(crate) fn has_branch(&self) -> bool {
        match self {
            Self::Const(_) => false,
            Self::If(_) | Self::Within(..) => true,
            _ => self.operands().into_iter().any(Self::has_branch),
        }
    }

    /// The expressions directly inside this one.
    pub(crate) fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Literal(..)
            | Self::Bool(_)
            | Self::OtherLiteral
            | Self::Named(_)
            | Self::Unresolved(_) => Vec::new(),
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => vec![left, right],
            Self::Negate(only)
            | Self::Not(only)
            | Self::Const(only)
            | Self::Variable(only)
            | Self::CastSign(only, _)
            | Self::Cast(only, _)
            | Self::Typed(only, _) => vec![only],
            Self::If(parts) => parts.iter().collect(),
            Self::Within(value, ranges) => {
                let ends = ranges.iter().flat_map(|(start, end)| [start, end]);
                let ends = ends.filter_map(|end| match end {
                    Bound::Included(end) | Bound::Excluded(end) => Some(end),
                    Bound::Unbounded => None,
                });
                [&**value].into_iter().chain(ends).collect()
            }
        }
    }
}

impl RustPath {
    /// The name, if the path is a single one.
    pub(crate) fn as_name(&self) -> Option<&str> {
        match (self.root, &self.segments[..]) {
            (PathRoot::Relative, [only]) => Some(&only.name),
            _ => None,
        }
    }

    pub(crate) fn last_name(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.name)
    }
}

impl fmt::Display for RustPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = match self.root {
            PathRoot::Relative => "",
            PathRoot::Global => "::",
            PathRoot::Unit(_) => "$crate::",
        };
        let names: Vec<&str> = self.segments.iter().map(|segment| &*segment.name).collect();
        write!(f, "{root}{}", names.join("::"))
    }
}
