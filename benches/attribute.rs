//! What the attribute adds to `cargo check`, for each declaration.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use support::{GATES, Source, succeed};
use timing::best_of;

const ROUNDS: usize = 7;

/// Two in five are overloaded, as in stdarch, and aliases keep the macro from guessing the types.
const DECLARATIONS: [(&str, &str); 5] = [
    ("llvm.x86.sse.min.ps", "(a: Floats, b: Floats) -> Floats"),
    ("llvm.x86.bmi.pdep.64", "(a: u64, mask: u64) -> u64"),
    ("llvm.x86.sse41.insertps", "(a: Floats, b: Floats, which: u8) -> Floats"),
    ("llvm.fma.v4f32", "(a: Floats, b: Floats, c: Floats) -> Floats"),
    ("llvm.ctlz.i32", "(a: u32, poison: bool) -> u32"),
];

fn source(count: usize, attribute: &str) -> Source {
    let declarations = DECLARATIONS.iter().cycle().take(count).enumerate();
    let items: String = declarations
        .map(|(index, (name, types))| format!("#[link_name = {name:?}] pub fn f{index}{types};\n"))
        .collect();
    Source::new(&format!(
        "{GATES} extern crate llvm_intrinsics; type Floats = core::arch::x86_64::__m128;\n\
         {attribute} unsafe extern \"unadjusted\" {{ {items} }}"
    ))
}

/// A first incremental check, with the macros unoptimised as cargo builds them.
fn check(source: &Source) {
    let cache = tempfile::tempdir().unwrap();
    succeed(
        source
            .rustc()
            .arg("--emit=metadata")
            .arg(format!("-Cincremental={}", cache.path().display())),
    );
}

fn main() {
    for count in [100, 1000] {
        let [plain, checked] =
            ["", "#[llvm_intrinsics::llvm_intrinsic]"].map(|it| source(count, it));
        let [without, with] =
            best_of(ROUNDS, [&mut || check(&plain), &mut || check(&checked)]).map(|it| it * 1e3);
        println!(
            "{count} declarations: {without:.0} ms without, {with:.0} ms with; {:.2} ms each, {:.1} times",
            (with - without) / count as f64,
            with / without
        );
    }
}
