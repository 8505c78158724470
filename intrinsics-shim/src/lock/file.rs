//! Reading and writing the file, and the entries of each request in it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use intrinsics_core::Target;
use intrinsics_core::text::without_byte_order_mark;

use super::entry::LockEntry;
use super::error::{LockError, LockFault};
use super::version_1::{self, Review};
use crate::code::ShimCode;
use crate::request::ShimRequest;

/// The file's name. It stands beside `Cargo.toml`.
pub const LOCK_FILE: &str = "Intrinsics.lock";

/// Version 1 has the same syntax, but its code may have the faults that `version_1` looks for.
const VERSION: u32 = 2;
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
    is_version_1: bool,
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
        let text = without_byte_order_mark(text);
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
        let version = head.next().and_then(|line| line.strip_prefix("version ")?.parse().ok());
        match version {
            Some(later) if later > VERSION => return Err(LockFault::Later(later)),
            Some(1..=VERSION) if head.next().is_none() => {}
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
            Ok(Self { sections, is_version_1: version == Some(1) })
        } else {
            Err(damaged("it does not finish with `end`"))
        }
    }

    /// The file's text.
    pub fn text(&self) -> String {
        let version = if self.is_version_1 { 1 } else { VERSION };
        let mut text = format!("{HEADING}\nversion {version}\n\n");
        for (request, entries) in &self.sections {
            let section = format!("{request}\n\n{entries}");
            _ = write!(text, "{section}{CHECKSUM}{:016x}\n\n", checksum(&section));
        }
        text + "end\n"
    }

    /// Sets the entries of a request. Those that differ only in their targets become one.
    pub fn insert(&mut self, request: &ShimRequest, entries: Vec<LockEntry>) {
        let mut merged: Vec<LockEntry> = Vec::new();
        for entry in entries {
            match merged.iter_mut().find(|it| it.prepared == entry.prepared) {
                Some(known) => known.targets.extend(entry.targets),
                None => merged.push(entry),
            }
        }
        merged.iter_mut().for_each(|entry| entry.targets.sort());
        let mut texts: Vec<_> = merged.iter().map(LockEntry::to_string).collect();
        texts.sort();
        self.sections.insert(request.to_string(), texts.join("\n\n"));
    }

    /// Every request that it has entries for.
    pub fn requests(&self) -> impl Iterator<Item = ShimRequest> {
        self.sections.keys().filter_map(|text| ShimRequest::parse(text))
    }

    /// All entries of a request.
    pub fn entries(&self, request: &ShimRequest) -> Vec<LockEntry> {
        self.texts(request).filter_map(LockEntry::parse).collect()
    }

    /// Whether it has the request for any target.
    pub fn has(&self, request: &ShimRequest) -> bool {
        self.sections.contains_key(&request.to_string())
    }

    /// The entries of a request, one for each target, with whether it may be used as it is.
    pub fn reviewed_entries(&self, request: &ShimRequest) -> Vec<(LockEntry, Review)> {
        let mut reviewed = Vec::new();
        for LockEntry { targets, prepared } in self.entries(request) {
            for line in targets {
                let review = match (&prepared.code, Target::builtin(&line.triple)) {
                    (Ok(code), Some(target)) => self.review(request, code, &target),
                    (Ok(_), None) if self.is_version_1 => {
                        Review::Spoilt(format!("nothing is known of {}", line.triple))
                    }
                    _ => Review::Sound,
                };
                reviewed
                    .push((LockEntry { targets: vec![line], prepared: prepared.clone() }, review));
            }
        }
        reviewed
    }

    /// Takes over the entries that another file has for a request. It gives the targets for which it
    /// can't, as their entries must be made anew.
    pub fn take_over(&mut self, other: &Self, request: &ShimRequest) -> Vec<String> {
        let (mut entries, mut lost) = (Vec::new(), Vec::new());
        for (mut entry, review) in other.reviewed_entries(request) {
            match review {
                Review::Sound => {}
                Review::Mended(code) => entry.prepared.code = Ok(code),
                Review::Spoilt(_) => {
                    lost.push(entry.targets.swap_remove(0).triple);
                    continue;
                }
            }
            // Version 1 let an entry serve targets for which only its review showed it to be wrong.
            if other.is_version_1 {
                entry.targets[0].predicate = None;
            }
            entries.push(entry);
        }
        if !entries.is_empty() {
            self.insert(request, entries);
        }
        lost
    }

    /// Whether some code of the file may be used as it is on a target.
    pub(super) fn review(&self, request: &ShimRequest, code: &ShimCode, target: &Target) -> Review {
        if self.is_version_1 { version_1::review(request, code, target) } else { Review::Sound }
    }

    /// The text of each entry of a request.
    pub(super) fn texts(&self, request: &ShimRequest) -> impl Iterator<Item = &str> {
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
