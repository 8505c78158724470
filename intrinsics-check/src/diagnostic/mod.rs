//! The one form that a finding has on its way to the output. This module serves the command, and may
//! change in any release.
//!
//! The check of source, a file of IR and a build each give [`Diagnostic`]s. Levels, fixes, the
//! baseline and every format then work on those alone.

mod content;
mod crate_info;
mod expansion;
mod occurrence;
mod placed;
mod suggestion;

pub use intrinsics_source::Span;

pub use self::content::{Content, Label};
pub use self::crate_info::CrateInfo;
pub(crate) use self::expansion::Expansion;
pub(crate) use self::occurrence::{FindingIdentity, Occurrence};
pub use self::placed::Diagnostic;
pub use self::suggestion::{Replacement, Suggestion};
pub use crate::generated::Generated;
