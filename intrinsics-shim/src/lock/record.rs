//! How `prepare` learns of the shims that only a procedural macro or a build script writes.
//!
//! It runs `cargo check` with a variable set, and the attribute notes each request in that folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::ShimRequest;
use crate::rules::Declared;
use intrinsics_core::forms::Width;

/// The variable that names the folder.
pub const RECORD_VARIABLE: &str = "LLVM_INTRINSICS_RECORD";

const FORMS: [Declared; 3] = [Declared::InCheckedBlock, Declared::Bodiless, Declared::WithFallback];

/// Notes a request, in a file that no other rustc writes to.
pub fn record(
    folder: &Path,
    declared: Declared,
    request: &ShimRequest,
    widths: &[Width],
) -> io::Result<()> {
    let path = folder.join(std::process::id().to_string());
    let mut file = File::options().create(true).append(true).open(path)?;
    let word = |width: &Width| match width {
        Width::Scalar => " 0".to_owned(),
        Width::Vector(bits) => format!(" {bits}"),
        Width::Unknown => " ?".to_owned(),
    };
    let widths: String = widths.iter().map(word).collect();
    file.write_all(format!("{declared:?}{widths}\n{request}\n\n").as_bytes())
}

/// All that was noted.
pub fn recorded(folder: &Path) -> io::Result<Vec<(Declared, ShimRequest, Vec<Width>)>> {
    let parse = |text: &str| {
        let (head, request) = text.split_once('\n')?;
        let mut words = head.split(' ');
        let form = words.next()?;
        let declared = FORMS.into_iter().find(|it| format!("{it:?}") == form)?;
        let width = |word: &str| match word.parse() {
            Ok(0) => Width::Scalar,
            Ok(bits) => Width::Vector(bits),
            Err(_) => Width::Unknown,
        };
        Some((declared, ShimRequest::parse(request)?, words.map(width).collect()))
    };
    let mut all = Vec::new();
    for file in fs::read_dir(folder)? {
        all.extend(fs::read_to_string(file?.path())?.split("\n\n").filter_map(parse));
    }
    Ok(all)
}
