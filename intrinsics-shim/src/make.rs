//! From a request to a shim or a refusal.
//!
//! Every front end fills in an [`ShimOrder`], and asks for the shim in the shape that it needs:
//!
//! | Front end | Function | Shape |
//! |---|---|---|
//! | The attribute, and `check` | [`code`] | The statements of a function, for one build |
//! | `prepare` | [`entry`] | An entry of `Intrinsics.lock`, for any build of a target |
//! | `inspect` | [`inspection`] | The assembly, its route and its size |
//! | `shim --emit rust` | [`function`] | A whole function that needs only `core` |
//! | `shim` otherwise, and the build helper | [`definition`] | What goes into a module of IR |

use std::sync::Arc;

use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::needs::has_cpu;
use intrinsics_core::{Checker, Report, Target};

use crate::code::{ShimCode, Slow};
use crate::generate::{AssemblyShim, Generator, Inspection, Plan, ShimBuild, ensure_generation};
use crate::lock::{EntryTarget, LockEntry, Prepared, StoredRefusal};
use crate::refusal::{Reason, Refusal, RefusalKind};
use crate::remedy::Remedy;
use crate::request::ShimRequest;
use crate::rules::{Declared, RequestedProcessor, Route, check_testable};

/// One shim to be made, and what to make it with.
#[derive(Clone, Copy)]
pub struct ShimOrder<'a> {
    /// What the source says.
    pub request: &'a ShimRequest,
    /// One of the request's [forms](ShimRequest::fitting_forms).
    pub form: &'a Report,
    /// The build that it is for, without the request's features.
    pub build: &'a ShimBuild,
    /// The checker for the LLVM that makes it.
    pub checker: &'a Checker,
    /// Gives that LLVM, or says why there is none. It is called only once LLVM is needed.
    pub generator: &'a dyn Fn() -> Result<Arc<Generator>, Reason>,
    /// Whether to spend compilations on finding the features that would make a slow shim faster.
    pub seeks_speed: bool,
    /// Whether to spend compilations on finding what would mend a failure of LLVM.
    pub seeks_remedy: bool,
}

/// A shim as a whole function.
pub struct RustFunction {
    /// Its source.
    pub text: String,
    /// Why it is a naked function, as a clause. `None` if it is inline assembly.
    pub why_naked: Option<String>,
    /// Set if it would be faster with more target features.
    pub slow: Option<Slow>,
}

/// A shim that is ready for a [`ShimModule`](crate::ShimModule).
#[derive(PartialEq, Eq)]
pub struct ShimDefinition {
    /// What it calls.
    pub plan: Plan,
    /// The order's build, with the features that the shim needs.
    pub build: ShimBuild,
}

/// The code that the attribute pastes. On a GPU it calls a function that the build helper links.
pub fn code(order: ShimOrder<'_>) -> Result<ShimCode, Refusal> {
    order.explaining(|| {
        let route = Route::with(order.build.rustc, &order.build.target)?;
        let planned = order.planned()?;
        if route == Route::Assembly {
            return Ok(order.assembly_code(&planned)?.0);
        }
        // The build helper tries every shim, but only here can a line of the IR be shown.
        if order.request.ir.is_some() {
            order.try_definition(&planned)?;
        }
        Ok(planned.plan.linked_code(order.request)?)
    })
}

/// The entry of `Intrinsics.lock` for the order's target, which holds its shim or its refusal.
///
/// It fails only if LLVM is missing or gives no answer.
pub fn entry(order: ShimOrder<'_>) -> Result<LockEntry, Refusal> {
    let made = order.explaining(|| order.stored_code());
    let (code, predicate) = match made {
        Ok((code, predicate)) => (Ok(code), Some(predicate)),
        Err(refusal) if refusal.kind() == RefusalKind::NoLlvm => return Err(refusal),
        Err(refusal) => (Err(stored(&refusal)), None),
    };
    let signature = order.form.written_signature().map(|it| it.to_string());
    let triple = order.build.target.triple().to_owned();
    Ok(LockEntry {
        targets: vec![EntryTarget { triple, predicate }],
        prepared: Prepared { llvm: order.checker.llvm(), signature, code },
    })
}

