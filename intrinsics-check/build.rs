//! A test's `main` can't serve as the process that runs LLVM, so this program does.

fn main() -> std::io::Result<()> {
    intrinsics_llvm::serve_if_worker();
    println!("cargo::rerun-if-changed=build.rs");
    intrinsics_llvm::keep_as_worker()
}
