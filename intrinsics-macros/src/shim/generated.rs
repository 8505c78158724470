//! A shim's code, from the toolchain's LLVM.

use intrinsics_core::Report;
use intrinsics_core::internal::{Feature, Route, ShimCode, ShimRequest};
use intrinsics_shim::{Build, Error, Plan};

use super::llvm::{GENERATOR, named_compiler};
use super::source::Obstacle;
use crate::compiler::TOOLCHAIN;
use crate::invocation::Invocation;

pub(super) fn is_at_hand() -> bool {
    GENERATOR.is_ok()
}

pub(super) fn code(
    invocation: &Invocation<'_>,
    request: &ShimRequest,
    form: &Report,
) -> Result<ShimCode, Obstacle> {
    let explain = |error| match error {
        Error::NoValues(index) => Obstacle::Fault(format!(
            "{error}\nhelp: add `range({} = 0..=..)` to the attribute",
            request.constants[index].0
        )),
        _ if error.may_lack_features() => Obstacle::Unsupported(format!(
            "{error}\nhelp: name the target features that it needs in `features = \"..\"`"
        )),
        Error::Unanswered(reason) => Obstacle::NoLlvm(reason),
        error => Obstacle::Unsupported(error.to_string()),
    };
    let plan = Plan::requested(request, form).map_err(|error| match explain(error) {
        Obstacle::Unsupported(reason) => Obstacle::Fault(reason),
        obstacle => obstacle,
    })?;
    let llvm = named_compiler().map_or(form.llvm, |it| it.checker.llvm());
    let build = build(invocation, request);
    // What cargo lists is on already, so it matters only if the table lacks it.
    let unlisted =
        build.enabled.iter().filter(|it| Feature::named(build.target.arch(), it).is_none());
    TOOLCHAIN
        .learn_features(&build.target, build.features.iter().chain(unlisted).map(String::as_str));
    let build = build.for_plan(&plan, llvm).map_err(explain)?;
    if Route::of(&build.target) == Some(Route::Bitcode) {
        return plan.linked_code(request).map_err(explain);
    }
    let generator = GENERATOR.as_ref().map_err(|cause| Obstacle::NoLlvm(cause.to_string()))?;
    generator.shim(&plan, &build).and_then(|shim| shim.code(request)).map_err(explain)
}

fn build(invocation: &Invocation<'_>, request: &ShimRequest) -> Build {
    let flags = invocation.gpu_flags();
    Build {
        target: invocation.target.clone(),
        rustc: invocation.compiler.rustc,
        enabled: invocation.features().map(str::to_owned).chain(flags.turned(true)).collect(),
        disabled: flags.turned(false),
        cpu: flags.cpu,
        features: request.features.clone(),
    }
}
