//! The `RustType` that a struct, a union or an enum is, given its `repr` attributes.

use crate::Unresolved;
use crate::syntax::{ReprHint, Scalable};
use intrinsics_core::{EnumRepr, IntType, Repr, ReprKind, RustType};

pub(super) type LayoutResult = Result<RustType, UnknownLayout>;

/// Why a struct or an enum has no known layout.
#[derive(Clone, Copy)]
pub(super) enum UnknownLayout {
    NotUnderstood,
    UnknownDiscriminant,
}

impl UnknownLayout {
    /// Worded to follow the type's name.
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::NotUnderstood => "has a layout that is not understood",
            Self::UnknownDiscriminant => "has a discriminant that can't be evaluated",
        }
    }
}

/// The layout attributes of one type. The default is `repr(Rust)`.
#[derive(Default)]
pub(super) struct ReprOptions {
    c: bool,
    transparent: bool,
    simd: bool,
    packed: Option<u64>,
    align: Option<u64>,
    int: Option<IntType>,
    scalable: Option<Scalable>,
}

impl ReprOptions {
    /// Merges the hints of the type with this name. Fails if one is unknown.
    pub(super) fn new(name: &str, hints: Vec<&ReprHint>) -> Result<Self, Unresolved> {
        let mut options = Self::default();
        for hint in hints {
            match hint {
                ReprHint::Rust => {}
                ReprHint::C => options.c = true,
                ReprHint::Transparent => options.transparent = true,
                ReprHint::Simd => options.simd = true,
                ReprHint::Packed(bytes) => options.packed = Some(*bytes),
                ReprHint::Align(bytes) => options.align = options.align.max(Some(*bytes)),
                ReprHint::Int(int) => options.int = Some(*int),
                ReprHint::Scalable(scalable) => options.scalable = Some(*scalable),
                ReprHint::Unknown(text) => {
                    let reason = format!("has the unknown representation `{text}`");
                    return Err(Unresolved::unsupported(name, &reason));
                }
            }
        }
        Ok(options)
    }

    pub(super) fn structure(&self, fields: Vec<RustType>) -> LayoutResult {
        let vector = |element: &RustType, lanes| RustType::Simd {
            element: Box::new(element.clone()),
            lanes,
            packed: self.packed.is_some(),
        };
        Ok(match (&fields[..], self.scalable, self.simd) {
            ([lane], Some(Scalable::Vector(lanes)), _) => RustType::scalable(lane.clone(), lanes),
            (_, Some(Scalable::Tuple), _) => RustType::ScalableTuple(fields),
            ([RustType::Array { element, length }], None, true) => vector(element, *length),
            ([first, rest @ ..], None, true) if rest.iter().all(|lane| lane == first) => {
                vector(first, fields.len() as u64)
            }
            (_, None, false) => RustType::Struct { fields, repr: self.repr() },
            _ => return Err(UnknownLayout::NotUnderstood),
        })
    }

    pub(super) fn discriminant_type(&self) -> IntType {
        self.int.unwrap_or(IntType::Isize)
    }

    pub(super) fn union(&self, fields: Vec<RustType>) -> RustType {
        RustType::Union { fields, repr: self.repr() }
    }

    /// `discriminants` is `None` if one of them couldn't be evaluated.
    pub(super) fn enumeration(
        &self,
        variants: usize,
        discriminants: Option<Vec<i128>>,
    ) -> LayoutResult {
        let repr = match (self.int, self.c) {
            _ if self.align.is_some() => return Err(UnknownLayout::NotUnderstood),
            (Some(int), _) => EnumRepr::Int(int),
            (None, true) => EnumRepr::C,
            (None, false) => EnumRepr::Rust,
        };
        match (discriminants, repr) {
            (Some(discriminants), _) => Ok(RustType::Enum { discriminants, repr }),
            // Only a `repr(u8)` enum can lower to something other than its integer, namely `i1`.
            (None, EnumRepr::Int(int)) if int != IntType::U8 || variants > 2 => Ok(int.into()),
            (None, _) => Err(UnknownLayout::UnknownDiscriminant),
        }
    }

    fn repr(&self) -> Repr {
        let mut repr = match (self.transparent, self.c) {
            (true, _) => Repr::TRANSPARENT,
            (false, true) => Repr::C,
            (false, false) => Repr::default(),
        };
        (repr.packed, repr.align) = (self.packed, self.align);
        repr
    }
}

/// The type that has the layout of `Option<inner>`, where Rust guarantees one.
pub(super) fn option_layout(inner: &RustType) -> Option<RustType> {
    match inner {
        RustType::NonZero(int) => Some(RustType::Int(*int)),
        RustType::FnPointer => Some(RustType::Option(Box::new(RustType::FnPointer))),
        RustType::Pointer { pointee, nullable: false } => {
            Some(RustType::Pointer { pointee: *pointee, nullable: true })
        }
        RustType::Struct { fields, repr } if repr.kind == ReprKind::Transparent => {
            fields.iter().find_map(option_layout)
        }
        _ => None,
    }
}
