//! Whole packages, built by cargo.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::builder::Builder;
use crate::support::cross::{AARCH64, has_target};
use crate::support::{GATES, REPOSITORY, Source, cargo, succeed};

fn package(dependency: &str, text: &str) -> Source {
    let source = Source::new(text);
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\nlib.path = 'lib.rs'\n\
         dependencies.llvm-intrinsics = {{ path = {REPOSITORY:?}, {dependency} }}\n"
    );
    fs::write(source.path("Cargo.toml"), manifest).unwrap();
    source
}

#[test]
fn without_shims_only_syn_and_our_own_crates_are_built() {
    let arguments = "tree -p llvm-intrinsics --no-default-features -e normal,build --prefix none";
    let tree = String::from_utf8(succeed(cargo().args(arguments.split(' '))).stdout).unwrap();
    let names = tree.lines().filter_map(|line| line.split(' ').next());
    let foreign: BTreeSet<_> = names.filter(|name| !name.contains("intrinsics")).collect();
    assert_eq!(foreign, BTreeSet::from(["proc-macro2", "quote", "syn", "unicode-ident"]));
}

#[test]
fn the_example_passes_its_tests() {
    succeed(Builder::Nightly.cargo("examples/mini-arch").arg("test"));
}

#[test]
fn the_other_examples_build() {
    for example in ["faulty", "outdated"] {
        succeed(Builder::Nightly.cargo(format!("examples/{example}")).arg("check"));
    }
}

#[test]
fn a_cross_check_follows_the_target() {
    if !has_target(AARCH64) {
        return;
    }
    let check = |package: &Path| {
        let mut cargo = Builder::CrossNightly.cargo(package);
        cargo.args(["check", "--target", AARCH64]);
        cargo
    };
    succeed(&mut check(Path::new("examples/mini-arch")));
    let user = package(
        "default-features = false",
        &format!(
            r#"{GATES} #[llvm_intrinsics::llvm_intrinsic] unsafe extern "unadjusted" {{
            #[link_name = "llvm.aarch64.crc32b"] pub fn crc(crc: u32, byte: u32) -> u32;
            #[link_name = "llvm.x86.rdtsc"] pub fn cycles() -> u64;
        }}"#
        ),
    );
    let output = check(&user.path("")).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(errors.contains("`llvm.x86.rdtsc` belongs to another architecture"), "{errors}");
    assert!(errors.contains("due to 1 previous error"), "{errors}");
}

/// A target, a feature gate, a vector in `core`, and its suffix in LLVM.
type Vector = (&'static str, &'static str, &'static str, &'static str);

const VECTORS: [Vector; 9] = [
    ("i686-unknown-linux-gnu", "portable_simd", "simd::u16x8", "v8i16"),
    (
        "armv7-unknown-linux-gnueabihf",
        "stdarch_arm_neon_intrinsics",
        "arch::arm::float16x4_t",
        "v4f16",
    ),
    (
        "hexagon-unknown-linux-musl",
        "stdarch_hexagon",
        "arch::hexagon::v128::HvxVectorPair",
        "v64i32",
    ),
    ("loongarch64-unknown-linux-gnu", "stdarch_loongarch", "arch::loongarch64::m256d", "v4f64"),
    ("mips64-unknown-linux-gnuabi64", "stdarch_mips", "arch::mips64::v8u16", "v8i16"),
    ("nvptx64-nvidia-cuda", "stdarch_nvptx", "arch::nvptx::f16x2", "v2f16"),
    ("powerpc64le-unknown-linux-gnu", "stdarch_powerpc", "arch::powerpc64::vector_float", "v4f32"),
    ("s390x-unknown-linux-gnu", "stdarch_s390x", "arch::s390x::vector_bool_char", "v16i8"),
    ("wasm32-unknown-unknown", "f16", "arch::wasm32::v128", "v4i32"),
];

#[test]
fn portable_and_arm_vectors_are_known() {
    assert_known(&VECTORS[..2]);
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn the_vectors_of_the_other_architectures_are_known() {
    assert_known(&VECTORS[2..]);
}

/// Builds `core` for each target.
fn assert_known(vectors: &[Vector]) {
    let Some(library) = std::env::var_os("RUST_SRC") else {
        return crate::support::skip::say(
            "set RUST_SRC to the `library` folder of this rustc's source",
        );
    };
    for (triple, gate, vector, suffix) in vectors {
        let user = package(
            "default-features = false, features = ['nightly']",
            &format!(
                r#"{GATES} #![no_std] #![feature({gate})] #![deny(deprecated)]
            #[llvm_intrinsics::llvm_intrinsic] unsafe extern "unadjusted" {{
                #[link_name = "llvm.is.constant.{suffix}"] pub fn f(x: core::{vector}) -> bool;
            }}"#
            ),
        );
        let mut cargo = Builder::Nightly.cargo(user.path(""));
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", &library);
        cargo.env("CARGO_TARGET_MIPS64_UNKNOWN_LINUX_GNUABI64_RUSTFLAGS", "-Ctarget-feature=+fp64");
        succeed(cargo.args(["check", "-Zbuild-std=core", "--target", triple]));
    }
}
