//! Having LLVM make the entries of `Intrinsics.lock`.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use intrinsics_core::prose::listed;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_shim::{Build, Error, Generator, Plan};
use intrinsics_shim::{Declared, Entry, Lock, Prepared, Route, ShimCode, ShimRequest};
use rayon::prelude::*;

use super::wanted::{Wanted, oldest_rustc};
use crate::options::OracleOptions;
use crate::oracles;
use crate::scan::Requested;
use crate::session::Session;

pub(super) struct Maker<'a> {
    options: &'a OracleOptions,
    session: &'a Arc<Session>,
    /// One for each thread. It is started for the first shim, so a package without any needs no LLVM.
    llvms: Vec<OnceLock<Result<(Checker, Generator), String>>>,
}

impl<'a> Maker<'a> {
    pub(super) fn new(options: &'a OracleOptions, session: &'a Arc<Session>) -> Self {
        let llvms = (0..rayon::current_num_threads()).map(|_| OnceLock::new()).collect();
        Self { options, session, llvms }
    }

    pub(super) fn lock(&self, wanted: &Wanted) -> Result<Lock> {
        let (mut lock, mut failures) = (Lock::default(), Vec::new());
        let shims = Vec::from_iter(wanted.shims.values());
        let entries = |shim: &&Requested| {
            let (checker, generator) = self.llvm()?;
            let each = shim
                .targets
                .iter()
                .map(|it| entries_for(shim, it, checker, generator, self.session));
            anyhow::Ok(each.collect::<Result<Vec<_>>>()?.concat())
        };
        let all = shims.par_iter().map(entries).collect::<Result<Vec<_>>>()?;
        for (shim, entries) in shims.into_iter().zip(all) {
            failures.extend(self.judge(shim, &entries));
            lock.insert(&shim.request, entries);
        }
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(lock)
    }

    fn llvm(&self) -> Result<&(Checker, Generator)> {
        let start = || {
            let checker = oracles::sole(self.options, self.session)?;
            let live = oracles::library(self.options, checker.llvm(), self.session)?;
            anyhow::Ok((checker, Generator::new(live)))
        };
        let started = self.llvms[rayon::current_thread_index().unwrap_or(0)]
            .get_or_init(|| start().map_err(|error| format!("{error:#}")));
        started.as_ref().map_err(|cause| anyhow!("shims are prepared by LLVM, but {cause}"))
    }

    /// Warns of the targets that get no shim. It is a failure if a function gets none at all.
    fn judge(&self, shim: &Requested, entries: &[Entry]) -> Option<String> {
        let is_made = |triple: &str| {
            entries.iter().any(|it| it.prepared.code.is_ok() && it.targets[0].0 == triple)
        };
        let mut refusals = BTreeMap::<_, Vec<_>>::new();
        for Entry { targets, prepared } in entries {
            if let (Err(reason), false) = (&prepared.code, is_made(&targets[0].0)) {
                refusals.entry(reason).or_default().push(targets[0].0.as_str());
            }
        }
        let place = shim.place.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        let texts = refusals.into_iter().map(|(reason, mut triples)| {
            triples.dedup();
            let (name, triples) = (shim.request.link_name.escape_debug(), listed(triples, "or"));
            format!("{place}`{name}` can't have a shim on {triples}: {reason}")
        });
        let is_in_block = shim.declared == Declared::InCheckedBlock;
        if !is_in_block && entries.iter().all(|it| it.prepared.code.is_err()) {
            return Some(texts.collect::<Vec<_>>().join("\n"));
        }
        // A fallback covers those targets, and nobody knows which ones a macro meant a shim for.
        let is_needed = shim.declared != Declared::WithFallback && shim.place.is_some();
        for text in texts {
            match is_needed {
                true => self.session.events.warning(&text),
                false => self.session.events.detail("Skipping", &text),
            }
        }
        None
    }
}

/// One for each form of the intrinsic that has the request's numbers of parameters.
fn entries_for(
    shim: &Requested,
    target: &Target,
    checker: &Checker,
    generator: &Generator,
    session: &Session,
) -> Result<Vec<Entry>> {
    let request = &shim.request;
    let entry = |signature: String, made: Result<(ShimCode, String), String>| {
        let (code, conditions) = match made {
            Ok((code, conditions)) => (Ok(code), Some(conditions)),
            Err(reason) => (Err(reason), None),
        };
        let prepared = Prepared { llvm: checker.llvm(), signature, code };
        Entry { targets: vec![(target.triple().to_owned(), conditions)], prepared }
    };
    let forms = match forms(shim, target, checker) {
        Ok(forms) => forms,
        Err(reason) => return Ok(vec![entry("none".to_owned(), Err(reason))]),
    };
    session.learn_features(target, request.features.iter().map(String::as_str));
    let mut entries = Vec::new();
    for form in forms {
        let made = match code(request, &form, generator) {
            Err(Error::Unanswered(cause)) => {
                bail!("`{}`: {cause}", request.link_name.escape_debug())
            }
            Err(error @ Error::NoValues(_)) => Err(format!("{error}; give them in `range(..)`")),
            made => made.map_err(|error| error.to_string()),
        };
        entries
            .extend(form.written_signature().map(|signature| entry(signature.to_string(), made)));
    }
    Ok(entries)
}

/// Each form of the intrinsic that fits the request, with each type that its masks are written as.
pub(super) fn forms(
    shim: &Requested,
    target: &Target,
    checker: &Checker,
) -> Result<Vec<Report>, String> {
    let request = &shim.request;
    request.function().transpose().map_err(|error| error.to_string())?;
    let mut forms = request.forms(checker, target).map_err(|report| {
        let findings = report.findings();
        let is_about_the_name = report.expected.is_none();
        findings.first().filter(|_| is_about_the_name).map_or_else(
            || "its suffix must spell the types of one instance".to_owned(),
            |finding| finding.message.clone(),
        )
    })?;
    let (parameters, constants) = forms[0].arity();
    forms.retain(|form| request.fits(form));
    let mut variants = Vec::new();
    for variant in
        shim.widths.iter().flat_map(|widths| forms.iter().flat_map(|it| it.with_masks(widths)))
    {
        if !variants.contains(&variant) {
            variants.push(variant);
        }
    }
    match forms.is_empty() {
        true => Err(format!(
            "its numbers of parameters and const parameters are {parameters} and {constants}"
        )),
        false => Ok(variants),
    }
}

/// The code, and the `cfg` predicate of the targets that it is right on.
fn code(
    request: &ShimRequest,
    form: &Report,
    generator: &Generator,
) -> Result<(ShimCode, String), Error> {
    let (plan, target) = (Plan::requested(request, form)?, &form.target);
    let build = Build {
        features: request.features.clone(),
        ..Build::new(target.clone(), oldest_rustc(target))
    };
    if Route::of(target) == Some(Route::Bitcode) {
        plan.verify(generator.live(), target)?;
        let mut code = plan.linked_code(request)?;
        code.linked.get_or_insert_default().bitcode =
            plan.linked_bitcode(generator.live(), &build)?;
        return Ok((code, format!("all(target_arch = {:?})", target.arch())));
    }
    let build = build.for_plan(&plan, form.llvm)?;
    let shim = generator.shim(&plan, &build)?;
    let mut code = ShimCode { slow: generator.slowness(&shim, &plan), ..shim.code(request)? };
    code.features.sort();
    code.features.dedup();
    Ok((code, shim.conditions()))
}
