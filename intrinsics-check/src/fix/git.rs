//! Refusing to mix edits with changes that are not committed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use intrinsics_core::prose::Visible;

const REMEDY: &str = "pass `--allow-dirty` to fix anyway";

/// Fails if a checkout that holds one of the files has changes anywhere, as `cargo fix` does.
pub(super) fn ensure_committed<'a>(
    files: impl Iterator<Item = &'a PathBuf>,
    allow_staged: bool,
) -> Result<()> {
    let mut checkouts = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(checkout) = file.ancestors().find(|folder| folder.join(".git").exists()) {
            checkouts.entry(checkout).or_default().push(file);
        }
    }
    for (checkout, files) in checkouts {
        // Ignored files are no part of the checkout.
        let ignored = git(checkout, Command::new("git").arg("check-ignore").args(&files))?;
        if String::from_utf8_lossy(&ignored.stdout).lines().count() == files.len() {
            continue;
        }
        let status = git(
            checkout,
            Command::new("git").args(["status", "--porcelain", "--untracked-files=normal"]),
        )?;
        let (lines, cause) =
            (String::from_utf8_lossy(&status.stdout), String::from_utf8_lossy(&status.stderr));
        ensure!(
            status.status.success(),
            "`git status` failed in `{}`: {}; {REMEDY}",
            checkout.visible(),
            cause.trim()
        );
        let is_staged = |line: &str| line.get(1..2) == Some(" ");
        // Cargo may have created a lock file during this run.
        let is_new_lock = |line: &str| line.starts_with("??") && line.ends_with("Cargo.lock");
        let changes: Vec<_> = lines
            .lines()
            .filter(|it| !(is_new_lock(it) || allow_staged && is_staged(it)))
            .collect();
        ensure!(
            changes.is_empty(),
            "`{}` has uncommitted changes; commit them, or {REMEDY}\n{}",
            checkout.visible(),
            changes.join("\n")
        );
    }
    Ok(())
}

fn git(checkout: &Path, command: &mut Command) -> Result<Output> {
    command.current_dir(checkout).output().with_context(|| format!("could not run `git`; {REMEDY}"))
}
