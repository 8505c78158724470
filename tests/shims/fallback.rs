//! A function's body, which runs wherever no shim can.

use crate::package::{Package, assert_says};
use crate::run_program;
use crate::support::{Source, has_library, succeed};

/// Each body gives another answer than its intrinsic, so the output tells which ran.
const PROGRAM: &str = r#"
    fn helper(x: u32) -> u32 { x + 1 }
    #[llvm_intrinsic("llvm.bswap.i32")]
    fn own(mut x: u32) -> u32 {
        #![allow(clippy::all)]
        // Its items must not change what the signature means.
        #[allow(non_camel_case_types, dead_code)] struct u32;
        x += 1;
        return helper(x);
    }
    #[llvm_intrinsic("llvm.hexagon.A2.abs")]
    fn foreign(x: i32) -> i32 { x }
    #[llvm_intrinsic("llvm.ctpop.i32", features = "zbb")]
    fn foreign_feature(_: u32) -> u32 { 99 }
    #[llvm_intrinsic("llvm.hexagon.A2.neg")]
    #[llvm_intrinsic("llvm.ctpop.i32")]
    #[llvm_intrinsic("llvm.bitreverse.i32", allow(shadowed_attribute))]
    fn first_that_fits(_: u32) -> u32 { 98 }
    macro_rules! with_body {
        ($body:block) => { #[llvm_intrinsic("llvm.bswap.i16")] #[allow(dead_code)] fn made(_: u16) -> u16 $body };
    }
    with_body!({ 1 });
    struct Lanes;
    impl Lanes {
        #[llvm_intrinsic("llvm.vector.reduce.add.v4i32")]
        fn sum([first, ..]: [u32; 4]) -> u32 { first }
    }
    fn main() {
        print!("{:x} {} {} {} {}", own(1), foreign(-1), foreign_feature(1), first_that_fits(3), Lanes::sum([1; 4]));
    }"#;

fn source(text: &str) -> Source {
    Source::new(&format!("#![deny(warnings)] use llvm_intrinsics::llvm_intrinsic;\n{text}"))
}

#[test]
fn the_body_runs_only_where_no_shim_can() {
    if !has_library() {
        return;
    }
    let source = source(PROGRAM);
    assert_eq!(run_program(&source, source.stable_rustc()), "1000000 -1 99 2 4");
    let mut as_miri = source.stable_rustc();
    as_miri.arg("--cfg=miri");
    assert_eq!(run_program(&source, as_miri), "3 -1 99 98 1");
    assert!(source.command_findings(&[]).is_empty());
    assert_eq!(Package::new(PROGRAM).prepared(&["--target=host-tuple"]).run(), "1000000 -1 99 2 4");
}

#[test]
fn miri_needs_no_llvm_and_no_target_feature() {
    let feature = if cfg!(target_arch = "aarch64") { "crc" } else { "popcnt" };
    let package = Package::new(&format!(
        r#"#[llvm_intrinsic("llvm.ctpop.i32", features = {feature:?})] fn ones(_: u32) -> u32 {{ 7 }}
           const _: () = assert!(cfg!(miri));
           fn main() {{ ones(1); }}"#
    ));
    succeed(package.cargo("rustc").args(["--", "--cfg=miri"]));
    assert_says(&package.errors(), &["cargo intrinsics prepare"]);
    if has_library() {
        let package = package.prepared(&["--target=host-tuple"]);
        succeed(package.cargo("rustc").args(["--", "--cfg=miri"]));
    }
}

#[test]
fn a_body_hides_no_fault_of_the_declaration() {
    if !has_library() {
        return;
    }
    let cases = [
        (r#""llvm.bswap.i32")] pub fn f(x: u64) -> u32"#, "signature_mismatch"),
        (r#""llvm.bswab.i32")] pub fn f(x: u32) -> u32"#, "unknown_intrinsic"),
        (r#""llvm.bswap.i32", features = "avx3")] pub fn f(x: u32) -> u32"#, "no target feature"),
        (r#""llvm.umul.fix.i32")] pub fn f(x: u32, _: u32, _: u32) -> u32"#, "const parameter"),
        (r#""llvm.umax.i8")] pub fn f<const N: u8>(x: u8) -> u8"#, "range(N"),
        (
            r#""llvm.umax.i8", range(r#N = 300))] pub fn f<const N: u8>(x: u8) -> u8"#,
            "intrinsics::bad_immediate",
        ),
        (r#""llvm.bswap.i32", range(N = 1))] pub fn f(x: u32) -> u32"#, "not a const parameter"),
    ];
    for (declaration, fault) in cases {
        let source = source(&format!("#[llvm_intrinsic({declaration} {{ x as _ }}"));
        let [found] = &source.compiler_findings()[..] else { panic!("{declaration}") };
        assert!(found.level == "error" && found.text.contains(fault), "{found:?}");
        let found = source.command_findings(&[]);
        assert!(found.len() == 1 && found[0].level == "error", "{declaration}: {found:?}");
    }
}

#[test]
fn a_body_that_runs_in_place_of_a_refused_shim_is_mentioned() {
    if !has_library() {
        return;
    }
    let text = |allow| {
        let attribute = format!(r#"#[llvm_intrinsic("llvm.vscale.i64"{allow})]"#);
        format!("use llvm_intrinsics::*;\n{attribute} pub fn lanes() -> u64 {{ 1 }}")
    };
    let [found] = &Source::new(&text("")).compiler_findings()[..] else { panic!() };
    assert!(found.level == "warning" && found.text.contains("body runs"), "{found:?}");
    assert!(Source::new(&text(", allow(unsupported_call)")).compiler_findings().is_empty());
}

#[test]
fn another_code_generator_gets_the_body() {
    if !has_library() {
        return;
    }
    let source = source(PROGRAM);
    let has_assembly = |name: &str| {
        let mut rustc = source.rustc();
        rustc.args(["-Zunpretty=expanded", "-Z", &format!("codegen-backend={name}")]);
        String::from_utf8(succeed(&mut rustc).stdout).unwrap().contains("asm!")
    };
    assert_eq!((has_assembly("llvm"), has_assembly("dummy")), (true, false));
}
