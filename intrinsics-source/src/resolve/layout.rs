//! Turns a type as written into the plain data that layout needs.

use super::heads::Head;
use super::resolver::{Frame, Resolved, Resolver};
use crate::condition::Choices;
use crate::syntax::{Expr, ReprHint, TypeExpr};
use crate::unit::{EnumVariant, Shape, TypeDefinition, UnitId};
use crate::{Enum, Metadata, Pointer, Repr, Struct, Type, Unresolved, UnresolvedKind};
use std::sync::Arc;

impl<'a> Resolver<'a> {
    pub(super) fn ty(&mut self, ty: &'a TypeExpr, frame: &Frame<'a>) -> Resolved<Type> {
        let head = self.head(ty, frame)?;
        self.complete(&head)
    }

    fn complete(&mut self, head: &Head<'a>) -> Resolved<Type> {
        self.nested(|resolver| match head {
            Head::Primitive(ty) => Ok(ty.clone()),
            Head::Structural(TypeExpr::Never, _) => Ok(Type::Never),
            Head::Structural(TypeExpr::FnPointer, _) => Ok(Type::FnPointer { nullable: false }),
            Head::Structural(TypeExpr::Pointer { pointee, kind }, frame) => {
                Ok(Type::Pointer(Pointer {
                    metadata: resolver.metadata(pointee, frame)?,
                    nullable: kind.raw,
                }))
            }
            Head::Structural(TypeExpr::Tuple(fields), frame) => {
                Ok(Type::Tuple(resolver.types(fields, frame)?.into()))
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
        frame: &Frame<'a>,
    ) -> Resolved<Vec<Type>> {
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
        frame: &Frame<'a>,
    ) -> Resolved<Type> {
        let length = self
            .constant(length, frame)?
            .try_into()
            .map_err(|_| Unresolved::unsupported(self.text, "has an array length out of range"))?;
        Ok(Type::Array(Arc::new(self.ty(element, frame)?), length))
    }

    fn nominal(&mut self, definition: &'a TypeDefinition, frame: &Frame<'a>) -> Resolved<Type> {
        let name = &definition.name;
        let library_name = if frame.place.unit.id == UnitId::LIBRARY { &**name } else { "" };
        let repr = self.repr(definition)?;
        let (written, build): (_, fn(Arc<Struct>) -> Type) = match &definition.shape {
            Shape::Struct(fields) => (self.configured(fields)?, Type::Struct),
            Shape::Union(fields) => (self.configured(fields)?, Type::Union),
            Shape::Enum(variants) => return self.enumeration(name, repr, variants, frame),
            Shape::Trait | Shape::Opaque | Shape::Alias(_) => {
                return Err(Unresolved::unsupported(name, "has no known layout"));
            }
        };
        let fields = self.types(written, frame)?;
        match (library_name, &fields[..]) {
            ("Option", [inner]) => inner.optional().ok_or_else(|| {
                Unresolved::unsupported(self.text, "has an `Option` with no guaranteed layout")
            }),
            ("NonNull", [Type::Pointer(pointer)]) => {
                Ok(Type::Pointer(Pointer { nullable: false, ..*pointer }))
            }
            ("NonZero", [Type::Int(integer)]) => Ok(Type::NonZero(*integer)),
            _ => {
                let hides_niche = library_name == "UnsafeCell";
                Ok(build(Arc::new(Struct { name: name.clone(), repr, fields, hides_niche })))
            }
        }
    }

    fn repr(&mut self, definition: &'a TypeDefinition) -> Resolved<Repr> {
        let mut repr = Repr::default();
        for hint in self.configured(&definition.repr)? {
            match hint {
                ReprHint::Rust => {}
                ReprHint::C => repr.c = true,
                ReprHint::Transparent => repr.transparent = true,
                ReprHint::Simd => repr.simd = true,
                ReprHint::Packed(bytes) => repr.packed = Some(*bytes),
                ReprHint::Align(bytes) => repr.align = repr.align.max(Some(*bytes)),
                ReprHint::Int(integer) => repr.int = Some(*integer),
                ReprHint::Scalable(scalable) => repr.scalable = Some(*scalable),
                ReprHint::Unknown(text) => {
                    return Err(Unresolved::unsupported(
                        &definition.name,
                        &format!("has the unknown representation `{text}`"),
                    ));
                }
            }
        }
        Ok(repr)
    }

    fn enumeration(
        &mut self,
        name: &Arc<str>,
        repr: Repr,
        variants: &'a Choices<EnumVariant>,
        frame: &Frame<'a>,
    ) -> Resolved<Type> {
        let variants = self.configured(variants)?;
        if variants.iter().any(|variant| variant.has_fields) {
            return Err(Unresolved::unsupported(name, "is an enum with fields"));
        }
        let mut next = Some(0_i128);
        let discriminant = |variant: &&'a EnumVariant| {
            let value = variant
                .discriminant
                .as_ref()
                .map_or(next, |written| self.constant(written, frame).ok())?;
            next = value.checked_add(1);
            Some(value)
        };
        let discriminants = variants.iter().map(discriminant).collect();
        Ok(Type::Enum(Arc::new(Enum {
            name: name.clone(),
            repr,
            variants: variants.len(),
            discriminants,
        })))
    }

    /// Looks only at the last field, so that a type may point to itself.
    fn metadata(&mut self, pointee: &'a TypeExpr, frame: &Frame<'a>) -> Resolved<Metadata> {
        // The commonest pointee from a dependency isn't worth reading one for.
        if matches!(pointee, TypeExpr::Path(path) if path.last_name() == "c_void") {
            return Ok(Metadata::Thin);
        }
        let (last, frame) = match self.head(pointee, frame) {
            Ok(Head::Str | Head::Structural(TypeExpr::Slice, _)) => return Ok(Metadata::Length),
            Ok(
                Head::Structural(TypeExpr::TraitObject, _)
                | Head::Nominal(TypeDefinition { shape: Shape::Trait, .. }, _),
            ) => return Ok(Metadata::Vtable),
            Ok(Head::Structural(TypeExpr::Tuple(fields), frame)) => (fields.last(), frame),
            Ok(Head::Nominal(TypeDefinition { shape: Shape::Struct(fields), .. }, frame)) => (
                fields
                    .iter()
                    .rev()
                    .find(|(condition, _)| self.holds(condition))
                    .map(|(_, field)| field),
                frame,
            ),
            Err(reason) if reason.kind != UnresolvedKind::Unknown => return Err(reason),
            _ => return Ok(Metadata::Thin),
        };
        last.map_or(Ok(Metadata::Thin), |last| {
            self.nested(|resolver| resolver.metadata(last, &frame))
        })
    }
}
