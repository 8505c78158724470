//! Many findings with few causes.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Sandbox, X86_64, block};

/// Each `call` has a wrong locality in eight arms of `each`.
const MATCHING: &str = r#"
unsafe extern "C" { #[link_name = "llvm.prefetch.p0"] fn fetch(p: *const u8, a: i32, b: i32, c: i32); }
macro_rules! each { ($n:expr, $call:ident) => { match $n {
    0 => $call!(0), 4 => $call!(4), 5 => $call!(5), 6 => $call!(6), 7 => $call!(7),
    8 => $call!(8), 9 => $call!(9), 10 => $call!(10), _ => $call!(11),
} } }
unsafe fn read(p: *const u8, n: u8) {
    macro_rules! call { ($n:expr) => { fetch(p, 0, $n, 1) } }
    each!(n, call)
}
unsafe fn write(p: *const u8, n: u8) {
    macro_rules! call { ($n:expr) => { fetch(p, 1, $n, 1) } }
    each!(n, call)
}
"#;

fn errors(sandbox: &Sandbox, flags: &str) -> usize {
    let run = sandbox.run(&format!("check lib.rs {X86_64} {flags}"));
    run.stderr.matches("error[intrinsics::").count()
}

#[test]
fn a_fault_of_a_macro_is_shown_once() {
    let sandbox = Sandbox::new(&[("lib.rs", MATCHING)]);
    assert_cmd_snapshot!(sandbox.command(&format!("check lib.rs {X86_64}")));
    assert_eq!([errors(&sandbox, "-v"), errors(&sandbox, "--message-format short")], [16, 16]);
    let run = |flags: &str| sandbox.run(&format!("check lib.rs {X86_64} {flags}"));
    assert_eq!(run("--message-format json").json().len(), 16);
    assert_eq!(run("--message-format sarif").stdout.matches("ruleId").count(), 16);
    run("--write-baseline known.json").expect(0, "16 in the baseline");
}

#[test]
fn different_faults_stay_apart() {
    let declaring = r#"macro_rules! declare { ($f:ident, $t:ty) => { mod $f { unsafe extern "C" {
        #[link_name = "llvm.sqrt.f32"] fn root(x: f32, extra: f32) -> f32;
        #[link_name = "llvm.nothing"] fn never();
        #[link_name = "llvm.ctpop.i32"] fn ones(x: $t) -> u32;
    } } } }
    declare!(a, u32); declare!(b, f32); declare!(c, f64);"#;
    // Two are the macro's, and `b` and `c` each have one of their own.
    assert_eq!(errors(&Sandbox::new(&[("lib.rs", declaring)]), ""), 4);
    let handed_over = MATCHING.replace("each!(n, call)", "call!(4); call!(5)");
    assert_eq!(errors(&Sandbox::new(&[("lib.rs", &handed_over)]), ""), 4);
}

#[test]
fn a_long_run_ends_with_its_largest_causes() {
    let declare = |(index, lanes)| {
        format!(
            "#[link_name = \"llvm.sqrt.f32\"] fn f{index}(x: core::simd::Simd<u8, {lanes}>) -> f32;\n"
        )
    };
    let lanes = (1..=20).chain([7; 3]).chain([9; 5]);
    let sandbox =
        Sandbox::new(&[("lib.rs", &block(&String::from_iter(lanes.enumerate().map(declare))))]);
    let table = |flags: &str| {
        let printed = sandbox.run(&format!("check lib.rs {X86_64} {flags}")).stderr;
        printed.find("count  level").map(|at| printed[at..].to_owned())
    };
    insta::assert_snapshot!(table("").unwrap());
    assert_eq!(table("-v").unwrap().matches("signature_mismatch").count(), 20);
    assert_eq!([table("-q"), table("--message-format short")], [None, None]);
}

#[test]
fn a_folded_finding_names_the_other_intrinsics() {
    let source = r#"macro_rules! declare { ($f:ident, $name:literal) => {
        unsafe extern "C" { #[link_name = concat!("llvm.", $name)] fn $f(x: u32) -> u32; } } }
        declare!(a, "ctpoop.i32");
        declare!(b, "bswapp.i32");"#;
    let run = Sandbox::new(&[("lib.rs", source)]).run("check lib.rs");
    run.expect(1, "the others are from the calls at lib.rs:4");
    run.expect(1, "they are about `llvm.bswapp.i32` too");
}
