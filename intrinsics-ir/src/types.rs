//! Types as a module writes them.

use std::num::NonZeroU32;

use intrinsics_db::{Lanes, Scalar, ValueType};

use crate::cursor::{Expected, IrCursor, MAX_NESTING, Reading, TOO_DEEP};
use crate::lexer::{IrToken, IrTokenKind};

/// Any type of LLVM 7 to 23. [`IrModule::resolve`](crate::IrModule::resolve) gives the
/// [`Type`](intrinsics_db::Type) of one that an intrinsic can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IrType<'a> {
    /// `void`
    Void,
    /// `label`, the type of a block.
    Label,
    /// `opaque`, a named struct whose fields are not given.
    Opaque,
    /// A scalar, an opaque pointer, or a vector of those.
    Value(ValueType),
    /// `b8`: this many bits of raw memory.
    Byte(u32),
    /// `i8 addrspace(1)*`, as pointers were written up to LLVM 16.
    TypedPointer {
        /// What it points to.
        pointee: Box<IrType<'a>>,
        /// 0, unless another is written.
        address_space: u32,
    },
    /// A vector whose element is no [`Scalar`], such as `<4 x i8*>`.
    Vector {
        /// The number of elements.
        lanes: Lanes,
        /// The type of each.
        element: Box<IrType<'a>>,
    },
    /// `[4 x i32]`
    Array {
        /// The number of elements.
        length: u64,
        /// The type of each.
        element: Box<IrType<'a>>,
    },
    /// `{ i8, i32 }`
    Struct {
        /// The members.
        fields: Vec<IrType<'a>>,
        /// Whether it is written `<{ .. }>`.
        packed: bool,
    },
    /// `%name`, which the module defines.
    Named(&'a str),
    /// `i32 (ptr, ...)`
    Function(Box<FunctionType<'a>>),
    /// A back end's own type that is no [`Scalar`], as it is written: `target("spirv.Event")`.
    Target(&'a str),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionType<'a> {
    /// What it returns.
    pub result: IrType<'a>,
    /// The fixed parameters.
    pub params: Vec<IrType<'a>>,
    /// Whether more arguments may follow them.
    pub variadic: bool,
}

impl<'a> IrType<'a> {
    /// The address space of a pointer, or of a vector of pointers.
    pub fn address_space(&self) -> Option<u32> {
        match self {
            Self::Value(ValueType { element: Scalar::Ptr(space), .. }) => Some(*space),
            Self::TypedPointer { address_space, .. } => Some(*address_space),
            Self::Vector { element, .. } => element.address_space(),
            _ => None,
        }
    }

    /// The elements of an array or the fields of a struct, each type once for each time it is written.
    pub fn members(&self) -> &[IrType<'a>] {
        match self {
            Self::Array { element, .. } => std::slice::from_ref(element),
            Self::Struct { fields, .. } => fields,
            _ => &[],
        }
    }

    /// Whether it is a vector or holds one. Named types are not looked into.
    pub fn has_vector(&self) -> bool {
        match self {
            Self::Value(value) => value.is_vector(),
            Self::Vector { .. } => true,
            Self::Function(function) => {
                function.result.has_vector() || function.params.iter().any(Self::has_vector)
            }
            _ => self.members().iter().any(Self::has_vector),
        }
    }

    pub(crate) fn scalar(scalar: Scalar) -> Self {
        Self::Value(ValueType::scalar(scalar))
    }

    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let mut ty = cursor.nested(read_base)?;
        // Each `*` or list of parameters wraps the type once more.
        for _ in 0..MAX_SUFFIXES {
            if cursor.next.is("(") {
                let (params, variadic) = cursor.nested(|it| it.variadic_list(Self::read))?;
                ty = Self::Function(Box::new(FunctionType { result: ty, params, variadic }));
            } else if cursor.next.is("*") || cursor.next.is("addrspace") {
                let address_space = read_address_space(cursor)?;
                cursor.expect("*")?;
                ty = Self::TypedPointer { pointee: Box::new(ty), address_space };
            } else {
                return Ok(ty);
            }
        }
        Err(TOO_DEEP)
    }
}

/// How many `*` and lists of parameters may follow a type. They are read in a loop, but a type
/// is compared and dropped by recursion.
const MAX_SUFFIXES: usize = MAX_NESTING / 8;

/// Whether a word starts a type, and so ends the attributes before it.
pub(crate) fn starts_type(word: &IrToken<'_>) -> bool {
    word.is("ptr") || word.is("target") || type_of_word(word.text).is_some()
}

fn type_of_word(word: &str) -> Option<IrType<'static>> {
    let width = |prefix| Some(word.strip_prefix(prefix)?.parse::<NonZeroU32>().ok()?.get());
    if let Some(bits) = width('i') {
        return Some(IrType::scalar(Scalar::Int(bits)));
    }
    match word {
        "void" => Some(IrType::Void),
        "label" => Some(IrType::Label),
        "opaque" => Some(IrType::Opaque),
        _ => width('b').map(IrType::Byte).or_else(|| named_scalar(word)),
    }
}

fn named_scalar(written: &str) -> Option<IrType<'static>> {
    let (scalar, ..) = Scalar::named().iter().find(|(_, name, _)| *name == written)?;
    Some(IrType::scalar(*scalar))
}

/// Reads a type up to its first `*` or list of parameters.
fn read_base<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrType<'a>> {
    let first = cursor.next;
    match first.text {
        "ptr" => {
            cursor.advance();
            Ok(IrType::scalar(Scalar::Ptr(read_address_space(cursor)?)))
        }
        "{" => Ok(IrType::Struct { fields: cursor.list(["{", "}"], IrType::read)?, packed: false }),
        "<" if cursor.second().is("{") => {
            cursor.advance();
            let fields = cursor.list(["{", "}"], IrType::read)?;
            cursor.expect(">")?;
            Ok(IrType::Struct { fields, packed: true })
        }
        "<" => read_vector(cursor),
        "[" => {
            cursor.advance();
            let length = cursor.number()?;
            cursor.expect("x")?;
            let element = Box::new(IrType::read(cursor)?);
            cursor.expect("]")?;
            Ok(IrType::Array { length, element })
        }
        "target" => {
            cursor.advance();
            cursor.skip_brackets()?;
            let written = cursor.since(first.start);
            Ok(named_scalar(written).unwrap_or(IrType::Target(written)))
        }
        _ if first.kind == IrTokenKind::Local => Ok(IrType::Named(cursor.advance().name())),
        word => {
            let ty = type_of_word(word).ok_or(Expected("a type"))?;
            cursor.advance();
            Ok(ty)
        }
    }
}

fn read_vector<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrType<'a>> {
    cursor.expect("<")?;
    let lanes = if cursor.eat("vscale") {
        cursor.expect("x")?;
        Lanes::Scalable(cursor.number::<NonZeroU32>()?.get())
    } else {
        Lanes::Fixed(cursor.number::<NonZeroU32>()?.get())
    };
    cursor.expect("x")?;
    let element = IrType::read(cursor)?;
    cursor.expect(">")?;
    Ok(match element {
        IrType::Value(lane) if !lane.is_vector() => IrType::Value(ValueType { lanes, ..lane }),
        element => IrType::Vector { lanes, element: Box::new(element) },
    })
}

/// Reads `addrspace(N)` if it is there.
fn read_address_space(cursor: &mut IrCursor<'_>) -> Reading<u32> {
    if !cursor.eat("addrspace") {
        return Ok(0);
    }
    cursor.expect("(")?;
    let space = cursor.number()?;
    cursor.expect(")")?;
    Ok(space)
}
