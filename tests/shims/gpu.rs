//! Builds the two kernels of `examples/` to the end. Nothing here runs on a GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{REPOSITORY, cross, succeed};

/// The folder of the toolchain's own tools, if it has all that a GPU build needs.
fn tools() -> Option<PathBuf> {
    let host = cross::library_folder(None).with_file_name("");
    let needed = ["../src/rust/library", "bin/llvm-nm", "bin/self-contained/llvm-bitcode-linker"];
    let is_complete = needed.iter().all(|path| host.join(path).exists());
    if !is_complete {
        crate::support::skip::say("GPU builds need rust-src, llvm-tools and llvm-bitcode-linker");
    }
    is_complete.then(|| host.join("bin"))
}

fn example(name: &str) -> PathBuf {
    Path::new(REPOSITORY).join("examples").join(name)
}

fn cargo_in(package: &Path) -> Command {
    let mut cargo = cross::cargo();
    cargo.current_dir(package).env("RUSTC_BOOTSTRAP", "1").env_remove("RUSTFLAGS");
    // The linker reads no bitcode that is newer than itself.
    cargo.env_remove("INTRINSICS_LLVM_LIB");
    cargo
}

/// Builds an example with each kind of LTO, and hands `inspect` the product.
fn build(name: &str, product: &str, inspect: impl Fn(&Path)) {
    for lto in ["-Clto=off", "-Clto=thin", "-Clto=fat"] {
        succeed(cargo_in(&example(name)).args([
            "rustc",
            "--release",
            "--",
            "-Cembed-bitcode=yes",
            lto,
        ]));
        inspect(&cross::target_folder().join(product));
    }
}

/// The errors of an example to which `more` is added, with or without its build script.
fn errors(name: &str, more: &str, has_build_script: bool) -> String {
    let copy = tempfile::tempdir().unwrap();
    let files = ["Cargo.toml", ".cargo/config.toml", "src/lib.rs"].into_iter();
    for file in files.chain(has_build_script.then_some("build.rs")) {
        let text = fs::read_to_string(example(name).join(file)).unwrap();
        let text = text.replace("../..", REPOSITORY) + if file == "src/lib.rs" { more } else { "" };
        fs::create_dir_all(copy.path().join(file).parent().unwrap()).unwrap();
        fs::write(copy.path().join(file), text).unwrap();
    }
    let output = cargo_in(copy.path()).args(["build", "--release"]).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn cross_built_amdgpu_kernel_has_no_undefined_symbol() {
    let Some(tools) = tools() else { return };
    build("amdgpu-kernel", "amdgcn-amd-amdhsa/release/amdgpu_kernel.elf", |object| {
        let symbols = succeed(Command::new(tools.join("llvm-nm")).arg(object)).stdout;
        let symbols = String::from_utf8(symbols).unwrap();
        assert!(symbols.contains(" number.kd") && !symbols.contains(" U "), "{symbols}");
    });
    let dot = r#"#[llvm_intrinsic("llvm.amdgcn.sdot4")]
        fn dot<const CLAMP: bool>(a: u32, b: u32, sum: i32) -> i32;
        #[llvm_intrinsic("llvm.amdgcn.make.buffer.rsrc.p8.p0")]
        fn buffer(base: *const u8, stride: u16, size: u32, flags: u32) -> *const u8;
        #[cfg(feature = "off")]
        #[llvm_intrinsic("llvm.amdgcn.permlane64.i32")]
        fn swap_halves(lane: u32) -> u32;"#;
    let errors = errors("amdgpu-kernel", dot, true);
    assert!(errors.contains("`gfx906`") && errors.contains("128-bit descriptor"), "{errors}");
}

#[test]
fn cross_built_nvptx_kernel_assembles() {
    if tools().is_none() {
        return;
    }
    build("nvptx-kernel", "nvptx64-nvidia-cuda/release/nvptx_kernel.ptx", |path| {
        let ptx = fs::read_to_string(path).unwrap();
        let words = [".version 8.5", ".target sm_80", "cvta.to.shared", "cp.async.wait_group"];
        assert!(words.iter().all(|it| ptx.contains(it)) && !ptx.contains("call"), "{ptx}");
        let Some(ptxas) = std::env::var_os("PTXAS") else {
            return crate::support::skip::say("set PTXAS to NVIDIA's assembler");
        };
        let mut ptxas = Command::new(ptxas);
        succeed(ptxas.arg("-arch=sm_80").arg(path).arg("-o").arg(path.with_extension("cubin")));
    });
    let elect = r#"#[llvm_intrinsic("llvm.nvvm.elect.sync")] fn elect(mask: u32) -> (u32, bool);"#;
    let too_old = errors("nvptx-kernel", elect, true);
    assert!(too_old.contains("needs the processor `sm_90`"), "{too_old}");
    let unlinked = errors("nvptx-kernel", "", false);
    assert!(unlinked.contains("intrinsics_build::link_shims();"), "{unlinked}");
}
