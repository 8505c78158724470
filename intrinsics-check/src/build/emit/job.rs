//! Which builds a check runs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use intrinsics_core::Target;
use intrinsics_core::prose::listed;

use super::cargo_output::ArtifactMessage;
use crate::options::Options;
use crate::project::{Configuration, Crate, Project};
use crate::session::Session;
use crate::settings::Settings;

/// The build of some packages of one workspace, or of a lone file.
pub(in crate::build) struct Job<'a> {
    pub(super) crates: Vec<&'a Crate>,
    /// The value of `--target`. Without one, cargo chooses.
    pub(super) target: Option<String>,
    /// The targets that it is expected to build for.
    pub(in crate::build) targets: Vec<Target>,
    /// Where cargo runs.
    pub(super) here: &'a Path,
    pub(super) configuration: Configuration,
    pub(super) options: &'a Options,
    pub(super) session: &'a Session,
}

/// The jobs for a project. `settings` has an entry for each of its crates.
pub(in crate::build) fn jobs<'a>(
    project: &'a Project,
    settings: &[Settings],
    options: &'a Options,
    session: &'a Session,
) -> Result<Vec<Job<'a>>> {
    let is_one_build = |(a, _): &(&Crate, _), (b, _): &(&Crate, _)| {
        a.package.is_some() && b.package.is_some() && a.workspace().root == b.workspace().root
    };
    let mut jobs = Vec::new();
    for crates in Vec::from_iter(project.crates.iter().zip(settings)).chunk_by(is_one_build) {
        let here = working_folder(crates[0].0, session);
        let configured = Configuration::load(here)?.build_target_values();
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for &(krate, settings) in crates {
            let mut named = settings.target_values.clone();
            // Flags for the target must not reach build scripts, which run on this processor.
            if named.is_empty()
                && (krate.package.is_none() || !options.build.rustflags()?.is_empty())
            {
                named = or_host(&configured);
            }
            if named.is_empty() {
                by_target.entry(None).or_default().push(krate);
            }
            for value in named {
                by_target.entry(Some(target_argument(&value, session)?)).or_default().push(krate);
            }
        }
        for (target, crates) in by_target {
            let values = target.clone().map_or_else(|| or_host(&configured), |value| vec![value]);
            let (targets, configuration) = (session.targets(&values)?, Configuration::load(here)?);
            jobs.push(Job { crates, target, targets, here, configuration, options, session });
        }
    }
    Ok(jobs)
}

fn or_host(targets: &[String]) -> Vec<String> {
    if targets.is_empty() { vec!["host-tuple".to_owned()] } else { targets.to_vec() }
}

fn target_argument(value: &str, session: &Session) -> Result<String> {
    if value.ends_with(".json") {
        Ok(std::path::absolute(value)?.display().to_string())
    } else {
        Ok(session.target(value)?.triple().to_owned())
    }
}

/// The folder to run cargo in. Cargo reads the configuration of that folder, and not that of each
/// member, so it is the user's own where that is inside the workspace.
fn working_folder<'a>(krate: &'a Crate, session: &'a Session) -> &'a Path {
    if krate.package.is_some() && session.folder.starts_with(&krate.workspace().root) {
        &session.folder
    } else {
        krate.folder()
    }
}

impl Job<'_> {
    pub(super) fn is_selected(&self, message: &ArtifactMessage) -> bool {
        let mut packages = self.crates.iter().filter_map(|krate| krate.package.as_ref());
        packages.any(|package| package.id == message.package_id)
    }

    pub(super) fn is_unoptimised(&self) -> bool {
        ["dev", "test"].contains(&self.options.compile.profile())
    }

    pub(super) fn shown_targets(&self) -> String {
        listed(self.targets.iter().map(Target::triple), "and")
    }
}
