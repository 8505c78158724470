//! Turns a type as written into core's `RustType`.

use super::frame::{Head, TypeFrame};
use super::repr::{LayoutResult, ReprOptions, option_layout};
use super::resolver::{Resolved, TypeResolver};
use crate::Unresolved;
use crate::condition::Choices;
use crate::model::{EnumVariant, TypeDefinition, TypeKind};
use crate::syntax::{Expr, TypeExpr};
use crate::unit_id::UnitId;
use intrinsics_core::{IntType, Pointee, RustType};

/// The type of a parameter or a result.
pub(crate) type ParameterType = Resolved<RustType>;

/// x86's integer vectors, whose lanes mean nothing.
const UNTYPED: [&str; 3] = ["__m128i", "__m256i", "__m512i"];

impl<'a> TypeResolver<'a> {
    pub(super) fn parameter_type(
        &mut self,
        ty: &'a TypeExpr,
        frame: &TypeFrame<'a>,
    ) -> ParameterType {
        match (self.ty(ty, frame), self.layout_error.take()) {
            (Ok(_), Some(unknown)) => Err(Unresolved::unsupported(self.text, unknown.reason())),
            (resolved, _) => resolved,
        }
    }

    fn ty(&mut self, ty: &'a TypeExpr, frame: &TypeFrame<'a>) -> Resolved<RustType> {
        let head = self.head(ty, frame)?;
        self.complete(&head)
    }

    /// Resolves the parts of a type whose outermost constructor is known.
    fn complete(&mut self, head: &Head<'a>) -> Resolved<RustType> {
        self.nested(|resolver| match head {
            Head::Known(ty) => Ok(ty.clone()),
            Head::Structural(TypeExpr::Never, _) => Ok(RustType::Never),
            Head::Structural(TypeExpr::FnPointer, _) => Ok(RustType::FnPointer),
            Head::Structural(TypeExpr::Pointer { pointee, kind }, frame) => Ok(RustType::Pointer {
                pointee: resolver.metadata(pointee, frame)?,
                nullable: kind.raw,
            }),
            Head::Structural(TypeExpr::Tuple(fields), frame) => {
                Ok(RustType::Tuple(resolver.types(fields, frame)?))
            }
            Head::Structural(TypeExpr::Array(element, length), frame) => {
                resolver.array(element, length, frame)
            }
            Head::Nominal(definition, frame) => resolver.nominal(definition, frame),
            Head::Str | Head::Structural(..) | Head::Variable(_) => {
                Err(Unresolved::unsupported(resolver.text, "has no fixed size"))
            }
        })
    }

    fn types(
        &mut self,
        written: impl IntoIterator<Item = &'a TypeExpr>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Vec<RustType>> {
        let mut types = Vec::new();
        for ty in written {
            types.push(self.ty(ty, frame)?);
        }
        Ok(types)
    }

    fn array(
        &mut self,
        element: &'a TypeExpr,
        length: &'a Expr,
        frame: &TypeFrame<'a>,
    ) -> Resolved<RustType> {
        let length =
            self.integer(length, Some(IntType::Usize), frame)?.value.try_into().map_err(|_| {
                Unresolved::unsupported(self.text, "has an array length out of range")
            })?;
        Ok(RustType::array(self.ty(element, frame)?, length))
    }

    fn nominal(
        &mut self,
        definition: &'a TypeDefinition,
        frame: &TypeFrame<'a>,
    ) -> Resolved<RustType> {
        let name = &definition.name;
        let repr = ReprOptions::new(name, self.configured(&definition.repr)?)?;
        match &definition.kind {
            TypeKind::Struct(fields) => self.structure(name, &repr, fields, frame),
            TypeKind::Union(fields) => Ok(repr.union(self.fields(fields, frame)?)),
            TypeKind::Enum(variants) => self.enumeration(name, &repr, variants, frame),
            TypeKind::Trait | TypeKind::Opaque | TypeKind::Alias(_) => {
                Err(Unresolved::unsupported(name, "has no known layout"))
            }
        }
    }

    fn fields(
        &mut self,
        fields: &'a Choices<TypeExpr>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Vec<RustType>> {
        let written = self.configured(fields)?;
        self.types(written, frame)
    }

