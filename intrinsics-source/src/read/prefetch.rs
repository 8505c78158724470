//! Tokenising the files of modules on another thread, before the reader gets to them.

use crate::syntax::{Token, TokenCursor, tokenize};
use crate::unit_id::UnitId;
use crate::{ReadError, SourceFile};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

/// At most this many bytes are read ahead, because the token limit doesn't count them yet.
const MAX_BYTES: u64 = 24 << 20;

type Loaded = Result<(Arc<SourceFile>, Vec<Token>), ReadError>;

enum Slot {
    Wanted(PathBuf),
    Ready(Loaded),
    Taken,
}

pub(super) struct Prefetcher {
    unit: UnitId,
    requests: Sender<Arc<Mutex<Slot>>>,
    slots: HashMap<PathBuf, Arc<Mutex<Slot>>>,
    bytes: u64,
}

impl Prefetcher {
    /// Also returns the loop for the other thread to run. The loop ends when the prefetcher is
    /// dropped.
    pub(super) fn new(unit: UnitId) -> (Self, impl FnOnce()) {
        let (requests, received) = mpsc::channel::<Arc<Mutex<Slot>>>();
        let serve = move || {
            for slot in received {
                let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
                if let Slot::Wanted(path) = &*slot {
                    *slot = Slot::Ready(load(path, unit));
                }
            }
        };
        (Self { unit, requests, slots: HashMap::default(), bytes: 0 }, serve)
    }

    /// Asks for the usual file of each `mod name;` among `tokens`.
    pub(super) fn request_modules(&mut self, tokens: &[Token], folder: &Path) {
        let mut cursor = TokenCursor::new(tokens);
        while let Some([token, ..]) = cursor.tree() {
            if token.is("mod")
                && let Some(name) = cursor.ident()
                && cursor.at(";")
            {
                self.request(folder.join(name).with_extension("rs"));
                self.request(folder.join(name).join("mod.rs"));
            }
        }
    }

    /// The file and its tokens. If the other thread has not begun with it, this one reads it.
    pub(super) fn take(&mut self, path: &Path) -> Loaded {
        if let Some(slot) = self.slots.remove(path) {
            let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
            if let Slot::Ready(loaded) = std::mem::replace(&mut *slot, Slot::Taken) {
                return loaded;
            }
        }
        load(path, self.unit)
    }

    fn request(&mut self, path: PathBuf) {
        let Some(file) = path.metadata().ok().filter(|it| it.is_file()) else { return };
        self.bytes += file.len();
        if self.bytes <= MAX_BYTES {
            let slot = Arc::new(Mutex::new(Slot::Wanted(path.clone())));
            _ = self.requests.send(slot.clone());
            self.slots.insert(path, slot);
        }
    }
}

fn load(path: &Path, unit: UnitId) -> Loaded {
    let file = SourceFile::read(path, unit)?;
    tokenize(&file).map(|tokens| (file, tokens))
}
