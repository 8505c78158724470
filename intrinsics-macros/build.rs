//! Records the rustc that will run the macros. With `shims`, this program is also their worker.

use std::env;
use std::error::Error;
use std::process::Command;

use intrinsics_core::RustcVersion;

fn main() -> Result<(), Box<dyn Error>> {
    #[cfg(feature = "shims")]
    intrinsics_core::live::serve_if_worker();
    println!("cargo::rerun-if-changed=build.rs");
    let version = rustc("-vV")?;
    let fact = |label| version.lines().find_map(|line| line.strip_prefix(label));
    let release: RustcVersion = fact("release: ").ok_or("`rustc -vV` names no release")?.parse()?;
    println!("cargo::rustc-env=RUSTC_RELEASE={release}");
    println!("cargo::rustc-env=LLVM_RELEASE={}", fact("LLVM version: ").unwrap_or_default());
    if cfg!(feature = "shims") {
        // Cargo keeps `OUT_DIR` for as long as the macros, but not this file.
        let program = env::current_exe()?;
        let worker = std::path::Path::new(&env::var("OUT_DIR")?).join("worker");
        let worker = worker.with_extension(env::consts::EXE_EXTENSION);
        // An editor may still be running the old one, which then can't be written to.
        _ = std::fs::remove_file(&worker);
        std::fs::copy(program, &worker)?;
        println!("cargo::rustc-env=WORKER={}", worker.display());
        println!("cargo::rustc-env=RUSTC_SYSROOT={}", rustc("--print=sysroot")?.trim_end());
    }
    Ok(())
}

fn rustc(argument: &str) -> Result<String, Box<dyn Error>> {
    Ok(String::from_utf8(Command::new(env::var("RUSTC")?).arg(argument).output()?.stdout)?)
}
