//! What 200 shims add to `cargo check`, from `Intrinsics.lock` and from LLVM.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::fs;
use std::path::Path;
use std::process::Command;

use intrinsics_core::overload::instantiate;
use intrinsics_core::{Definition, Signature, Speller, Table, Target};
use support::{PRODUCTS, REPOSITORY, Source, cargo, succeed};
use timing::best_of;

const ROUNDS: usize = 9;
const COUNT: usize = 200;
const UNARY: [&str; 3] = ["ctpop", "bswap", "bitreverse"];
const BINARY: [&str; 8] =
    ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];
const REDUCTIONS: [&str; 9] = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

/// x86's own intrinsics on vectors, which are an instruction each.
fn own() -> Vec<(String, Signature)> {
    let families =
        ["sse", "ssse3", "avx.", "avx2", "avx512.", "aesni"].map(|it| format!("llvm.x86.{it}"));
    let table = Table::of(22).unwrap();
    let is_usual = |it: &Definition| {
        families.iter().any(|family| it.name().starts_with(family))
            && table.properties(it.name()).is_some_and(|it| it.immediates.is_empty())
    };
    let plain = |it: Definition| {
        Some((
            it.name().to_owned(),
            instantiate(&it.pattern(), &[]).filter(|_| !it.is_overloaded())?,
        ))
    };
    let all = table.intrinsics().filter(is_usual).filter_map(plain);
    all.filter(|(_, it)| {
        it.result.value().is_some_and(|it| it.is_vector()) && !it.to_string().contains("i1>")
    })
    .collect()
}

/// Generic intrinsics, which are prepared for every architecture, and take up to hundreds of instructions.
fn generic() -> Vec<(String, Signature)> {
    let shapes =
        [(2, 16), (4, 16), (8, 16), (16, 16), (2, 32), (4, 32), (8, 32), (2, 64), (4, 64), (8, 64)];
    let mut all = Vec::new();
    for (lanes, bits) in shapes {
        let ty = format!("<{lanes} x i{bits}>");
        let mut add = |name: &str, signature: String| {
            all.push((format!("llvm.{name}.v{lanes}i{bits}"), signature.parse().unwrap()));
        };
        UNARY.iter().for_each(|name| add(name, format!("{ty} ({ty})")));
        BINARY.iter().for_each(|name| add(name, format!("{ty} ({ty}, {ty})")));
        for name in REDUCTIONS {
            add(&format!("vector.reduce.{name}"), format!("i{bits} ({ty})"));
        }
    }
    all
}

/// Each as a shim, or as a plain function of the same signature.
fn functions(intrinsics: &[(String, Signature)], are_shims: bool) -> String {
    let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    let function = |(index, (name, signature)): (usize, &(String, Signature))| {
        let head = Speller::new(&target)
            .function(&format!("f{index}"), signature, &[], Some(&[]))
            .unwrap();
        match are_shims {
            true => format!("#[llvm_intrinsic({name:?}, allow(slow_shim))] pub unsafe {head};\n"),
            false => format!("pub unsafe {head} {{ loop {{}} }}\n"),
        }
    };
    let all: String = intrinsics[..COUNT].iter().enumerate().map(function).collect();
    format!(
        "#![allow(unused)] use core::arch::x86_64::*; use llvm_intrinsics::llvm_intrinsic;\n{all}"
    )
}

fn package(source: &str, has_llvm: bool) -> Source {
    let package = Source::new(source);
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\nlib.path = 'lib.rs'\n\
         dependencies.llvm-intrinsics = {{ path = {REPOSITORY:?}, default-features = {has_llvm} }}"
    );
    fs::write(package.path("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(REPOSITORY).join("Cargo.lock"), package.path("Cargo.lock")).unwrap();
    package
}

/// Checks the package again, without the help of rustc's incremental cache.
fn check(package: &Source) {
    fs::write(package.path("lib.rs"), fs::read(package.path("lib.rs")).unwrap()).unwrap();
    let mut cargo = cargo();
    cargo.current_dir(package.path("")).env("CARGO_INCREMENTAL", "0");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("prepared");
    succeed(cargo.args(["check", "--offline", "--target-dir"]).arg(folder));
}

fn main() {
    // Cargo passes `--bench`, and any other word chooses one set.
    let chosen = std::env::args().skip(1).find(|it| !it.starts_with('-'));
    for (name, intrinsics) in [("x86", own()), ("generic", generic())] {
        if chosen.as_ref().is_some_and(|it| it != name) {
            continue;
        }
        let [plain, shims] = [false, true].map(|it| functions(&intrinsics, it));
        let [plain, prepared, made] =
            [package(&plain, false), package(&shims, false), package(&shims, true)];
        succeed(Command::new(&PRODUCTS.command).arg("prepare").current_dir(prepared.path("")));
        let size = fs::metadata(prepared.path("Intrinsics.lock")).unwrap().len() / 1000;
        let [plain, prepared] = best_of(ROUNDS, [&mut || check(&plain), &mut || check(&prepared)]);
        let [made] = best_of(2, [&mut || check(&made)]);
        println!(
            "{COUNT} {name} shims add {:.2} s from a file of {size} kB, and {:.2} s from LLVM, to {plain:.2} s",
            prepared - plain,
            made - plain
        );
    }
}
