//! Rust's types, as far as their layout goes.

/// A Rust type with every name resolved and every generic parameter filled in.
///
/// ```
/// use intrinsics_core::{IntType, RustType, Target};
///
/// let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
/// let triple = RustType::Tuple(vec![IntType::U8.into(), IntType::U64.into(), IntType::U8.into()]);
/// assert_eq!(triple.lower(&target)?.to_string(), "{ i64, i8, i8, [6 x i8] }");
/// # Ok::<(), intrinsics_core::LayoutError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RustType {
    /// An integer.
    Int(IntType),
    /// A floating-point number.
    Float(FloatType),
    /// `bool`
    Bool,
    /// `char`
    Char,
    /// `!`
    Never,
    /// A tuple, or `()`.
    Tuple(Vec<RustType>),
    /// `[element; length]`
    Array {
        /// The type of each element.
        element: Box<RustType>,
        /// The number of elements.
        length: u64,
    },
    /// A raw pointer, a reference, a `NonNull` or a `Box`.
    Pointer {
        /// What it points to.
        pointee: Pointee,
        /// True only for a raw pointer.
        nullable: bool,
    },
    /// A function pointer.
    FnPointer,
    /// A struct that is not a vector.
    Struct {
        /// The fields, in the order of the source.
        fields: Vec<RustType>,
        /// Its `repr` attributes.
        repr: Repr,
    },
    /// A union.
    Union {
        /// The fields.
        fields: Vec<RustType>,
        /// Its `repr` attributes.
        repr: Repr,
    },
    /// A `repr(simd)` struct.
    Simd {
        /// An integer, a float or a thin pointer.
        element: Box<RustType>,
        /// The number of lanes.
        lanes: u64,
        /// Whether it is also `repr(packed)`, as `core::simd::Simd` is.
        packed: bool,
    },
    /// A `#[rustc_scalable_vector(lanes)]` struct.
    Scalable {
        /// An integer, a float, `bool` or a thin pointer.
        element: Box<RustType>,
        /// The least number of lanes.
        lanes: u64,
    },
    /// A `#[rustc_scalable_vector]` struct, whose fields are scalable vectors of one type.
    ScalableTuple(Vec<RustType>),
    /// An enum whose variants have no fields.
    Enum {
        /// The value of each variant. All count: the widest gap decides where a struct puts it.
        discriminants: Vec<i128>,
        /// Its `repr` attribute.
        repr: EnumRepr,
    },
    /// `Option<T>`, which can be lowered where `None` is `T`'s only invalid value.
    Option(Box<RustType>),
    /// `NonZero<T>`
    NonZero(IntType),
    /// `MaybeUninit<T>`
    MaybeUninit(Box<RustType>),
    /// `UnsafeCell<T>`, as in a `Cell`.
    UnsafeCell(Box<RustType>),
    /// `PhantomData<T>`
    PhantomData,
    /// One of x86's `__m128i`, `__m256i` and `__m512i`, with the vector that it is defined as. In a
    /// function without a body it stands for any integer vector of its size.
    Untyped(Box<RustType>),
}

/// A primitive integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are Rust's own names")]
pub enum IntType {
    I8,
    I16,
    I32,
    I64,
    I128,
    Isize,
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
}

/// A primitive floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants are Rust's own names")]
pub enum FloatType {
    F16,
    F16b,
    F32,
    F64,
    F128,
}

/// What a pointer points to, which decides what it carries beside the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pointee {
    /// A sized or extern type: nothing.
    Thin,
    /// A slice or `str`, or a struct that ends in one: a length.
    Slice,
    /// A trait object, or a struct that ends in one: a vtable.
    Dyn,
}

/// The `repr` attributes of a struct or a union. The default is to have none.
///
/// ```
/// let mut repr = intrinsics_core::Repr::C;
/// repr.packed = Some(1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Repr {
    /// `Rust`, `C` or `transparent`.
    pub kind: ReprKind,
    /// The `n` of `packed(n)`; 1 for a bare `packed`.
    pub packed: Option<u64>,
    /// The `n` of `align(n)`.
    pub align: Option<u64>,
    /// Whether the last field is declared with a `?Sized` parameter, which keeps it last.
    pub maybe_unsized: bool,
}

/// The rules by which fields are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReprKind {
    /// rustc may reorder them.
    #[default]
    Rust,
    /// They keep their order.
    C,
    /// The type is laid out as its only field that has a size.
    Transparent,
}

/// The `repr` attribute of an enum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EnumRepr {
    /// None.
    #[default]
    Rust,
    /// `repr(C)`
    C,
    /// `repr(u8)` and the like.
    Int(IntType),
}

impl RustType {
    /// `()`
    pub const UNIT: Self = Self::Tuple(Vec::new());
    /// A raw pointer to a sized type.
    pub const RAW_POINTER: Self = Self::Pointer { pointee: Pointee::Thin, nullable: true };

    /// The primitive type with this name, such as `u8`, `f32` or `bool`.
    pub fn primitive(name: &str) -> Option<Self> {
        Some(match name {
            "i8" => IntType::I8.into(),
            "i16" => IntType::I16.into(),
            "i32" => IntType::I32.into(),
            "i64" => IntType::I64.into(),
            "i128" => IntType::I128.into(),
            "isize" => IntType::Isize.into(),
            "u8" => IntType::U8.into(),
            "u16" => IntType::U16.into(),
            "u32" => IntType::U32.into(),
            "u64" => IntType::U64.into(),
            "u128" => IntType::U128.into(),
            "usize" => IntType::Usize.into(),
            "f16" => FloatType::F16.into(),
            "f16b" => FloatType::F16b.into(),
            "f32" => FloatType::F32.into(),
            "f64" => FloatType::F64.into(),
            "f128" => FloatType::F128.into(),
            "bool" => Self::Bool,
            "char" => Self::Char,
            "!" => Self::Never,
            _ => return None,
        })
    }

    /// `[element; length]`
    pub fn array(element: impl Into<Self>, length: u64) -> Self {
        Self::Array { element: Box::new(element.into()), length }
    }

    /// `#[repr(simd)] struct _([element; lanes]);`
    pub fn simd(element: impl Into<Self>, lanes: u64) -> Self {
        Self::Simd { element: Box::new(element.into()), lanes, packed: false }
    }

    /// `#[rustc_scalable_vector(lanes)] struct _(element);`
    pub fn scalable(element: impl Into<Self>, lanes: u64) -> Self {
        Self::Scalable { element: Box::new(element.into()), lanes }
    }
}

impl From<IntType> for RustType {
    fn from(int: IntType) -> Self {
        Self::Int(int)
    }
}

impl From<FloatType> for RustType {
    fn from(float: FloatType) -> Self {
        Self::Float(float)
    }
}

impl IntType {
    /// The width, given that of a pointer.
    pub fn bits(self, pointer_width: u32) -> u32 {
        match self {
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 => 32,
            Self::I64 | Self::U64 => 64,
            Self::I128 | Self::U128 => 128,
            Self::Isize | Self::Usize => pointer_width,
        }
    }

    /// Whether it has negative values.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }
}

impl Repr {
    /// `repr(C)`
    pub const C: Self = Self { kind: ReprKind::C, packed: None, align: None, maybe_unsized: false };
    /// `repr(transparent)`
    pub const TRANSPARENT: Self = Self { kind: ReprKind::Transparent, ..Self::C };
}
