//! The `Intrinsics.lock` of the package that is being compiled.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use intrinsics_shim::{LOCK_FILE, Lock, LockError};
use proc_macro2::TokenStream;
use quote::quote;

/// What tells one version of the file from another.
#[derive(PartialEq, Eq)]
struct Stamp {
    folder: PathBuf,
    modified: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    /// `None` if the package has no such file.
    fn current() -> Option<Self> {
        let folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
        let file = folder.join(LOCK_FILE).metadata().ok()?;
        Some(Self { folder, modified: file.modified().ok(), length: file.len() })
    }
}

pub(super) fn exists() -> bool {
    Stamp::current().is_some()
}

/// The file's contents, if the package has one.
pub(super) fn read() -> Result<Option<Arc<Lock>>, LockError> {
    // An editor keeps the macro loaded for many packages, and while their files change.
    static LAST: Mutex<Option<(Stamp, Arc<Lock>)>> = Mutex::new(None);
    let Some(stamp) = Stamp::current() else { return Ok(None) };
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.as_ref().is_none_or(|(known, _)| *known != stamp) {
        *last = Lock::read(&stamp.folder)?.map(|lock| (stamp, Arc::new(lock)));
    }
    Ok(last.as_ref().map(|(_, lock)| Arc::clone(lock)))
}

/// An item that has cargo build the crate again when the file changes. One in a crate is enough.
pub(crate) fn dependency() -> Option<TokenStream> {
    static IS_NOTED: AtomicBool = AtomicBool::new(false);
    if IS_NOTED.load(Ordering::Relaxed) || !exists() {
        return None;
    }
    IS_NOTED.store(true, Ordering::Relaxed);
    let path = quote!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/", #LOCK_FILE));
    Some(quote!(
        const _: () = _ = ::core::include_bytes!(#path);
    ))
}
