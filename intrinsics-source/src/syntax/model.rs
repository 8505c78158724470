//! Types, paths and constants as written.

use crate::Unresolved;
use crate::condition::Choices;
use crate::unit_id::UnitId;
use intrinsics_core::IntType;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeExpr {
    Path(Path),
    /// `<base as of_trait>::name`.
    Projection {
        base: Box<TypeExpr>,
        of_trait: Option<Path>,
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
    Unresolved(Unresolved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PointerKind {
    pub(crate) raw: bool,
    pub(crate) mutable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Path {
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
    pub(crate) arguments: Vec<Argument>,
}

/// A generic argument. A lone path is kept as a type, though it may name a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    Type(TypeExpr),
    Const(Expr),
}

pub(crate) struct GenericParameter {
    pub(crate) name: Arc<str>,
    pub(crate) is_const: bool,
    pub(crate) default: Option<Argument>,
}

/// An integer constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// A value and the type in its suffix.
    Literal(i128, Option<IntType>),
    /// A path or a projection, which are written as in types.
    Named(TypeExpr),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Cast(Box<Expr>, TypeExpr),
    /// The value of a `const` item, and its declared type.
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

impl Path {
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

impl fmt::Display for Path {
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
