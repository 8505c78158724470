//! Reads a crate's dependencies, and the built-in description of `core` and `std`.

use crate::model::{CrateUnit, Loader};
use crate::read::{self, ReadMode};
use crate::unit_id::UnitId;
use crate::{Edition, Isolated, SourceFile, Unresolved};
use std::sync::{Arc, LazyLock};

/// Longer chains of dependencies are cut, in case the caller's graph has a cycle.
const MAX_CHAIN: usize = 16;

/// The types of `core` and `std`, described in Rust and read like any dependency.
const LIBRARY_SOURCE: &str = concat!(
    include_str!("library/core.rs.in"),
    include_str!("library/simd.rs.in"),
    include_str!("library/arch.rs.in")
);

pub(crate) struct SourceLoader;

impl Loader for SourceLoader {
    fn library(&self) -> &'static CrateUnit {
        static LIBRARY: LazyLock<CrateUnit> = LazyLock::new(|| {
            let file = SourceFile::new("<core>".into(), LIBRARY_SOURCE.to_owned(), UnitId::LIBRARY);
            let mode = ReadMode::Definitions { features: &[], depth: 0 };
            read::read(&file, Edition::E2024, Arc::new(Isolated), &SourceLoader, mode)
                .expect("the built-in description is valid Rust")
                .unit
        });
        &LIBRARY
    }

    fn dependency(&self, dependent: &CrateUnit, name: &str) -> Result<CrateUnit, Unresolved> {
        let unknown = |reason: &str| Unresolved::unknown(name, reason);
        if dependent.depth >= MAX_CHAIN {
            return Err(unknown("is at the end of too long a chain of dependencies"));
        }
        let found = dependent.environment.dependency(name).map_err(|cause| {
            unknown(&format!("is not in scope, and was not found as a dependency: {cause}"))
        })?;
        let mode = ReadMode::Definitions { features: &found.features, depth: dependent.depth + 1 };
        read::read_file(&found.root, found.edition, found.environment.clone(), &Self, mode)
            .map(|found| found.unit)
            .map_err(|error| unknown(&format!("is a dependency that could not be read: {error}")))
    }
}
