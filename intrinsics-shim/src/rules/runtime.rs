//! The calls that LLVM makes of a function that the runtime lacks, or that takes other values.

use crate::ir_function::IrCall;
use intrinsics_core::{Scalar, Target, Type};

/// Intrinsics whose exponent goes to the runtime as a C `int`, whatever its type.
const WITH_EXPONENT: [&str; 3] = ["frexp", "ldexp", "powi"];

/// The floats that C's `long double` may be, when it is wider than `double`.
const WIDE_FLOATS: [Scalar; 3] = [Scalar::Fp128, Scalar::X86Fp80, Scalar::PpcFp128];

/// Why code for some IR can't call a function of the runtime, as a clause that follows its name.
/// `calls` are those of the IR.
pub(crate) fn runtime_misfit(
    function: &str,
    ir: &str,
    calls: &[IrCall],
    target: &Target,
) -> Option<String> {
    // On Linux, a program can link GCC's library for atomics.
    let is_atomic = function.starts_with("__atomic_") || function.starts_with("__sync_");
    let is_linux = target.has_option("target_os", "linux");
    if function.contains("bf") || function.starts_with("__arm_") || is_atomic && !is_linux {
        return Some("which Rust's runtime lacks".to_owned());
    }
    if calls.iter().any(|call| has_other_exponent(call, function)) {
        return Some("whose exponent is an `i32`".to_owned());
    }
    let is_other_float = |float: &Scalar| {
        let name = float.to_string();
        let mut words = ir.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        Some(*float) != long_double(target) && words.any(|word| word == name)
    };
    (takes_long_double(function) && WIDE_FLOATS.iter().any(is_other_float))
        .then(|| format!("which a shim can't reach on {target}"))
}

/// Whether `function` does the work of a call whose exponent does not go into an `int`.
fn has_other_exponent(call: &IrCall, function: &str) -> bool {
    let is_its = |stem: &&str| function.contains(stem) && call.link_name.contains(stem);
    let (Some(stem), Some(signature)) = (WITH_EXPONENT.into_iter().find(is_its), &call.signature)
    else {
        return false;
    };
    // `frexp` writes its exponent through a pointer, so a narrower one is too small.
    let widths = if stem == "frexp" { 32..=32 } else { 1..=32 };
    let types = signature.params.iter().chain(signature.result.parts()).filter_map(Type::value);
    types.into_iter().any(|ty| matches!(ty.element, Scalar::Int(bits) if !widths.contains(&bits)))
}

pub(crate) fn takes_long_double(function: &str) -> bool {
    function.ends_with('l') && function != "ceil" && !function.starts_with("__")
}

/// C's `long double`, unless it is `double`.
fn long_double(target: &Target) -> Option<Scalar> {
    let has = |key, value| target.has_option(key, value);
    let is_android = has("target_os", "android");
    let is_windows = has("target_os", "windows") || has("target_os", "uefi");
    match target.arch() {
        "x86_64" if is_android || has("target_env", "ohos") => Some(Scalar::Fp128),
        "x86_64" | "x86" if !is_android && !is_windows => Some(Scalar::X86Fp80),
        "aarch64" if is_windows || has("target_vendor", "apple") => None,
        "aarch64" | "loongarch64" | "riscv64" | "s390x" => Some(Scalar::Fp128),
        "powerpc64" if has("target_env", "gnu") => Some(Scalar::PpcFp128),
        _ => None,
    }
}
