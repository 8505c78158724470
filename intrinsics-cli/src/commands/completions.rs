//! `cargo intrinsics completions`

use anyhow::Result;

use crate::report::shell;
use crate::status::Status;

/// Print a script that completes `cargo-intrinsics` in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics completions bash > ~/.local/share/bash-completion/completions/cargo-intrinsics
  cargo intrinsics completions zsh > ~/.zfunc/_cargo-intrinsics")]
pub(crate) struct CompletionsArgs {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

impl CompletionsArgs {
    pub(super) fn run(&self, mut grammar: clap::Command) -> Result<Status> {
        // The generator panics if its writer fails, as a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar, env!("CARGO_BIN_NAME"), &mut script);
        shell::output([String::from_utf8(script)?.trim_end()])?;
        Ok(Status::Passed)
    }
}
