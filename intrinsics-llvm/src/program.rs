//! The program that serves as a worker.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, io};

use crate::loader;

/// The first argument of a worker. The second is its libLLVM.
pub(crate) const WORKER_FLAG: &str = "--llvm-intrinsics-worker";

/// Set once `main` has shown that this program can be started again as a worker.
pub(crate) static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// Keeps a copy of the running build script as a worker, whose path is then `env!("WORKER")`.
pub fn keep_as_worker() -> io::Result<()> {
    // Cargo keeps `OUT_DIR` for as long as the crate, but not the build script.
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let worker = folder.join("worker").with_extension(env::consts::EXE_EXTENSION);
    // An editor may still be running the old one, which then can't be written to.
    _ = fs::remove_file(&worker);
    fs::copy(env::current_exe()?, &worker)?;
    println!("cargo::rustc-env=WORKER={}", worker.display());
    Ok(())
}

/// This program, if it can be started again as a worker. Otherwise it is the one that
/// [`keep_as_worker`] put at `kept`, wherever the target folder has gone since.
pub fn worker_program(kept: &str) -> PathBuf {
    let program = env::current_exe().ok();
    if CAN_SERVE.load(Ordering::Relaxed)
        && let Some(program) = &program
    {
        return program.clone();
    }
    // A proc-macro is a file of its own. An editor loads a copy of it, outside the target folder.
    let mut built = loader::own_file().into_iter().chain(program);
    built.find_map(|it| moved_with(&it, kept.as_ref())).unwrap_or_else(|| kept.into())
}

/// The file that was at `kept`, in the target folder that now holds `built`.
///
/// They meet in a folder of the same name: `debug` for `debug/build/CRATE-HASH/out/worker` and
/// `debug/deps/libmacros.so`. Cargo's other layout has `CRATE/HASH`, and so one level more.
fn moved_with(built: &Path, kept: &Path) -> Option<PathBuf> {
    kept.ancestors().skip(4).take(2).find_map(|old| {
        let (name, rest) = (old.file_name()?, kept.strip_prefix(old).ok()?);
        let namesakes = built.ancestors().filter(|it| it.file_name() == Some(name));
        namesakes.map(|new| new.join(rest)).find(|it| it.is_file())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_target_folder_in_each_layout() {
        let new = tempfile::tempdir().unwrap();
        for (built, kept) in [
            ("debug/deps/libm.so", "debug/build/m-1/out/worker"),
            ("debug/build/m/2/out/libm.so", "debug/build/m/3/out/worker"),
            ("debug/program", "debug/build/m/4/out/worker"),
        ] {
            let (old, moved) = (Path::new("/old/target").join(kept), new.path().join(kept));
            assert_eq!(moved_with(&new.path().join(built), &old), None);
            fs::create_dir_all(moved.parent().unwrap()).unwrap();
            fs::write(&moved, "").unwrap();
            assert_eq!(moved_with(&new.path().join(built), &old), Some(moved));
            assert_eq!(moved_with(&new.path().join("copy/libm.so"), &old), None);
        }
    }
}
