//! The findings that a project has accepted for now.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use intrinsics_core::Target;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Identity, Origin};
use crate::scan::{Scan, Scanned};
use crate::staged::Staged;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub(crate) identity: Identity,
    /// In how many places it stands.
    count: usize,
    /// One target that has it. A run that leaves its architecture out can't tell that it is gone.
    target: Option<String>,
}

/// What a baseline did to a run.
#[derive(Default)]
pub(crate) struct Applied {
    pub(crate) accepted: usize,
    /// The entries that cover more than was found.
    pub(crate) stale: Vec<Entry>,
}

impl Baseline {
    pub(crate) fn of(diagnostics: &[Diagnostic<'_>]) -> Self {
        let entry = |(identity, found): (&Identity, Found<'_>)| Entry {
            identity: identity.clone(),
            count: found.origins.len(),
            target: found.targets.first().map(|it| (*it).to_owned()),
        };
        Self { version: VERSION, findings: found(diagnostics).into_iter().map(entry).collect() }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let read = || {
            let text = fs::read_to_string(path)?;
            let text = text.trim_start_matches('\u{feff}');
            let Header { version } = serde_json::from_str(text)?;
            ensure!(
                version == VERSION,
                "it has version {version}, and this release reads {VERSION}"
            );
            Ok(serde_json::from_str(text)?)
        };
        read().with_context(|| format!("could not read the baseline `{}`", path.display()))
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        Staged::new(path, &(serde_json::to_string_pretty(self)? + "\n"))?.commit()
    }

    /// Removes the diagnostics that it covers. Of several alike, it covers the first.
    pub(crate) fn apply(&self, diagnostics: &mut Vec<Diagnostic<'_>>, scan: &Scan) -> Applied {
        let (mut found, mut stale) = (found(diagnostics), Vec::new());
        let mut covered = BTreeSet::new();
        for entry in &self.findings {
            let origins = found.get_mut(&entry.identity).map(|it| &mut it.origins);
            let taken = origins.into_iter().flat_map(|it| std::iter::from_fn(|| it.pop_first()));
            let before = covered.len();
            covered.extend(taken.take(entry.count).cloned());
            if covered.len() - before < entry.count && entry.was_looked_for(scan) {
                stale.push(entry.clone());
            }
        }
        let before = diagnostics.len();
        diagnostics.retain(|it| it.origins.is_empty() || !it.origins.is_subset(&covered));
        Applied { accepted: before - diagnostics.len(), stale }
    }
}

impl Entry {
    fn was_looked_for(&self, scan: &Scan) -> bool {
        let Identity { package, file, .. } = &self.identity;
        let target = self.target.as_deref();
        let arch = target.and_then(Target::builtin).map(|it| it.arch().to_owned());
        let covers = |Scanned { krate, settings, source, .. }: &Scanned| {
            let is_alike =
                |it: &Target| Some(it.triple()) == target || Some(it.arch()) == arch.as_deref();
            let path = krate.folder().join(file);
            Identity::package_of(krate) == *package
                && (source.reaches(&path) || !path.exists())
                && (target.is_none()
                    || settings.targets.is_empty()
                    || settings.targets.iter().any(is_alike))
        };
        let is_ir = |module: &crate::ir::Checked| {
            package.is_empty() && Identity::file_of(None, &module.path) == *file
        };
        scan.failures.is_empty()
            && (scan.crates.iter().any(covers) || scan.modules.iter().any(is_ir))
    }
}

#[derive(Default)]
struct Found<'a> {
    origins: BTreeSet<&'a Origin>,
    targets: BTreeSet<&'a str>,
}

fn found<'a>(diagnostics: &'a [Diagnostic<'_>]) -> BTreeMap<&'a Identity, Found<'a>> {
    let mut all = BTreeMap::<_, Found<'_>>::new();
    for diagnostic in diagnostics {
        for origin in &diagnostic.origins {
            let found = all.entry(&origin.identity).or_default();
            found.origins.insert(origin);
            found.targets.extend(&diagnostic.targets);
        }
    }
    all
}
