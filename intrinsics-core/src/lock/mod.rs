//! `Intrinsics.lock`, which holds a package's shims, so that building it needs no LLVM.
//!
//! The file has a section for each [`ShimRequest`]: the request, its entries and a checksum, with an
//! empty line between them. docs/publishing.md shows one.

mod entry;
mod error;
mod record;
mod request;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

pub use self::entry::{Entry, LINKED_SYMBOLS, Linked, Prepared, ShimCode, Slow};
pub use self::error::{LockError, LockFault};
pub use self::record::{RECORD_VARIABLE, record, recorded};
pub use self::request::ShimRequest;

/// The file's name. It stands beside `Cargo.toml`.
pub const LOCK_FILE: &str = "Intrinsics.lock";

const VERSION: u32 = 1;
const HEADING: &str =
    "# Written by `cargo intrinsics prepare`. Publish it with the crate, and don't edit it.";
const CHECKSUM: &str = "\n\nchecksum ";
const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];

/// The contents of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    /// The text of each request, and that of its entries. The macro is not optimised, so it parses
    /// only what it uses.
    sections: BTreeMap<String, String>,
}

impl Lock {
    /// The file in a package's folder, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>, LockError> {
        let path = folder.join(LOCK_FILE);
        let parsed = match fs::read_to_string(&path) {
            Ok(text) => Self::parse(&text),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound => return Ok(None),
                io::ErrorKind::InvalidData => Err(LockFault::Damaged("it is not UTF-8".to_owned())),
                _ => Err(LockFault::Unreadable(error.to_string())),
            },
        };
        parsed.map(Some).map_err(|fault| LockError { path, fault })
    }

    /// Reads the file's text, with any line endings.
    pub fn parse(text: &str) -> Result<Self, LockFault> {
        let text = text.trim_start_matches('\u{feff}');
        let unix = text.contains('\r').then(|| text.replace("\r\n", "\n"));
        let text = unix.as_deref().unwrap_or(text);
        Self::parse_sections(text).map_err(|fault| {
            let is_marker = |line: &str| CONFLICT_MARKERS.iter().any(|it| line.starts_with(it));
            text.lines().position(is_marker).map_or(fault, |index| LockFault::Conflict(index + 1))
        })
    }

    fn parse_sections(text: &str) -> Result<Self, LockFault> {
        let damaged = |cause: &str| LockFault::Damaged(cause.to_owned());
        let (head, mut rest) = text.split_once("\n\n").unwrap_or((text, ""));
        let mut head = head.lines().filter(|line| !line.starts_with('#'));
        match head.next().and_then(|line| line.strip_prefix("version ")?.parse().ok()) {
            Some(later) if later > VERSION => return Err(LockFault::Later(later)),
            Some(VERSION) if head.next().is_none() => {}
            _ => return Err(damaged("it does not start with its version")),
        }
        let mut sections = BTreeMap::new();
        while let Some((section, after)) = rest.split_once(CHECKSUM) {
            let (written, after) = after.split_once("\n\n").unwrap_or((after, ""));
            let (request, entries) = section.split_once("\n\n").unwrap_or((section, ""));
            if u64::from_str_radix(written, 16) != Ok(checksum(section)) {
                let line = text[..text.len() - rest.len()].lines().count() + 1;
                return Err(damaged(&format!(
                    "the shim at line {line} does not match its checksum"
                )));
            }
            if sections.insert(request.to_owned(), entries.to_owned()).is_some() {
                return Err(damaged("it has one shim twice"));
            }
            rest = after;
        }
        if rest.trim_end() == "end" {
            Ok(Self { sections })
        } else {
            Err(damaged("it does not finish with `end`"))
        }
    }

    /// The file's text.
    pub fn text(&self) -> String {
        let mut text = format!("{HEADING}\nversion {VERSION}\n\n");
        for (request, entries) in &self.sections {
            let section = format!("{request}\n\n{entries}");
            _ = write!(text, "{section}{CHECKSUM}{:016x}\n\n", checksum(&section));
        }
        text + "end\n"
    }

    /// Sets the entries of a request. Those that differ only in their targets become one.
    pub fn insert(&mut self, request: &ShimRequest, entries: Vec<Entry>) {
        let mut merged: Vec<Entry> = Vec::new();
        for entry in entries {
            match merged.iter_mut().find(|it| it.prepared == entry.prepared) {
                Some(known) => known.targets.extend(entry.targets),
                None => merged.push(entry),
            }
        }
        merged.iter_mut().for_each(|entry| entry.targets.sort());
        let mut texts: Vec<_> = merged.iter().map(Entry::to_string).collect();
        texts.sort();
        self.sections.insert(request.to_string(), texts.join("\n\n"));
    }

    /// Every request that it has entries for.
    pub fn requests(&self) -> impl Iterator<Item = ShimRequest> {
        self.sections.keys().filter_map(|text| ShimRequest::parse(text))
    }

    /// All entries of a request.
    pub fn entries(&self, request: &ShimRequest) -> Vec<Entry> {
        self.texts(request).filter_map(Entry::parse).collect()
    }

    /// Whether it has the request for any target.
    pub fn has(&self, request: &ShimRequest) -> bool {
        self.sections.contains_key(&request.to_string())
    }

    /// What serves a build, for each form of the intrinsic: the entries of its own triple, or else
    /// those whose code means the same on it. `is_set` tells whether it has a `cfg` option.
    pub fn serving(
        &self,
        request: &ShimRequest,
        triple: &str,
        is_set: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<Prepared> {
        let among = |triple: Option<&str>| -> Vec<_> {
            let texts = self.texts(request).filter(|text| entry::serves(text, triple, is_set));
            texts.filter_map(Entry::parse).map(|entry| entry.prepared).collect()
        };
        Some(among(Some(triple))).filter(|own| !own.is_empty()).unwrap_or_else(|| among(None))
    }

    fn texts(&self, request: &ShimRequest) -> impl Iterator<Item = &str> {
        self.sections.get(&request.to_string()).into_iter().flat_map(|text| text.split("\n\n"))
    }
}

/// It guards against edits and bad merges, not against malice: the file is part of the source.
fn checksum(text: &str) -> u64 {
    let (mut words, rest) = text.as_bytes().as_chunks::<16>();
    let mut last = [0; 16];
    last[..rest.len()].copy_from_slice(rest);
    let mut sum = u128::from_le_bytes(last) ^ text.len() as u128;
    // A slice pattern is quick even in a build that is not optimised.
    while let [word, later @ ..] = words {
        sum = sum.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        (sum, words) = (sum ^ (sum >> 64) ^ u128::from_le_bytes(*word), later);
    }
    (sum ^ (sum >> 64).wrapping_mul(0x9e37_79b9_7f4a_7c15)) as u64
}

/// Each line's first word, and the rest of it.
fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split('\n').map(|line| line.split_once(' ').unwrap_or((line, "")))
}