/// The entry of `Intrinsics.lock` for a request that has no form on a target.
pub fn formless_entry(refusal: &Refusal, checker: &Checker, target: &Target) -> LockEntry {
    LockEntry {
        targets: vec![EntryTarget { triple: target.triple().to_owned(), predicate: None }],
        prepared: Prepared { llvm: checker.llvm(), signature: None, code: Err(stored(refusal)) },
    }
}

/// The shim as a person would want to see it. On a GPU there is only its IR, so it has no arms.
pub fn inspection(order: ShimOrder<'_>) -> Result<Inspection, Refusal> {
    order.explaining(|| {
        let route = Route::with(order.build.rustc, &order.build.target)?;
        let planned = order.planned()?;
        match route {
            Route::Assembly => Ok(order.assembly_code(&planned)?.1.inspection()),
            Route::Bitcode => Ok(Inspection { features: planned.build.features, arms: Vec::new() }),
        }
    })
}

/// A function with assembly, for source that has neither the attribute nor LLVM.
pub fn function(order: ShimOrder<'_>) -> Result<RustFunction, Refusal> {
    order.explaining(|| {
        let planned = order.planned()?;
        let (shim, slow) = order.assembled(&planned).map_err(Refusal::or_try_features)?;
        let text = shim.function(&planned.plan.symbol(&[]))?;
        Ok(RustFunction { text, why_naked: shim.why_naked().map(str::to_owned), slow })
    })
}

/// The shim as IR, which every target can have. It needs no LLVM, but is tried with one if there is one.
pub fn definition(order: ShimOrder<'_>) -> Result<ShimDefinition, Refusal> {
    order.explaining(|| {
        let planned = order.planned()?;
        order.try_definition(&planned)?;
        Ok(planned)
    })
}

/// Refuses the faults in a function's options that show without LLVM, whatever the build.
pub fn check_options(
    request: &ShimRequest,
    options: &AttributeOptions,
    declared: Declared,
    checker: &Checker,
    target: &Target,
) -> Result<(), Refusal> {
    request.check_features()?;
    request.check_fallback(declared)?;
    if request.detects && request.is_for(target.arch()) {
        check_testable(&request.features, target.arch(), checker.rustc())?;
    }
    request.check_ranges(options)?;
    // What follows is about an intrinsic's const parameters. A function of IR is planned by `code`.
    if request.ir.is_some() || request.constants.is_empty() {
        return Ok(());
    }
    // A name that has no form is a fault of the signature, which has its own lints.
    let forms = request.forms(checker, target).unwrap_or_default();
    let mut first_fault = None;
    for form in forms.iter().filter(|form| request.fits(form)) {
        match Plan::requested(request, form) {
            Err(refusal) if refusal.kind() == RefusalKind::Fault => {
                first_fault.get_or_insert(refusal);
            }
            _ => return Ok(()),
        }
    }
    first_fault.map_or(Ok(()), |fault| Err(request.explain(fault)))
}

