//! What one package's `Intrinsics.lock` should have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use intrinsics_core::Target;
use intrinsics_core::forms::Width;
use intrinsics_shim::{Declared, LOCK_FILE, ShimRequest};

use super::expanded;
use super::targets::Targets;
use crate::options::Options;
use crate::paths;
use crate::project::{Crate, CrateKind, Project};
use crate::scan::{Requested, Requests};
use crate::session::Session;
use crate::settings::Settings;

const FACADE: &str = "llvm-intrinsics";
const BUILD_HELPER: &str = "intrinsics-build";

pub(super) struct Wanted {
    pub(super) folder: PathBuf,
    /// One for each declaration that needs an entry.
    pub(super) declared: Vec<Requested>,
    /// By the text of the request, each with the targets to prepare it for.
    pub(super) shims: BTreeMap<String, Requested>,
    pub(super) targets: Targets,
    /// Whether the package did not build, so that procedural macros may ask for more.
    is_partial: bool,
}

impl Wanted {
    /// `is_alone` if the run has no other package.
    pub(super) fn of(
        project: &Arc<Project>,
        crates: &[Crate],
        is_alone: bool,
        options: &Options,
        session: &Session,
    ) -> Result<Self> {
        let first = &crates[0];
        let package = first.package.as_ref().with_context(|| {
            format!(
                "`{}` is in no package, and `{LOCK_FILE}` belongs to one",
                paths::shown(&first.root)
            )
        })?;
        let depends_on = |name| package.dependency_names().any(|it| it == name);
        let named = match &options.build.targets[..] {
            [] => Settings::of(first, session)?.targets,
            given => session.targets(given)?,
        };
        let targets = if named.is_empty() {
            Targets::Usual { links_shims: depends_on(BUILD_HELPER) }
        } else {
            Targets::Named(named)
        };
        let candidates = targets.candidates();

        let (mut found, mut is_whole) = (Vec::new(), true);
        for krate in crates {
            session.events.detail("Reading", &paths::shown(&krate.root));
            let read = Requests::read(project, krate, &candidates, session)?;
            found.extend(read.found);
            is_whole &= read.is_whole;
        }
        let folder = package.folder().to_owned();
        // Any dependency may have a procedural macro, and any build script may write source.
        let may_hide_shims = !is_whole
            || package.dependency_names().any(|it| ![FACADE, BUILD_HELPER].contains(&it))
            || crates.iter().any(|it| it.kind == CrateKind::BuildScript)
                && !depends_on(BUILD_HELPER);
        let uses_shims =
            is_alone || depends_on(FACADE) || !found.is_empty() || folder.join(LOCK_FILE).exists();
        let mut is_partial = false;
        if may_hide_shims && uses_shims {
            let expanded = expanded::requests(crates, &candidates, options, session)?;
            is_partial = !expanded.is_whole;
            add_expanded(&mut found, expanded.found);
        }
        for shim in &mut found {
            shim.targets = targets.of(shim);
            shim.targets.retain(|target| shim.request.needs_entry(shim.declared, target));
        }
        found.retain(|shim| !shim.targets.is_empty());
        Ok(Self { folder, shims: by_request(found.clone()), declared: found, targets, is_partial })
    }

    pub(super) fn triples(&self) -> BTreeSet<&str> {
        self.shims.values().flat_map(|it| &it.targets).map(Target::triple).collect()
    }

    /// Whether a request that was not found may still be in use.
    pub(super) fn may_hide(&self, request: &ShimRequest) -> bool {
        self.is_partial && !self.shims.contains_key(&request.to_string())
    }
}

/// Adds the shims that rustc has seen to those that were read from the source.
fn add_expanded(found: &mut Vec<Requested>, expanded: Vec<Requested>) {
    for mut shim in expanded {
        let was_read =
            |known: &&mut Requested| known.request == shim.request && known.place.is_some();
        match found.iter_mut().find(was_read) {
            Some(known) => {
                // The reader knows what an alias stands for, and the attribute does not.
                shim.widths.retain(|it| !it.contains(&Width::Unknown));
                known.widths.append(&mut shim.widths);
            }
            None => found.push(shim),
        }
    }
}

/// Joins the declarations that make the same request.
fn by_request(found: Vec<Requested>) -> BTreeMap<String, Requested> {
    let mut shims = BTreeMap::<_, Requested>::new();
    for mut shim in found {
        let text = shim.request.to_string();
        let Some(known) = shims.get_mut(&text) else {
            shims.insert(text, shim);
            continue;
        };
        known.targets.append(&mut shim.targets);
        known.widths.append(&mut shim.widths);
        if shim.declared == Declared::OutsideBlock {
            known.declared = shim.declared;
        }
    }
    for shim in shims.values_mut() {
        shim.targets.sort_by(|a, b| a.triple().cmp(b.triple()));
        shim.targets.dedup();
    }
    shims
}
