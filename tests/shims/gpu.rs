//! Builds the two kernels of `examples/` to the end. Nothing here runs on a GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use intrinsics_core::toolchain::Toolchain;
use intrinsics_shim::LOCK_FILE;
use tempfile::TempDir;

use crate::support::builder::Builder;
use crate::support::{PRODUCTS, REPOSITORY, cross, library, skip, succeed};

struct Gpu {
    example: &'static str,
    triple: &'static str,
    /// The file that its example is linked into.
    product: &'static str,
    /// Fails unless that file has the code of the example's shims.
    inspect: fn(&Path),
}

const AMDGPU: Gpu = Gpu {
    example: "amdgpu-kernel",
    triple: "amdgcn-amd-amdhsa",
    product: "amdgpu_kernel.elf",
    inspect: |object| {
        let print = |tool: &str, flag: &str| {
            let output = succeed(Command::new(tools().join(tool)).arg(flag).arg(object));
            String::from_utf8(output.stdout).unwrap()
        };
        let (symbols, code) = (print("llvm-nm", "-g"), print("llvm-objdump", "-d"));
        assert!(symbols.contains(" reverse.kd") && !symbols.contains(" U "), "{symbols}");
        assert!(code.contains("s_barrier") && !code.contains("s_swappc"), "{code}");
    },
};

const NVPTX: Gpu = Gpu {
    example: "nvptx-kernel",
    triple: "nvptx64-nvidia-cuda",
    product: "nvptx_kernel.ptx",
    inspect: |path| {
        let ptx = fs::read_to_string(path).unwrap();
        let words = [".version 8.5", ".target sm_80", "cvta.to.shared", "cp.async.wait_group"];
        assert!(words.iter().all(|it| ptx.contains(it)) && !ptx.contains("call"), "{ptx}");
        let Some(ptxas) = std::env::var_os("PTXAS") else {
            return skip::say("set PTXAS to NVIDIA's assembler");
        };
        let mut ptxas = Command::new(ptxas);
        succeed(ptxas.arg("-arch=sm_80").arg(path).arg("-o").arg(path.with_extension("cubin")));
    },
};

/// The folder of the toolchain's own tools.
fn tools() -> PathBuf {
    cross::library_folder(None).with_file_name("bin")
}

/// A copy of an example.
struct Kernel {
    gpu: Gpu,
    folder: TempDir,
    /// All copies are linked into the same file.
    _turn: MutexGuard<'static, ()>,
}

impl Kernel {
    /// `None` if the toolchain lacks something that a GPU build needs.
    fn new(gpu: Gpu) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let needed = ["../../src/rust/library", "llvm-nm", "self-contained/llvm-bitcode-linker"];
        if !needed.iter().all(|path| tools().join(path).exists()) {
            skip::say("GPU builds need rust-src, llvm-tools and llvm-bitcode-linker");
            return None;
        }
        let example = Path::new(REPOSITORY).join("examples").join(gpu.example);
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let kernel = Self { gpu, folder: tempfile::tempdir().unwrap(), _turn };
        for file in ["Cargo.toml", ".cargo/config.toml", "build.rs", "src/lib.rs"] {
            let text = fs::read_to_string(example.join(file)).unwrap();
            kernel.write(file, &text.replace("../..", REPOSITORY));
        }
        Some(kernel)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn append(&self, file: &str, text: &str) {
        self.write(file, &(self.read(file) + text));
    }

    /// Moves the declarations into a library, and leaves the kernel no build script.
    fn split(&self) {
        let source = self.read("src/lib.rs");
        let is_shared = |it: &&str| {
            ["#[llvm_intrinsic", "\nstruct ", "#[panic_handler]"]
                .iter()
                .any(|word| it.contains(word))
        };
        let (shared, own): (Vec<_>, Vec<_>) = source.split("\n\n").partition(is_shared);
        let mut library = shared.join("\n\n");
        for start in ["fn ", "unsafe fn ", "struct ", "    group_"] {
            library = library.replace(&format!("\n{start}"), &format!("\npub {start}"));
        }
        let import = "use llvm_intrinsics::llvm_intrinsic;";
        self.write("shims/src/lib.rs", &format!("#![no_std]\n{import}\n{library}"));
        self.write("src/lib.rs", &own.join("\n\n").replace(import, "use shims::*;"));

        let manifest = self.read("Cargo.toml");
        let library = manifest.replace(self.gpu.example, "shims").replace("[workspace]", "");
        self.write("shims/Cargo.toml", &library.replace("cdylib", "rlib"));
        self.append("Cargo.toml", "[dependencies.shims]\npath = 'shims'\n");
        fs::rename(self.path("build.rs"), self.path("shims/build.rs")).unwrap();
    }

