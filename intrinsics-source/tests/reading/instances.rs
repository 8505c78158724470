//! The values that a function's own assertions allow for its const parameters.

use crate::fixture::{calling, target};
use intrinsics_source::{ArgumentValue, CrateSource};

const ITEMS: &str = r#"const LIMIT: i32 = 12; const HARD: i32 = hard();
    macro_rules! check { ($e:expr) => { const { assert!($e, "no"); } } }
    macro_rules! bits { ($n:ident, $b:expr) => { #[allow(x)] { check!(0 <= $n && $n < (1 << $b)) } } }
    macro_rules! small { () => { check!(N >= 0 && N < 2) } }"#;

/// The first and the last instance of each call, such as `N=0: 0 | N=7: 7`.
fn described(source: &CrateSource) -> String {
    let calls = source.calls().iter().map(|call| {
        let mut instances = source.instances(call, &target("x86_64"));
        instances.drain(1..instances.len().max(2) - 1);
        let instances = instances.into_iter().map(|instance| {
            let parameters = instance.parameters.iter().map(|(name, it)| format!("{name}={it}"));
            let arguments = instance.arguments.iter().map(|value| match value {
                ArgumentValue::Known(value) => value.to_string(),
                ArgumentValue::RunTime => "run time".to_owned(),
                ArgumentValue::Unknown => "?".to_owned(),
            });
            format!(
                "{}: {}",
                Vec::from_iter(parameters).join(" "),
                Vec::from_iter(arguments).join(", ")
            )
        });
        Vec::from_iter(instances).join(" | ")
    });
    Vec::from_iter(calls).join("; ")
}

#[track_caller]
fn assert_instances(cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        let generics = "<const N: i32, const U: u32, const B: bool>";
        let source = calling(&format!("{ITEMS} unsafe fn h{generics}(a: i32) {{ {body} }}"));
        assert_eq!(described(&source), *expected, "{body}");
    }
}

#[test]
fn the_extremes_of_each_form_of_assertion() {
    for (assertion, least, greatest) in [
        ("bits!(N, 3)", 0, 7),
        ("small!()", 0, 1),
        ("check!(N > -4); check!(!(N >= LIMIT))", -3, 11),
        ("check!(N == 4 || N == 8 || N == 11)", 4, 11),
        ("check!(matches!(N, 1 | 2 | 400..500))", 1, 499),
        ("check!((-128..=1000).contains(&N))", -128, 1000),
        ("check!([3, 5].contains(&N))", 3, 5),
        ("check!((N & 7) < 5 && (N & !15) == 0)", 0, 12),
        ("check!(N >> 20 == 0)", 0, (1 << 20) - 1),
        ("check!(N % 8 == 0 && N > 0 && N < 1000)", 8, 992),
        ("bits!(N, 2); const { assert_ne!(N, 0) }", 1, 3),
        ("const { let twice = N * 2; assert!(twice > 0 && twice < 50) }", 1, 24),
        ("bits!(N, 3); #[cfg(windows)] bits!(N, 1)", 0, 7),
    ] {
        let expected = format!("N={least}: {least} | N={greatest}: {greatest}");
        assert_instances(&[(&format!("{assertion}; f(N)"), &expected)]);
    }
}

#[test]
fn arguments_are_computed_from_the_parameters_that_they_use() {
    assert_instances(&[
        ("bits!(N, 3); f(a, 2)", ": run time, 2"),
        ("const { assert_eq!(N, 3) }; f(N, a)", "N=3: 3, run time"),
        ("f(N); bits!(N, 1);", "N=0: 0 | N=1: 1"),
        ("check!(U < 4); f(const { U as i32 - 1 })", "U=0: -1 | U=3: 2"),
        ("bits!(N, 3); let n = -N; g(n as _)", "N=0: 0 | N=7: 249"),
        ("bits!(N, 3); f(const { if N == 7 { 6 } else { N } })", "N=0: 0 | N=6: 6"),
        ("bits!(N, 3); f(if N == 7 { 6 } else { N })", ": ?"),
        ("bits!(N, 3); let n = (B && N > 0) as i32; f(n)", ": ?"),
        ("#[cfg(test)] bits!(N, 3); f(N)", ": ?"),
        ("f(!B as i32)", "B=0: 1 | B=1: 0"),
        ("bits!(N, 1); f(N, U)", "N=0: 0, ? | N=1: 1, ?"),
        ("bits!(N, 1); { let N = hard(); f(N) }", ": ?"),
    ]);
    let method = "impl<const N: u8> S<N> { fn h<const M: u8>() { const { assert!(N < 2 && M == 1) }; f(N + M) } }";
    assert_eq!(described(&calling(method)), "N=0 M=1: 1 | N=1 M=1: 2");
}

#[test]
fn an_assertion_may_relate_parameters() {
    assert_instances(&[
        (
            "bits!(N, 3); bits!(U, 3); check!(N + U as i32 <= 9 && U > 0); f(N, U)",
            "N=0 U=1: 0, 1 | N=7 U=2: 7, 2",
        ),
        ("check!(U < 4); check!(N >= 0 && N < U as i32); f(N)", "N=0: 0 | N=2: 2"),
        ("bits!(N, 3); check!(U > N as u32); f(N, U)", ": ?, ?"),
    ]);
}

#[test]
fn nothing_is_known_without_bounds_or_beside_an_unreadable_restriction() {
    for unbounded in ["", "check!(N < 4)", "check!(N > 0)", "check!(N % 2 == 0)", "check!(N != N)"]
    {
        assert_instances(&[(&format!("{unbounded}; f(N)"), ": ?")]);
    }
    for restriction in [
        "check!(is_fine(N))",
        "check!(N < HARD || N == 1)",
        "other::check!(N)",
        "bits!(N)",
        "const { validate(N) }",
        "const { if N == 0 { panic!() } }",
        "let () = Check::<N>::OK",
        "if N == 0 { return; }",
    ] {
        assert_instances(&[(&format!("bits!(N, 3); {restriction}; f(N)"), ": ?")]);
    }
    let bounded = "fn h<const N: u8>() where Is<N>: Odd { const { assert!(N < 4) }; f(N) }";
    assert_eq!(described(&calling(bounded)), ": ?");
    for member in ["let _ = Self::OK", "<Self as T>::check()", "const { assert!(Self::FITS) }"] {
        let body = format!("const {{ assert!(N < 8) }}; {member}; f(N)");
        let method = format!("impl<const N: u8> S<N> {{ fn h() {{ {body} }} }}");
        assert_eq!(described(&calling(&method)), ": ?", "{member}");
    }
}

#[test]
fn a_branch_narrows_the_values_or_hides_them() {
    let whole = "N=0: 0 | N=7: 7";
    for (branches, expected) in [
        ("if N > 1 && N < 4 { f(N) }", "N=2: 2 | N=3: 3"),
        ("if N < 2 {} else if N > 5 {} else { f(N) }", "N=2: 2 | N=5: 5"),
        ("if const { N == 3 } { f(N) }", "N=3: 3"),
        ("if N == 0 {} else {} f(N)", whole),
        ("if a > 0 { f(N) }", whole),
        ("let b = N > 0 && a > 0; f(N)", whole),
        ("if N > 9 { f(N) }", ": ?"),
        ("if hard(N) {} else { f(N) }", ": ?"),
        ("match N { 0 => {} _ => f(N) }", ": ?"),
        ("match a { _ if N == 0 => 1, _ => f(N) }", ": ?"),
        ("if let 1 = N { f(N) }", ": ?"),
        ("N > 0 && f(N)", ": ?"),
    ] {
        assert_instances(&[(&format!("bits!(N, 3); {branches}"), expected)]);
    }
}

/// The value of the first argument in every instance.
fn values(body: &str) -> Vec<i128> {
    let source =
        calling(&format!("{ITEMS} unsafe fn h<const N: i32, const M: i32>() {{ {body} }}"));
    let instances = source.instances(&source.calls()[0], &target("x86_64"));
    let known = |it: &intrinsics_source::CallInstance| match it.arguments[0] {
        ArgumentValue::Known(value) => Some(value),
        _ => None,
    };
    instances.iter().filter_map(known).collect()
}

#[test]
fn few_lists_of_arguments_are_all_given() {
    assert_eq!(values("check!(N == 4 || N == 5 || N == 8000); f(N)"), [4, 5, 8000]);
    assert_eq!(values("bits!(N, 4); f(N)"), Vec::from_iter(0..16));
    assert_eq!(values("bits!(N, 8); f(const { N % 5 })"), [0, 1, 2, 3, 4]);
    assert_eq!(values("bits!(N, 1); bits!(M, 1); f(const { N - M })"), [0, -1, 1]);
}

#[test]
fn of_many_lists_the_extremes_and_the_corners_are_given() {
    assert_eq!(values("bits!(N, 8); f(N)"), [0, 255]);
    assert_eq!(values("bits!(N, 8); f(const { N % 100 })"), [0, 99, 55]);
    assert_eq!(values("bits!(N, 8); bits!(M, 8); f(const { N - M })"), [0, -255, 255]);
    let tied = "bits!(N, 8); bits!(M, 8); check!(N + M < 999); f(const { N - M })";
    assert_eq!(values(tied), [0, -255, 255]);
}

#[test]
fn only_an_assertion_at_compile_time_is_a_bound() {
    for assertion in
        ["assert!(N >= 0 && N < 2)", "debug_assert!(N == 1)", "const { debug_assert!(N == 1) }"]
    {
        assert_eq!(values(&format!("{assertion}; f(N)")), [], "{assertion}");
        assert_eq!(values(&format!("bits!(N, 2); {assertion}; f(N)")), [0, 1, 2, 3], "{assertion}");
    }
    assert_instances(&[("assert!(B); f(B as i32)", ": ?")]);
}

#[test]
fn a_variable_in_memory_is_no_constant() {
    for borrow in [
        "let r = &l",
        "g(&&(l))",
        "let p = &raw const l",
        "assert_eq!(l, 3)",
        "println!(\"{l:?}\")",
        "l.clone()",
        "let c = || l",
        "run(move |a, b| a + l)",
        "async { l }",
        "let ref r = l",
        "match l { n if n > x => 1, _ => 2 }",
        "l == Z",
        "Z != (l)",
        "l <= 2 * Z",
    ] {
        for body in [format!("let l = 3; {borrow}; f(l)"), format!("let l = 3; f(l); {borrow};")] {
            assert_eq!(values(&body), [], "{body}");
        }
    }
    assert_eq!(values("let l = 3; (|| f(l))()"), []);
    assert_eq!(values("#[allow(x)] let l = 3; &l; f(l)"), []);
    for copy in [
        "x & l",
        "x && l > 0",
        "x || l > 0",
        "x | l",
        "x << l",
        "match l { _ => 1 }",
        "let c = |x| x",
        "println!(\"l\")",
    ] {
        assert_eq!(values(&format!("let l = 3; {copy}; f(l)")), [3], "{copy}");
    }
    assert_eq!(values("(|| { let l = 3; f(l) })()"), [3]);
}
