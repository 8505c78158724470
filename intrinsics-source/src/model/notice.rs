//! Source that may hold declarations but wasn't read.

use crate::{CfgCondition, Span, Unresolved, WrittenLevel};
use intrinsics_core::prose::Visible;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A warning that some source wasn't read. Displays as a message without its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// What happened.
    pub kind: NoticeKind,
    /// The `mod` or `include!`, or the first link name of an unreached file.
    pub span: Span,
    /// The configurations that it matters in.
    pub condition: CfgCondition,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, WrittenLevel)]>,
}

/// The sorts of [`Notice`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeKind {
    /// A file has link names of interest, but no module reaches it.
    UnreachedFile(PathBuf),
    /// The file of a module or an `include!` doesn't exist.
    MissingFile(PathBuf),
    /// A file includes itself, directly or not.
    CircularFile(PathBuf),
    /// The path of a module or an `include!` couldn't be worked out, for this reason.
    UnknownPath(Unresolved),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            NoticeKind::UnreachedFile(path) => {
                write!(f, "no module reaches {}, so its declarations were not read", path.visible())
            }
            NoticeKind::MissingFile(path) => {
                write!(f, "{} does not exist, so it was not read", path.visible())
            }
            NoticeKind::CircularFile(path) => write!(f, "{} includes itself", path.visible()),
            NoticeKind::UnknownPath(reason) => write!(f, "a file was not read: {reason}"),
        }
    }
}
