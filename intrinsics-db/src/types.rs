//! LLVM's types and function signatures.

use std::fmt;

use intrinsics_rules::{Scalar, ValueType};

/// An LLVM type. It prints and parses as in LLVM's IR.
///
/// ```
/// let pair: intrinsics_db::Type = "{ i8, <2 x i64> }".parse()?;
/// assert_eq!(pair.to_string(), "{ i8, <2 x i64> }");
/// # Ok::<(), intrinsics_db::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Type {
    /// The result of a function that returns nothing.
    Void,
    /// A scalar or a vector.
    Value(ValueType),
    /// A struct. A named one is known by its fields alone.
    Struct {
        /// The members, with any padding that was made explicit.
        fields: Vec<Type>,
        /// Whether it is written `<{ .. }>`.
        packed: bool,
    },
    /// `[length x element]`
    Array {
        /// The number of elements.
        length: u64,
        /// The type of each.
        element: Box<Type>,
    },
}

impl Type {
    /// The scalar or vector that this is, if it is one.
    pub fn value(&self) -> Option<ValueType> {
        match self {
            Self::Value(value) => Some(*value),
            _ => None,
        }
    }

    /// The fields of a struct, nothing for `void`, and otherwise the type itself.
    pub fn parts(&self) -> &[Type] {
        match self {
            Self::Void => &[],
            Self::Struct { fields, .. } => fields,
            _ => std::slice::from_ref(self),
        }
    }

    /// The result type of an intrinsic that returns these values.
    pub fn from_results(mut results: Vec<Type>) -> Self {
        match results.len() {
            0 => Self::Void,
            1 => results.remove(0),
            _ => Self::Struct { fields: results, packed: false },
        }
    }
}

impl From<ValueType> for Type {
    fn from(value: ValueType) -> Self {
        Self::Value(value)
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Value(ValueType::scalar(scalar))
    }
}

/// An LLVM function type. It prints and parses as in LLVM's IR.
///
/// ```
/// let fma: intrinsics_db::Signature = "float (float, float, float)".parse()?;
/// assert_eq!(fma.params.len(), 3);
/// # Ok::<(), intrinsics_db::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Signature {
    /// What it returns.
    pub result: Type,
    /// The fixed parameters.
    pub params: Vec<Type>,
    /// Whether more arguments may follow them.
    pub variadic: bool,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Value(value) => value.fmt(f),
            Self::Struct { fields, packed: true } => write!(f, "<{}>", Braced(fields)),
            Self::Struct { fields, packed: false } => Braced(fields).fmt(f),
            Self::Array { length, element } => write!(f, "[{length} x {element}]"),
        }
    }
}

impl Signature {
    /// `void ()`
    pub const EMPTY: Self = Self { result: Type::Void, params: Vec::new(), variadic: false };
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.result, Params(&self.params, self.variadic))
    }
}

/// Prints `{ a, b }`.
pub(crate) struct Braced<'a, T>(pub(crate) &'a [T]);

/// Prints `(a, b)`, or `(a, b, ...)` if the flag is set.
pub(crate) struct Params<'a, T>(pub(crate) &'a [T], pub(crate) bool);

impl<T: fmt::Display> fmt::Display for Braced<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("{}");
        }
        f.write_str("{ ")?;
        write_list(f, self.0)?;
        f.write_str(" }")
    }
}

impl<T: fmt::Display> fmt::Display for Params<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        write_list(f, self.0)?;
        f.write_str(match self {
            Self(_, false) => ")",
            Self([], true) => "...)",
            Self(_, true) => ", ...)",
        })
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, items: &[impl fmt::Display]) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    Ok(())
}
