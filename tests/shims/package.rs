//! A package that depends on the facade without its feature `shims`, and so has no LLVM.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::support::builder::{Builder, give_lock_file};
use crate::support::{PRODUCTS, REPOSITORY, succeed};

pub(crate) struct Package(TempDir);

impl Package {
    pub(crate) fn new(main: &str) -> Self {
        Self::with(main, "")
    }

    /// `more` follows the manifest's `[dependencies]`.
    pub(crate) fn with(main: &str, more: &str) -> Self {
        let package = Self(tempfile::tempdir().unwrap());
        // The packages share a target folder, in which their programs need different names.
        let name = package.0.path().file_name().unwrap().to_str().unwrap().replace('.', "p");
        let manifest = format!(
            "[package]\nname = '{}'\nedition = '2024'\n[workspace]\n[dependencies]\n\
             llvm-intrinsics = {{ path = '{REPOSITORY}', default-features = false }}\n{more}",
            name.to_lowercase()
        );
        package.write("Cargo.toml", &manifest);
        package.set_main(main);
        give_lock_file(package.0.path());
        package
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn set_main(&self, text: &str) {
        self.write("src/main.rs", &format!("use llvm_intrinsics::llvm_intrinsic;\n{text}"));
    }

    pub(crate) fn lock(&self) -> String {
        fs::read_to_string(self.path("Intrinsics.lock")).unwrap()
    }

    pub(crate) fn cargo(&self, subcommand: &str) -> Command {
        self.cargo_of(Builder::Stable, subcommand)
    }

    pub(crate) fn cargo_of(&self, builder: Builder, subcommand: &str) -> Command {
        let mut cargo = builder.cargo(self.0.path());
        cargo.args([subcommand, "--quiet", "--offline"]);
        cargo
    }

    /// What the program prints. Its build must not warn.
    #[track_caller]
    pub(crate) fn run(&self) -> String {
        let Output { stdout, stderr, .. } = succeed(&mut self.cargo("run"));
        assert_eq!(String::from_utf8_lossy(&stderr), "");
        String::from_utf8(stdout).unwrap()
    }

    /// The errors of a build that must fail.
    #[track_caller]
    pub(crate) fn errors(&self) -> String {
        let output = self.cargo("build").output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    /// The exit status and the messages of `cargo intrinsics prepare`.
    pub(crate) fn prepare(&self, flags: &[&str]) -> (i32, String) {
        let mut command = Command::new(&PRODUCTS.command);
        Builder::Stable.configure(command.current_dir(self.0.path()));
        let output = command.args(["prepare", "--offline"]).args(flags).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    pub(crate) fn prepared(self, flags: &[&str]) -> Self {
        let (status, messages) = self.prepare(flags);
        assert_eq!(status, 0, "{messages}");
        self
    }
}

/// The file that `prepare` writes for some declarations on one target, or its messages.
pub(crate) fn code_for(declarations: &str, triple: &str) -> Result<String, String> {
    let package = Package::new(declarations);
    match package.prepare(&["--target", triple]) {
        (0, _) => Ok(package.lock()),
        (_, messages) => Err(messages),
    }
}

#[track_caller]
pub(crate) fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
