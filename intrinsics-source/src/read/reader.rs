//! The state of reading one crate. The other files of this module each add methods to `CrateReader`.

use super::context::ItemContext;
use super::deferred::{
    AliasedItem, DeferredBody, MacroCall, OpaqueCall, Outside, UnresolvedArchUse,
};
use super::macro_table::MacroTable;
use super::prefetch::Prefetcher;
use crate::CfgCondition;
use crate::Span;
use crate::condition::DependencyFeature;
use crate::macros::{Budget, Macro};
use crate::model::{
    ArchUse, BlindSpot, CrateUnit, DeclarationData, Doubt, Exports, Gate, Links, Notice,
    SourceFunction, WrittenCall,
};
use foldhash::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy)]
pub(crate) enum ReadMode<'a> {
    /// The crate being checked.
    Declarations { prefix: &'a str, links: &'a Links },
    /// A crate that is `depth` dependencies away, read for its types and macros.
    Definitions { features: &'a [DependencyFeature], depth: usize },
}

pub(crate) struct CrateData {
    pub(crate) unit: CrateUnit,
    pub(crate) declarations: Vec<DeclarationData>,
    pub(crate) functions: Vec<SourceFunction>,
    pub(crate) calls: Vec<WrittenCall>,
    pub(crate) doubtful_calls: Vec<(WrittenCall, Doubt)>,
    pub(crate) blind_spots: Vec<BlindSpot>,
    pub(crate) arch_uses: Vec<ArchUse>,
    pub(crate) exports: Exports,
    /// The word `extern` of each block that has an item which is no declaration.
    pub(crate) mixed_blocks: HashSet<Span>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) gates: Vec<Gate>,
    /// The canonical path of every file read.
    pub(crate) reached: HashSet<PathBuf>,
}

pub(super) struct CrateReader<'a> {
    pub(super) mode: ReadMode<'a>,
    pub(super) links: &'a Links,
    pub(super) found: CrateData,
    pub(super) budget: Budget,
    pub(super) prefetcher: Prefetcher,
    pub(super) macros: MacroTable,
    /// The body of each function in `found.functions`, at the same index.
    pub(super) bodies: Vec<DeferredBody>,
    pub(super) outside: Vec<Outside>,
    /// The first token of each item that was read in a block, with the macro call that made it.
    pub(super) items_in_blocks: HashSet<(Span, Option<Span>)>,
    pub(super) opaque_calls: Vec<OpaqueCall>,
    /// The macros that other crates can call.
    pub(super) exported_macros: Vec<(Arc<Macro>, ItemContext)>,
    /// The paths through a module called `arch`.
    pub(super) arch_paths: Vec<UnresolvedArchUse>,
    /// The condition of every `compile_error!`.
    pub(super) errors: Vec<CfgCondition>,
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
            blind_spots: Vec::new(),
            arch_uses: Vec::new(),
            exports: Exports::default(),
            mixed_blocks: HashSet::default(),
            notices: Vec::new(),
            gates: Vec::new(),
            reached: HashSet::default(),
        };
        static NO_LINKS: LazyLock<Links> = LazyLock::new(Links::default);
        let links = match mode {
            ReadMode::Declarations { links, .. } => links,
            ReadMode::Definitions { .. } => &NO_LINKS,
        };
        Self {
            mode,
            links,
            found,
            budget: Budget::default(),
            prefetcher,
            macros: MacroTable::default(),
            bodies: Vec::new(),
            outside: Vec::new(),
            items_in_blocks: HashSet::default(),
            opaque_calls: Vec::new(),
            exported_macros: Vec::new(),
            arch_paths: Vec::new(),
            errors: Vec::new(),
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
            ReadMode::Declarations { prefix, .. } => Some(prefix),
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