    /// Has a libLLVM write the lock.
    fn prepare(&self, library: &Path) {
        let mut command = Command::new(&PRODUCTS.command);
        command.current_dir(self.folder.path()).env("INTRINSICS_LLVM_LIB", library);
        succeed(command.args(["prepare", "--target", self.gpu.triple]));
    }

    fn cargo(&self) -> Command {
        let mut cargo = Builder::CrossNightly.cargo(self.folder.path());
        cargo.env_remove("RUSTFLAGS");
        // The linker may not read what a newer LLVM makes in the build script.
        cargo.env_remove("INTRINSICS_LLVM_LIB").args(["rustc", "--release", "--lib"]);
        cargo
    }

    fn cargo_without_llvm(&self) -> Command {
        let mut cargo = self.cargo();
        cargo.env("INTRINSICS_LLVM_LIB", "/no/libLLVM.so");
        cargo
    }

    fn link(&self, cargo: &mut Command) {
        succeed(cargo);
        (self.gpu.inspect)(&self.product());
    }

    /// The file that the kernel is linked into.
    fn product(&self) -> PathBuf {
        let folder = Builder::CrossNightly.target_folder().join(self.gpu.triple);
        folder.join("release").join(self.gpu.product)
    }

    fn link_with_each_lto(&self) {
        for lto in ["-Clto=off", "-Clto=thin", "-Clto=fat"] {
            self.link(self.cargo().args(["--", "-Cembed-bitcode=yes", lto]));
        }
    }
}

#[track_caller]
fn fails_with(mut cargo: Command, expected: &[&str]) {
    let output = cargo.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && expected.iter().all(|it| errors.contains(it)), "{errors}");
}

#[test]
fn cross_built_amdgpu_kernel_has_no_undefined_symbol() {
    let Some(kernel) = Kernel::new(AMDGPU) else { return };
    let configured_out = r#"#[cfg(feature = "off")]
        #[llvm_intrinsic("llvm.amdgcn.permlane64.i32")]
        fn swap_halves(lane: u32) -> u32;"#;
    kernel.append("src/lib.rs", configured_out);
    kernel.link_with_each_lto();
    let refused = r#"#[llvm_intrinsic("llvm.amdgcn.sdot4")]
        fn dot<const CLAMP: bool>(a: u32, b: u32, sum: i32) -> i32;
        #[llvm_intrinsic("llvm.amdgcn.make.buffer.rsrc.p8.p0")]
        fn buffer(base: *const u8, stride: u16, size: u32, flags: u32) -> *const u8;"#;
    kernel.append("src/lib.rs", refused);
    fails_with(kernel.cargo(), &["`gfx906`", "128-bit descriptor"]);
}

#[test]
fn cross_built_nvptx_kernel_assembles() {
    let Some(kernel) = Kernel::new(NVPTX) else { return };
    kernel.link_with_each_lto();
    let elect = r#"#[llvm_intrinsic("llvm.nvvm.elect.sync")] fn elect(mask: u32) -> (u32, bool);"#;
    kernel.append("src/lib.rs", elect);
    fails_with(kernel.cargo(), &["needs the processor `sm_90`"]);
    fs::remove_file(kernel.path("build.rs")).unwrap();
    fails_with(kernel.cargo(), &["intrinsics_build::link_shims();"]);
}

