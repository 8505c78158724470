//! What an item inherits from everything around it.

use crate::model::{BlockAbi, ScopeId};
use crate::syntax::{RustAttributes, Token, TokenCursor};
use crate::{CfgCondition, Span, WrittenLevel};
use intrinsics_core::attribute::AttributeOptions;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct ItemContext {
    pub(super) scope: ScopeId,
    /// The scopes that `#[macro_use]` makes a `macro_rules!` visible in, innermost first.
    pub(super) macro_use: Option<Arc<[(CfgCondition, ScopeId)]>>,
    pub(super) container: Container,
    /// The condition under which the item is compiled.
    pub(super) condition: CfgCondition,
    /// The part of `condition` that arose within `scope`.
    pub(super) local_condition: CfgCondition,
    pub(super) levels: Arc<[(String, WrittenLevel)]>,
    /// The options of the `#[llvm_intrinsic]` on the item and on its block, merged.
    pub(super) intrinsic: Option<Arc<AttributeOptions>>,
    /// The name in the outermost macro call that is being expanded.
    pub(super) call_site: Option<Span>,
    /// That call from its name to the end of its arguments.
    pub(super) whole_call: Option<Span>,
    /// The generics of the `impl` or the trait that the item is a member of.
    pub(super) generics: Option<Arc<[Token]>>,
    pub(super) location: Arc<Location>,
    /// The number of macros defined before a postponed call. Later macros are not in its textual
    /// scope.
    pub(super) macros_before: Option<usize>,
    /// Whether an attribute macro on the item or around it may rewrite it.
    pub(super) may_be_rewritten: bool,
    /// Whether the item is in a branch that a constant or a `cfg!` may rule out. Nothing may use it
    /// then, and rustc emits no code for it.
    pub(super) may_be_dead: bool,
    /// How many modules, blocks and macro expansions the item is nested in.
    pub(super) depth: usize,
}

/// What an item stands in directly.
#[derive(Clone)]
pub(super) enum Container {
    Module,
    Block,
    /// The `impl` block at this index of the crate's.
    Impl(usize),
    Trait,
    Extern(BlockAbi),
}

impl Container {
    /// Whether its items are members of a type or a trait, and so bind no name in a scope.
    pub(super) fn is_associated(&self) -> bool {
        matches!(self, Self::Impl(_) | Self::Trait)
    }
}

/// The place in the file system that paths are relative to.
pub(super) struct Location {
    /// The folder of the file being read, and so of the outermost macro call. It is the base of
    /// `include!` and `include_str!`.
    pub(super) file_folder: PathBuf,
    /// The base of `#[path]`.
    pub(super) folder: PathBuf,
    /// Where `mod name;` looks.
    pub(super) children: PathBuf,
    /// The canonical paths of the files being read, outermost first.
    pub(super) open_files: Vec<Arc<Path>>,
}

impl ItemContext {
    pub(super) fn root(path: &Path, canonical: PathBuf) -> Self {
        let folder = path.parent().unwrap_or(path).to_owned();
        Self {
            scope: ScopeId::ROOT,
            macro_use: None,
            container: Container::Module,
            condition: CfgCondition::TRUE,
            local_condition: CfgCondition::TRUE,
            levels: Arc::new([]),
            intrinsic: None,
            call_site: None,
            whole_call: None,
            generics: None,
            location: Arc::new(Location {
                file_folder: folder.clone(),
                children: folder.clone(),
                folder,
                open_files: vec![canonical.into()],
            }),
            macros_before: None,
            may_be_rewritten: false,
            may_be_dead: false,
            depth: 0,
        }
    }

    /// This context, narrowed to the configurations in which `condition` holds.
    pub(super) fn when(&self, condition: &CfgCondition) -> Self {
        Self {
            condition: self.condition.and(condition),
            local_condition: self.local_condition.and(condition),
            ..self.clone()
        }
    }

    /// The context of an item that has these attributes.
    pub(super) fn with(&self, attributes: &RustAttributes<'_>) -> Cow<'_, Self> {
        if attributes.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut context = self.when(&attributes.condition());
        let levels = attributes.lint_levels();
        if !levels.is_empty() {
            context.levels = self.levels.iter().cloned().chain(levels).collect();
        }
        if let Some(options) = attributes.intrinsic(self.intrinsic.as_deref()) {
            context.intrinsic = Some(Arc::new(options));
        }
        Cow::Owned(context)
    }

    pub(super) fn within(&self, container: Container) -> Self {
        Self { container, ..self.clone() }
    }

    /// The context for the members of a trait, or of an `impl`. `cursor` is at its generics.
    pub(super) fn among_members(&self, container: Container, mut cursor: TokenCursor<'_>) -> Self {
        Self { generics: Some(cursor.angles().into()), ..self.within(container) }
    }

    /// The context inside a new module or block.
    pub(super) fn entering(&self, scope: ScopeId, container: Container) -> Self {
        Self {
            scope,
            macro_use: None,
            local_condition: CfgCondition::TRUE,
            intrinsic: None,
            ..self.within(container)
        }
    }

    /// Notes a macro call whose expansion is read next, unless it is inside another.
    pub(super) fn enter_macro(&mut self, name: Option<Span>, arguments: &[Token]) {
        if self.call_site.is_some() {
            return;
        }
        self.whole_call = match (&name, arguments.last()) {
            (Some(name), Some(last)) => Some(name.to(&last.span)),
            _ => name.clone(),
        };
        self.call_site = name;
    }
}
