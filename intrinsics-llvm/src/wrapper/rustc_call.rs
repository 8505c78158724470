//! The arguments of one run of rustc.

use std::io::Read;

use crate::wire::{Wire, wire_structs};

/// The long options that are read or changed here, and that take a value.
const WITH_VALUE: [&str; 12] = [
    "--cap-lints",
    "--cfg",
    "--crate-name",
    "--crate-type",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "--remap-path-prefix",
    "--remap-path-scope",
    "--target",
];

/// rustc's arguments, with each option joined to its value: `-Copt-level=3`, `--cfg=fast`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RustcCall {
    /// The arguments.
    pub words: Vec<String>,
}

wire_structs! {
    RustcCall { words }
}

impl RustcCall {
    /// Takes arguments in any of the spellings that rustc does.
    pub fn new(arguments: impl IntoIterator<Item = String>) -> Self {
        let (mut arguments, mut words) = (arguments.into_iter(), Vec::new());
        while let Some(mut word) = arguments.next() {
            if WITH_VALUE.contains(&word.as_str()) || word == "--codegen" {
                word = format!("{word}={}", arguments.next().unwrap_or_default());
            } else if word == "-C" || word == "-Z" {
                word += &arguments.next().unwrap_or_default();
            }
            if let Some(option) = word.strip_prefix("--codegen=") {
                word = format!("-C{option}");
            }
            if word.starts_with("-C") {
                let name = word.split('=').next().unwrap_or_default();
                word = name.replace('_', "-") + &word[name.len()..];
            }
            words.push(if word == "-O" { "-Copt-level=3".to_owned() } else { word });
        }
        Self { words }
    }

    /// Each value of an option such as `--cfg` or `-Clto`. It is empty where none is written.
    pub fn values<'s>(&'s self, option: &str) -> impl Iterator<Item = &'s str> {
        self.words.iter().filter_map(move |word| value_in(word, option))
    }

    /// The value that counts, which is the last.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.values(option).last()
    }

    /// Takes out every use of these options.
    pub fn remove(&mut self, options: &[&str]) {
        self.words.retain(|word| options.iter().all(|option| value_in(word, option).is_none()));
    }

    /// The name of the crate.
    pub fn crate_name(&self) -> &str {
        self.value("--crate-name").unwrap_or_default()
    }

    /// What the names of its outputs start with, after any `lib`.
    pub fn stem(&self) -> String {
        format!("{}{}", self.crate_name(), self.value("-Cextra-filename").unwrap_or_default())
    }

    /// Whether it builds a harness of tests.
    pub fn is_test(&self) -> bool {
        self.values("--test").next().is_some() || self.values("--cfg").any(|it| it == "test")
    }

    /// Whether it builds any of these types of crate.
    pub fn has_type(&self, types: &[&str]) -> bool {
        self.values("--crate-type").flat_map(|it| it.split(',')).any(|it| types.contains(&it))
    }

    /// Whether it builds a library that other crates may inline from.
    pub fn is_library(&self) -> bool {
        self.has_type(&["lib", "rlib", "dylib"])
    }

    /// Whether it builds a build script or procedural macros.
    pub fn is_build_tool(&self) -> bool {
        self.has_type(&["proc-macro"]) || self.crate_name().starts_with("build_script_")
    }

    /// Whether it builds part of the standard library, as under `-Zbuild-std`.
    pub fn is_standard_library(&self) -> bool {
        self.value("-Zforce-unstable-if-unmarked").is_some()
    }

    /// Whether it makes machine code, as under `cargo build` and not under `cargo check`.
    pub fn links(&self) -> bool {
        self.values("--emit").flat_map(|it| it.split(',')).any(|it| it == "link")
    }

    /// Whether LLVM's optimiser runs.
    pub fn is_optimised(&self) -> bool {
        self.value("-Copt-level").is_some_and(|level| level != "0")
    }

    /// Whether it optimises its dependencies' code together with its own.
    pub fn runs_lto(&self) -> bool {
        self.is_on("-Clto") && !self.is_library()
    }

    /// Whether it leaves the last optimisation to whatever links it.
    pub fn waits_for_lto(&self) -> bool {
        self.is_on("-Clinker-plugin-lto") || self.is_on("-Clto") && self.is_library()
    }

    /// The files of the crates that it depends on directly.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.values("--extern").filter_map(|it| Some(it.split_once('=')?.1))
    }

    fn is_on(&self, option: &str) -> bool {
        self.value(option).is_some_and(|it| !["n", "no", "off", "false"].contains(&it))
    }
}

fn value_in<'w>(word: &'w str, option: &str) -> Option<&'w str> {
    match word.strip_prefix(option)? {
        "" => Some(""),
        rest => rest.strip_prefix('='),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_option_is_read_and_the_last_counts() {
        let call = |text: &str| RustcCall::new(text.split(' ').map(str::to_owned));
        for text in ["-C opt-level=2", "-Copt_level=2", "--codegen opt-level=2", "-O -Copt-level=2"]
        {
            assert_eq!(call(text).value("-Copt-level"), Some("2"), "{text}");
        }
        assert!(call("--crate-type bin -C lto").runs_lto());
        assert!(!call("--crate-type bin -C lto -Clto=off").runs_lto());
        assert!(call("--crate-type=lib -C lto=thin").waits_for_lto());
        let mut remapping = call("a.rs --remap-path-prefix x=y --remap-path-prefix=z=y --cfg a_b");
        remapping.remove(&["--remap-path-prefix"]);
        assert_eq!(remapping.words, ["a.rs", "--cfg=a_b"]);
    }
}
