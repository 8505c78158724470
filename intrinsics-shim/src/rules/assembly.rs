//! The targets that have shims in assembly.

use intrinsics_core::{RustcVersion, Target};

/// The values of `target_arch` that have a file in `generate/isa`.
pub const ASSEMBLY_ARCHITECTURES: [&str; 8] =
    ["x86_64", "aarch64", "x86", "arm", "riscv64", "loongarch64", "s390x", "powerpc64"];

/// Those of them on which a naked function can hold further functions. On the others, each helper is inlined.
pub const WITH_HELPERS: [&str; 3] = ["x86_64", "aarch64", "x86"];

/// The first Rust that builds an architecture's shims, or `None` if it has none in assembly.
///
/// That is this project's minimum Rust, unless `asm!` became stable there later.
pub fn assembly_since(arch: &str) -> Option<RustcVersion> {
    let minor = if arch == "powerpc64" { 95 } else { 89 };
    ASSEMBLY_ARCHITECTURES.contains(&arch).then_some(RustcVersion::new(1, minor))
}

/// The oldest Rust that a target's entries in `Intrinsics.lock` are to build with.
pub fn oldest_rustc(target: &Target) -> RustcVersion {
    let minimum = env!("CARGO_PKG_RUST_VERSION").parse().expect("the manifest names a release");
    assembly_since(target.arch()).unwrap_or(minimum).max(minimum)
}

/// Whether a target has the byte order, pointers and conventions that its architecture's file assumes.
pub(super) fn has_assembly(target: &Target) -> bool {
    let has = |key, value| target.has_option(key, value);
    let is_little = !target.data_layout().starts_with('E');
    // On stable Rust, `cfg` shows neither the float ABI of these nor Arm's instruction set.
    let is_known = || Target::builtin(target.triple()).is_some() && !has("target_abi", "softfloat");
    match target.arch() {
        "x86_64" | "aarch64" => is_little && target.pointer_width() == 64,
        // Without SSE2, Rust moves floats through the x87 stack, which changes some bit patterns.
        "x86" => has("target_feature", "sse2") && !has("target_vendor", "apple"),
        // Before Armv6, a multiplication may not overwrite its first factor, and operands may overlap.
        "arm" => {
            let is_eabi = has("target_abi", "eabi") || has("target_abi", "eabihf");
            is_little && is_eabi && has("target_feature", "v6") && is_known()
        }
        "riscv64" | "loongarch64" | "powerpc64" => is_little && is_known(),
        "s390x" => is_known(),
        _ => false,
    }
}
