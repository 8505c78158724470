# What every step starts with: the pinned Rust in place of the default one, and the shared functions.
set -Eeuo pipefail
trap 'echo "error: ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
repository=$PWD
fixture=tests/shims/fixture

# The snapshots, the tables of targets and the figures on `core_arch` are from this release.
pinned_rust=1.95.0
# This is conda-forge's newest Rust that has the standard library for aarch64 Linux.
cross_rust=1.94
minimum_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

. .ci/tools/installers.sh
. .ci/tools/compilers.sh
. .ci/tools/emulated.sh
. .ci/tools/wine.sh
. .ci/packages.sh

unset CARGO CARGO_TARGET_DIR RUSTC RUSTFLAGS RUST_SRC INTRINSICS_LLVM_LIB INTRINSICS_TOOLCHAIN_LLVM
# Everything is built once, and nothing is debugged.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
# A test that would be skipped for want of a tool fails, and so does a snapshot that differs.
export INTRINSICS_FORBID_SKIPS=1 INSTA_UPDATE=no

need_rust $pinned_rust "rust-src=$pinned_rust"
rust_src=$tools/rust-$pinned_rust/lib/rustlib/src/rust/library
# Cargo prefers the subcommands in its own folder, unless that folder has a place in PATH.
export PATH=$tools/rust-$pinned_rust/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

# with_rust NAME COMMAND...: runs a command with a toolchain, in a target folder that all steps share.
with_rust() {
    PATH=$tools/rust-$1/bin:$PATH CARGO_TARGET_DIR=$(target_folder "$1") "${@:2}"
}

target_folder() { echo "$repository/target/ci/rust-$1"; }

# Builds `target/debug/xtask` and the command. A test among the targets turns on the features that
# `cargo test` does, so the two share their work.
build_programs() {
    cargo build --quiet --workspace --bins --test layers
}

# Installs every optional tool of the tests, and names each in the variable that they read.
need_test_tools() {
    need_cross_rust
    need_aarch64_emulator
    need_libllvm 21
    need_libllvm 23
    need_ptxas
    OTHER_LLVM_LIBS=$(libllvm 21):$(libllvm 23)
    export OTHER_LLVM_LIBS CROSS_TOOLCHAIN=$tools/rust-$cross_rust RUST_SRC=$rust_src
}

# require_tests ARGUMENT...: fails unless `cargo test` with these arguments, and `--` among them, has a test.
require_tests() {
    local listed
    listed=$(cargo test --quiet "$@" --list)
    grep -q ': test$' <<<"$listed" || { echo "error: no test matches: $*" >&2 && return 1; }
}

# run_tests ARGUMENT...: `cargo test`, which by itself would pass if its filter matched no test.
run_tests() {
    require_tests "$@"
    cargo test --no-fail-fast "$@"
}

# give_lock_file FOLDER: has a package use the workspace's versions, and so share built dependencies.
give_lock_file() {
    [ -e "$1/Cargo.lock" ] || cp "$repository/Cargo.lock" "$1"
}

# agrees COMMAND...: runs a program that compares shims with plain Rust, and requires its last word.
agrees() {
    "$@" | tr -d '\r' | awk '{ print } $0 == "all agree" { found = 1 } END { exit !found }'
}

# run_fixture RUST: builds and runs the shims of the fixture with a toolchain.
run_fixture() {
    give_lock_file $fixture
    agrees with_rust "$1" cargo run --quiet --manifest-path $fixture/Cargo.toml
}

# Sets `work` to a folder outside the checkout, which is removed when the step ends.
make_work_folder() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
}
