//! Where a shim's code comes from: `Intrinsics.lock`, or else LLVM.

use std::sync::Arc;

use intrinsics_core::arch::is_gpu;
use intrinsics_core::prose::listed;
use intrinsics_core::{Report, Verdict, architectures};
use intrinsics_shim::{
    ASSEMBLY_ARCHITECTURES, Declared, LOCK_FILE, Lock, LockError, Prepared, Route, ShimCode,
    ShimRequest, WholeBuild, assembly_since, expect_linked,
};

use super::whole_build::{self, Described};
use super::{generated, prepared};
use crate::compiler::Compiler;
use crate::invocation::Invocation;

/// Why there is no shim. Each has a clause that follows the intrinsic's name.
pub(crate) enum Obstacle {
    /// The declaration or the project is wrong, so a fallback must not hide it.
    Fault(String),
    /// This build can have no such shim, or it was prepared for other targets only.
    Unsupported(String),
    /// Nothing is at hand that could make it.
    NoLlvm(String),
}

pub(crate) struct Source {
    pub(crate) request: ShimRequest,
    declared: Declared,
    lock: Option<Result<Arc<Lock>, LockError>>,
    whole: Described,
    /// Empty unless they are to be used.
    entries: Vec<Prepared>,
    /// Why the file's entry can't be used, if it is spoilt.
    spoilt: Option<String>,
}

impl Source {
    pub(crate) fn new(
        invocation: &Invocation<'_>,
        request: ShimRequest,
        declared: Declared,
    ) -> Self {
        let (lock, whole) = (prepared::lock(), whole_build::of(invocation));
        let (mut entries, mut spoilt) = (Vec::new(), None);
        if let (Some(Ok(lock)), Ok(whole)) = (&lock, &whole) {
            match lock.serving(&request, whole) {
                Ok(serving) => entries = serving,
                Err(reason) => spoilt = Some(reason),
            }
            // LLVM can use a build's further features, and may make what an older Rust couldn't have.
            let is_best = is_gpu(invocation.target.arch())
                || entries.iter().all(|it| it.code.is_ok()) && whole.is_baseline();
            if !entries.is_empty() && !is_best && generated::is_at_hand() {
                entries.clear();
            }
        }
        Self { request, declared, lock, whole, entries, spoilt }
    }

    /// Whether a declaration in an extern block is to be replaced by the shim that it needs.
    pub(crate) fn is_enabled() -> bool {
        cfg!(feature = "shims") || prepared::lock().is_some()
    }

