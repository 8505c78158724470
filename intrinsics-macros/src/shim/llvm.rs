//! The LLVM that makes shims, which may not be rustc's own.

use std::sync::LazyLock;

use intrinsics_core::live::Live;
use intrinsics_core::live::{load_llvm, named_library, worker_program};
use intrinsics_core::{Oracle, OracleError};
use intrinsics_shim::Generator;

use crate::compiler::{Compiler, TOOLCHAIN};

/// Kept for as long as rustc runs, since starting the worker costs as much as five shims.
pub(super) static GENERATOR: LazyLock<Result<Generator, OracleError>> =
    LazyLock::new(|| start().map(Generator::new));

/// What a function without a body is checked against when `INTRINSICS_LLVM_LIB` is set.
pub(super) fn named_compiler() -> Option<&'static Compiler> {
    static NAMED: LazyLock<Option<Compiler>> = LazyLock::new(|| {
        named_library()?;
        let major = GENERATOR.as_ref().ok()?.live().llvm();
        Some(Compiler::new(TOOLCHAIN.version, major, || start().map_err(|it| it.to_string())))
    });
    NAMED.as_ref()
}

fn start() -> Result<Live, OracleError> {
    load_llvm(
        None,
        None,
        || Ok(&TOOLCHAIN),
        |llvm| Live::load(llvm, worker_program(env!("WORKER"))),
    )
}
