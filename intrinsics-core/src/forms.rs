//! The signatures that a function with the attribute may have, for a caller that knows only its tokens.

pub use crate::check::cases::{Case, Signatures};
pub use crate::check::masks::Width;
pub use crate::verdict::{Followed, Written};
