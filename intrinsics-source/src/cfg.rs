//! What is known about the configuration of one target.

use std::fmt;
use std::hash::{BuildHasher, Hash};

/// The `cfg` options of one target. An option is set, unset or unknown. Closing a key makes its
/// other values unset. The default knows only that `doc` is unset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cfg {
    // Options are kept as sorted digests, because every declaration is tested against hundreds of
    // targets.
    set: Vec<u64>,
    unset: Vec<u64>,
    closed: Vec<u64>,
    digest: u64,
}

impl Cfg {
    /// A configuration in which everything but `doc` may hold.
    pub fn new() -> Self {
        let mut cfg = Self { set: Vec::new(), unset: Vec::new(), closed: Vec::new(), digest: 0 };
        cfg.close("doc");
        cfg
    }

    /// Records that `key` or `key = "value"` holds.
    pub fn set(&mut self, key: &str, value: Option<&str>) -> &mut Self {
        let option = digest((key, value));
        if insert(&mut self.set, option) {
            self.digest ^= option;
        }
        self
    }

    /// Records that `key` or `key = "value"` does not hold, even if it was [`set`](Self::set).
    pub fn unset(&mut self, key: &str, value: Option<&str>) -> &mut Self {
        let option = digest((key, value));
        if insert(&mut self.unset, option) {
            // The rotation tells an unset option from a set one.
            self.digest ^= option.rotate_left(1);
        }
        self
    }

    /// Records that `key`, alone or with any value, holds only where it is [`set`](Self::set).
    pub fn close(&mut self, key: &str) -> &mut Self {
        let key = digest(key);
        if insert(&mut self.closed, key) {
            self.digest ^= key;
        }
        self
    }

    /// Whether it is known if `key` or `key = "value"` holds.
    pub fn decides(&self, key: &str, value: Option<&str>) -> bool {
        self.value(&Atom::new(key, value)).is_some()
    }

    /// Whether an option holds, or `None` if that is unknown.
    pub(crate) fn value(&self, atom: &Atom) -> Option<bool> {
        if self.unset.binary_search(&atom.digest).is_ok() {
            return Some(false);
        }
        if self.set.binary_search(&atom.digest).is_ok() {
            return Some(true);
        }
        self.closed.binary_search(&atom.key_digest).is_ok().then_some(false)
    }

    /// A hash of the whole configuration, which caches use as a key.
    pub(crate) fn digest(&self) -> u64 {
        self.digest
    }
}

impl Default for Cfg {
    fn default() -> Self {
        Self::new()
    }
}

/// Returns whether the entry is new.
fn insert(sorted: &mut Vec<u64>, entry: u64) -> bool {
    let Err(index) = sorted.binary_search(&entry) else { return false };
    sorted.insert(index, entry);
    true
}

fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// One option that a condition tests.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Atom {
    digest: u64,
    key_digest: u64,
    pub(crate) key: String,
    pub(crate) value: Option<String>,
}

impl Atom {
    pub(crate) fn new(key: &str, value: Option<&str>) -> Self {
        Self {
            digest: digest((key, value)),
            key_digest: digest(key),
            key: key.to_owned(),
            value: value.map(str::to_owned),
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} = {value:?}", self.key),
            None => f.write_str(&self.key),
        }
    }
}
