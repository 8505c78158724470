# Installs Rust, LLVM and the other compilers.

# need_rust VERSION [PACKAGE...]
need_rust() { conda "rust-$1" "rust=$1" "${@:2}"; }

need_cross_rust() {
    need_rust $cross_rust "rust-src=$cross_rust" \
        rust-std-{aarch64-unknown-linux-gnu,aarch64-apple-darwin,x86_64-pc-windows-msvc}=$cross_rust \
        rust-std-wasm32-unknown-unknown=$cross_rust
}

# Debian's newest Rust is then `with_rust debian`.
need_debian_rust() {
    apt /usr/bin/rustc --no-install-recommends rustc-web cargo-web
    once rust-debian link_debian_rust
}

link_debian_rust() {
    mkdir "$tools/rust-debian"
    ln -s /usr/bin "$tools/rust-debian/bin"
}

# need_libllvm MAJOR: only the shared library, which `libllvm MAJOR` then names.
need_libllvm() { conda "llvm-$1" "libllvm$1"; }

libllvm() { echo "$tools/llvm-$1/lib/libLLVM.so.$1.1"; }

# The library, the headers and the programs of the release that the tables for LLVM 22 are from.
need_llvm_22() { conda llvm-22 "llvmdev=$(grep '^22\.' "$repository/intrinsics-db/tables/releases.txt")"; }

need_clang_22() { conda clang-22 clang=22; }

need_ptxas() {
    once nvcc python3 -m pip install --quiet --target "$tools/nvcc" nvidia-cuda-nvcc-cu12
    export PTXAS=$tools/nvcc/nvidia/cuda_nvcc/bin/ptxas
}
