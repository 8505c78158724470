//! Which of the wrapper's records belong to a build, and whose code ships.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use intrinsics_llvm::wrapper::{UncalledCode, UnitIr, UnitRecord};

use super::cargo_output::ArtifactMessage;
use super::folder::forget;

/// The units that cargo has reported, each known by its index in `records`.
pub(super) struct Units<'a> {
    records: &'a [UnitRecord],
    by_output: HashMap<&'a Path, usize>,
    messages: BTreeMap<usize, &'a ArtifactMessage>,
}

/// A unit that is for the target, and that the build has some use for.
pub(super) struct ShippedUnit<'a> {
    pub(super) record: &'a UnitRecord,
    pub(super) message: &'a ArtifactMessage,
    /// False if LTO takes it into the modules of other units.
    pub(super) has_own_code: bool,
    /// The direct dependency of a selected package through which it is reached, unless it is selected.
    pub(super) through: Option<&'a ArtifactMessage>,
}

impl<'a> Units<'a> {
    /// `None` if a unit has no record.
    pub(super) fn new(records: &'a [UnitRecord], reported: &'a [ArtifactMessage]) -> Option<Self> {
        let mut writers = HashMap::<_, Vec<_>>::new();
        for (index, record) in records.iter().enumerate() {
            for output in &record.outputs {
                writers.entry(output.as_path()).or_default().push(index);
            }
        }
        let mut messages = BTreeMap::new();
        for message in reported {
            let named = message.filenames.iter().find_map(|file| writers.get(&**file).cloned());
            let copied =
                || (0..records.len()).filter(|&it| is_copied_from(message, &records[it])).collect();
            // Where the builds for the host and for the target write to the same files, the profile tells.
            let is_alike =
                |&index: &usize| records[index].call.is_optimised() == message.is_optimised();
            messages
                .insert(named.unwrap_or_else(copied).into_iter().max_by_key(is_alike)?, message);
        }
        // Of two such builds, the optimised one is the target's.
        let rank =
            |&index: &usize| (messages.contains_key(&index), records[index].call.is_optimised());
        let chosen =
            |(output, all): (_, Vec<usize>)| Some((output, all.into_iter().max_by_key(rank)?));
        let by_output = writers.into_iter().filter_map(chosen).collect();
        Some(Self { records, by_output, messages })
    }

    /// `is_selected` says whether the user asked for a package.
    pub(super) fn shipped(
        &self,
        is_selected: impl Fn(&ArtifactMessage) -> bool,
    ) -> Vec<ShippedUnit<'a>> {
        let mut roots =
            Vec::from_iter(self.messages.keys().copied().filter(|&it| self.is_root(it)));
        roots.sort_by_key(|root| !is_selected(self.messages[root]));
        let call = |index: usize| &self.records[index].call;

        let (with_lto, others): (Vec<_>, Vec<_>) =
            roots.iter().partition(|&&root| call(root).links() && call(root).runs_lto());
        let absorbed = self.reached_from(&with_lto, |_| true);
        let is_absorbed = |root: &usize| absorbed.contains_key(root) && call(*root).waits_for_lto();
        let others = Vec::from_iter(others.into_iter().filter(|root| !is_absorbed(root)));
        let plain = self.reached_from(&others, |_| true);

