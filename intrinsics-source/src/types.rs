//! Resolved types: plain data with everything that layout needs.

use std::sync::Arc;

/// A Rust type with every name, alias and generic parameter worked out. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// `!`.
    Never,
    /// An integer, or an `Option` of a `NonZero` one.
    Int(Integer),
    /// `NonZero<T>` and its aliases.
    NonZero(Integer),
    /// A floating-point number.
    Float(Float),
    /// A raw pointer, a reference, `NonNull`, or an `Option` of one of the last two.
    Pointer(Pointer),
    /// A function pointer, or an `Option` of one.
    FnPointer {
        /// Whether it is in an `Option`.
        nullable: bool,
    },
    /// A tuple; `()` has no fields.
    Tuple(Arc<[Type]>),
    /// An element type and a length.
    Array(Arc<Type>, u64),
    /// A struct. `ManuallyDrop`, `Wrapping`, `Cell` and `UnsafeCell` are
    /// transparent structs, and `PhantomData` is a struct with no fields.
    Struct(Arc<Struct>),
    /// A union. `MaybeUninit` is a transparent one.
    Union(Arc<Struct>),
    /// An enum none of whose variants has fields.
    Enum(Arc<Enum>),
}

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    /// Its size.
    pub width: Width,
    /// Whether it is `iN` rather than `uN`.
    pub signed: bool,
}

/// The size of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// 8, 16, 32, 64 or 128 bits.
    Bits(u32),
    /// That of `usize` on the target.
    Pointer,
}

/// A floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Rust's")]
pub enum Float {
    F16,
    F16b,
    F32,
    F64,
    F128,
}

/// A pointer to data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pointer {
    /// What it holds beside the address.
    pub metadata: Metadata,
    /// Whether the address may be null.
    pub nullable: bool,
}

/// What a pointer holds beside the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    /// Nothing.
    Thin,
    /// A length, for a slice or `str`.
    Length,
    /// A vtable, for a trait object.
    Vtable,
}

/// A struct or a union.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Struct {
    /// The name in its definition.
    pub name: Arc<str>,
    /// Its layout attributes.
    pub repr: Repr,
    /// The fields in source order. A `repr(simd)` struct has one array, or one field per lane.
    pub fields: Vec<Type>,
    /// Whether invalid values of the field are kept from layout, as in `UnsafeCell`.
    pub hides_niche: bool,
}

/// An enum none of whose variants has fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Enum {
    /// The name in its definition.
    pub name: Arc<str>,
    /// Its layout attributes.
    pub repr: Repr,
    /// The number of variants.
    pub variants: usize,
    /// The discriminant of each, if all could be evaluated.
    pub discriminants: Option<Vec<i128>>,
}

/// The layout attributes of a type. The default is `repr(Rust)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Repr {
    /// `repr(C)`.
    pub c: bool,
    /// `repr(transparent)`.
    pub transparent: bool,
    /// `repr(simd)`. `core::simd::Simd` is also packed.
    pub simd: bool,
    /// `repr(packed(N))`; plain `packed` is 1.
    pub packed: Option<u64>,
    /// `repr(align(N))`.
    pub align: Option<u64>,
    /// `repr(u8)` and the like.
    pub int: Option<Integer>,
    /// `#[rustc_scalable_vector]`.
    pub scalable: Option<Scalable>,
}

/// The two forms of `#[rustc_scalable_vector]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalable {
    /// A vector of `vscale` times this many lanes of the only field.
    Vector(u64),
    /// A tuple whose fields are scalable vectors.
    Tuple,
}

impl Integer {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let width = match name.strip_prefix(['i', 'u'])? {
            "size" => Width::Pointer,
            bits @ ("8" | "16" | "32" | "64" | "128") => Width::Bits(bits.parse().ok()?),
            _ => return None,
        };
        Some(Self { width, signed: name.starts_with('i') })
    }
}

impl Type {
    pub(crate) fn primitive(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "char" => Self::Char,
            "f16" => Self::Float(Float::F16),
            "f16b" => Self::Float(Float::F16b),
            "f32" => Self::Float(Float::F32),
            "f64" => Self::Float(Float::F64),
            "f128" => Self::Float(Float::F128),
            _ => Self::Int(Integer::named(name)?),
        })
    }

    /// The type that has the layout of `Option<Self>`, where Rust guarantees one.
    pub(crate) fn optional(&self) -> Option<Self> {
        match self {
            Self::NonZero(integer) => Some(Self::Int(*integer)),
            Self::FnPointer { nullable: false } => Some(Self::FnPointer { nullable: true }),
            Self::Pointer(pointer) if !pointer.nullable => {
                Some(Self::Pointer(Pointer { nullable: true, ..*pointer }))
            }
            Self::Struct(wrapper) if wrapper.repr.transparent && !wrapper.hides_niche => {
                wrapper.fields.iter().find_map(Self::optional)
            }
            _ => None,
        }
    }
}
