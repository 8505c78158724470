//! Walks a crate once, collecting its definitions and declarations with their conditions.

mod bodies;
mod context;
mod definitions;
mod expansion;
mod expressions;
mod foreign;
mod functions;
mod hidden;
mod imports;
mod items;
mod locals;
mod macro_calls;
mod macro_table;
mod modules;
mod prefetch;
mod search;
mod strings;
mod walk;

use crate::declaration::Written;
use crate::environment::Feature;
use crate::macros::Budget;
use crate::syntax::tokenize;
use crate::unit::{ScopeId, Unit, UnitId};
use crate::{Edition, Environment, Error, Function, Notice, SourceFile};
use context::{Container, Context};
use foldhash::HashSet;
use macro_calls::MacroCall;
use macro_table::MacroTable;
use prefetch::Prefetcher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, panic, thread};

/// Enough for the deepest input within the limits, in an unoptimised build.
const STACK_SIZE: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// The crate being checked.
    Declarations { prefix: &'a str },
    /// A crate that is `depth` dependencies away, read for its types and macros.
    Definitions { features: &'a [Feature], depth: usize },
}

pub(crate) struct Findings {
    pub(crate) unit: Unit,
    pub(crate) declarations: Vec<Written>,
    pub(crate) functions: Vec<Function>,
    pub(crate) calls: Vec<crate::Call>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) gates: Vec<crate::Gate>,
    /// The canonical path of every file read.
    pub(crate) reached: HashSet<PathBuf>,
}

struct Reader<'a> {
    purpose: Purpose<'a>,
    found: Findings,
    budget: Budget,
    prefetcher: Prefetcher,
    macros: MacroTable,
    /// One for each function that was found.
    bodies: Vec<functions::Body>,
    /// Calls of macros that may be defined later, or in a dependency.
    postponed: Vec<MacroCall>,
    /// The names used in types, which tell what a dependency's macro may be needed for.
    type_names: HashSet<String>,
    /// The target features that a `compile_error!` depends on, so that a build may not lack them.
    demanded_features: HashSet<String>,
}

pub(crate) fn read_file(
    root: &Path,
    edition: Edition,
    environment: Arc<dyn Environment>,
    purpose: Purpose<'_>,
) -> Result<Findings, Error> {
    read(&SourceFile::read(root, UnitId::fresh())?, edition, environment, purpose)
}

pub(crate) fn read(
    root: &Arc<SourceFile>,
    edition: Edition,
    environment: Arc<dyn Environment>,
    purpose: Purpose<'_>,
) -> Result<Findings, Error> {
    let depth = match purpose {
        Purpose::Declarations { .. } => 0,
        Purpose::Definitions { depth, .. } => depth,
    };
    let (prefetcher, prefetch) = Prefetcher::new(root.unit);
    let walk = || {
        let mappings = environment.type_mappings();
        let unit = Unit::new(root.unit, edition, environment, depth);
        let canonical = fs::canonicalize(root.path()).unwrap_or_else(|_| root.path().to_owned());
        let reached = HashSet::from_iter([canonical.clone()]);
        let found = Findings {
            unit,
            declarations: Vec::new(),
            functions: Vec::new(),
            calls: Vec::new(),
            notices: Vec::new(),
            gates: Vec::new(),
            reached,
        };
        let mut reader = Reader {
            purpose,
            found,
            budget: Budget::default(),
            prefetcher,
            macros: MacroTable::default(),
            bodies: Vec::new(),
            postponed: Vec::new(),
            type_names: HashSet::default(),
            demanded_features: HashSet::default(),
        };
        let context = Context::root(root.path(), canonical);
        let tokens = tokenize(root)?;
        if depth == 0 {
            reader.found.gates = crate::gate::gates(&tokens);
            reader.prefetcher.request_modules(&tokens, &context.location.children);
        }
        reader.contents(&tokens, &context)?;
        drop(tokens);
        if let Some(text) = mappings {
            let scope = reader.found.unit.add_scope(ScopeId::ROOT, true);
            let file = SourceFile::new("<type mappings>".into(), text, root.unit);
            reader.contents(&tokenize(&file)?, &context.entering(scope, Container::Module))?;
            reader.found.unit.mappings = Some(scope);
        }
        reader.expand_postponed()?;
        reader.find_calls()?;
        Ok(reader.found)
    };
    // The caller's stack may be small, and is already in use when a dependency is read.
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, walk) {
            Ok(walker) => {
                prefetch();
                walker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            }
            Err(cause) => Err(Error::Read { path: root.path().to_owned(), cause }),
        }
    })
}

impl<'a> Reader<'a> {
    /// The prefix of the link names wanted, unless this is a dependency.
    fn prefix(&self) -> Option<&'a str> {
        match self.purpose {
            Purpose::Declarations { prefix } => Some(prefix),
            Purpose::Definitions { .. } => None,
        }
    }

    /// The enabled features, if this is a dependency.
    fn features(&self) -> Option<&'a [Feature]> {
        match self.purpose {
            Purpose::Declarations { .. } => None,
            Purpose::Definitions { features, .. } => Some(features),
        }
    }
}
