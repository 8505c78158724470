//! A finding with its place in source.

use std::collections::BTreeSet;
use std::sync::Arc;

use intrinsics_core::Target;
use intrinsics_source::Span;

use super::content::Content;
use super::crate_info::CrateInfo;
use super::expansion::Expansion;
use super::occurrence::Occurrence;
use super::suggestion::Suggestion;
use crate::generated::Generated;
use crate::levels::LevelScope;

/// A finding or a note, with its place in source.
#[derive(Clone)]
pub struct Diagnostic {
    /// What it says, and where.
    pub content: Content,
    /// The crate that it is in. A file of IR has none.
    pub krate: Option<Arc<CrateInfo>>,
    /// The LLVM majors that it applies to, if LLVM plays a part.
    pub llvms: BTreeSet<u32>,
    /// What `--fix` does about it. Of the diagnostics that one edit mends, only the first has it.
    pub fix: Option<Suggestion>,
    /// Set if its file is generated.
    pub generated: Option<Generated>,
    /// A place in the user's repository that stands for it, if its own file is outside.
    pub anchor: Option<Span>,
    pub(crate) targets: BTreeSet<Target>,
    /// What decides its level, beside the lint's default and the flags.
    pub(crate) level_scope: LevelScope,
    /// How a baseline knows it: in several ways if packages share the file. A mere note has none.
    pub(crate) occurrences: Vec<Occurrence>,
    /// Whether it is about a declaration in source, and not about a call.
    pub(crate) is_on_declaration: bool,
    /// The literal with the link name of the declaration at fault, which `--fix` may rewrite.
    pub(crate) link_literal: Option<Span>,
    /// Set if the fault may be a macro's.
    pub(crate) expansion: Option<Expansion>,
}

impl Diagnostic {
    /// A diagnostic of which nothing is known but its content.
    pub(crate) fn new(content: Content) -> Self {
        Self {
            content,
            krate: None,
            llvms: BTreeSet::new(),
            fix: None,
            generated: None,
            anchor: None,
            targets: BTreeSet::new(),
            level_scope: LevelScope::default(),
            occurrences: Vec::new(),
            is_on_declaration: false,
            link_literal: None,
            expansion: None,
        }
    }

    /// The targets that it applies to, sorted.
    pub fn triples(&self) -> Vec<&str> {
        self.targets.iter().map(Target::triple).collect()
    }

    /// Takes in a diagnostic on the same fault, which was found in another way. The higher level counts.
    pub(crate) fn absorb_twin(&mut self, other: Self) {
        if let Some(level) = self.content.level().max(other.content.level()) {
            self.content.set_level(level);
        }
        self.targets.extend(other.targets);
        self.occurrences.extend(other.occurrences);
    }

    /// Takes in a diagnostic with the same content, from another target, LLVM or crate.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.targets.extend(other.targets);
        self.llvms.extend(other.llvms);
        self.occurrences.extend(other.occurrences);
        self.expansion = other.expansion;
        match (&mut self.fix, other.fix) {
            // Crates that share an extern block each have a feature gate of their own to edit.
            (Some(own), Some(more)) => own.edits.extend(more.edits),
            (Some(_), None) => {}
            (None, fix) => self.fix = fix,
        }
    }
}
