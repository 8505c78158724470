//! Runs the analysis of guards on the programs of one build, or finds its result from an earlier run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use intrinsics_core::Target;
use intrinsics_core::prose::Visible;
use rayon::prelude::*;

use super::artifact::{Artifact, ModuleFile, ModuleRole};
use super::entries::EntryFinder;
use super::modules::{BuiltCode, BuiltProgram};
use super::summary::{file_stamp, program_stamp};
use crate::guards::{Analysis, Family, Floor, ModuleText, ProgramUses};
use crate::session::Session;
use crate::staged::Staged;

/// A program that has yet to be analysed.
struct PendingProgram<'a> {
    target: &'a Target,
    floor: &'a Floor,
    selected: &'a [Arc<Artifact>],
    code: &'a BuiltCode,
    /// Each module, with the index of its artifact.
    modules: Vec<(usize, &'a Arc<Artifact>, &'a ModuleFile)>,
}

/// `min_cpu` gives the oldest processors that a selected artifact must run on.
pub(super) fn of_build<'s>(
    code: &BuiltCode,
    min_cpu: impl Fn(&Artifact) -> &'s [String],
    session: &Session,
) -> Result<Vec<BuiltProgram>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for artifact in code.artifacts.iter().filter(|it| it.is_selected) {
        let floor = code.floor_of(artifact, min_cpu(artifact));
        groups.entry((artifact.target.triple(), floor)).or_default().push(Arc::clone(artifact));
    }
    let mut programs = Vec::new();
    for ((_, floor), selected) in groups {
        let target = &selected[0].target;
        let mut modules = Vec::new();
        for (index, artifact) in
            code.artifacts.iter().enumerate().filter(|(_, it)| it.target == *target)
        {
            modules.extend(artifact.modules.iter().map(|file| (index, artifact, file)));
        }
        // Other crates link a library's compiled modules, and not its second copy.
        modules.sort_by_key(|(.., file)| file.role == ModuleRole::Uncalled);
        let owners = modules.iter().map(|(_, artifact, _)| Arc::clone(artifact)).collect();
        let pending = PendingProgram { target, floor: &floor, selected: &selected, code, modules };
        // A build that fails has no program to run.
        let family = Family::of(target).filter(|_| !code.fails());
        let uses = match family {
            Some(family) if floor.is_known() => Some(pending.uses(family, session)?),
            _ => family.map(|_| ProgramUses::default()),
        };
        programs.push(BuiltProgram { floor, selected, owners, uses });
    }
    Ok(programs)
}

impl PendingProgram<'_> {
    fn uses(&self, family: Family, session: &Session) -> Result<ProgramUses> {
        let first = &self.selected[0];
        let file =
            first.build_folder.join(format!("guards-{}-{}.json", first.name, self.target.triple()));
        let stamps =
            Vec::from_iter(self.modules.iter().map(|(.., it)| (&it.path, file_stamp(&it.path))));
        let roots = Vec::from_iter(self.selected.iter().map(|it| (&it.root, it.call.is_test())));
        let key =
            format!("{:?}", (stamps, roots, self.floor, program_stamp(), Analysis::environment()));
        let kept =
            fs::read(&file).ok().and_then(|it| serde_json::from_slice::<(String, _)>(&it).ok());
        if let Some((_, uses)) = kept.filter(|(old, _)| *old == key) {
            return Ok(uses);
        }
        let uses = self.analyse(family, session)?;
        // A result that can't be kept only costs the next run some time.
        _ = Staged::new(&file, &serde_json::to_string(&(key, &uses))?).and_then(Staged::commit);
        Ok(uses)
    }

    fn analyse(&self, family: Family, session: &Session) -> Result<ProgramUses> {
        let read = |path: &Path| {
            fs::read(path).with_context(|| format!("can't read `{}`", path.visible()))
        };
        let files = self
            .modules
            .par_iter()
            .map(|(.., file)| read(&file.path))
            .collect::<Result<Vec<_>>>()?;
        let texts = Vec::from_iter(files.iter().map(|bytes| String::from_utf8_lossy(bytes)));
        let mut modules = Vec::new();
        for ((index, artifact, file), text) in self.modules.iter().zip(&texts) {
            let group = 2 * index + usize::from(file.role == ModuleRole::Uncalled);
            modules.push(ModuleText { text, crate_name: artifact.call.crate_name(), group });
        }
        let (target, floor, rustc) = (self.target, self.floor, session.rustc()?);
        let analysis =
            Analysis { modules: &modules, target, family, floor, rustc, llvm: session.llvm()? };
        let mut entries = EntryFinder::new(&self.code.modules);
        Ok(analysis.run(|candidate| {
            let (_, artifact, file) = self.modules[candidate.module];
            self.selected.iter().find(|it| Arc::ptr_eq(it, artifact))?;
            entries.kind(artifact, file.role, &candidate)
        }))
    }
}
