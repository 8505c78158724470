//! What `list` and `diff` print. This module serves the command, and may change in any release.

mod difference;
mod effects;
mod impact;
mod releases;
mod rows;

pub use self::difference::Difference;
pub use self::effects::{CrateEffect, EffectSide};
pub use self::impact::Impact;
pub use self::releases::{ChangeKind, IntrinsicChange};
pub use self::rows::{DeclarationRow, OnTargets};
