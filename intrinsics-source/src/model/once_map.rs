//! A map that fills each entry once, through a shared reference.

use crate::cfg::digest;
use std::sync::OnceLock;

/// A search tree that only grows, so its values can be borrowed while others are added.
pub(super) struct OnceMap<V> {
    root: OnceLock<Box<Entry<V>>>,
}

struct Entry<V> {
    key: String,
    value: OnceLock<V>,
    children: [OnceLock<Box<Entry<V>>>; 2],
}

impl<V> OnceMap<V> {
    pub(super) fn new() -> Self {
        Self { root: OnceLock::new() }
    }

    pub(super) fn get_or_init(&self, key: &str, init: impl FnOnce() -> V) -> &V {
        let new_entry = || {
            Box::new(Entry {
                key: key.to_owned(),
                value: OnceLock::new(),
                children: Default::default(),
            })
        };
        let mut route = digest(key);
        let mut entry = self.root.get_or_init(new_entry);
        while entry.key != key {
            entry = entry.children[usize::from(route & 1 == 1)].get_or_init(new_entry);
            route = route.rotate_right(1);
        }
        entry.value.get_or_init(init)
    }

    /// The values that have been filled in so far.
    pub(super) fn values(&self) -> impl Iterator<Item = &V> {
        let mut pending = Vec::from_iter(self.root.get());
        let entries = std::iter::from_fn(move || {
            let entry = pending.pop()?;
            pending.extend(entry.children.iter().filter_map(OnceLock::get));
            Some(entry)
        });
        entries.filter_map(|entry| entry.value.get())
    }
}
