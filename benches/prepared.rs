//! What 200 shims add to `cargo check`, from `Intrinsics.lock` and from LLVM.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{PRODUCTS, REPOSITORY, Source, cargo, succeed};
use timing::best_of;

const ROUNDS: usize = 9;
const UNARY: [&str; 3] = ["ctpop", "bswap", "bitreverse"];
const BINARY: [&str; 10] = [
    "smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat",
    "ushl.sat",
];
const REDUCTIONS: [&str; 9] = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

/// Distinct intrinsics, each as a shim or as a plain function of the same signature.
fn functions(are_shims: bool) -> String {
    let shapes =
        [(2, 16), (4, 16), (8, 16), (16, 16), (2, 32), (4, 32), (8, 32), (2, 64), (4, 64), (8, 64)];
    let mut all = Vec::new();
    for (lanes, bits) in shapes {
        let (suffix, ty) = (format!("v{lanes}i{bits}"), format!("[u{bits}; {lanes}]"));
        let mut add = |name: &str, signature: &str| {
            let head = format!("pub fn f{}{signature}", all.len());
            all.push(match are_shims {
                true => format!("#[llvm_intrinsic(\"llvm.{name}.{suffix}\")] {head};\n"),
                false => format!("{head} {{ loop {{}} }}\n"),
            });
        };
        UNARY.iter().for_each(|name| add(name, &format!("(_: {ty}) -> {ty}")));
        BINARY.iter().for_each(|name| add(name, &format!("(_: {ty}, _: {ty}) -> {ty}")));
        for name in REDUCTIONS {
            add(&format!("vector.reduce.{name}"), &format!("(_: {ty}) -> u{bits}"));
        }
    }
    format!("#![allow(unused)] use llvm_intrinsics::llvm_intrinsic;\n{}", all[..200].concat())
}

fn package(are_shims: bool, has_llvm: bool) -> Source {
    let package = Source::new(&functions(are_shims));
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
    succeed(cargo.args(["check", "--offline", "--target-dir=target"]));
}

fn main() {
    let [plain, prepared, made] =
        [package(false, false), package(true, false), package(true, true)];
    succeed(Command::new(&PRODUCTS.command).arg("prepare").current_dir(prepared.path("")));
    let size = fs::metadata(prepared.path("Intrinsics.lock")).unwrap().len();
    let [plain, prepared, made] =
        best_of(ROUNDS, [&mut || check(&plain), &mut || check(&prepared), &mut || check(&made)]);
    println!("200 plain functions: {plain:.2} s");
    println!("200 prepared shims add {:.2} s, from a file of {} kB", prepared - plain, size / 1000);
    println!("200 shims from LLVM add {:.2} s", made - plain);
}
