//! What one package's `Intrinsics.lock` should have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use intrinsics_core::forms::Width;
use intrinsics_core::{Checker, RustcVersion, Table, Target};
use intrinsics_db::{NEWEST, OLDEST};
use intrinsics_shim::{Declared, LOCK_FILE, Route, ShimRequest, assembly_since};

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
    /// By the text of the request, each with the targets to prepare it for.
    pub(super) shims: BTreeMap<String, Requested>,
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
        let targets = match named.is_empty() {
            true => Targets::Usual { links_shims: depends_on(BUILD_HELPER) },
            false => Targets::Named(named),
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
            for mut shim in expanded.found {
                match found.iter_mut().find(|known: &&mut Requested| {
                    known.request == shim.request && known.place.is_some()
                }) {
                    // The reader knows what an alias stands for.
                    Some(known) => {
                        shim.widths.retain(|it| !it.contains(&Width::Unknown));
                        known.widths.append(&mut shim.widths);
                    }
                    None => found.push(shim),
                }
            }
        }

        let mut shims = BTreeMap::<_, Requested>::new();
        for mut shim in found {
            shim.targets = targets.of(&shim.request, &shim.targets);
            // Where a fallback or the block's own declaration serves, the file needs no entry.
            shim.targets.retain(|target| match shim.declared {
                Declared::Bodiless => true,
                Declared::WithFallback => Route::of(target).is_some(),
                _ => Route::of(target).is_some() && has_stand_in(&shim.request, target),
            });
            match shims.get_mut(&shim.request.to_string()) {
                _ if shim.targets.is_empty() => {}
                Some(known) => {
                    known.targets.append(&mut shim.targets);
                    known.widths.append(&mut shim.widths);
                    if shim.declared == Declared::Bodiless {
                        known.declared = shim.declared;
                    }
                }
                None => _ = shims.insert(shim.request.to_string(), shim),
            }
        }
        for shim in shims.values_mut() {
            shim.targets.sort_by(|a, b| a.triple().cmp(b.triple()));
            shim.targets.dedup();
        }
        Ok(Self { folder, shims, is_partial })
    }

    pub(super) fn triples(&self) -> BTreeSet<&str> {
        self.shims.values().flat_map(|it| &it.targets).map(Target::triple).collect()
    }

    /// Whether a request that was not found may still be in use.
    pub(super) fn may_hide(&self, request: &ShimRequest) -> bool {
        self.is_partial && !self.shims.contains_key(&request.to_string())
    }
}

/// The oldest Rust that a target's entries are to build with.
pub(super) fn oldest_rustc(target: &Target) -> RustcVersion {
    let minimum = env!("CARGO_PKG_RUST_VERSION").parse().expect("the manifest names a release");
    assembly_since(target.arch()).unwrap_or(minimum).max(minimum)
}

/// Whether some Rust needs a shim for a declaration of this name in an extern block.
fn has_stand_in(request: &ShimRequest, target: &Target) -> bool {
    (OLDEST..=NEWEST).filter_map(Table::of).any(|table| {
        let checker = Checker::new(table, oldest_rustc(target));
        checker.cases(&request.link_name, None, target).iter().any(|it| it.report.needs_shim())
    })
}
