//! The state of reading one crate. The other files of this module each add methods to `CrateReader`.

use super::deferred::{AliasedItem, DeferredBody, MacroCall, Outside};
use super::macro_table::MacroTable;
use super::prefetch::Prefetcher;
use crate::CfgCondition;
use crate::Span;
use crate::condition::DependencyFeature;
use crate::macros::Budget;
use crate::model::{CrateUnit, DeclarationData, Doubt, Gate, Notice, SourceFunction, WrittenCall};
use foldhash::HashSet;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub(crate) enum ReadMode<'a> {
    /// The crate being checked.
    Declarations { prefix: &'a str },
    /// A crate that is `depth` dependencies away, read for its types and macros.
    Definitions { features: &'a [DependencyFeature], depth: usize },
}

pub(crate) struct CrateData {
    pub(crate) unit: CrateUnit,
    pub(crate) declarations: Vec<DeclarationData>,
    pub(crate) functions: Vec<SourceFunction>,
    pub(crate) calls: Vec<WrittenCall>,
    pub(crate) doubtful_calls: Vec<(WrittenCall, Doubt)>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) gates: Vec<Gate>,
    /// The canonical path of every file read.
    pub(crate) reached: HashSet<PathBuf>,
}

pub(super) struct CrateReader<'a> {
    pub(super) mode: ReadMode<'a>,
    pub(super) found: CrateData,
    pub(super) budget: Budget,
    pub(super) prefetcher: Prefetcher,
    pub(super) macros: MacroTable,
    /// The body of each function in `found.functions`, at the same index.
    pub(super) bodies: Vec<DeferredBody>,
    pub(super) outside: Vec<Outside>,
    /// Calls of macros that may be defined later, or in a dependency.
    pub(super) postponed: Vec<MacroCall>,
    /// Items that are read once the imports that may rename their attributes are known.
    pub(super) aliased: Vec<AliasedItem>,
    /// The calls that were expanded, though they have the name of a macro of the standard library.
    pub(super) expanded_std: HashSet<Span>,
    /// The names used in types. A dependency's macro is expanded if it may define one of them.
    pub(super) type_names: HashSet<String>,
    /// The target features that a `compile_error!` depends on. A build without them may be refused.
    pub(super) required_features: HashSet<String>,
    /// The conditions of those `compile_error!`s.
    pub(super) refusals: Vec<CfgCondition>,
}

impl<'a> CrateReader<'a> {
    pub(super) fn new(mode: ReadMode<'a>, unit: CrateUnit, prefetcher: Prefetcher) -> Self {
        let found = CrateData {
            unit,
            declarations: Vec::new(),
            functions: Vec::new(),
            calls: Vec::new(),
            doubtful_calls: Vec::new(),
            notices: Vec::new(),
            gates: Vec::new(),
            reached: HashSet::default(),
        };
        Self {
            mode,
            found,
            budget: Budget::default(),
            prefetcher,
            macros: MacroTable::default(),
            bodies: Vec::new(),
            outside: Vec::new(),
            postponed: Vec::new(),
            aliased: Vec::new(),
            expanded_std: HashSet::default(),
            type_names: HashSet::default(),
            required_features: HashSet::default(),
            refusals: Vec::new(),
        }
    }

    /// The prefix of the link names wanted, unless this is a dependency.
    pub(super) fn prefix(&self) -> Option<&'a str> {
        match self.mode {
            ReadMode::Declarations { prefix } => Some(prefix),
            ReadMode::Definitions { .. } => None,
        }
    }

    /// The enabled features, if this is a dependency.
    pub(super) fn features(&self) -> Option<&'a [DependencyFeature]> {
        match self.mode {
            ReadMode::Declarations { .. } => None,
            ReadMode::Definitions { features, .. } => Some(features),
        }
    }
}
