//! Which functions of the runtime a shim may call.
//!
//! A shim is compiled for Linux, so each call must mean on the target what it means there.

use intrinsics_core::{Scalar, Type};

use super::compiler::Compiler;
use super::listing::{Listing, registers};
use crate::Error;
use crate::isa::{Bank, ObjectFormat};

/// Intrinsics whose exponent goes to the runtime as a C `int`, whatever its type.
const WITH_EXPONENT: [&str; 3] = ["llvm.frexp.", "llvm.ldexp.", "llvm.powi."];

/// Functions that take the C library's own constants or structs.
const OF_THE_ENVIRONMENT: [&str; 4] = ["fegetenv", "fegetmode", "fesetenv", "fesetmode"];

pub(super) fn check_call(
    compiler: Compiler<'_>,
    function: &str,
    code: &Listing,
) -> Result<(), Error> {
    match fault(compiler, function, code) {
        Some(fault) => Err(Error::Refused(format!("its code calls `{function}`, {fault}"))),
        None => Ok(()),
    }
}

fn fault(compiler: Compiler<'_>, function: &str, listing: &Listing) -> Option<String> {
    let Compiler { plan, processor, .. } = compiler;
    let (isa, format) = (processor.isa, processor.format);
    let types = plan.signature.params.iter().chain(plan.signature.result.parts());
    let mut elements = types.filter_map(Type::value).map(|it| it.element);
    if function.contains("bf") {
        return Some("which Rust's runtime lacks".to_owned());
    }
    if WITH_EXPONENT.iter().any(|it| plan.link_name.starts_with(it)) {
        // `frexp` writes its exponent through a pointer, so a narrower one is too small.
        let least = if function.starts_with("frexp") { 32 } else { 1 };
        if elements
            .clone()
            .any(|it| matches!(it, Scalar::Int(bits) if !(least..=32).contains(&bits)))
        {
            return Some("whose exponent is an `i32`".to_owned());
        }
    }
    let is_libm = !function.starts_with("__");
    let takes_long_double =
        is_libm && function.ends_with('l') && elements.any(|it| it == Scalar::Fp128);
    let long_double_is_f128 =
        format == ObjectFormat::Elf && isa.long_double_is_f128(&processor.target);
    let returns_long = ["lrint", "lround"].iter().any(|it| function.starts_with(it));
    let passes_floats_in_vain = processor.vector_bits == 0
        && isa.inline().is_some_and(|isa| {
            registers(&listing.code, isa).iter().any(|it| it.bank == Bank::Vector)
        });
    let differs = !isa.calls_as_on_linux(function, format)
        || takes_long_double && !long_double_is_f128
        || returns_long && format == ObjectFormat::Coff
        || OF_THE_ENVIRONMENT.contains(&function) && processor.cfg("target_os") != "linux"
        || passes_floats_in_vain;
    differs.then(|| format!("which a shim can't reach on {}", processor.target))
}
