//! Running the active rustc.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use intrinsics_core::toolchain::{ToolError, Toolchain};

/// The least that rustc needs in place of `core`.
const PRELUDE: &str = r#"#![feature(no_core, lang_items, repr_simd, simd_ffi, link_llvm_intrinsics)]
    #![no_core] #![crate_type = "lib"]
    #[lang = "pointee_sized"] trait PointeeSized {}
    #[lang = "meta_sized"] trait MetaSized: PointeeSized {}
    #[lang = "sized"] trait Sized: MetaSized {}
    #[lang = "copy"] trait Copy {}
    impl Copy for i8 {}
    impl<T: Copy, const N: usize> Copy for [T; N] {}
"#;

pub(crate) fn toolchain() -> Result<&'static Toolchain> {
    static ACTIVE: LazyLock<Result<Toolchain, ToolError>> =
        LazyLock::new(Toolchain::from_environment);
    Ok(ACTIVE.as_ref().map_err(Clone::clone)?)
}

pub(crate) fn rustc_command() -> Command {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    // Crates that declare intrinsics are built with the gates open, and see the unstable options.
    rustc.env("RUSTC_BOOTSTRAP", "1");
    rustc
}

pub(crate) fn rustc(args: &[&str]) -> Result<String> {
    let output = rustc_command().args(args).output().context("could not run rustc")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`rustc {}` failed: {errors}", args.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}

/// Compiles items to IR with these target features, for a target whose `core` need not be installed.
pub(crate) fn compile(triple: &str, features: &str, items: &str) -> Result<Output> {
    // rustc's intermediate files have the same names in every run.
    let folder = tempfile::tempdir()?;
    let mut rustc = rustc_command();
    rustc.args(["-", "-Awarnings", "--emit=llvm-ir=-", "--target", triple]);
    rustc.arg("--out-dir").arg(folder.path());
    rustc.arg(format!("-Ctarget-feature={features}"));
    // These targets have no default processor.
    match triple.split('-').next() {
        Some("amdgcn") => rustc.arg("-Ctarget-cpu=gfx900"),
        Some("avr") => rustc.arg("-Ctarget-cpu=atmega328p"),
        _ => &mut rustc,
    };
    let mut child =
        rustc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let gate = toolchain()?.version.intrinsic_abi_gate().map(|it| format!("#![feature({it})]"));
    child
        .stdin
        .take()
        .context("no input")?
        .write_all([&gate.unwrap_or_default(), PRELUDE, items].concat().as_bytes())?;
    Ok(child.wait_with_output()?)
}