impl ShimOrder<'_> {
    /// Runs the steps of a making, and has the request explain their refusal.
    fn explaining<T>(self, steps: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        steps().map_err(|refusal| self.request.explain(refusal))
    }

    /// The plan, and the build with the features that the request has.
    fn requested(self) -> Result<ShimDefinition, Refusal> {
        let target = &self.build.target;
        if let Some(cpu) = &self.request.cpu {
            if Route::of(target) == Some(Route::Bitcode) {
                return Err(Reason::unsupported(
                    "on a GPU, only the build can choose the processor",
                )
                .into());
            } else if !has_cpu(target.arch(), cpu) {
                return Err(Reason::Unsupported(format!(
                    "{} has no processor `{cpu}`",
                    target.arch()
                ))
                .into());
            }
        }
        let RequestedProcessor { features, spare, tuning } =
            self.request.processor(target, self.checker.llvm());
        let plan = Plan { tuning, ..Plan::requested(self.request, self.form)? };
        Ok(ShimDefinition { plan, build: ShimBuild { features, spare, ..self.build.clone() } })
    }

    /// The same with the features that the tables add. This needs no LLVM.
    fn planned(self) -> Result<ShimDefinition, Refusal> {
        let ShimDefinition { plan, build } = self.requested()?;
        let build = build.for_plan(&plan, self.checker.llvm())?;
        Ok(ShimDefinition { plan, build })
    }

    /// Has LLVM find the faults that a linker would meet, if the tables may have missed any and there
    /// is an LLVM.
    fn try_definition(self, planned: &ShimDefinition) -> Result<(), Refusal> {
        let ShimDefinition { plan, build } = planned;
        if self.request.ir.is_none() && build.target.arch() != "amdgpu" {
            return Ok(());
        }
        let Ok(generator) = (self.generator)() else { return Ok(()) };
        plan.verify(generator.live(), &build.target)?;
        Ok(ensure_generation(generator.live(), plan, build)?)
    }

    /// Has LLVM compile the plan.
    fn assembled(
        self,
        planned: &ShimDefinition,
    ) -> Result<(Arc<AssemblyShim>, Option<Slow>), Refusal> {
        let (ShimDefinition { plan, build }, generator) = (planned, (self.generator)()?);
        match generator.shim(plan, build) {
            Ok(shim) => {
                let slow = if self.seeks_speed { generator.slowness(&shim, plan) } else { None };
                Ok((shim, slow))
            }
            Err(mut refusal) => {
                if self.seeks_remedy && matches!(refusal.reason, Reason::Llvm(_)) {
                    refusal.remedy = generator.remedy(self.request, plan, self.checker, build);
                }
                Err(refusal)
            }
        }
    }

    fn assembly_code(
        self,
        planned: &ShimDefinition,
    ) -> Result<(ShimCode, Arc<AssemblyShim>), Refusal> {
        let (shim, slow) = self.assembled(planned)?;
        let code = ShimCode { slow, ..shim.code(self.request)? };
        if self.request.detects {
            check_testable(&code.features, self.build.target.arch(), self.build.rustc)?;
        }
        Ok((code, shim))
    }

    /// The code for `Intrinsics.lock`, and the `cfg` predicate of the targets that it is right on.
    fn stored_code(self) -> Result<(ShimCode, String), Refusal> {
        let target = &self.build.target;
        if Route::with(self.build.rustc, target)? == Route::Assembly {
            let (mut code, shim) = self.assembly_code(&self.planned()?)?;
            code.features.sort();
            code.features.dedup();
            return Ok((code, shim.conditions()));
        }
        // The bitcode is for every processor, so none is asked whether it has the features.
        let (ShimDefinition { plan, build }, generator) = (self.requested()?, (self.generator)()?);
        plan.verify(generator.live(), target)?;
        let mut code = plan.linked_code(self.request)?;
        code.linked.get_or_insert_default().bitcode =
            plan.linked_bitcode(generator.live(), &build)?;
        Ok((code, format!("all(target_arch = {:?})", target.arch())))
    }
}

/// A refusal as `Intrinsics.lock` keeps it, with its remedy. That of a target without shims is a
/// sample of code, which doesn't fit on the line.
fn stored(refusal: &Refusal) -> StoredRefusal {
    StoredRefusal(match &refusal.remedy {
        Some(remedy) if !matches!(remedy, Remedy::AddFallback(_)) => {
            format!("{refusal}; {}", remedy.for_attribute())
        }
        _ => refusal.to_string(),
    })
}
