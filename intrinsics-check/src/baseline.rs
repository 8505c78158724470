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
use crate::diagnostic::{Diagnostic, FindingIdentity, Occurrence};

use crate::levels::{LevelScope, Levels};
use crate::scan::{Scan, Scanned};
use crate::settings::Settings;
use crate::staged::Staged;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    findings: Vec<BaselineEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
struct BaselineEntry {
    #[serde(flatten)]
    identity: FindingIdentity,
    /// In how many places it stands.
    count: usize,
    /// One target that has it. Only a run that covers its architecture can call the entry stale.
    target: Option<String>,
    /// The oldest major that has it. Only a run with that or a later one can call the entry stale.
    llvm: Option<u32>,
}

/// What a baseline did to a run.
pub(crate) struct Applied {
    pub(crate) accepted: usize,
    /// A warning for each entry that covers more than was found.
    pub(crate) stale: Vec<String>,
}

/// What a run looked for.
pub(crate) struct Coverage<'a> {
    scan: &'a Scan,
    flags: &'a Levels,
    /// The findings that `--skip-generated` left out.
    skipped: BTreeSet<&'a FindingIdentity>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(scan: &'a Scan, flags: &'a Levels, skipped: &'a [Diagnostic]) -> Self {
        let occurrences = skipped.iter().flat_map(|it| &it.occurrences);
        Self { scan, flags, skipped: occurrences.map(|it| &it.identity).collect() }
    }

    /// Whether the lint is left out of all of the entry's package.
    fn allows(&self, FindingIdentity { package, lint, .. }: &FindingIdentity) -> bool {
        let Some(lint) = Lint::named(lint) else { return false };
        let scope = self.configured(package).map(LevelScope::in_package).unwrap_or_default();
        scope.level(lint, lint.level(), self.flags) == Level::Allow
    }

    /// The levels in a package's configuration, if the run used them.
    fn configured(&self, package: &str) -> Option<&Levels> {
        let own =
            self.scan.crates.iter().find(|it| FindingIdentity::package_of(&it.krate) == package)?;
        Some(&own.settings.levels)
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
        for (identity, found) in by_identity(diagnostics) {
            let entry = entries.entry(identity.clone()).or_insert_with(|| BaselineEntry {
                identity: identity.clone(),
                count: 0,
                target: found.targets.first().map(|it| (*it).to_owned()),
                llvm: found.llvms.first().copied(),
            });
            entry.count = entry.count.max(found.occurrences.len());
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
        let mut found = by_identity(diagnostics);
        let (mut covered, mut stale) = (BTreeSet::new(), Vec::new());
        for entry in &self.findings {
            let mut unused = entry.count;
            if let Some(found) = found.get_mut(&entry.identity) {
                while unused > 0
                    && let Some(occurrence) = found.occurrences.pop_first()
                {
                    covered.insert(occurrence.clone());
                    unused -= 1;
                }
            }
            if unused > 0 && entry.was_looked_for(coverage) {
                stale.push(entry.warning());
            }
        }
        let is_covered = |Diagnostic { occurrences, .. }: &Diagnostic| {
            // A fault that both the source and the build show is accepted by an entry for either.
            let (of_build, of_source): (Vec<_>, Vec<_>) =
                occurrences.iter().partition(|it| it.identity.is_of_build());
            [of_build, of_source]
                .iter()
                .any(|all| !all.is_empty() && all.iter().all(|it| covered.contains(it)))
        };
        let before = diagnostics.len();
        diagnostics.retain(|diagnostic| !is_covered(diagnostic));
        Applied { accepted: before - diagnostics.len(), stale }
    }
}

impl BaselineEntry {
    fn warning(&self) -> String {
        let FindingIdentity { file, item, lint, source, .. } = &self.identity;
        let [file, item, lint, source] = [file, item, lint, source].map(|it| it.escape_debug());
        format!("a baseline entry no longer applies: {lint} on `{item}` in {file} (`{source}`)")
    }

    /// Whether the run would have found the entry's finding, were it still there.
    fn was_looked_for(&self, coverage: &Coverage<'_>) -> bool {
        let scan = coverage.scan;
        if !scan.failures.is_empty()
            || !scan.is_whole
            || coverage.skipped.contains(&self.identity)
            || coverage.allows(&self.identity)
        {
            return false;
        }
        if self.identity.is_of_build() {
            scan.built.as_ref().is_some_and(|built| self.is_in_build(built))
        } else {
            scan.crates.iter().any(|scanned| self.is_in_crate(scanned))
                || scan.modules.iter().any(|module| self.is_in_ir_file(&module.path))
        }
    }

    fn is_in_build(&self, built: &Built) -> bool {
        let has_target = |triple: &String| built.targets.iter().any(|it| it.triple() == triple);
        built.packages.contains(&self.identity.package)
            && self.target.as_ref().is_none_or(has_target)
    }

    fn is_in_ir_file(&self, path: &Path) -> bool {
        self.identity.package.is_empty()
            && FindingIdentity::file_of(None, path) == self.identity.file
    }

    /// Whether the crate was checked for the entry's package, file, architecture and LLVM.
    fn is_in_crate(&self, scanned: &Scanned) -> bool {
        let Settings { targets, llvms, .. } = &scanned.settings;
        FindingIdentity::package_of(&scanned.krate) == self.identity.package
            && self.is_file_read_or_gone(scanned)
            && self.has_architecture_among(targets)
            && self.llvm.is_none_or(|oldest| llvms.iter().any(|major| *major >= oldest))
    }

    fn is_file_read_or_gone(&self, Scanned { krate, source, .. }: &Scanned) -> bool {
        let FindingIdentity { package, file, .. } = &self.identity;
        let mut paths = vec![krate.folder().join(file)];
        // The name of a lone file may start at the current folder.
        if package.is_empty() {
            paths.push(file.into());
        }
        let is_read = |path: &PathBuf| {
            source.reaches(path) && FindingIdentity::file_of(Some(krate), path) == *file
        };
        paths.iter().any(is_read) || !paths.iter().any(|path| path.exists())
    }

    /// With no `targets`, every architecture was checked.
    fn has_architecture_among(&self, targets: &[Target]) -> bool {
        let Some(triple) = &self.target else { return true };
        let builtin = Target::builtin(triple);
        let is_alike = |target: &Target| {
            target.triple() == triple
                || builtin.as_ref().is_some_and(|it| it.arch() == target.arch())
        };
        targets.is_empty() || targets.iter().any(is_alike)
    }
}

/// Where a run found the findings that have one identity.
#[derive(Default)]
struct Sightings<'a> {
    occurrences: BTreeSet<&'a Occurrence>,
    targets: BTreeSet<&'a str>,
    llvms: BTreeSet<u32>,
}

fn by_identity<'a>(diagnostics: &'a [Diagnostic]) -> BTreeMap<&'a FindingIdentity, Sightings<'a>> {
    let mut all = BTreeMap::<_, Sightings<'_>>::new();
    for diagnostic in diagnostics {
        for occurrence in &diagnostic.occurrences {
            let found = all.entry(&occurrence.identity).or_default();
            found.occurrences.insert(occurrence);
            found.targets.extend(diagnostic.triples());
            found.llvms.extend(&diagnostic.llvms);
        }
    }
    all
}
