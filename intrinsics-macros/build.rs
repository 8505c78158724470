//! Records the version of the rustc that will run the macros.
//! With `shims`, this program is also their worker.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    #[cfg(feature = "shims")]
    intrinsics_llvm::serve_if_worker();
    println!("cargo::rerun-if-changed=build.rs");
    let version = Command::new(env::var("RUSTC")?).arg("-vV").output()?;
    if !version.status.success() {
        return Err(
            format!("`rustc -vV` failed: {}", String::from_utf8_lossy(&version.stderr)).into()
        );
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("rustc.txt"), version.stdout)?;
    #[cfg(feature = "shims")]
    {
        use intrinsics_llvm::{LIBRARY_VARIABLE, SEARCH_VARIABLE, keep_as_worker};
        // Cargo then builds the macros again, and with them every crate that has a shim.
        println!("cargo::rerun-if-env-changed={LIBRARY_VARIABLE}");
        println!("cargo::rerun-if-env-changed={SEARCH_VARIABLE}");
        keep_as_worker()?;
    }
    Ok(())
}
