//! Why a macro call has no expansion.

use crate::limits::Limit;

pub(crate) enum ExpandError {
    /// The call is wrong. The text follows the macro's name in a message.
    Invalid(&'static str),
    Limit(Limit),
}

impl From<Limit> for ExpandError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
