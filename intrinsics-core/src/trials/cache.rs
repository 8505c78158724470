//! The outcomes of earlier trials.
//!
//! There is one file for each libLLVM or `llc`, to which runs only append. Each line has a checksum,
//! so a line that is damaged, or that two runs wrote at once, is merely tried again.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use intrinsics_ir::LlvmMessage;
use intrinsics_llvm::{Failure, FailureKind};
use intrinsics_rules::StableHash;

/// Each kind of failure. A line of the file has its name, as `Debug` prints it.
const KINDS: [FailureKind; 5] = [
    FailureKind::Invalid,
    FailureKind::Error,
    FailureKind::Ignored,
    FailureKind::Crash,
    FailureKind::Hang,
];

/// A file that outgrows this is started again, since every run reads all of it. It has room for
/// 250,000 trials, as a crate that matches on each value of its immediates needs some 70,000.
const MOST_BYTES: usize = 16 << 20;

/// Whether a trial compiles.
pub(super) type TrialOutcome = Result<(), Failure>;

/// The hash of all that LLVM is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TrialKey(u128);

impl TrialKey {
    pub(super) fn of(input: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        let high = hasher.finish();
        input.hash(&mut hasher);
        Self(u128::from(high) << 64 | u128::from(hasher.finish()))
    }
}

#[derive(Default)]
pub(super) struct TrialCache {
    file: Option<PathBuf>,
    known: HashMap<TrialKey, TrialOutcome>,
    unsaved: String,
}

impl TrialCache {
    pub(super) fn open(folder: &Path, library: &Path) -> Self {
        // Two builds of one version may differ in their patches and back ends.
        let Ok(metadata) = library.metadata() else { return Self::default() };
        let TrialKey(identity) = TrialKey::of((library, metadata.len(), metadata.modified().ok()));
        let file = folder.join(format!("trials-{identity:032x}"));
        let bytes = fs::read(&file).unwrap_or_default();
        if bytes.len() > MOST_BYTES {
            _ = fs::remove_file(&file);
            return Self { file: Some(file), ..Self::default() };
        }
        let known = String::from_utf8_lossy(&bytes).lines().filter_map(parse).collect();
        Self { file: Some(file), known, unsaved: String::new() }
    }

    pub(super) fn get(&self, key: TrialKey) -> Option<TrialOutcome> {
        self.known.get(&key).cloned()
    }

    /// A failure's reason is one line.
    pub(super) fn insert(&mut self, key: TrialKey, outcome: TrialOutcome) {
        let entry = match &outcome {
            Ok(()) => format!("{:x}", key.0),
            Err(Failure { kind, message }) => format!("{:x} {kind:?} {message}", key.0),
        };
        // The newline comes first, to end any line that a killed run left unfinished.
        self.unsaved += &format!("\n{:x} {entry}", checksum(&entry));
        self.known.insert(key, outcome);
    }

    /// A cache that can't be written costs only time.
    pub(super) fn save(&mut self) {
        let lines = std::mem::take(&mut self.unsaved);
        if let Some(file) = self.file.as_ref().filter(|_| !lines.is_empty()) {
            _ = file.parent().map(fs::create_dir_all);
            let opened = OpenOptions::new().create(true).append(true).open(file);
            _ = opened.and_then(|mut file| file.write_all(lines.as_bytes()));
        }
    }
}

fn checksum(entry: &str) -> u64 {
    StableHash::of(entry.as_bytes()).value()
}

fn parse(line: &str) -> Option<(TrialKey, TrialOutcome)> {
    let (sum, entry) = line.split_once(' ')?;
    if u64::from_str_radix(sum, 16) != Ok(checksum(entry)) {
        return None;
    }
    let mut fields = entry.splitn(3, ' ');
    let key = TrialKey(u128::from_str_radix(fields.next()?, 16).ok()?);
    let Some(name) = fields.next() else { return Some((key, Ok(()))) };
    let kind = KINDS.into_iter().find(|kind| format!("{kind:?}") == name)?;
    Some((key, Err(Failure { kind, message: LlvmMessage::new(fields.next()?) })))
}
