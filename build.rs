//! Tells the attribute what it is compiled for, which a proc-macro can't find out by itself.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (triple, arch) = (env::var("TARGET")?, env::var("CARGO_CFG_TARGET_ARCH")?);
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let relay = format!(
        "#[doc(hidden)] #[macro_export] macro_rules! __with_target {{ ($($input:tt)*) => {{
            $crate::__private::expand! {{ $crate {triple:?} {arch:?} {features:?} {flags:?} $($input)* }}
        }} }}"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("with_target.rs"), relay)?;

    println!("cargo::rustc-check-cfg=cfg(has_f16_vectors)");
    let version = Command::new(env::var("RUSTC")?).arg("--version").output()?.stdout;
    let minor: u32 = String::from_utf8(version)?.split('.').nth(1).unwrap_or_default().parse()?;
    if minor >= 94 {
        println!("cargo::rustc-cfg=has_f16_vectors");
    }
    Ok(())
}
