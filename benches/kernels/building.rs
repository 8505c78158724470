//! Building `examples/kernels` for a target, and linking it with C.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::builder::Builder;
use crate::support::cross::AARCH64;
use crate::support::succeed;

pub(crate) const RISCV64: &str = "riscv64gc-unknown-linux-gnu";

/// The words of `CARGO_TARGET_<TRIPLE>_<KEY>`.
fn setting(triple: &str, key: &str) -> Vec<String> {
    let name = format!("CARGO_TARGET_{}_{key}", triple.replace('-', "_").to_uppercase());
    env::var(name).unwrap_or_default().split_whitespace().map(str::to_owned).collect()
}

/// The emulator and its arguments. There are none for the host.
pub(crate) fn runner(triple: &str) -> Vec<String> {
    setting(triple, "RUNNER")
}

/// An optimised object file of the example.
pub(crate) fn library(triple: &str, flags: &[&str]) -> PathBuf {
    let builder = if triple == AARCH64 { Builder::CrossStable } else { Builder::Stable };
    let object = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kernels-{triple}.o"));
    let mut cargo = builder.cargo("examples/kernels");
    cargo.args(["rustc", "--lib", "--target", triple]);
    // The development profile shares its macros with the other tests.
    cargo.args([
        "--",
        "-Copt-level=3",
        "-Cdebug-assertions=n",
        "-Coverflow-checks=n",
        "-Cpanic=abort",
    ]);
    succeed(
        cargo
            .args(["-Ccodegen-units=1", "-Dwarnings", &format!("--emit=obj={}", object.display())])
            .args(flags),
    );
    object
}

/// A command that links objects with the C library.
pub(crate) fn linker(triple: &str) -> Command {
    match setting(triple, "LINKER").first().map(String::as_str) {
        Some("rust-lld") => {
            let sysroot = succeed(Command::new("rustc").arg("--print=target-libdir")).stdout;
            let folder =
                Path::new(str::from_utf8(&sysroot).unwrap().trim_end()).with_file_name("bin");
            let (mut linker, flags) =
                (Command::new(folder.join("rust-lld")), setting(triple, "RUSTFLAGS"));
            linker
                .args(["-flavor", "gnu", "-pie"])
                .args(flags.iter().filter_map(|it| it.strip_prefix("-Clink-arg=")));
            linker
        }
        linker => Command::new(linker.unwrap_or("cc")),
    }
}
