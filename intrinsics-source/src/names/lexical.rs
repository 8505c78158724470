//! Finds what a path's first name means: in the blocks around it, its module, or a prelude.

use super::candidates::{
    Candidates, LoadDeps, Matches, Namespace, Resolution, ScopeRef, has_unconditional, under,
};
use super::resolver::NameResolver;
use crate::limits::Limit;
use crate::model::{CrateUnit, ScopeId};
use crate::{CfgCondition, Unresolved, UnresolvedKind};

/// The types of the prelude that the description of the library has.
const PRELUDE_TYPES: [&str; 5] = ["Box", "Option", "Result", "String", "Vec"];

impl<'a> NameResolver<'a> {
    /// Searches the blocks around a place, then its module, then the preludes.
    pub(super) fn lexical(
        &mut self,
        from: ScopeRef<'a>,
        name: &str,
        namespace: Namespace,
        may_be_crate: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut matches = Matches::default();
        for scope in from.unit.ancestors(from.scope) {
            self.members(ScopeRef { scope, ..from }, Some(scope), name, namespace, &mut matches)?;
            if has_unconditional(&matches.found) {
                return Ok(matches.found);
            }
            if !from.unit.scope(scope).is_block {
                break;
            }
            if matches.has_opaque_glob && self.doubts_imports && namespace == Namespace::Value {
                let reason = Unresolved::unknown(name, "may come from a glob import");
                matches.found.push((CfgCondition::TRUE, Resolution::Unknown(reason)));
                return Ok(matches.found);
            }
        }
        match namespace {
            Namespace::Type if may_be_crate => {
                let is_unbound = matches.found.is_empty();
                let mut extern_prelude = self.extern_prelude(
                    from.unit,
                    name,
                    is_unbound || self.load_deps == LoadDeps::All,
                )?;
                extern_prelude
                    .retain(|(_, target)| is_unbound || !matches!(target, Resolution::Unknown(_)));
                matches.found.extend(extern_prelude);
            }
            Namespace::Type if PRELUDE_TYPES.contains(&name) => self.members(
                ScopeRef::root(self.root.library()),
                Some(ScopeId::ROOT),
                name,
                namespace,
                &mut matches,
            )?,
            Namespace::Macro | Namespace::Attribute if matches.found.is_empty() => {
                for (condition, dependency) in &from.unit.macro_crates {
                    if let Resolution::Module(place) = self.dependency(from.unit, dependency) {
                        let mut exported = Matches::default();
                        self.members(place, None, name, namespace, &mut exported)?;
                        matches.found.extend(under(condition, exported.found));
                    }
                }
            }
            _ => {}
        }
        matches.found.extend(matches.broken);
        Ok(matches.found)
    }

    /// Searches the names of crates.
    pub(super) fn extern_prelude(
        &mut self,
        unit: &'a CrateUnit,
        name: &str,
        may_load: bool,
    ) -> Result<Candidates<'a>, Limit> {
        let mut found = Vec::new();
        for (_, binding) in unit.extern_prelude.iter().filter(|(alias, _)| **alias == *name) {
            found.extend(under(
                &binding.condition,
                self.binding(ScopeRef::root(unit), binding, Namespace::Type)?,
            ));
        }
        if !has_unconditional(&found) && (may_load || unit.is_library(name)) {
            found.push((CfgCondition::TRUE, self.dependency(unit, name)));
        }
        Ok(found)
    }

    pub(super) fn dependency(&self, unit: &'a CrateUnit, name: &str) -> Resolution<'a> {
        let found = match self.load_deps {
            _ if unit.is_library(name) => Ok(self.root.library()),
            LoadDeps::Local if unit.environment.is_local(name) => unit.dependency(name),
            LoadDeps::Never | LoadDeps::Local => {
                Err(Unresolved::new(UnresolvedKind::Elsewhere, name, "was not read"))
            }
            LoadDeps::Named | LoadDeps::All => unit.dependency(name),
        };
        found.map_or_else(Resolution::Unknown, |unit| Resolution::Module(ScopeRef::root(unit)))
    }
}
