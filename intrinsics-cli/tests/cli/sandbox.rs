//! A temporary folder of source files, and the command run in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const X86_64: &str = "--target=x86_64-unknown-linux-gnu";

/// Makes a run independent of the toolchain that the tests happen to use.
const PINNED: [(&str, &str); 3] =
    [("--llvm", "22"), ("--rustc-version", "1.95"), ("--oracle", "tables")];

pub(crate) struct Sandbox(TempDir);

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// Holds only `lib.rs`, with these items in an extern block.
    pub(crate) fn declaring(items: &str) -> Self {
        Self::new(&[("lib.rs", &block(items))])
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The command with only these arguments, which are split at spaces.
    pub(crate) fn unpinned(&self, arguments: &str) -> Command {
        unpinned_in(self.path(), arguments)
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        command_in(self.path(), arguments)
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// `link name: verdict` for each line of `list`.
    pub(crate) fn verdicts(&self, arguments: &str) -> Vec<String> {
        let rows = self.run(&format!("list --message-format=json {arguments}")).json();
        let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
        rows.iter().map(|row| text(&row["link_name"]) + ": " + &text(&row["verdict"])).collect()
    }
}

pub(crate) fn unpinned_in(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-intrinsics"));
    command.current_dir(folder).arg("intrinsics").args(arguments.split_whitespace());
    isolated(&mut command);
    command
}

/// Without the variables by which the tests' own surroundings would change a result.
pub(crate) fn isolated(command: &mut Command) -> &mut Command {
    for variable in [
        "RUSTFLAGS",
        "CARGO_ENCODED_RUSTFLAGS",
        "CLICOLOR_FORCE",
        "GITHUB_STEP_SUMMARY",
        "GITHUB_WORKSPACE",
        "INTRINSICS_LLVM_LIB",
    ] {
        command.env_remove(variable);
    }
    command
}

pub(crate) fn command_in(folder: &Path, arguments: &str) -> Command {
    let mut command = unpinned_in(folder, arguments);
    let is_open = |flag: &str| {
        !(arguments.contains(flag) || flag == "--llvm" && arguments.starts_with("diff"))
    };
    for (flag, value) in PINNED.into_iter().filter(|(flag, _)| is_open(flag)) {
        command.args([flag, value]);
    }
    command
}

/// Says that the test is skipped if not.
pub(crate) fn has_git() -> bool {
    let has_git = Command::new("git").arg("--version").output().is_ok();
    if !has_git {
        crate::skip::say("there is no git");
    }
    has_git
}

pub(crate) fn block(items: &str) -> String {
    let lines = items.trim().lines().map(|line| format!("    {}\n", line.trim()));
    format!("unsafe extern \"unadjusted\" {{\n{}}}\n", lines.collect::<String>())
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub(crate) fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn expect(&self, status: i32, words: &str) {
        assert!(self.stderr.contains(words), "no `{words}` in:\n{}", self.stderr);
        assert_eq!(self.status, Some(status), "{}", self.stderr);
    }
}