    /// The layout of a struct. A few of the standard library are known by their names.
    fn structure(
        &mut self,
        name: &str,
        repr: &ReprOptions,
        fields: &'a Choices<TypeExpr>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<RustType> {
        let library_name = (frame.place.unit.id == UnitId::LIBRARY).then_some(name);
        let mut fields = self.fields(fields, frame).map_err(|reason| match &*reason.name {
            "PrivateFields" => Unresolved { name: name.into(), ..reason },
            _ => reason,
        })?;
        match (library_name, &fields[..]) {
            (Some("Option"), [inner]) => option_layout(inner).ok_or_else(|| {
                Unresolved::unsupported(self.text, "has an `Option` with no guaranteed layout")
            }),
            (Some("NonNull"), &[RustType::Pointer { pointee, .. }]) => {
                Ok(RustType::Pointer { pointee, nullable: false })
            }
            (Some("Box"), [pointer, RustType::Struct { fields, .. }]) if fields.is_empty() => {
                Ok(pointer.clone())
            }
            (Some("Box"), _) => {
                Err(Unresolved::unsupported(self.text, "has an allocator of its own"))
            }
            (Some("NonZero"), &[RustType::Int(int)]) => Ok(RustType::NonZero(int)),
            (Some("UnsafeCell"), [_]) => Ok(RustType::UnsafeCell(Box::new(fields.remove(0)))),
            _ => Ok(match self.defer_error(repr.structure(fields)) {
                vector @ RustType::Simd { .. } if UNTYPED.contains(&name) => {
                    RustType::Untyped(Box::new(vector))
                }
                other => other,
            }),
        }
    }

    /// Records an error and goes on with `()`. A later field may be configured out, and that error
    /// takes precedence.
    fn defer_error(&mut self, layout: LayoutResult) -> RustType {
        layout.unwrap_or_else(|reason| {
            self.layout_error.get_or_insert(reason);
            RustType::UNIT
        })
    }

    fn enumeration(
        &mut self,
        name: &str,
        repr: &ReprOptions,
        variants: &'a Choices<EnumVariant>,
        frame: &TypeFrame<'a>,
    ) -> Resolved<RustType> {
        let variants = self.configured(variants)?;
        if variants.iter().any(|variant| variant.has_fields) {
            return Err(Unresolved::unsupported(name, "is an enum with fields"));
        }
        let discriminants = self.discriminants(&variants, repr.discriminant_type(), frame);
        Ok(self.defer_error(repr.enumeration(variants.len(), discriminants)))
    }

    /// The value of each variant, unless one of them can't be evaluated.
    fn discriminants(
        &mut self,
        variants: &[&'a EnumVariant],
        ty: IntType,
        frame: &TypeFrame<'a>,
    ) -> Option<Vec<i128>> {
        let mut values: Vec<i128> = Vec::new();
        for variant in variants {
            values.push(match (&variant.discriminant, values.last()) {
                (Some(written), _) => self.integer(written, Some(ty), frame).ok()?.value,
                (None, Some(previous)) => previous.checked_add(1)?,
                (None, None) => 0,
            });
        }
        Some(values)
    }

    /// The kind of pointer to `pointee`. Only a struct's last field is resolved, so a type may
    /// point to itself.
    fn metadata(&mut self, pointee: &'a TypeExpr, frame: &TypeFrame<'a>) -> Resolved<Pointee> {
        // `c_void` is always thin, which saves reading `libc` to find that out.
        if matches!(pointee, TypeExpr::Path(path) if path.last_name() == "c_void") {
            return Ok(Pointee::Thin);
        }
        let (last, frame) = match self.head(pointee, frame) {
            Ok(Head::Str | Head::Structural(TypeExpr::Slice, _)) => return Ok(Pointee::Slice),
            Ok(
                Head::Structural(TypeExpr::TraitObject, _)
                | Head::Nominal(TypeDefinition { kind: TypeKind::Trait, .. }, _),
            ) => return Ok(Pointee::Dyn),
            Ok(Head::Structural(TypeExpr::Tuple(fields), frame)) => (fields.last(), frame),
            Ok(Head::Nominal(TypeDefinition { kind: TypeKind::Struct(fields), .. }, frame)) => (
                fields
                    .iter()
                    .rev()
                    .find(|(condition, _)| self.holds(condition))
                    .map(|(_, field)| field),
                frame,
            ),
            Ok(_) => return Ok(Pointee::Thin),
            Err(reason) => return Err(reason),
        };
        last.map_or(Ok(Pointee::Thin), |last| {
            self.nested(|resolver| resolver.metadata(last, &frame))
        })
    }
}
