//! Tells the attribute what it is compiled for, which a proc-macro can't find out by itself.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use intrinsics_core::RustcVersion;
use intrinsics_core::toolchain::{Toolchain, cargo_cfg, output};

/// Compiles if this rustc has `f16b`. Nightlies of one release differ in that.
const F16B: &str = "#![no_std] #![feature(f16b)] pub use core::num::f16b;";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (triple, cfg, out) = (env::var("TARGET")?, cargo_cfg(), env::var("OUT_DIR")?);
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let relay = format!(
        "#[doc(hidden)] #[macro_export] macro_rules! __with_target {{ ($($input:tt)*) => {{
            $crate::__private::expand! {{ $crate {triple:?} {cfg:?} {flags:?} $($input)* }}
        }} }}"
    );
    fs::write(Path::new(&out).join("with_target.rs"), relay)?;

    println!("cargo::rustc-check-cfg=cfg(has_f16_vectors, has_f16b)");
    let toolchain = Toolchain::from_environment()?;
    if toolchain.version >= RustcVersion::new(1, 94) {
        println!("cargo::rustc-cfg=has_f16_vectors");
    }
    if cfg!(feature = "nightly") {
        fs::write(Path::new(&out).join("f16b.rs"), F16B)?;
        let arguments = ["f16b.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata"];
        if output(toolchain.command().current_dir(&out).args(arguments)).is_ok() {
            println!("cargo::rustc-cfg=has_f16b");
        }
    }
    Ok(())
}
