//! Follows aliases, parameters and projections to the outermost constructor of a type.

use super::frame::{BoundArgument, Head, TypeFrame};
use super::resolver::{Resolved, TypeResolver};
use crate::limits::Limit;
use crate::model::{ItemDefinition, TypeDefinition, TypeKind};
use crate::names::{LoadDeps, Namespace, Resolution, ScopeRef};
use crate::syntax::{GenericArgument, PathRoot, Segment, TypeExpr};
use crate::unit_id::UnitId;
use crate::{CfgCondition, Unresolved, UnresolvedKind};
use intrinsics_core::{FloatType, RustType};

fn primitive<'a>(name: &str) -> Option<Head<'a>> {
    RustType::primitive(name).map(Head::Known).or((name == "str").then_some(Head::Str))
}

impl<'a> TypeResolver<'a> {
    pub(super) fn head(&mut self, ty: &'a TypeExpr, frame: &TypeFrame<'a>) -> Resolved<Head<'a>> {
        self.nested(|resolver| match ty {
            TypeExpr::Path(path) => resolver.path_head(path.root, &path.segments, frame),
            TypeExpr::Projection { base, of_trait, name } => {
                let base = resolver.head(base, frame)?;
                let member = resolver.member(&base, of_trait.as_ref(), name, frame)?;
                resolver.value_head(&member)
            }
            TypeExpr::Choice(choices) => {
                let chosen = resolver.choose(choices)?;
                resolver.head(chosen, frame)
            }
            TypeExpr::Known(ty) => Ok(Head::Known(ty.clone())),
            TypeExpr::Unresolved(reason) => Err(reason.clone()),
            _ => Ok(Head::Structural(ty, frame.clone())),
        })
    }

    /// The expansion of a macro that applies in this run's configuration.
    pub(super) fn choose(
        &mut self,
        choices: &'a [(CfgCondition, TypeExpr)],
    ) -> Resolved<&'a TypeExpr> {
        let chosen = choices.iter().find(|(condition, _)| self.holds(condition));
        chosen.map(|(_, ty)| ty).ok_or_else(|| Unresolved::configured_out(self.text))
    }

    pub(super) fn value_head(&mut self, value: &BoundArgument<'a>) -> Resolved<Head<'a>> {
        match value {
            BoundArgument::Written(GenericArgument::Type(ty), frame) => self.head(ty, frame),
            BoundArgument::Type(head) => Ok(head.clone()),
            _ => Err(Unresolved::unsupported(self.text, "has a constant where a type belongs")),
        }
    }

    /// The head of a path: a generic parameter or its member, a mapped type, or a name to look up.
    pub(super) fn path_head(
        &mut self,
        root: PathRoot,
        segments: &'a [Segment],
        frame: &TypeFrame<'a>,
    ) -> Resolved<Head<'a>> {
        if let Some(value) = frame.parameter(root, segments) {
            return self.value_head(value);
        }
        let Some((last, before)) = segments.split_last() else {
            return Err(Unresolved::unknown(self.text, "was not found"));
        };
        if frame.parameter(root, &segments[..1]).is_some() {
            let base = self.nested(|resolver| resolver.path_head(root, before, frame))?;
            let member = self.member(&base, None, &last.name, frame)?;
            return self.value_head(&member);
        }
        if let Some((place, definition)) = self.mapping(&last.name, frame.place) {
            return self.instantiate(place, definition, &[], frame);
        }
        self.named_head(root, segments, last, frame)
    }

    /// The head of a path that names a definition or a primitive type. `last` ends `segments`.
    fn named_head(
        &mut self,
        root: PathRoot,
        segments: &'a [Segment],
        last: &'a Segment,
        frame: &TypeFrame<'a>,
    ) -> Resolved<Head<'a>> {
        let is_lone_name = root == PathRoot::Relative && segments.len() == 1;
        let fallback = if is_lone_name { primitive(&last.name) } else { None };
        // Crates often define their own `f16` or `f128`. An import named like another primitive is
        // a module, such as `core::u8`.
        let is_often_redefined = matches!(
            fallback,
            Some(Head::Known(RustType::Float(FloatType::F16 | FloatType::F16b | FloatType::F128)))
        );
        let found = match &fallback {
            Some(head)
                if !is_often_redefined
                    && !frame.place.unit.bound_names.contains_key(&last.name) =>
            {
                return Ok(head.clone());
            }
            Some(_) if !is_often_redefined => {
                self.lookup_within(LoadDeps::Never, frame.place, root, segments, Namespace::Type)
            }
            _ => self.lookup(frame.place, root, segments, Namespace::Type),
        };
        match (found, fallback) {
            (Ok(Resolution::Type(place, definition)), _) => {
                self.instantiate(place, definition, &last.arguments, frame)
            }
            (Err(reason), Some(_))
                if reason.kind == UnresolvedKind::Limit
                    || is_often_redefined && self.is_imported(frame.place, segments) =>
            {
                Err(reason)
            }
            (_, Some(head)) => Ok(head),
            (Ok(_), None) => Err(Unresolved::unknown(&last.name, "is a module, not a type")),
            (Err(reason), None) => Err(reason),
        }
    }

    /// The configuration's type mapping for `name`. Mappings don't apply inside one another, so a
    /// mapping can name the type that it replaces.
    fn mapping(
        &self,
        name: &str,
        from: ScopeRef<'a>,
    ) -> Option<(ScopeRef<'a>, &'a TypeDefinition)> {
        let unit = self.names.root;
        let scope = unit.mappings?;
        let is_exempt = from.unit.id == UnitId::LIBRARY
            || from.unit.id == unit.id && unit.encloses(scope, from.scope);
        match &unit.scope(scope).bindings.get(name)?.first()?.definition {
            ItemDefinition::Type(definition) if !is_exempt => {
                Some((ScopeRef { unit, scope }, definition))
            }
            _ => None,
        }
    }

    /// Whether the name is imported, even if the import can't be followed.
    fn is_imported(&mut self, place: ScopeRef<'a>, segments: &[Segment]) -> bool {
        let candidates =
            self.names.path(place, PathRoot::Relative, segments, Namespace::Type, false);
        candidates.into_iter().flatten().any(|(condition, _)| self.holds(&condition))
    }

    /// The head of a definition with these arguments, which are written in `caller`.
    pub(super) fn instantiate(
        &mut self,
        place: ScopeRef<'a>,
        definition: &'a TypeDefinition,
        arguments: &'a [GenericArgument],
        caller: &TypeFrame<'a>,
    ) -> Resolved<Head<'a>> {
        Limit::NESTING
            .check(definition.generics.len())
            .map_err(|limit| Unresolved::limit(&definition.name, limit))?;
        let mut frame = TypeFrame::at(place);
        for (index, parameter) in definition.generics.iter().enumerate() {
            let value = match (arguments.get(index), &parameter.default) {
                (Some(argument), _) => BoundArgument::Written(argument, caller.clone()),
                (None, Some(default)) => BoundArgument::Written(default, frame.clone()),
                (None, None) => {
                    return Err(Unresolved::unsupported(
                        &definition.name,
                        "lacks a generic argument",
                    ));
                }
            };
            frame.bind(&parameter.name, value);
        }
        match &definition.kind {
            TypeKind::Alias(ty) => self.head(ty, &frame),
            _ => Ok(Head::Nominal(definition, frame)),
        }
    }
}