#[test]
fn cross_built_nvptx_kernel_gets_the_shims_of_a_dependency() {
    let Some(kernel) = Kernel::new(NVPTX) else { return };
    kernel.split();
    kernel.link(&mut kernel.cargo());
    let manifest = kernel.read("shims/Cargo.toml");
    kernel.write("shims/Cargo.toml", &manifest.replace(r#""rlib""#, r#""cdylib", "rlib""#));
    kernel.link(&mut kernel.cargo());
}

#[test]
fn cross_built_nvptx_kernel_follows_a_renamed_attribute_and_a_variable() {
    let Some(kernel) = Kernel::new(NVPTX) else { return };
    let facade = format!("[dependencies.llvm-intrinsics]\npath = '{REPOSITORY}'");
    kernel.write(
        "common/Cargo.toml",
        &format!("[package]\nname = 'common'\nedition = '2024'\n{facade}"),
    );
    kernel
        .write("common/src/lib.rs", "#![no_std] pub use llvm_intrinsics::llvm_intrinsic as shim;");
    kernel.append("Cargo.toml", "[dependencies.common]\npath = 'common'\n");
    let register = r#"#[common::shim(env!("REGISTER"))] fn register() -> u32;
        #[unsafe(no_mangle)] pub extern "ptx-kernel" fn store(to: &mut u32) { *to = register() }"#;
    kernel.append("src/lib.rs", register);
    for name in ["laneid", "warpid"] {
        kernel.link(kernel.cargo().env("REGISTER", format!("llvm.nvvm.read.ptx.sreg.{name}")));
        assert!(fs::read_to_string(kernel.product()).unwrap().contains(&format!("%{name}")));
    }
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_nvptx_library_links_as_a_kernel() {
    let Some(kernel) = Kernel::new(NVPTX) else { return };
    kernel.write("Cargo.toml", &kernel.read("Cargo.toml").replace("cdylib", "rlib"));
    kernel.link(kernel.cargo().arg("--crate-type=cdylib"));
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_amdgpu_kernel_needs_a_build_script_for_the_shims_of_a_dependency() {
    let Some(kernel) = Kernel::new(AMDGPU) else { return };
    kernel.split();
    fails_with(kernel.cargo(), &["link_shims() in the kernel's build.rs"]);
    kernel.write("build.rs", &kernel.read("shims/build.rs"));
    kernel.link_with_each_lto();
}

#[test]
fn cross_built_kernel_needs_no_llvm_with_a_lock() {
    let Some((kernel, library)) = Kernel::new(NVPTX).zip(library::find()) else { return };
    kernel.prepare(&library);
    kernel.link(&mut kernel.cargo_without_llvm());
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_kernels_need_no_llvm_with_a_lock_from_any_release() {
    for gpu in [AMDGPU, NVPTX] {
        let Some(kernel) = Kernel::new(gpu) else { return };
        fails_with(kernel.cargo_without_llvm(), &["cargo intrinsics prepare --target"]);
        // From LLVM 22 on it has an attribute that earlier releases refuse to read.
        let root = r#"#[llvm_intrinsic("llvm.sqrt.f32")] pub fn root(x: f32) -> f32;"#;
        kernel.append("src/lib.rs", root);
        for library in library::several() {
            kernel.prepare(&library);
            kernel.link(&mut kernel.cargo_without_llvm());
        }
    }
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_kernel_with_a_lock_gets_the_rest_from_llvm() {
    let (Some(kernel), Some(library)) = (Kernel::new(NVPTX), library::find()) else { return };
    let source = kernel.read("src/lib.rs");
    kernel.write(
        "src/lib.rs",
        source.split_once("\n\n#[llvm_intrinsic(\"llvm.nvvm.barrier").unwrap().0,
    );
    kernel.prepare(&library);
    kernel.write("src/lib.rs", &source);
    kernel.link(&mut kernel.cargo());
    fails_with(kernel.cargo_without_llvm(), &["`Intrinsics.lock` lacks it"]);

    kernel.write(LOCK_FILE, &kernel.read(LOCK_FILE).replacen("bitcode 42", "bitcode 43", 1));
    fails_with(kernel.cargo(), &["Intrinsics.lock` is damaged"]);
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_kernel_with_a_lock_is_still_held_to_its_processor() {
    let (Some(kernel), Some(library)) = (Kernel::new(NVPTX), library::find()) else { return };
    let elect = r#"#[llvm_intrinsic("llvm.nvvm.elect.sync")] fn elect(mask: u32) -> (u32, bool);"#;
    kernel.append("src/lib.rs", elect);
    kernel.prepare(&library);
    fails_with(kernel.cargo_without_llvm(), &["needs the processor `sm_90`"]);
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn cross_built_kernel_refuses_a_prepared_intrinsic_that_its_linker_lacks() {
    let (Some(kernel), Some(library)) = (Kernel::new(NVPTX), library::find()) else { return };
    let linker = succeed(Command::new(cross::program("rustc")).arg("-vV")).stdout;
    let is_older = String::from_utf8(linker).unwrap().contains("LLVM version: 21.");
    if !is_older || Toolchain::from_environment().unwrap().llvm < Some(22) {
        return skip::say(
            "this needs a Rust of LLVM 22 or later, and a CROSS_TOOLCHAIN of LLVM 21",
        );
    }
    let add = r#"#[llvm_intrinsic("llvm.nvvm.add.rn.sat.f")] fn add(a: f32, b: f32) -> f32;"#;
    kernel.append("src/lib.rs", add);
    kernel.prepare(&library);
    fails_with(kernel.cargo_without_llvm(), &["the linker's LLVM 21 lacks it"]);
}
