//! The findings that a project has accepted for now.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intrinsics_core::prose::Visible;
use intrinsics_core::text::without_byte_order_mark;
use intrinsics_core::{Level, Lint, Target};
use serde::{Deserialize, Serialize};

use crate::build::Built;
use crate::diagnostic::{Diagnostic, Identity, Origin};
use crate::ir;
use crate::levels::Levels;
use crate::scan::{Scan, Scanned};
use crate::staged::Staged;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    /// In how many places it stands.
    count: usize,
    /// One target that has it. Only a run that covers its architecture can call the entry stale.
    target: Option<String>,
    /// The oldest major that has it. Only a run with that or a later one can call the entry stale.
    llvm: Option<u32>,
}

/// What a baseline did to a run.
#[derive(Default)]
pub(crate) struct Applied {
    pub(crate) accepted: usize,
    /// A warning for each entry that covers more than was found.
    pub(crate) stale: Vec<String>,
}

/// What a run looked for.
pub(crate) struct Coverage<'a> {
    scan: &'a Scan,
    /// Those of the flags.
    levels: &'a Levels,
    skipped: BTreeSet<&'a Identity>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(scan: &'a Scan, levels: &'a Levels, skipped: &'a [Diagnostic]) -> Self {
        let origins = skipped.iter().flat_map(|it| &it.origins);
        Self { scan, levels, skipped: origins.map(|it| &it.identity).collect() }
    }

    /// Whether the lint is left out of all of the entry's package.
    fn allows(&self, Identity { package, lint, .. }: &Identity) -> bool {
        let read = self.scan.crates.iter().map(|it| (&it.krate, &it.settings));
        let mut crates = read.chain(self.scan.built_crates.iter().map(|it| (&it.0, &it.1)));
        let own = crates.find(|(krate, _)| Identity::package_of(krate) == *package);
        let levels = own.map_or_else(|| self.levels.clone(), |(_, it)| it.levels.then(self.levels));
        Lint::named(lint).is_some_and(|it| levels.of(it, it.level(), &[], &[]) == Level::Allow)
    }
}

impl Baseline {
    /// Writes the findings to `path`, keeping those of its entries that this run did not look for.
    pub(crate) fn write(
        path: &Path,
        diagnostics: &[Diagnostic],
        coverage: &Coverage<'_>,
    ) -> Result<Self> {
        let scan = coverage.scan;
        ensure!(
            scan.failures.is_empty(),
            "the baseline would be incomplete: {}",
            scan.failures.join("\n")
        );
        let mut entries = BTreeMap::new();
        if path.metadata().is_ok_and(|it| it.len() > 0) {
            let old = Self::read(path).context("refusing to replace a file that is no baseline")?;
            let unseen = old.findings.into_iter().filter(|entry| !entry.was_looked_for(coverage));
            entries.extend(unseen.map(|entry| (entry.identity.clone(), entry)));
        }
        for (identity, found) in found(diagnostics) {
            let entry = entries.entry(identity.clone()).or_insert_with(|| Entry {
                identity: identity.clone(),
                count: 0,
                target: found.targets.first().map(|it| (*it).to_owned()),
                llvm: found.llvms.first().copied(),
            });
            entry.count = entry.count.max(found.origins.len());
        }
        let baseline = Self { version: VERSION, findings: entries.into_values().collect() };
        Staged::new(path, &(serde_json::to_string_pretty(&baseline)? + "\n"))?.commit()?;
        Ok(baseline)
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let read = || {
            let text = fs::read_to_string(path)?;
            let text = without_byte_order_mark(&text);
            let Header { version } = serde_json::from_str(text)?;
            ensure!(
                version == VERSION,
                "it has version {version}, and this release reads {VERSION}"
            );
            Ok(serde_json::from_str(text)?)
        };
        read().with_context(|| format!("could not read the baseline `{}`", path.visible()))
    }

    /// Removes the diagnostics that it covers. Of several alike, it covers the first.
    pub(crate) fn apply(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        coverage: &Coverage<'_>,
    ) -> Applied {
        let (mut found, mut stale) = (found(diagnostics), Vec::new());
        let mut covered = BTreeSet::new();
        for entry in &self.findings {
            let origins = found.get_mut(&entry.identity).map(|it| &mut it.origins);
            let taken = origins.into_iter().flat_map(|it| std::iter::from_fn(|| it.pop_first()));
            let before = covered.len();
            covered.extend(taken.take(entry.count).cloned());
            if covered.len() - before < entry.count && entry.was_looked_for(coverage) {
                stale.push(entry.warning());
            }
        }
        let before = diagnostics.len();
        diagnostics.retain(|it| it.origins.is_empty() || !it.origins.is_subset(&covered));
        Applied { accepted: before - diagnostics.len(), stale }
    }
}

impl Entry {
    fn warning(&self) -> String {
        let Identity { file, item, lint, source, .. } = &self.identity;
        let [file, item, lint, source] = [file, item, lint, source].map(|it| it.escape_debug());
        format!("a baseline entry no longer applies: {lint} on `{item}` in {file} (`{source}`)")
    }

    fn was_looked_for(&self, coverage: &Coverage<'_>) -> bool {
        if coverage.skipped.contains(&self.identity) || coverage.allows(&self.identity) {
            return false;
        }
        let (Identity { package, file, .. }, scan) = (&self.identity, coverage.scan);
        let is_ir = |module: &ir::Checked| {
            package.is_empty() && Identity::file_of(None, &module.path) == *file
        };
        let is_built = |built: &Built| {
            let has_target = |triple: &String| built.targets.iter().any(|it| it.triple() == triple);
            built.packages.contains(package) && self.target.as_ref().is_none_or(has_target)
        };
        let is_covered = match self.identity.is_of_build() {
            true => scan.built.as_ref().is_some_and(is_built),
            false => {
                scan.crates.iter().any(|it| self.is_within(it)) || scan.modules.iter().any(is_ir)
            }
        };
        scan.failures.is_empty() && scan.is_whole && is_covered
    }

    fn is_within(&self, Scanned { krate, settings, source, .. }: &Scanned) -> bool {
        let Identity { package, file, .. } = &self.identity;
        let paths = [krate.folder().join(file), file.into()];
        let paths = &paths[..if package.is_empty() { 2 } else { 1 }];
        let is_read =
            |path: &PathBuf| source.reaches(path) && Identity::file_of(Some(krate), path) == *file;
        let has_target = |triple: &String| {
            let is_alike = |it: &Target| {
                it.triple() == triple
                    || Target::builtin(triple).is_some_and(|own| own.arch() == it.arch())
            };
            settings.targets.is_empty() || settings.targets.iter().any(is_alike)
        };
        Identity::package_of(krate) == *package
            && (paths.iter().any(is_read) || !paths.iter().any(|path| path.exists()))
            && self.target.as_ref().is_none_or(has_target)
            && settings.llvms.iter().any(|major| Some(*major) >= self.llvm)
    }
}

#[derive(Default)]
struct Found<'a> {
    origins: BTreeSet<&'a Origin>,
    targets: BTreeSet<&'a str>,
    llvms: BTreeSet<u32>,
}

fn found<'a>(diagnostics: &'a [Diagnostic]) -> BTreeMap<&'a Identity, Found<'a>> {
    let mut all = BTreeMap::<_, Found<'_>>::new();
    for diagnostic in diagnostics {
        for origin in &diagnostic.origins {
            let found = all.entry(&origin.identity).or_default();
            found.origins.insert(origin);
            found.targets.extend(diagnostic.triples());
            found.llvms.extend(&diagnostic.llvms);
        }
    }
    all
}
