//! What a GPU crate's build script tells the attribute about the shims that it has archived.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fmt, fs};

use crate::refusal::{Reason, Refusal};

/// The variable in which a build script names a file of the symbols that it has linked.
pub const LINKED_SYMBOLS: &str = "LLVM_INTRINSICS_LINKED";

/// The crate types for which rustc runs no linker.
const ARCHIVES: [&str; 3] = ["lib", "rlib", "staticlib"];

/// For each shim's symbol, whether the archive defines it, or else why not. Its text is the file
/// that [`LINKED_SYMBOLS`] names, whose stem is the name of the archive.
#[derive(Debug, Default)]
pub struct LinkedSymbols(BTreeMap<String, Result<(), Refusal>>);

impl LinkedSymbols {
    /// Notes what became of a symbol. Once it is defined, it stays so.
    pub fn insert(&mut self, symbol: String, outcome: Result<(), Refusal>) {
        if !self.is_defined(&symbol) {
            self.0.insert(symbol, outcome);
        }
    }

    /// Whether anything is noted of a symbol.
    pub fn has(&self, symbol: &str) -> bool {
        self.0.contains_key(symbol)
    }

    /// Whether the archive defines a symbol.
    pub fn is_defined(&self, symbol: &str) -> bool {
        self.0.get(symbol).is_some_and(Result::is_ok)
    }
}

/// Each symbol has a line. A refusal follows it after a space, with tabs for its line ends.
impl fmt::Display for LinkedSymbols {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (symbol, outcome) in &self.0 {
            let Err(refusal) = outcome else {
                writeln!(f, "{symbol}")?;
                continue;
            };
            let text = match &refusal.remedy {
                Some(remedy) => format!("{refusal}\nhelp: {}", remedy.for_attribute()),
                None => refusal.to_string(),
            };
            writeln!(f, "{symbol} {}", text.replace('\n', "\t"))?;
        }
        Ok(())
    }
}

/// Refuses a call of `symbol` unless the build script has linked it, and gives the items that go before
/// the call.
///
/// Without this check, a missing shim would be an undefined symbol that only the driver reports.
pub(crate) fn expect_linked(symbol: &str, arch: &str) -> Result<String, Refusal> {
    let Some(list) = env::var_os(LINKED_SYMBOLS) else {
        return Err(Reason::Fault("on a GPU, the build script links it".to_owned()).with_help(
            "add `intrinsics-build` to `[build-dependencies]`, and to `build.rs`:\n    \
             fn main() { intrinsics_build::link_shims(); }",
        ));
    };
    let list = Path::new(&list);
    let text = fs::read_to_string(list)
        .map_err(|error| Reason::Fault(format!("could not read `{}`: {error}", list.display())))?;
    let Some(line) = text.lines().find(|line| line.split(' ').next() == Some(symbol)) else {
        let clause =
            "the build script did not find this declaration, which another crate's macro may hide";
        return Err(Reason::Fault(clause.to_owned()).with_help(
            "name this crate's root in `intrinsics_build::link_shims_of`, \
             or run `cargo intrinsics prepare` and touch `build.rs`",
        ));
    };
    if let Some((_, refusal)) = line.split_once(' ') {
        return Err(Reason::Unsupported(refusal.replace('\t', "\n")).into());
    }
    Ok(match list.file_stem() {
        Some(name) if bundles_archive(arch) => {
            format!("#[link(name = {name:?}, kind = \"static\")] unsafe extern \"C\" {{}}")
        }
        _ => String::new(),
    })
}

/// Whether the crate that rustc is compiling must take the archive along.
///
/// Cargo gives a build script's linker arguments to its own package only, so a library must. The build
/// script can't ask for that: it doesn't know the crate type, and rustc crashes if it must hand nvptx's
/// linker a static library.
fn bundles_archive(arch: &str) -> bool {
    let types = crate_types(env::args_os().filter_map(|it| it.into_string().ok()));
    let runs_no_linker = types.iter().all(|it| ARCHIVES.contains(&it.as_str()));
    !types.is_empty() && (arch == "amdgpu" || runs_no_linker)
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
