//! Where the attribute's code for a shim comes from: `Intrinsics.lock`, or else LLVM.

use std::sync::Arc;

use intrinsics_core::arch::is_gpu;
use intrinsics_core::{Checker, Report, Target, Verdict, architectures};

use crate::code::ShimCode;
use crate::linked_symbols::expect_linked;
use crate::lock::{LOCK_FILE, Lock, LockError, Prepared, SpoiltEntry, StoredRefusal};
use crate::refusal::{Reason, Refusal};
use crate::request::ShimRequest;
use crate::rules::{Declared, Route, WholeBuild};

const PREPARE: &str = "run `cargo intrinsics prepare`";

/// The ways to get the code of one request in one build.
pub struct Supply {
    /// What is asked for.
    pub request: ShimRequest,
    /// How its function is declared.
    pub declared: Declared,
    lock: Result<Option<Arc<Lock>>, LockError>,
    whole: Result<Arc<WholeBuild>, Reason>,
    /// The entries of the lock that are to be used, one for each form.
    entries: Result<Vec<Prepared>, SpoiltEntry>,
}

impl Supply {
    /// `has_llvm` is asked only if LLVM could do better than the lock.
    pub fn new(
        request: ShimRequest,
        declared: Declared,
        lock: Result<Option<Arc<Lock>>, LockError>,
        whole: Result<Arc<WholeBuild>, Reason>,
        has_llvm: impl FnOnce() -> bool,
    ) -> Self {
        let mut entries = Ok(Vec::new());
        if let (Ok(Some(lock)), Ok(whole)) = (&lock, &whole) {
            entries = lock.serving(&request, whole);
            if let Ok(entries) = &mut entries
                && llvm_may_improve_on(entries, whole)
                && has_llvm()
            {
                entries.clear();
            }
        }
        Self { request, declared, lock, whole, entries }
    }

    /// The build that the code is for.
    pub fn whole_build(&self) -> Result<&WholeBuild, Reason> {
        self.whole.as_deref().map_err(Reason::clone)
    }

    /// The major of the LLVM that made the code, if the code comes from the lock.
    pub fn stored_llvm(&self) -> Option<u32> {
        self.entries().first().map(|entry| entry.llvm)
    }

    /// The form of the lock's only entry, if that is the intrinsic's own signature.
    pub fn sole_form(&self, checker: &Checker, target: &Target) -> Option<Report> {
        let ([only], None) = (self.entries(), &self.request.ir) else { return None };
        let signature = only.signature.as_ref()?.parse().ok()?;
        let form = checker.check_lowered(&self.request.link_name, &signature, target);
        (form.verdict == Verdict::Ok && self.request.fits(&form)).then_some(form)
    }

    /// The code of one form. `make` is called if the lock does not supply it.
    pub fn code(
        &self,
        form: &Report,
        make: impl FnOnce(&WholeBuild) -> Result<ShimCode, Refusal>,
    ) -> Result<ShimCode, Refusal> {
        let explain = |refusal: Refusal| self.request.explain(refusal);
        let lock = self.lock.as_ref().map_err(|error| Reason::Fault(error.to_string()))?;
        Route::with(form.rustc, &form.target).map_err(|reason| explain(reason.into()))?;
        let whole = self.whole_build()?;
        let found = match self.entry_of(form) {
            Some(entry) => self.stored_code(entry, form, whole).map_err(|it| explain(it.into())),
            None => make(whole),
        };
        let mut code = found.map_err(|refusal| match &refusal.reason {
            Reason::NoLlvm(cause) => self.without_llvm(lock.as_deref(), whole, cause),
            _ => refusal,
        })?;
        if !code.features.is_empty() && self.is_portable(form) {
            let features = code.features.join(",");
            let clause = "it needs target features that the function does not name";
            return Err(Reason::unsupported(clause)
                .with_help(format!("add `features = \"{features}\"` if the processor has them")));
        }
        if let Some(linked) = &code.linked {
            code.body.insert_str(0, &expect_linked(&linked.symbol, form.target.arch())?);
        }
        Ok(code)
    }

