//! `cargo intrinsics prepare`: writing each package's `Intrinsics.lock`, and `inspect`, which shows the
//! same shims. This module serves the command, and may change in any release.

mod entries;
mod expanded;
mod inspect;
mod staleness;
mod stored;
mod targets;
mod wanted;

use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::prose::{counted, listed};
pub use intrinsics_shim::{InspectedArm, InspectedRoute, Inspection};
use intrinsics_shim::{LOCK_FILE, Lock};

use self::entries::LockMaker;
pub use self::inspect::{InspectedShim, inspect};
pub use self::staleness::Staleness;
use self::stored::StoredLock;
use self::wanted::Wanted;
use crate::check::Check;
use crate::options::Options;
use crate::paths::shown;
use crate::project::{Crate, Project};
use crate::session::Session;
use crate::staged::Staged;

/// Writes the files. If a shim of any package can't be made, none is changed.
pub fn prepare(check: &Check) -> Result<()> {
    check.in_session(|session| {
        let (maker, mut staged) = (LockMaker::new(&check.options.oracle, session), Vec::new());
        let packages = packages(&check.options, session)?;
        for wanted in &packages {
            let (path, old) = (wanted.folder.join(LOCK_FILE), StoredLock::read(&wanted.folder)?);
            if wanted.shims.is_empty() && matches!(old, StoredLock::Absent) {
                continue;
            }
            let old = match old {
                StoredLock::Whole(lock) => Some(lock),
                StoredLock::Absent => None,
                StoredLock::Broken { clause } => {
                    session
                        .events
                        .warning(&format!("`{}` {clause}, and is replaced", shown(&path)));
                    None
                }
            };
            let mut lock = maker.lock(wanted)?;
            if let Some(old) = &old {
                keep_hidden(old, &mut lock, wanted, session);
            }
            let summary = format!(
                "{}: {} for {}",
                shown(&path),
                counted(lock.requests().count(), "shim"),
                counted(wanted.triples().len(), "target"),
            );
            // An untouched file keeps its line ends, and has cargo build nothing again.
            let is_new = old.as_ref() != Some(&lock);
            staged.push((is_new.then(|| Staged::new(&path, &lock.text())).transpose()?, summary));
        }
        if staged.is_empty() {
            session.events.warning("no shims were found, so nothing is written");
        }
        for (file, summary) in staged {
            let verb = if file.is_some() { "Wrote" } else { "Fresh" };
            file.map(Staged::commit).transpose()?;
            session.events.status(verb, &summary);
        }
        Ok(())
    })
}

/// Copies the entries that a procedural macro may still ask for.
fn keep_hidden(old: &Lock, new: &mut Lock, wanted: &Wanted, session: &Session) {
    for request in old.requests().filter(|it| wanted.may_hide(it)) {
        let lost = new.take_over(old, &request);
        if !lost.is_empty() {
            session.events.warning(&format!(
                "the entries of `{}` for {} may be wrong, and are taken out; prepare the package \
                 where it builds",
                request.link_name.escape_debug(),
                listed(lost, "and"),
            ));
        }
    }
}

/// The files that don't fit their package's source. This needs no LLVM.
pub fn stale_locks(check: &Check) -> Result<Vec<Staleness>> {
    check.in_session(|session| {
        let mut stale = Vec::new();
        for wanted in packages(&check.options, session)? {
            let (path, old) =
                (shown(&wanted.folder.join(LOCK_FILE)), StoredLock::read(&wanted.folder)?);
            let exists = matches!(old, StoredLock::Whole(_));
            match Staleness::of(
                &path,
                old,
                &wanted,
                &session.targets(&check.options.build.targets)?,
            ) {
                Some(staleness) => stale.push(staleness),
                None if exists => session.events.status("Fresh", &path),
                None => session.events.detail("Skipping", &format!("{path}: there are no shims")),
            }
        }
        Ok(stale)
    })
}

fn packages(options: &Options, session: &Arc<Session>) -> Result<Vec<Wanted>> {
    let project = Arc::new(Project::load(&options.selection, &options.build.targets, session)?);
    ensure!(project.failures.is_empty(), "{}", project.failures.join("\n"));
    let is_one_package = |a: &Crate, b: &Crate| a.folder() == b.folder();
    let packages: Vec<_> = project.crates.chunk_by(is_one_package).collect();
    let is_alone = packages.len() == 1;
    packages
        .into_iter()
        .map(|crates| Wanted::of(&project, crates, is_alone, options, session))
        .collect()
}
