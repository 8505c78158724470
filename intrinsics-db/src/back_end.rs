//! The features and processors of LLVM's back ends.

use crate::sheet::{Sheet, sheet};

static SUBTARGETS: Sheet = sheet!("subtargets");

/// A back end, as one release has it. All names are LLVM's, and each list includes what its
/// members imply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BackEnd {
    name: &'static str,
    major: u32,
}

impl BackEnd {
    /// The one whose intrinsics start with `llvm.FAMILY.`, if it is on record.
    pub fn of(family: &str) -> Option<Self> {
        let row = SUBTARGETS.rows_of(family).next()?;
        Some(Self { name: row.name, major: row.releases.first })
    }

    /// The release that the facts are from.
    pub fn major(self) -> u32 {
        self.major
    }

    /// A feature and those that it implies.
    pub fn feature(self, name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        self.list("feature", name)
    }

    /// The features of a processor.
    pub fn cpu(self, name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        self.list("cpu", name)
    }

    /// The features that a triple brings with it.
    pub fn triple(self, name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        self.list("triple", name)
    }

    /// Whether a feature chooses a mode or takes something away, as `soft-float` does.
    pub fn is_mode(self, feature: &str) -> bool {
        self.list("mode", feature).is_some()
    }

    /// Every processor, by name.
    pub fn cpus(self) -> impl Iterator<Item = &'static str> {
        self.names(" cpu ")
    }

    /// Every feature, by name.
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        self.names(" feature ")
    }

    fn names(self, kind: &str) -> impl Iterator<Item = &'static str> {
        let rows = SUBTARGETS.rows_extending(self.name);
        rows.filter_map(move |row| row.name[self.name.len()..].strip_prefix(kind))
    }

    fn list(self, kind: &str, name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
        let row = SUBTARGETS.rows_of(&[self.name, kind, name].join(" ")).next()?;
        Some(row.value.split(' ').filter(|name| *name != "-"))
    }
}
