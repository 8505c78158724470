//! What a GPU crate's build script tells the attribute about the shims that it has archived.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fmt, fs};

use crate::lock::LINKED_SYMBOLS;

/// The crate types for which rustc runs no linker.
const ARCHIVES: [&str; 3] = ["lib", "rlib", "staticlib"];

/// For each shim's symbol, whether the archive defines it, or else why not. Its text is the file
/// that [`LINKED_SYMBOLS`] names, whose stem is the name of the archive.
#[derive(Debug, Default)]
pub struct LinkedSymbols(BTreeMap<String, Result<(), String>>);

impl LinkedSymbols {
    /// Notes what became of a symbol. Once it is defined, it stays so.
    pub fn insert(&mut self, symbol: String, outcome: Result<(), String>) {
        if !self.is_defined(&symbol) {
            self.0.insert(symbol, outcome);
        }
    }

    /// Whether anything is noted of it.
    pub fn has(&self, symbol: &str) -> bool {
        self.0.contains_key(symbol)
    }

    /// Whether the archive defines it.
    pub fn is_defined(&self, symbol: &str) -> bool {
        self.0.get(symbol).is_some_and(Result::is_ok)
    }
}

impl fmt::Display for LinkedSymbols {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(symbol, outcome)| match outcome {
            Ok(()) => writeln!(f, "{symbol}"),
            Err(reason) => writeln!(f, "{symbol} {}", reason.replace('\n', "\t")),
        })
    }
}

/// For the attribute: the items that go before a call of `symbol`, or why it is not linked. The inner
/// error is the build script's reason for making no such shim.
///
/// Without this check, a missing shim would be an undefined symbol that only the driver reports.
pub fn expect_linked(symbol: &str, arch: &str) -> Result<Result<String, String>, String> {
    let list = env::var_os(LINKED_SYMBOLS).ok_or(
        "on a GPU, the build script links it\n\
         help: add `intrinsics-build` to `[build-dependencies]`, and to `build.rs`:\n    \
         fn main() { intrinsics_build::link_shims(); }",
    )?;
    let list = Path::new(&list);
    let text = fs::read_to_string(list)
        .map_err(|error| format!("could not read `{}`: {error}", list.display()))?;
    let mut lines = text.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    let (_, reason) = lines.find(|(name, _)| *name == symbol).ok_or(
        "the build script did not find this declaration, which another crate's macro may hide\n\
         help: name this crate's root in `intrinsics_build::link_shims_of`, \
         or run `cargo intrinsics prepare` and touch `build.rs`",
    )?;
    if !reason.is_empty() {
        return Ok(Err(reason.replace('\t', "\n")));
    }
    // Cargo gives a build script's linker arguments to its own package only, so a library takes the
    // archive along. The build script can't ask for that: it doesn't know the crate type, and rustc
    // crashes if it must hand nvptx's linker a static library.
    let types = crate_types(env::args_os().filter_map(|it| it.into_string().ok()));
    let is_bundled = arch == "amdgpu" || types.iter().all(|it| ARCHIVES.contains(&it.as_str()));
    let name = list.file_stem().filter(|_| is_bundled && !types.is_empty());
    let link =
        |name| format!("#[link(name = {name:?}, kind = \"static\")] unsafe extern \"C\" {{}}");
    Ok(Ok(name.map(link).unwrap_or_default()))
}

/// The values of `--crate-type` among rustc's arguments.
fn crate_types(arguments: impl Iterator<Item = String>) -> Vec<String> {
    // Cargo writes the arguments to a file if they are too long for the system.
    let expand = |word: String| match word.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
        _ => vec![word],
    };
    let (mut words, mut types) = (arguments.flat_map(expand), Vec::new());
    while let Some(word) = words.next() {
        let list = match word.strip_prefix("--crate-type") {
            Some("") => words.next(),
            rest => rest.and_then(|it| it.strip_prefix('=')).map(str::to_owned),
        };
        types.extend(list.iter().flat_map(|it| it.split(',')).map(str::to_owned));
    }
    types
}

#[cfg(test)]
mod tests {
    #[test]
    fn crate_types_are_read_in_each_spelling() {
        let line = "rustc --crate-name lib --crate-type rlib --crate-type=cdylib,bin src/lib.rs";
        let types = super::crate_types(line.split(' ').map(str::to_owned));
        assert_eq!(types, ["rlib", "cdylib", "bin"]);
    }
}