        let all = self.reached_from(&roots, |index| is_selected(self.messages[&index]));
        let unit = |(index, through): (usize, Option<usize>)| ShippedUnit {
            record: &self.records[index],
            message: self.messages[&index],
            has_own_code: with_lto.contains(&index) || plain.contains_key(&index),
            through: through.map(|it| self.messages[&it]),
        };
        all.into_iter().map(unit).collect()
    }

    /// Whether a unit is one that the user asked for. Under `cargo check`, all for the target count.
    fn is_root(&self, index: usize) -> bool {
        let UnitRecord { call, outputs, .. } = &self.records[index];
        // Cargo copies what was asked for to where the user looks for it, but for tests.
        let is_copied = self.messages[&index].filenames.iter().any(|file| !outputs.contains(file));

        self.is_for_target(index)
            && !self.is_overwritten(index)
            && (is_copied || call.is_test() || !call.links())
    }

    /// Whether another unit has the same outputs, and counts in this one's place.
    fn is_overwritten(&self, index: usize) -> bool {
        self.records[index].outputs.iter().any(|output| self.by_output[&**output] != index)
    }

    fn is_for_target(&self, index: usize) -> bool {
        let call = &self.records[index].call;
        !call.is_build_tool() && !call.is_standard_library()
    }

    /// The roots and all that they link, each with the first unit on the way that is not `is_selected`.
    fn reached_from(
        &self,
        roots: &[usize],
        is_selected: impl Fn(usize) -> bool,
    ) -> BTreeMap<usize, Option<usize>> {
        let mut reached = BTreeMap::new();
        for &root in roots {
            let mut pending = VecDeque::from([(root, None)]);
            while let Some((index, through)) = pending.pop_front() {
                if reached.contains_key(&index) {
                    continue;
                }
                let through = if is_selected(index) { None } else { through.or(Some(index)) };
                reached.insert(index, through);
                for file in self.records[index].call.dependencies() {
                    if let Some(&next) = self.by_output.get(Path::new(file))
                        && self.messages.contains_key(&next)
                        && self.is_for_target(next)
                    {
                        pending.push_back((next, through));
                    }
                }
            }
        }
        reached
    }

    /// Removes each unit that this build has another version of, as after a change of rustflags.
    pub(super) fn remove_outdated(&self) {
        let is_used = |index: &usize| self.messages.contains_key(index);
        let used = HashSet::<_>::from_iter(self.messages.keys().map(|&it| role(&self.records[it])));
        let (mut unused_output, mut kept_output) = (BTreeSet::new(), BTreeSet::new());
        for (index, record) in self.records.iter().enumerate() {
            if !is_used(&index) && !self.is_overwritten(index) && used.contains(&role(record)) {
                forget(record);
                unused_output.extend(&record.script_output);
            } else {
                kept_output.extend(&record.script_output);
            }
        }
        // The folder around `OUT_DIR` also has cargo's note that the build script has run.
        let folder = self.records.first().and_then(|record| record.folder.ancestors().nth(2));
        for output in unused_output.difference(&kept_output) {
            if let Some(run) = output.parent()
                && folder.is_some_and(|ours| output.starts_with(ours))
            {
                _ = fs::remove_dir_all(run);
            }
        }
    }
}

impl ShippedUnit<'_> {
    /// Whether all the IR that is needed of it is there, and whole.
    pub(super) fn is_complete(&self, is_selected: bool) -> bool {
        let has_ir = match &self.record.ir {
            UnitIr::Unasked => false,
            UnitIr::Unfinished => true,
            UnitIr::Final { modules } => modules.iter().all(|module| module.is_whole()),
        };
        let has_uncalled = match &self.record.uncalled {
            UncalledCode::Unasked => !is_selected || !self.record.call.is_library(),
            UncalledCode::Failed => true,
            UncalledCode::Kept { module } => module.is_whole(),
        };
        has_ir && has_uncalled
    }
}

/// What two units have in common if one is the other with different flags, features or dependencies.
fn role(record: &UnitRecord) -> (&str, &Option<PathBuf>, &str, Option<&str>, Vec<&str>) {
    let UnitRecord { variant, manifest_dir, call, .. } = record;
    let types = call.values("--crate-type").collect();
    (variant, manifest_dir, call.crate_name(), call.value("--target"), types)
}

/// Whether cargo has reported a link to, or a copy of, one of the record's files.
fn is_copied_from(message: &ArtifactMessage, record: &UnitRecord) -> bool {
    let are_alike = |a: &Path, b: &Path| match (a.metadata(), b.metadata()) {
        (Ok(of_a), Ok(of_b)) if of_a.is_file() && of_a.len() == of_b.len() => {
            of_a.modified().ok() == of_b.modified().ok() || fs::read(a).ok() == fs::read(b).ok()
        }
        _ => false,
    };
    let is_copy = |file: &PathBuf| record.outputs.iter().any(|output| are_alike(file, output));
    record.manifest_dir.as_deref() == message.manifest_path.parent()
        && record.call.crate_name() == message.target.name.replace('-', "_")
        && message.filenames.iter().any(is_copy)
}
