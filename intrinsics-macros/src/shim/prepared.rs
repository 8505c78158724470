//! A shim's code, from the package's `Intrinsics.lock`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use intrinsics_core::{EnabledFeatures, Report};
use intrinsics_shim::{LOCK_FILE, Lock, LockError, Prepared, ShimCode, ShimRequest};
use proc_macro2::TokenStream;
use quote::quote;

use super::source::Obstacle;
use crate::invocation::Invocation;

type Read = Result<Arc<Lock>, LockError>;

/// The file of the package that is being compiled, if it has one.
pub(super) fn lock() -> Option<Read> {
    type Stamp = (PathBuf, Option<SystemTime>, u64);
    // An editor keeps the macro loaded for many packages, and while their files change.
    static LAST: Mutex<Option<(Stamp, Read)>> = Mutex::new(None);
    let folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
    let file = Path::new(&folder).join(LOCK_FILE).metadata().ok()?;
    let stamp = (folder, file.modified().ok(), file.len());
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.as_ref().is_none_or(|(known, _)| *known != stamp) {
        *last = Lock::read(&stamp.0).transpose().map(|read| (stamp, read.map(Arc::new)));
    }
    last.as_ref().map(|(_, read)| read.clone())
}

/// An item that has cargo build the crate again when the file changes. One in a crate is enough.
pub(crate) fn dependency() -> Option<TokenStream> {
    static IS_NOTED: AtomicBool = AtomicBool::new(false);
    (!IS_NOTED.load(Ordering::Relaxed) && lock().is_some()).then(|| {
        IS_NOTED.store(true, Ordering::Relaxed);
        let path = quote!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/", #LOCK_FILE));
        quote!(
            const _: () = _ = ::core::include_bytes!(#path);
        )
    })
}

pub(super) fn code(
    entries: &[Prepared],
    invocation: &Invocation<'_>,
    request: &ShimRequest,
    form: &Report,
) -> Option<Result<ShimCode, Obstacle>> {
    let signature = form.written_signature()?.to_string();
    let mut code = match &entries.iter().find(|it| it.signature == signature)?.code {
        Ok(code) => code.clone(),
        Err(reason) => return Some(Err(Obstacle::Unsupported(reason.clone()))),
    };
    // As with LLVM at hand, a feature that the whole build has is not asked of the callers.
    code.features.retain(|name| {
        request.features.contains(name) || !invocation.features().any(|it| it == name)
    });
    if code.linked.is_some() {
        let (flags, target) = (invocation.gpu_flags(), &invocation.target);
        let enabled =
            EnabledFeatures::new(target, form.llvm, flags.cpu.as_deref(), &flags.settings());
        let enabled = enabled.with(request.features.iter().map(String::as_str));
        if let Some(missing) = request.intrinsics().iter().find_map(|it| enabled.missing_for(it)) {
            return Some(Err(Obstacle::Unsupported(format!("it needs {missing}"))));
        }
    }
    Some(Ok(code))
}
