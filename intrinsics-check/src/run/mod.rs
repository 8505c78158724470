//! What a run found, before it has a format. This module serves the command, and may change in any
//! release.
//!
//! A scan's diagnostics get their levels and fixes, and lose those that the baseline has. The
//! [`RunResults`] hold what is left.

mod causes;
mod collect;
mod fixing;
mod folding;
mod hints;
mod human;
mod judged;
mod results;
mod summary;
mod twins;

pub use self::causes::CauseRow;
pub use self::folding::Folded;
pub use self::human::HumanFormat;
pub(crate) use self::results::FindingActions;
pub use self::results::RunResults;
