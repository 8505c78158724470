//! The crates that one crate depends on, each read when first needed.

use crate::cfg::digest;
use crate::read::{self, Purpose};
use crate::unit::{Unit, UnitId};
use crate::{Environment, Unresolved};
use std::sync::{Arc, OnceLock};

/// Longer chains are cut, in case the caller's graph has a cycle.
const LONGEST_CHAIN: usize = 16;

pub(crate) struct Dependencies {
    pub(crate) environment: Arc<dyn Environment>,
    depth: usize,
    root: OnceLock<Box<Entry>>,
}

/// A node of a search tree that only grows, so that it can lend its crates while it is added to.
struct Entry {
    name: String,
    unit: OnceLock<Result<Unit, Unresolved>>,
    children: [OnceLock<Box<Entry>>; 2],
}

impl Dependencies {
    pub(crate) fn new(environment: Arc<dyn Environment>, depth: usize) -> Self {
        Self { environment, depth, root: OnceLock::new() }
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Unit, Unresolved> {
        let new_entry = || {
            Box::new(Entry {
                name: name.to_owned(),
                unit: OnceLock::new(),
                children: Default::default(),
            })
        };
        let mut route = digest(name);
        let mut entry = self.root.get_or_init(new_entry);
        while entry.name != name {
            entry = entry.children[usize::from(route & 1 == 1)].get_or_init(new_entry);
            route = route.rotate_right(1);
        }
        entry.unit.get_or_init(|| self.read(name)).as_ref().map_err(Clone::clone)
    }

    fn read(&self, name: &str) -> Result<Unit, Unresolved> {
        if self.depth >= LONGEST_CHAIN {
            return Err(Unresolved::unknown(
                name,
                "is at the end of too long a chain of dependencies",
            ));
        }
        let found = self.environment.dependency(name).map_err(|cause| {
            Unresolved::unknown(
                name,
                &format!("is not in scope, and was not found as a dependency: {cause}"),
            )
        })?;
        let purpose = Purpose::Definitions { features: &found.features, depth: self.depth + 1 };
        read::read_file(&found.root, found.edition, found.environment.clone(), purpose)
            .map(|found| found.unit)
            .map_err(|error| {
                Unresolved::unknown(
                    name,
                    &format!("is a dependency that could not be read: {error}"),
                )
            })
    }

    /// Finds a crate among those already read, however indirectly.
    pub(crate) fn find(&self, id: UnitId) -> Option<&Unit> {
        let mut entries = Vec::from_iter(self.root.get());
        while let Some(entry) = entries.pop() {
            entries.extend(entry.children.iter().filter_map(OnceLock::get));
            match entry.unit.get() {
                Some(Ok(unit)) if unit.id == id => return Some(unit),
                Some(Ok(unit)) => entries.extend(unit.dependencies.root.get()),
                _ => {}
            }
        }
        None
    }
}
