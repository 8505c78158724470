//! Having LLVM make the entries of `Intrinsics.lock`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};
use intrinsics_core::prose::listed;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{
    Declared, Generator, Lock, LockEntry, Refusal, ShimBuild, StoredRefusal, oldest_rustc,
};
use rayon::prelude::*;

use super::wanted::Wanted;
use crate::options::OracleOptions;
use crate::oracles;
use crate::scan::Requested;
use crate::session::Session;

/// Makes the files of a run's packages.
pub(super) struct LockMaker<'a> {
    options: &'a OracleOptions,
    session: &'a Arc<Session>,
    /// One for each thread. It is started for the first shim, so a package without any needs no LLVM.
    llvms: Vec<OnceLock<Result<ThreadLlvm>>>,
}

/// The LLVM that one thread makes shims with.
pub(super) struct ThreadLlvm {
    pub(super) checker: Checker,
    pub(super) generator: Arc<Generator>,
}

impl<'a> LockMaker<'a> {
    pub(super) fn new(options: &'a OracleOptions, session: &'a Arc<Session>) -> Self {
        let llvms = (0..rayon::current_num_threads()).map(|_| OnceLock::new()).collect();
        Self { options, session, llvms }
    }

    /// The file of one package. It fails if a function gets a shim on none of its targets, or is left with
    /// nothing to run on one that the user asked for.
    pub(super) fn lock(&self, wanted: &Wanted) -> Result<Lock> {
        let (mut lock, mut failures) = (Lock::default(), Vec::new());
        let shims = Vec::from_iter(wanted.shims.values());
        let all = shims.par_iter().map(|shim| self.entries(shim)).collect::<Result<Vec<_>>>()?;
        for (shim, entries) in shims.into_iter().zip(all) {
            let refusals = refusals(shim, &entries);
            let has_no_code = entries.iter().all(|entry| entry.prepared.code.is_err());
            if has_no_code && shim.declared != Declared::InCheckedBlock
                || wanted.targets.must_all_have(shim)
            {
                failures.extend(refusals);
            } else {
                self.mention(shim, &refusals);
            }
            lock.insert(&shim.request, entries);
        }
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(lock)
    }

    /// An entry for each target of a shim, and for each form that it has there.
    fn entries(&self, shim: &Requested) -> Result<Vec<LockEntry>> {
        let (ThreadLlvm { checker, generator }, request) = (self.llvm()?, &shim.request);
        let mut entries = Vec::new();
        for target in &shim.targets {
            let forms = match forms(shim, target, checker) {
                Ok(forms) => forms,
                Err(refusal) => {
                    entries.push(make::formless_entry(&refusal, checker, target));
                    continue;
                }
            };
            self.session.learn_features(target, request.features.iter().map(String::as_str));
            for form in &forms {
                let entry = make::entry(ShimOrder {
                    request,
                    form,
                    build: &ShimBuild::new(target.clone(), oldest_rustc(target)),
                    checker,
                    generator: &|| Ok(Arc::clone(generator)),
                    seeks_speed: true,
                    seeks_remedy: true,
                });
                let name = request.link_name.escape_debug();
                entries.push(entry.map_err(|refusal| anyhow!("`{name}`: {refusal}"))?);
            }
        }
        Ok(entries)
    }

    pub(super) fn llvm(&self) -> Result<&ThreadLlvm> {
        let start = || {
            let checker = oracles::sole(self.options, self.session)?;
            let live = oracles::library(self.options, checker.llvm(), self.session)?;
            Ok(ThreadLlvm { checker, generator: Arc::new(Generator::new(live)) })
        };
        let started = self.llvms[rayon::current_thread_index().unwrap_or(0)].get_or_init(start);
        started.as_ref().map_err(|cause| anyhow!("shims are prepared by LLVM, but {cause:#}"))
    }

    /// Tells of the targets on which a function gets no shim, though it gets one on others.
    fn mention(&self, shim: &Requested, refusals: &[String]) {
        // A fallback covers those targets, and nobody knows which ones a macro meant a shim for.
        let is_needed = shim.declared != Declared::WithFallback && shim.place.is_some();
        for text in refusals {
            if is_needed {
                self.session.events.warning(text);
            } else {
                self.session.events.detail("Skipping", text);
            }
        }
    }
}

/// Each form that a shim has on a target, with each type that its masks are written as.
pub(super) fn forms(
    shim: &Requested,
    target: &Target,
    checker: &Checker,
) -> Result<Vec<Report>, Refusal> {
    let mut forms = Vec::new();
    for widths in &shim.widths {
        for form in shim.request.fitting_forms(widths, checker, target)? {
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
    }
    Ok(forms)
}

/// A sentence for each reason for which some targets have no code in any form of a shim.
fn refusals(shim: &Requested, entries: &[LockEntry]) -> Vec<String> {
    let with_code = entries.iter().filter(|entry| entry.prepared.code.is_ok());
    let served = BTreeSet::from_iter(with_code.flat_map(|it| &it.targets).map(|it| &it.triple));
    let mut triples_by_reason = BTreeMap::<_, BTreeSet<_>>::new();
    for LockEntry { targets, prepared } in entries {
        let Err(StoredRefusal(reason)) = &prepared.code else { continue };
        for target in targets.iter().filter(|target| !served.contains(&target.triple)) {
            triples_by_reason.entry(reason).or_default().insert(&target.triple);
        }
    }
    let place = shim.place.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
    let name = shim.request.link_name.escape_debug();
    let sentence = |(reason, triples)| {
        format!("{place}`{name}` can't have a shim on {}: {reason}", listed(triples, "or"))
    };
    triples_by_reason.into_iter().map(sentence).collect()
}
