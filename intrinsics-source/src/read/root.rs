//! Reads a crate from its root file, one pass after another.

use super::context::ItemContext;
use super::gates::gates;
use super::prefetch::Prefetcher;
use super::reader::{CrateData, CrateReader, ReadMode};
use crate::model::{CrateUnit, Loader};
use crate::syntax::tokenize;
use crate::unit_id::UnitId;
use crate::{Edition, Environment, ReadError, SourceFile};
use std::path::Path;
use std::sync::Arc;
use std::{panic, thread};

/// This stack holds the deepest input that the limits allow, even in an unoptimised build.
const STACK_SIZE: usize = 64 << 20;

pub(crate) fn read_file(
    root: &Path,
    edition: Edition,
    environment: Arc<dyn Environment>,
    loader: &'static dyn Loader,
    mode: ReadMode<'_>,
) -> Result<CrateData, ReadError> {
    read(&SourceFile::read(root, UnitId::fresh())?, edition, environment, loader, mode)
}

pub(crate) fn read(
    root: &Arc<SourceFile>,
    edition: Edition,
    environment: Arc<dyn Environment>,
    loader: &'static dyn Loader,
    mode: ReadMode<'_>,
) -> Result<CrateData, ReadError> {
    let depth = match mode {
        ReadMode::Declarations { .. } => 0,
        ReadMode::Definitions { depth, .. } => depth,
    };
    let (prefetcher, prefetch) = Prefetcher::new(root.unit);
    let walk = || {
        let unit = CrateUnit::new(root.unit, edition, environment.clone(), loader, depth);
        let canonical = dunce::canonicalize(root.path()).unwrap_or_else(|_| root.path().to_owned());
        let mut reader = CrateReader::new(mode, unit, prefetcher);
        reader.found.reached.insert(canonical.clone());
        let context = ItemContext::root(root.path(), canonical);
        let tokens = tokenize(root)?;
        if depth == 0 {
            reader.found.gates = gates(&tokens);
            reader.prefetcher.request_modules(&tokens, &context.location.children);
        }
        reader.contents(&tokens, &context)?;
        drop(tokens);
        reader.define_mappings(environment.type_mappings(), &context)?;
        reader.expand_postponed()?;
        reader.found.unit.index_globs();
        reader.report_shadowed_std()?;
        if reader.prefix().is_some() {
            reader.find_calls()?;
            reader.find_arch_uses();
        }
        Ok(reader.found)
    };
    // The walk gets its own thread, because the caller's stack may be small or deep in another
    // crate's walk.
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, walk) {
            Ok(walker) => {
                prefetch();
                walker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            }
            Err(cause) => Err(ReadError::Read { path: root.path().to_owned(), cause }),
        }
    })
}
