//! Follows aliases, parameters and projections to the outermost constructor of a type.

use super::candidates::{Namespace, Place, Reach, Target};
use super::resolver::{Frame, Resolved, Resolver, Value};
use crate::limits::Limit;
use crate::syntax::{Argument, PathRoot, Segment, TypeExpr};
use crate::unit::{Definition, Shape, TypeDefinition, UnitId};
use crate::{Condition, Float, Type, Unresolved, UnresolvedKind};

/// A type whose outermost constructor is known, and whose parts are still as written.
#[derive(Clone)]
pub(super) enum Head<'a> {
    Primitive(Type),
    Str,
    /// A pointer, a tuple, an array or the like.
    Structural(&'a TypeExpr, Frame<'a>),
    /// A definition other than an alias, in a frame that holds its arguments.
    Nominal(&'a TypeDefinition, Frame<'a>),
    /// The generic parameter at this index of an `impl` that is being matched.
    Variable(usize),
}

fn primitive<'a>(name: &str) -> Option<Head<'a>> {
    Type::primitive(name).map(Head::Primitive).or((name == "str").then_some(Head::Str))
}

impl<'a> Resolver<'a> {
    pub(super) fn head(&mut self, ty: &'a TypeExpr, frame: &Frame<'a>) -> Resolved<Head<'a>> {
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
            TypeExpr::Unresolved(reason) => Err(reason.clone()),
            _ => Ok(Head::Structural(ty, frame.clone())),
        })
    }

    pub(super) fn choose(
        &mut self,
        choices: &'a [(Condition, TypeExpr)],
    ) -> Resolved<&'a TypeExpr> {
        let chosen = choices.iter().find(|(condition, _)| self.holds(condition));
        chosen.map(|(_, ty)| ty).ok_or_else(|| Unresolved::configured_out(self.text))
    }

    pub(super) fn value_head(&mut self, value: &Value<'a>) -> Resolved<Head<'a>> {
        match value {
            Value::Written(Argument::Type(ty), frame) => self.head(ty, frame),
            Value::Type(head) => Ok(head.clone()),
            _ => Err(Unresolved::unsupported(self.text, "has a constant where a type belongs")),
        }
    }

    pub(super) fn path_head(
        &mut self,
        root: PathRoot,
        segments: &'a [Segment],
        frame: &Frame<'a>,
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
        let fallback =
            primitive(&last.name).filter(|_| root == PathRoot::Relative && before.is_empty());
        // Crates have long defined the newer floats for themselves; the other names are only ever modules.
        let is_contested = matches!(
            fallback,
            Some(Head::Primitive(Type::Float(Float::F16 | Float::F16b | Float::F128)))
        );
        let found = match &fallback {
            Some(head) if !is_contested && !frame.place.unit.bound_names.contains(&last.name) => {
                return Ok(head.clone());
            }
            Some(_) if !is_contested => {
                self.lookup_within(Reach::Local, frame.place, root, segments, Namespace::Type)
            }
            _ => self.lookup(frame.place, root, segments, Namespace::Type),
        };
        match (found, fallback) {
            (Ok(Target::Type(place, definition)), _) => {
                self.instantiate(place, definition, &last.arguments, frame)
            }
            (Err(reason), Some(_))
                if reason.kind == UnresolvedKind::Limit
                    || is_contested && self.is_imported(frame.place, segments) =>
            {
                Err(reason)
            }
            (_, Some(head)) => Ok(head),
            (Ok(_), None) => Err(Unresolved::unknown(&last.name, "is a module, not a type")),
            (Err(reason), None) => Err(reason),
        }
    }

    /// What the user has said that a name means. That doesn't hold inside the mappings themselves,
    /// so that one may name the type that it replaces.
    fn mapping(&self, name: &str, from: Place<'a>) -> Option<(Place<'a>, &'a TypeDefinition)> {
        let unit = self.names.root;
        let scope = unit.mappings?;
        let is_exempt = from.unit.id == UnitId::LIBRARY
            || from.unit.id == unit.id && unit.encloses(scope, from.scope);
        match &unit.scope(scope).bindings.get(name)?.first()?.definition {
            Definition::Type(definition) if !is_exempt => Some((Place { unit, scope }, definition)),
            _ => None,
        }
    }

    /// Whether an import that couldn't be followed gives the name.
    fn is_imported(&mut self, place: Place<'a>, segments: &[Segment]) -> bool {
        let candidates =
            self.names.path(place, PathRoot::Relative, segments, Namespace::Type, false);
        candidates.into_iter().flatten().any(|(condition, _)| self.holds(&condition))
    }

    pub(super) fn instantiate(
        &mut self,
        place: Place<'a>,
        definition: &'a TypeDefinition,
        arguments: &'a [Argument],
        caller: &Frame<'a>,
    ) -> Resolved<Head<'a>> {
        Limit::NESTING
            .check(definition.generics.len())
            .map_err(|limit| Unresolved::limit(&definition.name, limit))?;
        let mut frame = Frame::at(place);
        for (index, parameter) in definition.generics.iter().enumerate() {
            let value = match (arguments.get(index), &parameter.default) {
                (Some(argument), _) => Value::Written(argument, caller.clone()),
                (None, Some(default)) => Value::Written(default, frame.clone()),
                (None, None) => {
                    return Err(Unresolved::unsupported(
                        &definition.name,
                        "lacks a generic argument",
                    ));
                }
            };
            frame.bind(&parameter.name, value);
        }
        match &definition.shape {
            Shape::Alias(ty) => self.head(ty, &frame),
            _ => Ok(Head::Nominal(definition, frame)),
        }
    }
}