    /// What a function is checked against, if that is not rustc's own LLVM.
    pub(crate) fn compiler(&self) -> Option<&'static Compiler> {
        match self.entries.first() {
            Some(entry) => Some(Compiler::of_table(entry.llvm)),
            #[cfg(feature = "shims")]
            None => super::llvm::named_compiler(),
            #[cfg(not(feature = "shims"))]
            None => None,
        }
    }

    /// The form of the file's only entry, if that is the intrinsic's own signature.
    pub(super) fn sole_form(&self, invocation: &Invocation<'_>) -> Option<Report> {
        let ([only], None) = (&self.entries[..], &self.request.ir) else { return None };
        let (name, signature) = (&self.request.link_name, only.signature.parse().ok()?);
        let form = invocation.compiler.checker.check_lowered(name, &signature, &invocation.target);
        (form.verdict == Verdict::Ok && self.request.fits(&form)).then_some(form)
    }

    pub(super) fn code(
        &self,
        invocation: &Invocation<'_>,
        form: &Report,
        minds_speed: bool,
    ) -> Result<ShimCode, Obstacle> {
        let (request, target) = (&self.request, &invocation.target);
        let lock = self.lock.clone().transpose().map_err(|it| Obstacle::Fault(it.to_string()))?;
        if Route::with(invocation.compiler.rustc, target).is_none() {
            return Err(Obstacle::Unsupported(no_route(invocation, request)));
        }
        let whole = self.whole.as_ref().map_err(|cause| Obstacle::Unsupported(cause.clone()))?;
        let code = prepared::code(&self.entries, invocation, request, form)
            .unwrap_or_else(|| generated::code(invocation, whole, request, form, minds_speed));
        match code {
            Ok(code) if !code.features.is_empty() && self.is_portable() => {
                Err(Obstacle::Unsupported(format!(
                    "it needs target features that the function does not name\n\
                     help: add `features = \"{}\"` if the processor has them",
                    code.features.join(",")
                )))
            }
            Ok(code) => linked(code, target.arch()),
            Err(Obstacle::Unsupported(reason)) if request.unknown_feature().is_some() => {
                Err(Obstacle::Fault(reason))
            }
            Err(Obstacle::NoLlvm(cause)) => Err(self.without_llvm(lock.as_deref(), whole, &cause)),
            Err(obstacle) => Err(obstacle),
        }
    }

    /// Whether nothing in the function tells its callers that some processors can't run it: it has a
    /// body, names no feature, and calls only intrinsics that every architecture has.
    fn is_portable(&self) -> bool {
        self.declared == Declared::WithFallback
            && self.request.features.is_empty()
            && self.request.intrinsics().iter().all(|name| architectures(name).is_none())
    }

    /// Says why the file does not serve a build that has no LLVM. `cause` says why it has none.
    fn without_llvm(&self, lock: Option<&Lock>, whole: &WholeBuild, cause: &str) -> Obstacle {
        let target = &whole.target;
        let Some(lock) = lock else {
            return Obstacle::NoLlvm(format!(
                "{cause}\nhelp: where there is an LLVM, `cargo intrinsics prepare` writes \
                 `{LOCK_FILE}`, with which the crate builds anywhere"
            ));
        };
        if let Some(reason) = &self.spoilt {
            return Obstacle::NoLlvm(format!(
                "`{LOCK_FILE}` has it from an earlier release, but {reason}; and {cause}\n\
                 help: run `cargo intrinsics prepare`"
            ));
        }
        if !lock.has(&self.request) || !self.entries.is_empty() {
            return Obstacle::NoLlvm(format!(
                "`{LOCK_FILE}` does not have it as it is now written, and {cause}\n\
                 help: run `cargo intrinsics prepare`"
            ));
        }
        let plain = lock.serving(&self.request, &WholeBuild::plain(target.clone()));
        Obstacle::Unsupported(match plain.is_ok_and(|entries| entries.is_empty()) {
            true => format!(
                "`{LOCK_FILE}` does not have it for {target}, and {cause}\n\
                 help: run `cargo intrinsics prepare`, with `--target {target}` among its targets"
            ),
            false => format!(
                "`{LOCK_FILE}` has it for the usual features of {target}, which this build's flags \
                 take away from, and {cause}\n\
                 help: turn on the feature `shims` of llvm-intrinsics"
            ),
        })
    }
}

fn no_route(invocation: &Invocation<'_>, request: &ShimRequest) -> String {
    let (target, link_name) = (&invocation.target, &request.link_name);
    let cause = match Route::of(target).and(assembly_since(target.arch())) {
        Some(first) => format!("`asm!` is stable on {target} from Rust {first}"),
        None => format!(
            "there are none for {target}; they need stable `asm!`, and exist for the usual targets of {}",
            listed(ASSEMBLY_ARCHITECTURES, "and")
        ),
    };
    format!(
        "{cause}\nhelp: give the function a body, which runs wherever no shim can:\n    \
         #[llvm_intrinsic({link_name:?})]\n    unsafe fn name(..) -> .. {{ /* the same in Rust */ }}"
    )
}

fn linked(mut code: ShimCode, arch: &str) -> Result<ShimCode, Obstacle> {
    if let Some(linked) = &code.linked {
        let items = expect_linked(&linked.symbol, arch).map_err(Obstacle::Fault)?;
        code.body.insert_str(0, &items.map_err(Obstacle::Unsupported)?);
    }
    Ok(code)
}
