//! Running rustc on a source text, with the facade at hand.

#![allow(dead_code, reason = "each test and benchmark uses a part")]

pub(crate) mod builder;
pub(crate) mod cross;
pub(crate) mod library;
pub(crate) mod skip;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use intrinsics_core::toolchain::Toolchain;
use serde_json::Value;
use tempfile::TempDir;

/// What a crate with an `extern "unadjusted"` block starts with, on one line.
pub(crate) const GATES: &str = "#![feature(abi_unadjusted, link_llvm_intrinsics, repr_simd, simd_ffi)] \
    #![allow(internal_features, improper_ctypes, clashing_extern_declarations, unused_features)]";

pub(crate) const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct Products {
    pub(crate) facade: PathBuf,
    pub(crate) command: PathBuf,
    /// `--extern` for each crate that docs/library.md describes.
    pub(crate) libraries: [String; 2],
    /// The folders that hold what the facade depends on.
    dependencies: BTreeSet<PathBuf>,
}

/// The workspace's libraries and programs, which `cargo test --workspace` has already built.
pub(crate) static PRODUCTS: LazyLock<Products> = LazyLock::new(|| {
    // With a test among the targets, cargo turns on the features that it does for `cargo test`.
    // Without one it would build most of the workspace a second time.
    let arguments =
        ["build", "--workspace", "--lib", "--bins", "--test=layers", "--message-format=json"];
    let mut cargo = cargo();
    // Cargo builds the macros again if this variable is not as it was when the tests were built.
    match option_env!("INTRINSICS_LLVM_LIB") {
        Some(library) => cargo.env("INTRINSICS_LLVM_LIB", library),
        None => cargo.env_remove("INTRINSICS_LLVM_LIB"),
    };
    let artifacts = json_lines(&succeed(cargo.args(arguments)).stdout);
    let file = |name: &str| {
        let artifact = artifacts.iter().find(|it| it["target"]["name"] == name).unwrap();
        PathBuf::from(artifact["filenames"][0].as_str().unwrap())
    };
    let files = artifacts.iter().filter_map(|it| it["filenames"].as_array()).flatten();
    let files = files.map(|file| PathBuf::from(file.as_str().unwrap()));
    let libraries = files.filter(|file| file.extension().is_some());
    let dependencies = libraries.filter_map(|file| Some(file.parent()?.to_owned())).collect();
    let library = |name| format!("--extern={name}={}", file(name).display());
    let libraries = ["intrinsics_check", "intrinsics_core"].map(library);
    Products {
        facade: file("llvm_intrinsics"),
        command: file("cargo-intrinsics"),
        libraries,
        dependencies,
    }
});

/// rustc with the facade at hand, and with no feature gate open.
pub(crate) fn rustc_with_facade() -> Command {
    let mut rustc = Command::new("rustc");
    rustc.arg("--edition=2024").env_remove("RUSTC_BOOTSTRAP");
    rustc.arg(format!("--extern=llvm_intrinsics={}", PRODUCTS.facade.display()));
    rustc.args(PRODUCTS.dependencies.iter().map(|it| format!("-Ldependency={}", it.display())));
    rustc
}

/// Cargo in the workspace. A test builds any other package with a [`builder::Builder`].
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

/// Whether this toolchain can make shims. If not, it says that a test is skipped.
pub(crate) fn has_library() -> bool {
    library::find().is_some()
}

/// A folder with one source file, `lib.rs`.
pub(crate) struct Source(TempDir);

/// One of our findings, as rustc or the command reports it.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) lint: String,
    pub(crate) level: String,
    pub(crate) text: String,
}

impl Source {
    /// The text is written with `extern "unadjusted"`, which becomes what the active rustc has.
    pub(crate) fn new(text: &str) -> Self {
        static ACTIVE: LazyLock<Toolchain> =
            LazyLock::new(|| Toolchain::from_environment().unwrap());
        let text = match ACTIVE.version.intrinsic_abi_gate() {
            Some(_) => text.to_owned(),
            None => text
                .replace("abi_unadjusted, ", "")
                .replace("unadjusted", ACTIVE.version.intrinsic_abi()),
        };
        let source = Self(tempfile::tempdir().unwrap());
        fs::write(source.path("lib.rs"), text).unwrap();
        source
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// rustc with no feature gate open.
    pub(crate) fn stable_rustc(&self) -> Command {
        let mut rustc = rustc_with_facade();
        rustc.current_dir(self.0.path()).arg("lib.rs");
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

    /// What `check --build` says of it, which must be no error.
    pub(crate) fn build_messages(&self) -> String {
        let facade = &PRODUCTS.facade;
        let flags = format!(
            "--extern=llvm_intrinsics={} -L{}/deps",
            facade.display(),
            facade.parent().unwrap().display()
        );
        let mut check = Command::new(&PRODUCTS.command);
        check.args(["check", "--build"]).arg(self.path("lib.rs")).env("RUSTFLAGS", flags);
        String::from_utf8(succeed(&mut check).stderr).unwrap()
    }

    pub(crate) fn command_findings(&self, flags: &[&str]) -> Vec<Finding> {
        let mut command = Command::new(&PRODUCTS.command);
        command.current_dir(self.0.path()).args(["check", "lib.rs", "--target=host-tuple"]);
        let output = command.arg("--message-format=json").args(flags).output().unwrap();
        findings(json_lines(&output.stdout).iter().map(|line| &line["message"]))
    }
}

pub(crate) fn findings<'a>(messages: impl Iterator<Item = &'a Value>) -> Vec<Finding> {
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
            file: primary["file_name"].as_str()?.to_owned(),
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
