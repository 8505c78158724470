//! A shim's code, from the toolchain's LLVM.

use intrinsics_core::needs::Feature;
use intrinsics_core::{Lint, Report};
use intrinsics_shim::{Build, Error, Plan};
use intrinsics_shim::{Route, ShimCode, ShimRequest, WholeBuild};

use super::llvm::{GENERATOR, named_compiler};
use super::source::Obstacle;
use crate::compiler::TOOLCHAIN;
use crate::invocation::Invocation;

pub(super) fn is_at_hand() -> bool {
    GENERATOR.is_ok()
}

/// With `minds_speed`, it also looks for features that would make the code faster.
pub(super) fn code(
    invocation: &Invocation<'_>,
    whole: &WholeBuild,
    request: &ShimRequest,
    form: &Report,
    minds_speed: bool,
) -> Result<ShimCode, Obstacle> {
    let explain = |error: Error| obstacle(&error, None, invocation, request);
    let plan = Plan::requested(request, form).map_err(|error| match explain(error) {
        Obstacle::Unsupported(reason) => Obstacle::Fault(reason),
        obstacle => obstacle,
    })?;
    let llvm = named_compiler().map_or(form.llvm, |it| it.checker.llvm());
    let build = build(invocation, whole, request);
    // What cargo lists is on already, so it matters only if the table lacks it.
    let unlisted =
        build.enabled.iter().filter(|it| Feature::named(build.target.arch(), it).is_none());
    TOOLCHAIN
        .learn_features(&build.target, build.features.iter().chain(unlisted).map(String::as_str));
    let build = build.for_plan(&plan, llvm).map_err(explain)?;
    if Route::of(&build.target) == Some(Route::Bitcode) {
        if let (Some(_), Ok(generator)) = (&request.ir, GENERATOR.as_ref()) {
            plan.verify(generator.live(), &build.target).map_err(explain)?;
        }
        return plan.linked_code(request).map_err(explain);
    }
    let generator = GENERATOR.as_ref().map_err(|cause| Obstacle::NoLlvm(cause.to_string()))?;
    let shim = generator.shim(&plan, &build).map_err(|error| {
        let advice = generator.advice(&error, request, form, &invocation.compiler.checker, &build);
        obstacle(&error, advice, invocation, request)
    })?;
    let slow = minds_speed.then(|| generator.slowness(&shim, &plan)).flatten();
    Ok(ShimCode { slow, ..shim.code(request).map_err(explain)? })
}

fn obstacle(
    error: &Error,
    advice: Option<String>,
    invocation: &Invocation<'_>,
    request: &ShimRequest,
) -> Obstacle {
    let (cause, line) = error.placed();
    let text = |help: Option<String>| {
        let help = help.map(|it| format!("\nhelp: {it}")).unwrap_or_default();
        format!("{cause}{}{help}", invocation.excerpt(line))
    };
    match cause {
        Error::NoValues(index) => {
            let name = &request.constants[*index].0;
            Obstacle::Fault(text(Some(format!("add `range({name} = 0..=..)` to the attribute"))))
        }
        Error::Invalid(_) => Obstacle::Fault(format!("[{}] {}", Lint::InvalidIr, text(None))),
        Error::Unanswered(reason) => Obstacle::NoLlvm(reason.clone()),
        _ => Obstacle::Unsupported(text(advice)),
    }
}

fn build(invocation: &Invocation<'_>, whole: &WholeBuild, request: &ShimRequest) -> Build {
    // Cargo lists no unstable feature, and all of a GPU's are unstable.
    let flags = invocation.gpu_flags();
    Build {
        enabled: whole.enabled.iter().cloned().chain(flags.turned(true)).collect(),
        disabled: whole.disabled.clone(),
        cpu: flags.cpu.or_else(|| whole.lesser_cpu.clone()),
        features: request.features.clone(),
        ..Build::new(whole.target.clone(), invocation.compiler.rustc)
    }
}
