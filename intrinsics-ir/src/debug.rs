//! Debug information: where in the source an instruction or a function comes from.
//!
//! A node that is missing, or that can't be read, gives `None`. No line is ever taken from another.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::lexer::unescape;
use crate::metadata::MetadataNode;
use crate::module::IrModule;
use crate::node_ref::NodeRef;
use crate::value::IrValue;

/// Scopes and inlined calls nest no deeper than this, unless they form a circle.
const MAX_CHAIN: usize = 1024;

/// A `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugLocation<'a> {
    /// The optimiser gives no line to an instruction that it made of several.
    pub line: Option<NonZeroU32>,
    /// In bytes from 1, if it is known.
    pub column: Option<NonZeroU32>,
    /// The block or the function that it is in.
    pub scope: NodeRef<'a>,
    /// The location of the call through which it was inlined.
    pub inlined_at: Option<NodeRef<'a>>,
}

/// A function, a block, a namespace or a type of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugScope<'a> {
    /// Whether it is a function, which is a `DISubprogram`.
    pub is_function: bool,
    /// Its name in the source, with escapes. A block has none.
    pub name: Option<&'a str>,
    /// Its file, for [`IrModule::file`].
    pub file: Option<NodeRef<'a>>,
    /// The line on which it starts.
    pub line: Option<NonZeroU32>,
    /// The scope around it.
    pub parent: Option<NodeRef<'a>>,
}

impl<'a> IrModule<'a> {
    /// The location that the `!dbg` of an instruction names.
    pub fn location(&self, node: NodeRef<'a>) -> Option<DebugLocation<'a>> {
        let node = self.node(node)?.ok().filter(|it| it.is("DILocation"))?;
        Some(DebugLocation {
            line: positive(&node, "line"),
            column: positive(&node, "column"),
            scope: link(&node, "scope")?,
            inlined_at: link(&node, "inlinedAt"),
        })
    }

    /// A location, and then that of each call through which it was inlined.
    pub fn inlined_locations(&self, node: NodeRef<'a>) -> impl Iterator<Item = DebugLocation<'a>> {
        std::iter::successors(self.location(node), |it| self.location(it.inlined_at?))
            .take(MAX_CHAIN)
    }

    /// The scope that a location, another scope or the `!dbg` of a function names.
    pub fn scope(&self, node: NodeRef<'a>) -> Option<DebugScope<'a>> {
        let node = self.node(node)?.ok()?;
        Some(DebugScope {
            is_function: node.is("DISubprogram"),
            name: string(&node, "name"),
            file: link(&node, "file"),
            line: positive(&node, "line"),
            parent: link(&node, "scope"),
        })
    }

    /// A scope, and then each of those around it.
    pub fn enclosing_scopes(&self, node: NodeRef<'a>) -> impl Iterator<Item = DebugScope<'a>> {
        std::iter::successors(self.scope(node), |it| self.scope(it.parent?)).take(MAX_CHAIN)
    }

    /// The path of a `DIFile`.
    pub fn file(&self, node: NodeRef<'a>) -> Option<PathBuf> {
        let node = self.node(node)?.ok()?;
        let folder = PathBuf::from(unescape(string(&node, "directory")?));
        Some(folder.join(unescape(string(&node, "filename")?)))
    }

    /// Whether the debug information says that some of the module was compiled without optimisation.
    pub fn has_unoptimised_unit(&self) -> bool {
        let mut units = self.nodes_named("llvm.dbg.cu").filter_map(|it| self.node(it)?.ok());
        units.any(|unit| unit.field("isOptimized") == Some(&IrValue::Bool(false)))
    }
}

/// The number in a field. Debug information writes 0 for a line or a column that is not known.
fn positive(node: &MetadataNode<'_>, field: &str) -> Option<NonZeroU32> {
    NonZeroU32::new(node.field(field)?.integer()?.try_into().ok()?)
}

fn link<'a>(node: &MetadataNode<'a>, field: &str) -> Option<NodeRef<'a>> {
    match node.field(field)? {
        IrValue::Node(linked) => Some(*linked),
        _ => None,
    }
}

fn string<'a>(node: &MetadataNode<'a>, field: &str) -> Option<&'a str> {
    match node.field(field)? {
        IrValue::MetadataString(text) => Some(text),
        _ => None,
    }
}
