//! Which arithmetic on constants reaches LLVM as a constant in a debug build. rustc is the oracle.

use crate::fixture::{Fixture, target};
use std::process::Command;

/// Each case is a call of `s`, which takes an `i32`, or of `u`, which takes a `u32`.
#[rustfmt::skip]
const CHECKED: &[&str] = &[
    "s(1 + 1)", "s(3 - 1)", "s(2 * 1)", "s(C + 1)", "s(C - 1)", "s(C * 1)", "s(i32::MAX - 1)",
    "s(L + 1)", "s(L - 1)", "s(L * 1)", "s(L + 0)", "s(L - L)", "s({ L - 1 })",
    "u(2 * 1)", "u(U * 2)", "u(D * 2)", "u(U * 2 + 1)",
    "s((L + 1) | 1)", "s((L - 1) / 2)", "s((L - 1) << 1)", "s(!(L + 1))", "s(-(L + 1))",
    "u(U << (1 + 1))", "u((1 + 1) as u32)", "u((L + 1) as u32)", "s(U as i32 - 1)",
    "s((L as i64 + 1) as i32)", "s((L as i128 + 1) as i32)", "s((U as u128 * 2) as i32)",
    "s((L + 1 == 1) as i32)", "s(const { L - 1 } + 1)",
    "let n = L + 1; s(n)", "let n = 1; s(n + 1)", "let n: i8 = 1 + 1; u(n as u32)",
];

#[rustfmt::skip]
const FOLDED: &[&str] = &[
    "s(1)", "s(-1)", "s(C)", "s(L)", "s(SUM)", "s(-C)", "s(-L)", "s(!L)",
    "u(1 + 1)", "u(3 - 1)", "u(U + 1)", "u(U - 1)", "u(D - 1)", "u(L as u32 - 1)",
    "s((U + 1) as i32)", "s((1u8 + 1) as i32)", "s((U as usize - 1) as i32)",
    "s((U as u128 + 1) as i32)", "s((U + 1 == 1) as i32)",
    "s(1 << 1)", "s(L << 1)", "s(1 << L)", "s(L >> 1)", "u(U << 1)", "s(L << (U + 1))",
    "s(4 / 2)", "s(L / 2)", "s(4 / L)", "s(L % 2)", "u(U / 2)", "u(U % 2)",
    "s(L | 1)", "s(L & 1)", "s(L ^ 1)", "s(L << 2 | C)",
    "s(const { L - 1 })", "s(const { L * 2 } | 1)",
    "let n = L; s(n | 1)", "let n = 1 + 1; u(n)", "let n: u8 = 1 + 1; s(n as i32)",
];

fn cases() -> impl Iterator<Item = (&'static str, bool)> {
    CHECKED.iter().map(|it| (*it, true)).chain(FOLDED.iter().map(|it| (*it, false)))
}

/// A crate with a function for each case, whose callees' link names start with `prefix`.
fn program(prefix: &str) -> String {
    let functions = cases().enumerate().map(|(index, (body, _))| {
        format!(
            "unsafe fn case{index}x<const L: i32, const U: u32>() {{ {body} }}
            #[unsafe(no_mangle)] unsafe fn use{index}() {{ case{index}x::<3, 2>() }}\n"
        )
    });
    let items = format!(
        r#"const C: i32 = 2; const D: u32 = 2; const SUM: i32 = C + 1;
        unsafe extern "C" {{
            #[link_name = "{prefix}s"] fn s(a: i32);
            #[link_name = "{prefix}u"] fn u(a: u32);
        }}"#
    );
    items + &String::from_iter(functions)
}

#[test]
fn the_reader_tells_checked_arithmetic_from_folded() {
    let source = Fixture::new(program("llvm.")).read();
    assert_eq!(source.calls().len(), cases().count());
    for (call, (body, is_checked)) in source.calls().iter().zip(cases()) {
        assert_eq!(source.is_overflow_checked(call, 0, &target("x86_64")), is_checked, "{body}");
    }
}

#[test]
fn only_integer_constants_count() {
    let body = "f(a + 1); f(S + 1); f((1.0 + 1.0) as i32); f(hard() + 1); f();";
    let source = crate::fixture::calling(&format!("static S: i32 = 1; fn h(a: i32) {{ {body} }}"));
    assert!(!source.calls().iter().any(|it| source.is_overflow_checked(it, 0, &target("x86_64"))));
}

#[test]
fn rustc_agrees() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cases.rs"), program("probe_")).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2021", "--crate-type=lib", "--emit=llvm-ir", "-Awarnings"]);
    rustc.args(["-Copt-level=0", "-Coverflow-checks=on", "--out-dir"]).arg(folder.path());
    assert!(rustc.arg(folder.path().join("cases.rs")).status().unwrap().success());
    let ir = std::fs::read_to_string(folder.path().join("cases.ll")).unwrap();
    for (index, (body, is_checked)) in cases().enumerate() {
        let is_case = |it: &&str| it.lines().next().unwrap().contains(&format!("case{index}x"));
        let function = ir.split("\ndefine ").skip(1).find(is_case).unwrap();
        let call = function.lines().find(|line| line.contains("@probe_")).unwrap();
        assert_eq!(call.contains('%'), is_checked, "{body}: {call}");
    }
}
