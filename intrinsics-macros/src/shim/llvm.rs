//! The LLVM that makes shims, which may not be rustc's own.

use std::sync::{Arc, LazyLock};

use intrinsics_core::live::Live;
use intrinsics_core::live::{load_llvm, named_library, worker_program};
use intrinsics_core::needs::Feature;
use intrinsics_core::{Oracle, OracleError, Report};
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{Generator, Refusal, ShimBuild, ShimCode, ShimRequest, WholeBuild};

use crate::compiler::{Compiler, TOOLCHAIN};

/// Kept for as long as rustc runs, since starting the worker costs as much as five shims.
static GENERATOR: LazyLock<Result<Arc<Generator>, OracleError>> =
    LazyLock::new(|| Ok(Arc::new(Generator::new(start()?))));

pub(super) fn is_at_hand() -> bool {
    GENERATOR.is_ok()
}

/// What a function without a body is checked against when `INTRINSICS_LLVM_LIB` is set.
pub(super) fn named_compiler() -> Option<&'static Compiler> {
    static NAMED: LazyLock<Option<Compiler>> = LazyLock::new(|| {
        named_library()?;
        let major = GENERATOR.as_ref().ok()?.live().llvm();
        Some(Compiler::new(TOOLCHAIN.version, major, start))
    });
    NAMED.as_ref()
}

/// Has LLVM make the code of one form.
pub(super) fn code(
    request: &ShimRequest,
    form: &Report,
    whole: &WholeBuild,
    compiler: &Compiler,
    seeks_speed: bool,
) -> Result<ShimCode, Refusal> {
    let build = ShimBuild::of_whole(whole, compiler.rustc);
    // What cargo lists is on already, so rustc is asked about it only if the table lacks it.
    let unlisted =
        build.enabled.iter().filter(|it| Feature::named(build.target.arch(), it).is_none());
    let names = request.features.iter().chain(unlisted);
    TOOLCHAIN.learn_features(&build.target, names.map(String::as_str));
    make::code(ShimOrder {
        request,
        form,
        build: &build,
        checker: &named_compiler().unwrap_or(compiler).checker,
        generator: &|| Ok(GENERATOR.clone()?),
        seeks_speed,
        seeks_remedy: true,
    })
}

fn start() -> Result<Live, OracleError> {
    load_llvm(
        None,
        None,
        || Ok(&TOOLCHAIN),
        |llvm| Live::load(llvm, worker_program(env!("WORKER"))),
    )
}
