//! How `prepare` learns of the shims that only a procedural macro or a build script writes.
//!
//! It runs `cargo check` with a variable set, and the attribute notes each request in that folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::ShimRequest;
use crate::shims::Declared;

/// The variable that names the folder.
pub const RECORD_VARIABLE: &str = "LLVM_INTRINSICS_RECORD";

const FORMS: [Declared; 3] = [Declared::InCheckedBlock, Declared::Bodiless, Declared::WithFallback];

/// Notes a request, in a file that no other rustc writes to.
pub fn record(folder: &Path, declared: Declared, request: &ShimRequest) -> io::Result<()> {
    let path = folder.join(std::process::id().to_string());
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(format!("{declared:?}\n{request}\n\n").as_bytes())
}

/// All that was noted.
pub fn recorded(folder: &Path) -> io::Result<Vec<(Declared, ShimRequest)>> {
    let parse = |text: &str| {
        let (form, request) = text.split_once('\n')?;
        let declared = FORMS.into_iter().find(|it| format!("{it:?}") == form)?;
        Some((declared, ShimRequest::parse(request)?))
    };
    let mut all = Vec::new();
    for file in fs::read_dir(folder)? {
        all.extend(fs::read_to_string(file?.path())?.split("\n\n").filter_map(parse));
    }
    Ok(all)
}
