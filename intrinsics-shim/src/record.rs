//! How `prepare` learns of the shims that only a procedural macro or a build script writes.
//!
//! It runs `cargo check` with a variable set, and the attribute notes each request in that folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use intrinsics_core::forms::Width;

use crate::request::ShimRequest;
use crate::rules::Declared;

/// The variable that names the folder.
pub const RECORD_VARIABLE: &str = "LLVM_INTRINSICS_RECORD";

/// What the attribute notes of one declaration.
pub struct Recorded {
    /// How it is declared.
    pub declared: Declared,
    /// What it asks for.
    pub request: ShimRequest,
    /// What the names of its types tell.
    pub widths: Vec<Width>,
}

impl Recorded {
    /// Adds it to the folder, in a file that no other rustc writes to.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(std::process::id().to_string());
        let mut file = File::options().create(true).append(true).open(path)?;
        let word = |width: &Width| match width {
            Width::Scalar => " 0".to_owned(),
            Width::Vector(bits) => format!(" {bits}"),
            Width::Unknown => " ?".to_owned(),
        };
        let widths: String = self.widths.iter().map(word).collect();
        file.write_all(format!("{:?}{widths}\n{}\n\n", self.declared, self.request).as_bytes())
    }

    /// Reads all that was written to a folder.
    pub fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let mut all = Vec::new();
        for file in fs::read_dir(folder)? {
            all.extend(fs::read_to_string(file?.path())?.split("\n\n").filter_map(Self::parse));
        }
        Ok(all)
    }

    fn parse(text: &str) -> Option<Self> {
        let (head, request) = text.split_once('\n')?;
        let mut words = head.split(' ');
        let declared = match words.next()? {
            "InCheckedBlock" => Declared::InCheckedBlock,
            "OutsideBlock" => Declared::OutsideBlock,
            "WithFallback" => Declared::WithFallback,
            _ => return None,
        };
        let width = |word: &str| match word.parse() {
            Ok(0) => Width::Scalar,
            Ok(bits) => Width::Vector(bits),
            Err(_) => Width::Unknown,
        };
        let widths = words.map(width).collect();
        Some(Self { declared, request: ShimRequest::parse(request)?, widths })
    }
}
