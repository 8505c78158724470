//! Handing bitcode to the linker, through cargo.

use std::fs::{self, File};
use std::path::PathBuf;
use std::{env, io};

use intrinsics_shim::{LINKED_SYMBOLS, LinkedSymbols, ShimBuild};

use crate::error::BuildResult;

/// Archives the modules, for this package's kernels and for those of packages that depend on it.
pub(crate) fn pass(
    modules: &[Vec<u8>],
    symbols: &LinkedSymbols,
    build: &ShimBuild,
) -> BuildResult<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The folders of its dependencies are searched too, and they may have archives of their own.
    let name = format!("{}-{}-shims", env::var("CARGO_PKG_NAME")?, env::var("CARGO_PKG_VERSION")?);
    let (list, archive) = (out.join(format!("{name}.txt")), out.join(format!("lib{name}.a")));
    fs::write(&list, symbols.to_string())?;
    write_archive(File::create(&archive)?, modules)?;
    println!("cargo::rustc-env={LINKED_SYMBOLS}={}", list.display());
    // The attribute has rustc bundle the archive with a library.
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-arg={}", archive.display());
    if build.target.arch() == "amdgpu" {
        // The linker compiles the bitcode, and rustc tells only nvptx's linker what for.
        let machine = build.machine();
        println!("cargo::rustc-link-arg=--plugin-opt=mcpu={}", machine.cpu);
        println!("cargo::rustc-link-arg=--plugin-opt=-mattr={}", machine.features);
        // With `-Clinker-plugin-lto`, a kernel's descriptor is exported before it exists.
        println!("cargo::rustc-link-arg=--undefined-version");
        // See `ShimModule::for_archive`.
        println!("cargo::rustc-link-arg=--no-dependent-libraries");
    } else {
        // On nvptx an rlib that is a cdylib too can't bundle it. Cargo passes this argument on to
        // dependents, but warns of it in a package that has no cdylib.
        println!("cargo::rerun-if-changed=Cargo.toml");
        if fs::read_to_string("Cargo.toml")?.contains("cdylib") {
            println!("cargo::rustc-link-arg-cdylib={}", archive.display());
        }
    }
    Ok(())
}

/// rustc's own LTO would crash on the bitcode, but takes only members that are named `*.rcgu.o`.
fn write_archive(file: File, modules: &[Vec<u8>]) -> io::Result<()> {
    let names = Vec::from_iter((0..modules.len()).map(|index| format!("shim{index}.bc").into()));
    let mut archive = ar::GnuBuilder::new(file, names.clone());
    names.into_iter().zip(modules).try_for_each(|(name, module)| {
        archive.append(&ar::Header::new(name, module.len() as u64), &module[..])
    })
}