    fn entries(&self) -> &[Prepared] {
        self.entries.as_deref().unwrap_or_default()
    }

    fn entry_of(&self, form: &Report) -> Option<&Prepared> {
        let signature = Some(form.written_signature()?.to_string());
        self.entries().iter().find(|entry| entry.signature == signature)
    }

    /// An entry's code, with the changes and the refusals that LLVM would have for this build.
    fn stored_code(
        &self,
        entry: &Prepared,
        form: &Report,
        whole: &WholeBuild,
    ) -> Result<ShimCode, Reason> {
        let named = &self.request.features;
        let mut code = entry.code.clone().map_err(|StoredRefusal(it)| Reason::Unsupported(it))?;
        // A feature that the whole build has is not asked of the callers.
        code.features.retain(|name| named.contains(name) || !whole.enabled.contains(name));
        // Bitcode is stored for any processor, so it is not known to suit this one.
        if code.linked.is_some() {
            let enabled = whole.features(form.llvm).with(named.iter().map(String::as_str));
            let intrinsics = self.request.intrinsics();
            if let Some(missing) = intrinsics.iter().find_map(|name| enabled.missing_for(name)) {
                return Err(Reason::Unsupported(format!("it needs {missing}")));
            }
        }
        Ok(code)
    }

    /// Whether nothing in the function tells its callers that some processors can't run it: it has a
    /// body, has no `detect`, names no feature, and calls only intrinsics that every architecture has.
    fn is_portable(&self, form: &Report) -> bool {
        self.declared == Declared::WithFallback
            && !self.request.detects
            && self.request.processor(&form.target, form.llvm).features.is_empty()
            && self.request.intrinsics().iter().all(|name| architectures(name).is_none())
    }

    /// Says why the lock does not serve a build that has no LLVM. `cause` says why it has none.
    fn without_llvm(&self, lock: Option<&Lock>, whole: &WholeBuild, cause: &str) -> Refusal {
        let Some(lock) = lock else {
            return Reason::NoLlvm(cause.to_owned()).with_help(format!(
                "where there is an LLVM, `cargo intrinsics prepare` writes `{LOCK_FILE}`, with which \
                 the crate builds anywhere"
            ));
        };
        if let Err(SpoiltEntry(fault)) = &self.entries {
            let clause =
                format!("`{LOCK_FILE}` has it from an earlier release, but {fault}; and {cause}");
            return Reason::NoLlvm(clause).with_help(PREPARE);
        }
        let has_other_forms = !self.entries().is_empty();
        if !lock.has(&self.request) || has_other_forms {
            let clause =
                format!("`{LOCK_FILE}` does not have it as it is now written, and {cause}");
            return Reason::NoLlvm(clause).with_help(PREPARE);
        }
        let target = &whole.target;
        let without_flags = lock.serving(&self.request, &WholeBuild::plain(target.clone()));
        if without_flags.is_ok_and(|entries| entries.is_empty()) {
            let clause = format!("`{LOCK_FILE}` does not have it for {target}, and {cause}");
            return Reason::Unsupported(clause)
                .with_help(format!("{PREPARE}, with `--target {target}` among its targets"));
        }
        let clause = format!(
            "`{LOCK_FILE}` has it for the usual features of {target}, which this build's flags take \
             away from, and {cause}"
        );
        Reason::Unsupported(clause).with_help("turn on the feature `shims` of llvm-intrinsics")
    }
}

/// LLVM can use a build's further features, and may make a shim that an older Rust couldn't have.
/// Bitcode is compiled by the build itself, so it is as good as new.
fn llvm_may_improve_on(entries: &[Prepared], whole: &WholeBuild) -> bool {
    if entries.is_empty() || is_gpu(whole.target.arch()) {
        return false;
    }
    !whole.is_baseline() || entries.iter().any(|entry| entry.code.is_err())
}
