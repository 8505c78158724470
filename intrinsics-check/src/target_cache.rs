//! What a rustc says of its built-in targets. Asking takes two runs of it, so the answers are kept on disk.

use std::fs;
use std::io::Write;

use anyhow::Result;
use intrinsics_core::Target;
use intrinsics_core::toolchain::{Toolchain, read_description};
use intrinsics_rules::StableHash;
use tempfile::NamedTempFile;

use crate::paths::cache_folder;

pub(crate) fn described(rustc: &Toolchain, triple: &str) -> Result<Target> {
    let name = format!("targets-{:016x}", StableHash::of(rustc.identity.as_bytes()).value());
    let folder = cache_folder().map(|cache| cache.join(name));
    let kept = folder.as_ref().and_then(|folder| fs::read_to_string(folder.join(triple)).ok());
    if let Some(target) = kept.and_then(|text| read_description(triple, &text).ok()) {
        return Ok(target);
    }
    let description = rustc.description(triple)?;
    let keep = |folder: std::path::PathBuf| -> Result<()> {
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(description.as_bytes())?;
        Ok(file.persist(folder.join(triple)).map(drop)?)
    };
    // A cache that can't be written costs only time.
    _ = folder.map(keep);
    Ok(read_description(triple, &description)?)
}
