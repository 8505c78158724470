//! Finds what the paths in a function's body name.

use super::{LoadDeps, NameResolver, Namespace, Resolution, ScopeRef};
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::model::{CalledItem, CrateUnit, Links, ScopeId};
use crate::syntax::{RustPath, Segment};
use crate::unit_id::UnitId;
use crate::{CfgCondition, UnresolvedKind};
use intrinsics_core::RustType;

/// What a path that is used as a value names.
#[derive(Clone, Copy)]
pub(crate) enum NamedValue {
    Function(CalledItem),
    /// It is shown to be neither a declaration nor a function of this crate.
    Other,
    Unresolved,
}

/// Resolves the paths of one crate. Glob imports are cached between lookups.
pub(crate) struct FunctionResolver<'a> {
    names: NameResolver<'a>,
    links: &'a Links,
}

impl<'a> FunctionResolver<'a> {
    pub(crate) fn new(unit: &'a CrateUnit, links: &'a Links) -> Self {
        let load_deps =
            if links.declarations.is_empty() { LoadDeps::Never } else { LoadDeps::Local };
        Self { names: NameResolver::new(unit, load_deps), links }
    }

    /// Whether a path names a `const` item in every configuration that has it, and so no `static`.
    pub(crate) fn is_constant(&mut self, scope: ScopeId, path: &RustPath) -> bool {
        let found = self.lookup(scope, path, &path.segments, Namespace::Value).unwrap_or_default();
        !found.is_empty() && found.iter().all(|(_, it)| matches!(it, Resolution::Const(..)))
    }

    /// What a path may name, with conditions that exclude one another.
    pub(crate) fn find(&mut self, scope: ScopeId, path: &RustPath) -> Choices<NamedValue> {
        match self.lookup(scope, path, &path.segments, Namespace::Value) {
            Ok(found) if !found.is_empty() => {
                first_match(found.into_iter().map(|(when, it)| (when, self.named_value(it))))
            }
            Ok(_) if self.has_other_owner(scope, path) => Vec::new(),
            _ => vec![(CfgCondition::TRUE, NamedValue::Unresolved)],
        }
    }

    /// If `path` ends in a module of `core::arch`: when it does, and when that module exists.
    pub(crate) fn arch_module(
        &mut self,
        scope: ScopeId,
        path: &RustPath,
    ) -> Option<(CfgCondition, CfgCondition)> {
        let (module, owner) = path.segments.split_last()?;
        let owners = first_match(self.lookup(scope, path, owner, Namespace::Type).ok()?);
        owners.into_iter().find_map(|(condition, owner)| match owner {
            Resolution::Module(ScopeRef { unit, scope }) if unit.id == UnitId::LIBRARY => {
                let bindings = unit.scope(scope).bindings.get(&module.name)?;
                Some((condition, bindings.first()?.condition.clone()))
            }
            _ => None,
        })
    }

    fn named_value(&self, target: Resolution<'_>) -> NamedValue {
        let callee = match target {
            Resolution::Function(callee) => callee,
            Resolution::DependencyFunction(place) => {
                match self.links.declarations.get(place).map(Vec::as_slice) {
                    Some([only]) => Some(*only),
                    Some(_) => return NamedValue::Unresolved,
                    None => None,
                }
            }
            Resolution::Unknown(reason) if reason.kind != UnresolvedKind::Elsewhere => {
                return NamedValue::Unresolved;
            }
            _ => None,
        };
        callee.map_or(NamedValue::Other, NamedValue::Function)
    }

    /// Whether a path names a member of a type, or something in the standard library.
    fn has_other_owner(&mut self, scope: ScopeId, path: &RustPath) -> bool {
        let [first, .., _] = &path.segments[..] else { return false };
        let owner = &path.segments[..path.segments.len() - 1];
        let is_type = |(_, it): &(_, Resolution<'_>)| match it {
            Resolution::Module(place) => place.unit.id == UnitId::LIBRARY,
            _ => true,
        };
        let found = self.lookup(scope, path, owner, Namespace::Type);
        // `Self`, a generic parameter and a primitive type are in no scope.
        let is_in_no_scope = |name: &str| {
            name.starts_with(char::is_uppercase) || RustType::primitive(name).is_some()
        };
        match found.as_deref() {
            Ok([]) => self.names.root.is_library(&first.name) || is_in_no_scope(&first.name),
            Ok(found) => found.iter().all(is_type),
            Err(_) => false,
        }
    }

    /// Looks up the first `segments` of a path.
    fn lookup(
        &mut self,
        scope: ScopeId,
        path: &RustPath,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Result<Choices<Resolution<'a>>, Limit> {
        self.names.reset_steps();
        let from = ScopeRef { unit: self.names.root, scope };
        self.names.path(from, path.root, segments, namespace, false)
    }
}
