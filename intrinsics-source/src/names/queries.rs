//! The lookups that the reader makes: macros to expand, and attributes.

use super::{LoadDeps, NameResolver, Namespace, Resolution, ScopeRef};
use crate::CfgCondition;
use crate::condition::{Choices, first_match};
use crate::macros::Macro;
use crate::model::{CrateUnit, ScopeId};
use crate::syntax::{PathRoot, RustPath, Segment};
use std::ptr;
use std::sync::Arc;

/// The macros that a path may name, apart from those in textual scope.
pub(crate) fn find_macro(
    unit: &CrateUnit,
    scope: ScopeId,
    path: &RustPath,
    load_deps: LoadDeps,
) -> Choices<Arc<Macro>> {
    let mut names = NameResolver::new(unit, load_deps);
    let found =
        names.path(ScopeRef { unit, scope }, path.root, &path.segments, Namespace::Macro, false);
    let as_macro = |(condition, target)| match target {
        Resolution::Macro(definition) => Some((condition, Arc::clone(definition))),
        _ => None,
    };
    found.into_iter().flatten().filter_map(as_macro).collect()
}

/// When the path of an attribute names `#[llvm_intrinsic]`.
pub(crate) struct AttributeMeaning {
    pub(crate) is_ours: CfgCondition,
    /// When the path can't be followed to its end. That is so for any other procedural macro.
    pub(crate) is_unknown: CfgCondition,
}

/// Follows an attribute's path, to tell whether it is `#[llvm_intrinsic]`.
pub(crate) fn find_attribute(
    unit: &CrateUnit,
    scope: ScopeId,
    path: &RustPath,
    load_deps: LoadDeps,
) -> AttributeMeaning {
    let mut names = NameResolver::new(unit, load_deps);
    let from = ScopeRef { unit, scope };
    let found = names.path(from, path.root, &path.segments, Namespace::Attribute, false);
    let found = first_match(found.unwrap_or_default());
    let when = |is_ours: bool| {
        let fitting = found.iter().filter(|it| matches!(it.1, Resolution::Attribute) == is_ours);
        CfgCondition::any(fitting.map(|(condition, _)| condition.clone()))
    };
    let is_unknown = if found.is_empty() { CfgCondition::TRUE } else { when(false) };
    AttributeMeaning { is_ours: when(true), is_unknown }
}

/// Whether a name is the same type, module, constant or macro in two scopes.
pub(crate) fn means_the_same<'a>(
    root: &'a CrateUnit,
    scopes: [ScopeRef<'a>; 2],
    name: &str,
) -> bool {
    let mut names = NameResolver::new(root, LoadDeps::Named);
    [Namespace::Type, Namespace::Value, Namespace::Macro].into_iter().all(|namespace| {
        let [left, right] = scopes.map(|from| identities(&mut names, from, name, namespace));
        left.is_some() && left == right
    })
}

/// What a name resolves to, in a form that can be compared.
#[derive(PartialEq)]
enum Identity {
    /// The address of a definition.
    Defined(usize),
    Unknown,
}

/// What a name may mean in a scope. `None` if a limit stopped the search.
fn identities<'a>(
    names: &mut NameResolver<'a>,
    from: ScopeRef<'a>,
    name: &str,
    namespace: Namespace,
) -> Option<Choices<Identity>> {
    let segments = [Segment { name: name.into(), arguments: Vec::new() }];
    let mut identities = Vec::new();
    for (condition, target) in
        names.path(from, PathRoot::Relative, &segments, namespace, false).ok()?
    {
        let identity = match target {
            Resolution::Module(place) => {
                Identity::Defined(ptr::from_ref(place.unit.scope(place.scope)).addr())
            }
            Resolution::Type(_, definition) => Identity::Defined(ptr::from_ref(definition).addr()),
            Resolution::Const(_, value) => Identity::Defined(ptr::from_ref(value).addr()),
            Resolution::Macro(definition) => Identity::Defined(Arc::as_ptr(definition).addr()),
            // An import of a type is a broken import in the other namespaces, so it counts only here.
            Resolution::Unknown(_) if namespace == Namespace::Type => Identity::Unknown,
            Resolution::Unknown(_)
            | Resolution::Function(_)
            | Resolution::DependencyFunction(_)
            | Resolution::Attribute => continue,
        };
        identities.push((condition, identity));
    }
    Some(identities)
}
