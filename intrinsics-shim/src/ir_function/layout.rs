//! Whether a function means the same under two data layouts.

use std::fmt;

use intrinsics_db::{Type, ValueType};

use super::IrFunction;
use super::lexer::{Kind, Token, tokens, tree};
use intrinsics_core::DataLayout;
use intrinsics_core::Scalar;

/// The instructions whose first type is one in memory.
const ACCESSES: [&str; 4] = ["alloca", "getelementptr", "load", "store"];

/// What may stand between such an instruction's name and that type.
const FLAGS: [&str; 6] = ["atomic", "inalloca", "inbounds", "nusw", "nuw", "volatile"];

/// What a function relies on that differs between two data layouts. It prints as a noun.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutDifference {
    /// One of the two could not be read.
    Unknown,
    /// The order of bytes.
    Endianness,
    /// The bytes that a type takes.
    Size(ValueType),
    /// Where a type stands in a struct.
    Alignment(ValueType),
}

impl IrFunction {
    /// The first thing that makes it access other bytes under one data layout than under the other.
    pub fn layout_difference(&self, one: &str, other: &str) -> Option<LayoutDifference> {
        if one == other {
            return None;
        }
        let tokens = tokens(&self.text);
        let types = types_in_memory(&tokens);
        if types.is_empty() {
            return None;
        }
        if is_big_endian(one) != is_big_endian(other) {
            return Some(LayoutDifference::Endianness);
        }
        let (Some(one), Some(other)) = (DataLayout::parse(one), DataLayout::parse(other)) else {
            return Some(LayoutDifference::Unknown);
        };
        for ty in types {
            let is_struct = ty.iter().any(|token| token.is("{"));
            for leaf in leaves(ty, &self.text) {
                let (one, other) = (Extent::of(leaf, &one), Extent::of(leaf, &other));
                if one.bytes != other.bytes {
                    return Some(LayoutDifference::Size(leaf));
                } else if is_struct && one.alignment != other.alignment {
                    return Some(LayoutDifference::Alignment(leaf));
                }
            }
        }
        None
    }
}

fn is_big_endian(layout: &str) -> bool {
    layout.split('-').any(|entry| entry == "E")
}

/// The type of each access to memory. If one has a name in it, every named type is among them.
fn types_in_memory<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let types_after = |keywords: &[&str]| {
        let starts = (0..tokens.len()).filter(|at| keywords.contains(&tokens[*at].text));
        Vec::from_iter(starts.map(|at| {
            let rest = &tokens[at + 1..];
            let is_flag = |token: &&Token<'_>| FLAGS.contains(&token.text);
            let rest = &rest[rest.iter().take_while(is_flag).count()..];
            &rest[..tree(rest)]
        }))
    };
    let mut types = types_after(&ACCESSES);
    if types.iter().copied().flatten().any(|token| token.kind == Kind::Local) {
        types.extend(types_after(&["type"]));
    }
    types
}

/// The scalars and vectors that a type consists of.
fn leaves(mut rest: &[Token<'_>], text: &str) -> Vec<ValueType> {
    let mut leaves = Vec::new();
    while let [first, ..] = rest {
        let length = tree(rest);
        let whole = &text[first.start..rest[length - 1].range().end];
        let leaf = whole.parse::<Type>().ok().and_then(|ty| ty.value());
        leaves.extend(leaf);
        rest = &rest[if leaf.is_some() { length } else { 1 }..];
    }
    leaves
}

struct Extent {
    /// From one value to the next in an array.
    bytes: u64,
    alignment: u64,
}

impl Extent {
    fn of(ty: ValueType, layout: &DataLayout) -> Self {
        let bytes = ty.bits().unwrap_or(layout.pointer_bits.into()).div_ceil(8);
        let alignment = match ty.element {
            _ if ty.is_vector() => layout.vector_align(bytes),
            Scalar::Ptr(_) => layout.pointer_align,
            Scalar::Int(_) => layout.integer_align(bytes),
            _ => layout.float_align(bytes),
        };
        Self { bytes: bytes.next_multiple_of(alignment.max(1)), alignment }
    }
}

impl fmt::Display for LayoutDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("what can't be read of it"),
            Self::Endianness => f.write_str("the order of bytes"),
            Self::Size(ty) => write!(f, "the size of `{ty}`"),
            Self::Alignment(ty) => write!(f, "the alignment of `{ty}` in a struct"),
        }
    }
}
