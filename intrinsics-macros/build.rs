//! Records the version of the rustc that will run the macros.
//! With `shims`, this program is also their worker.

use std::env;
use std::error::Error;

use intrinsics_core::internal::{Toolchain, output};

fn main() -> Result<(), Box<dyn Error>> {
    #[cfg(feature = "shims")]
    intrinsics_core::live::serve_if_worker();
    println!("cargo::rerun-if-changed=build.rs");
    let program = env::var("RUSTC")?;
    let version = output(std::process::Command::new(&program).arg("-vV"))?;
    Toolchain::parse(&program, &version)?;
    std::fs::write(std::path::Path::new(&env::var("OUT_DIR")?).join("rustc.txt"), version)?;
    #[cfg(feature = "shims")]
    {
        use intrinsics_core::internal::{LIBRARY_VARIABLE, SEARCH_VARIABLE, keep_as_worker};
        // Cargo then builds the macros again, and with them every crate that has a shim.
        println!("cargo::rerun-if-env-changed={LIBRARY_VARIABLE}");
        println!("cargo::rerun-if-env-changed={SEARCH_VARIABLE}");
        keep_as_worker()?;
    }
    Ok(())
}
