//! Running rustc on a source text, with the facade at hand.

#![allow(dead_code, reason = "each test and benchmark uses a part")]

pub(crate) mod library;
pub(crate) mod skip;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// What a crate with an `extern "unadjusted"` block starts with, on one line.
pub(crate) const GATES: &str = "#![feature(link_llvm_intrinsics, abi_unadjusted, repr_simd, simd_ffi)] \
    #![allow(internal_features, improper_ctypes, clashing_extern_declarations, unused_features)]";

pub(crate) const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct Products {
    pub(crate) facade: PathBuf,
    pub(crate) command: PathBuf,
}

pub(crate) static PRODUCTS: LazyLock<Products> = LazyLock::new(|| {
    let arguments = ["build", "--workspace", "--message-format=json"];
    let artifacts = json_lines(&succeed(cargo().args(arguments)).stdout);
    let file = |name: &str| {
        let artifact = artifacts.iter().find(|it| it["target"]["name"] == name).unwrap();
        PathBuf::from(artifact["filenames"][0].as_str().unwrap())
    };
    Products { facade: file("llvm_intrinsics"), command: file("cargo-intrinsics") }
});

pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(REPOSITORY);
    cargo
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let (out, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{out}{errors}", output.status);
    output
}

pub(crate) fn json_lines(bytes: &[u8]) -> Vec<Value> {
    str::from_utf8(bytes)
        .unwrap()
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// Whether the standard library of a target is installed. If not, it says that a test is skipped.
pub(crate) fn has_target(triple: &str) -> bool {
    let printed =
        succeed(Command::new("rustc").args(["--print=target-libdir", "--target", triple]));
    let is_installed = Path::new(str::from_utf8(&printed.stdout).unwrap().trim_end()).exists();
    if !is_installed {
        skip::say(&format!("the standard library of {triple} is not installed"));
    }
    is_installed
}

/// Whether this toolchain can make shims. If not, it says that a test is skipped.
pub(crate) fn has_library() -> bool {
    library::find().is_some()
}

/// A folder with one source file, `lib.rs`.
pub(crate) struct Source(TempDir);

/// One of our findings, as rustc or the command reports it.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) line: usize,
    pub(crate) lint: String,
    pub(crate) level: String,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(text: &str) -> Self {
        let source = Self(tempfile::tempdir().unwrap());
        fs::write(source.path("lib.rs"), text).unwrap();
        source
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// rustc with no feature gate open.
    pub(crate) fn stable_rustc(&self) -> Command {
        let mut rustc = Command::new("rustc");
        rustc
            .current_dir(self.0.path())
            .args(["lib.rs", "--edition=2024"])
            .env_remove("RUSTC_BOOTSTRAP");
        rustc.arg(format!("--extern=llvm_intrinsics={}", PRODUCTS.facade.display()));
        rustc.arg("-L").arg(PRODUCTS.facade.with_file_name("deps"));
        rustc
    }

    /// rustc for a library that may open feature gates.
    pub(crate) fn rustc(&self) -> Command {
        let mut rustc = self.stable_rustc();
        rustc.env("RUSTC_BOOTSTRAP", "1").arg("--crate-type=lib");
        rustc
    }

    /// What `cargo check` would report. A diagnostic that is not ours has the lint `rustc`.
    pub(crate) fn compiler_findings(&self) -> Vec<Finding> {
        let output =
            self.rustc().args(["--emit=metadata", "--error-format=json"]).output().unwrap();
        findings(json_lines(&output.stderr).iter())
    }

    pub(crate) fn command_findings(&self, flags: &[&str]) -> Vec<Finding> {
        let mut command = Command::new(&PRODUCTS.command);
        command.current_dir(self.0.path()).args(["check", "lib.rs", "--target=host-tuple"]);
        let output = command.arg("--message-format=json").args(flags).output().unwrap();
        findings(json_lines(&output.stdout).iter().map(|line| &line["message"]))
    }
}

fn findings<'a>(messages: impl Iterator<Item = &'a Value>) -> Vec<Finding> {
    let finding = |message: &Value| {
        let primary =
            message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        let text = message["rendered"].as_str()?;
        let lint = text
            .lines()
            .next()?
            .split_once("[intrinsics::")
            .and_then(|(_, rest)| rest.split_once(']'));
        Some(Finding {
            line: primary["line_start"].as_u64()? as usize,
            lint: lint.map_or("rustc", |(lint, _)| lint).to_owned(),
            level: message["level"].as_str().filter(|level| *level != "note")?.to_owned(),
            text: text.to_owned(),
        })
    };
    let mut findings: Vec<_> = messages.filter_map(finding).collect();
    findings.sort_by_key(|finding| finding.line);
    findings
}
