//! What is known of an argument, without values for const parameters.

use crate::fixture::{calling, target};
use intrinsics_source::ArgumentValue::{self, Known, RunTime, Unknown};

/// The value of the only call's argument, and whether it is certainly a constant.
fn argument(body: &str) -> (ArgumentValue, bool) {
    let source = calling(&format!(
        "const C: i32 = 2; const HARD: i32 = hard(); static S: i32 = 2; const N: i32 = 9;
        unsafe fn h<const N: i32>(a: i32, mut m: i32) {{ {body} }}"
    ));
    let [call] = source.calls() else { panic!("not one call in `{body}`") };
    (source.value(call, 0, &target("x86_64")), call.arguments[0].is_constant())
}

#[test]
fn a_value_is_of_run_time_only_if_it_depends_on_one() {
    for (body, value) in [
        ("f(a + 1)", RunTime),
        ("let n = a; f(n)", RunTime),
        ("f(if a > 0 { 1 } else { 2 })", RunTime),
        ("let mut n = 0; n = a; f(n)", RunTime),
        ("m = m + 1; f(m)", RunTime),
        ("let pair = (a, m); f(pair.1)", RunTime),
        ("let n = 3; f(n)", Known(3)),
        ("let zero = _mm_setzero_si128(); f(zero)", Unknown),
        ("let n = 3; let v = splat(n, C); f(v)", Unknown),
        ("let mut n = 3; n = 4; f(n)", Unknown),
        ("let mut n = 3; f(n); n = a;", Unknown),
        ("let mut n = 3; if a > 0 { n = a } else { f(n) }", Unknown),
        ("m = 3; f(m)", Unknown),
        ("f(if N > 0 { a } else { 2 })", Unknown),
        ("f({ touch(a); 2 })", Unknown),
        ("let pair = (a, 3); f(pair.1)", Unknown),
        ("let s = Pair { a, b: 3 }; f(s.b)", Unknown),
        ("f(N)", Unknown),
        ("f({ if a > 1 { touch() } 1 })", Unknown),
        ("f(if a > 1 { return } else { 1 })", Unknown),
    ] {
        assert_eq!(argument(body).0, value, "{body}");
    }
}

#[test]
fn a_constant_gets_its_type_from_its_variable_or_its_parameter() {
    for (body, value) in [
        ("g(!0)", Known(255)),
        ("g(-C as _)", Known(254)),
        ("let n: u8 = 200; f((n << 1) as i32)", Known(144)),
        ("f((C > 1) as i32)", Known(1)),
        ("g(const { (-1i8).cast_unsigned() })", Known(255)),
        ("g((-1i8).cast_unsigned())", Unknown),
        ("f(1f32)", Unknown),
    ] {
        assert_eq!(argument(body).0, value, "{body}");
    }
}

#[test]
fn a_static_hides_a_constant() {
    assert_eq!(argument("static C: i32 = 5; f(C)"), (Unknown, false));
}

#[test]
fn a_name_is_not_resolved_past_what_may_hide_it() {
    for (body, value) in [
        ("use core::arch::x86_64::*; f(C)", Unknown),
        ("use core::arch::x86_64::C; f(C)", Unknown),
        ("enum E { C } { use E::*; f(C as i32) }", Unknown),
        ("use core::arch::x86_64::*; const C: i32 = 1; f(C)", Known(1)),
        ("mod m {} { use m::*; f(C) }", Known(2)),
        ("type T = u8; { type T = u16; f(258 as T as i32) }", Known(258)),
    ] {
        assert_eq!(argument(body).0, value, "{body}");
    }
    for (generics, value) in [("", Known(3)), ("<S: Hint>", Unknown)] {
        let items = "struct S; impl S { const L: i32 = 3; }";
        let source = calling(&format!("{items} fn h{generics}() {{ f(S::L) }}"));
        assert_eq!(source.value(&source.calls()[0], 0, &target("x86_64")), value);
    }
}

#[test]
fn a_constant_need_not_have_a_known_value() {
    for constant in
        ["1", "-1.5", "N", "N as u8 | 1", "HARD", "f32::NAN", "const { let a = m!(); a }"]
    {
        assert!(argument(&format!("f({constant})")).1, "{constant}");
    }
    assert!(argument("let n = N; f(n)").1);
    for other in ["a", "S", "N + S", "hard()", "hard(N)", "MISSING", "m!(1)"] {
        assert!(!argument(&format!("f({other})")).1, "{other}");
    }
}

#[test]
fn a_pattern_hides_a_constant() {
    for body in [
        "let n = 3; run(&|n| f(n))",
        "let n = 3; match a { n => f(n) }",
        "let n = 3; if let Some(n) = o { f(n) }",
        "let n = 3; let S { n } = s; f(n)",
    ] {
        assert_eq!(argument(body).0, Unknown, "{body}");
    }
}

#[test]
fn a_parameter_of_a_function_that_is_always_inlined_may_be_a_constant() {
    let source = calling("#[inline(always)] fn h(a: i32) { f(a) }");
    assert_eq!(source.value(&source.calls()[0], 0, &target("x86_64")), Unknown);
}
