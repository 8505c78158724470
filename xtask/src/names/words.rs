//! What the readers of C and of Rust share.

use std::collections::{BTreeMap, BTreeSet};

/// Each name, with the link names that it stands for.
pub(super) type LinkNamesByName = BTreeMap<String, BTreeSet<String>>;

/// The identifiers and numbers in a piece of source.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}
