//! The identity of a crate.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Tells crates apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitId(usize);

impl UnitId {
    /// The built-in description of `core` and `std`.
    pub(crate) const LIBRARY: Self = Self(0);

    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
