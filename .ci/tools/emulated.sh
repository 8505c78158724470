# Installs what links and runs programs for other architectures, and names it in cargo's
# `CARGO_TARGET_<TRIPLE>_*` variables, which xtask and the benchmark of kernels read too.

need_aarch64_emulator() {
    apt qemu-aarch64 qemu-user
    apt aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
}

# Each target, with the names that Debian, its cross packages and qemu have for it, and its loader.
emulated_targets=(
    "i686-unknown-linux-gnu i386 i686-linux-gnu i386 max ld-linux.so.2"
    "armv7-unknown-linux-gnueabihf armhf arm-linux-gnueabihf arm max ld-linux-armhf.so.3"
    "thumbv7neon-unknown-linux-gnueabihf armhf arm-linux-gnueabihf arm max ld-linux-armhf.so.3"
    "riscv64gc-unknown-linux-gnu riscv64 riscv64-linux-gnu riscv64 max ld-linux-riscv64-lp64d.so.1"
    "loongarch64-unknown-linux-gnu loong64 loongarch64-linux-gnu loongarch64 max ld-linux-loongarch-lp64d.so.1"
    "s390x-unknown-linux-gnu s390x s390x-linux-gnu s390x max ld64.so.1"
    "powerpc64le-unknown-linux-gnu ppc64el powerpc64le-linux-gnu ppc64le power10 ld64.so.2"
)

# cargo_variable TRIPLE KEY: prints the variable's name.
cargo_variable() { tr 'a-z-' 'A-Z_' <<<"CARGO_TARGET_$1_$2"; }

# need_emulated_target TRIPLE: for a target of the table.
need_emulated_target() {
    local debian=$tools/debian-13 core=core-$pinned_rust-$1 gnu qemu cpu loader
    once debian-13 unpack_debian "$debian"
    once "$core" build_core "$1" "$tools/$core"

    read -r _ _ gnu qemu cpu loader < <(printf '%s\n' "${emulated_targets[@]}" | grep "^$1 ")
    loader=$(find "$debian/usr/$gnu" -name "$loader" -print -quit)
    local libc=$debian/usr/$gnu/lib
    local link=("$libc"/{Scrt1,crti,crtn}.o "-L$libc" "--sysroot=$debian" -lc "--dynamic-linker=$loader"
        "-rpath=$libc" "$debian/usr/lib/gcc-cross/$gnu/14/libgcc.a")
    export "$(cargo_variable "$1" LINKER)=rust-lld"
    export "$(cargo_variable "$1" RUSTFLAGS)=--sysroot=$tools/$core -Clinker-flavor=ld.lld ${link[*]/#/-Clink-arg=}"
    export "$(cargo_variable "$1" RUNNER)=timeout 600 $debian/usr/bin/qemu-$qemu -cpu $cpu"
}

# unpack_debian FOLDER: Debian 12 has no C library for LoongArch, and its qemu lacks LSX.
# So these packages come from Debian 13, and are only unpacked.
unpack_debian() {
    local packages=(qemu-user) row name package
    for row in "${emulated_targets[@]}"; do
        read -r _ name _ <<<"$row"
        packages+=("libc6-$name-cross" "libc6-dev-$name-cross" "libgcc-14-dev-$name-cross")
    done
    mkdir -p "$1/apt/lists/partial"
    cd "$1/apt"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" >sources.list
    local own=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
    apt-get "${own[@]}" update
    apt-get "${own[@]}" download "${packages[@]}"
    for package in *.deb; do dpkg-deb --extract "$package" "$1"; done
    cd "$1"
    rm -r apt
}

# build_core TRIPLE SYSROOT: no registry has the standard library for most of these targets.
build_core() {
    local folder=$2/lib/rustlib/$1/lib
    mkdir -p "$folder"
    local build=(env RUSTC_BOOTSTRAP=1 rustc --edition=2024 --crate-type=rlib --target "$1"
        --sysroot "$2" --out-dir "$folder" --cap-lints=allow -Cpanic=abort -Copt-level=1
        -Zforce-unstable-if-unmarked -Zcross-crate-inline-threshold=always)
    "${build[@]}" --crate-name core "$rust_src/core/src/lib.rs"
    # libgcc has the functions.
    "${build[@]}" --crate-name compiler_builtins - <<<'#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]'
    "${build[@]}" --crate-name alloc "$rust_src/alloc/src/lib.rs"
}
