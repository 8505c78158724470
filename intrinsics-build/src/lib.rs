//! Links the shims of `#[llvm_intrinsic]` into a kernel for amdgpu or nvptx.
//!
//! Those targets have no stable `asm!`, so their shims travel as bitcode. Call this first in the
//! `build.rs` of the kernel, and of each library that declares shims:
//!
//! ```no_run
//! intrinsics_build::link_shims();
//! ```

mod archive;
mod declared;
mod error;
mod linker;

use std::env;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use intrinsics_core::live::{LIBRARY_VARIABLE, SEARCH_VARIABLE, load_library, load_llvm};
use intrinsics_core::live::{Live, serve_if_worker};
use intrinsics_core::toolchain::{Flags, Toolchain, cargo_cfg};
use intrinsics_core::{Checker, Oracle, OracleKind, Target};
use intrinsics_shim::{Generator, LOCK_FILE, Lock, Reason, Route, ShimBuild, WholeBuild};

use crate::archive::ShimArchive;
use crate::error::BuildResult;

/// Generates and links the shims of `src/lib.rs` and `src/main.rs`. On other targets it does nothing.
///
/// Those in `Intrinsics.lock` need no LLVM.
///
/// The build script is started again as the process that runs LLVM, so call this before anything
/// else. A failure is reported to cargo, and fails the build.
pub fn link_shims() {
    link_shims_of(
        ["src/lib.rs", "src/main.rs"].into_iter().filter(|root| Path::new(root).exists()),
    );
}

/// Like [`link_shims`], for the crates with these root files.
///
/// ```no_run
/// intrinsics_build::link_shims_of(["src/bin/blur.rs", "src/bin/sharpen.rs"]);
/// ```
pub fn link_shims_of(roots: impl IntoIterator<Item = impl AsRef<Path>>) {
    serve_if_worker();
    let roots: Vec<_> = roots.into_iter().map(|root| root.as_ref().to_owned()).collect();
    if let Err(error) = link(&roots) {
        println!("cargo::error=can't link the shims: {}", error.to_string().replace('\n', " "));
    }
}

fn link(roots: &[PathBuf]) -> BuildResult<()> {
    let target = Target::described(&env::var("TARGET")?, &cargo_cfg())?;
    if Route::of(&target) != Some(Route::Bitcode) {
        return Ok(());
    }
    let mut flags = Flags::default();
    let rustflags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    flags.read(rustflags.split('\x1f'));

    println!("cargo::rerun-if-env-changed={LIBRARY_VARIABLE}");
    println!("cargo::rerun-if-env-changed={SEARCH_VARIABLE}");
    let (toolchain, worker) = (Arc::new(Toolchain::from_environment()?), env::current_exe()?);
    let live = load_llvm(None, None, || Ok(&toolchain), |llvm| Live::load(llvm, &worker));
    let named = live.as_ref().ok().map(Live::llvm);
    let own = toolchain.llvm.or(named).ok_or("rustc does not give its version of LLVM")?;
    let llvm = named.unwrap_or(own);
    if own < llvm {
        println!("cargo::warning=a linker of LLVM {own} may not read the bitcode of LLVM {llvm}");
    }
    let build = ShimBuild::with_flags(target, toolchain.version, &flags);
    let (target, is_lto) = (&build.target, rustflags.contains("linker-plugin-lto"));
    let generator = live.map(|live| Arc::new(Generator::new(live))).map_err(Reason::from);
    let checker = checker_for(llvm, &toolchain)?;
    let mut archive = ShimArchive::new(&build, &checker, generator, flags.merge_functions, is_lto);

    let lock = Lock::read(Path::new(&env::var("CARGO_MANIFEST_DIR")?))?;
    // Cargo takes a missing file for a changed one, and runs the script in every build.
    if lock.is_some() || named.is_none() {
        println!("cargo::rerun-if-changed={LOCK_FILE}");
    }
    if let Some(lock) = lock {
        let linker = checker_for(own, &toolchain)?;
        let whole = WholeBuild::plain(target.clone());
        for request in lock.requests() {
            // An entry that can't be used is made anew below, or reported as missing.
            for entry in lock.serving(&request, &whole).unwrap_or_default() {
                archive.add_prepared(&request, entry, &linker);
            }
        }
    }
    for root in roots {
        for (request, form) in declared::shims(root, &checker, target)? {
            archive.add(&request, &form);
        }
    }
    let (modules, symbols) = archive.finish()?;
    linker::pass(&modules, &symbols, &build)
}

fn checker_for(llvm: u32, toolchain: &Arc<Toolchain>) -> BuildResult<Checker> {
    let (version, toolchain) = (toolchain.version, Arc::clone(toolchain));
    let worker = env::current_exe()?;
    let load =
        move || load_library(None, None, || Ok(&toolchain), |llvm| Live::load(llvm, &worker));
    Ok(Checker::choose(llvm, version, OracleKind::Auto, load)?.0)
}
