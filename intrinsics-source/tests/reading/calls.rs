//! Every use of a declaration is a call, or is recorded with the reason that it isn't one.

use crate::fixture::{Fixture, calling, target};
use intrinsics_source::Doubt::{InUnexpandedMacro, MayBeDead, NotCalled, OutsideFunction};
use intrinsics_source::{ArgumentValue, Blindness, CalledItem, Doubt};

/// The number of calls, and the doubts.
fn uses(items: &str) -> (usize, Vec<Doubt>) {
    let source = calling(items);
    for (call, _) in source.doubtful_calls() {
        assert_eq!(call.callee, CalledItem::Declaration(0), "{items}");
        assert!(call.caller < source.functions().len(), "{items}");
    }
    (source.calls().len(), source.doubtful_calls().iter().map(|it| it.1).collect())
}

fn in_body(body: &str) -> (usize, Vec<Doubt>) {
    uses(&format!("unsafe fn h(a: i32) {{ {body} }}"))
}

#[test]
fn a_callee_may_be_a_macro_fragment() {
    for (fragment, callee) in
        [("ident", "f"), ("path", "f"), ("path", "crate::f"), ("expr", "f"), ("expr", "self::f")]
    {
        let source = calling(&format!(
            "macro_rules! call {{ ($f:{fragment}, $x:expr) => {{ $f($x, 2) }} }}
            macro_rules! pass {{ ($f:{fragment}, $x:expr) => {{ call!($f, $x) }} }}
            unsafe fn h(a: i32) {{ pass!({callee}, a) }}"
        ));
        let [call] = source.calls() else { panic!("not one call of a `{fragment}`") };
        let arguments = &source.instances(call, &target("x86_64"))[0].arguments;
        assert_eq!(
            (call.span.text(), &arguments[..]),
            ("f", &[ArgumentValue::RunTime, ArgumentValue::Known(2)][..])
        );
        assert!(source.doubtful_calls().is_empty());
    }
}

#[test]
fn a_call_under_a_constant_test_may_be_dead() {
    assert_eq!(in_body("if FAST { f(1) } else { f(2) } f(3)"), (1, vec![MayBeDead; 2]));
    assert_eq!(in_body("match 1 { 0 => f(1), _ => {} }"), (0, vec![MayBeDead]));
    assert_eq!(in_body("if FAST {}; let Some(b) = o else { f(1) };"), (1, vec![]));
    assert!(!calling("fn h() { if FAST { assert!(a) } f(1) }").calls()[0].is_guarded);
    assert_eq!(MayBeDead.to_string(), "it may be dead code");
}

#[test]
fn a_constant_may_decide_part_of_a_test_or_an_exit() {
    for body in [
        "if !FAST { return } f(1)",
        "unsafe { if !FAST { panic!() } } f(1)",
        "if FAST && a > 0 { f(1) }",
        "if Self::FAST { f(1) }",
        "if const { fast() } { f(1) }",
        "let fast = cfg!(windows); if fast { f(1) }",
        "match cfg!(windows) { true => f(1), _ => {} }",
        "let _ = FAST && f(1);",
        "match a { 0 if FAST => f(1), _ => {} }",
    ] {
        assert_eq!(in_body(body), (0, vec![MayBeDead]), "{body}");
    }
}

#[test]
fn a_test_of_cfg_joins_the_condition() {
    for (body, expected) in [
        ("if cfg!(x) { f(1) }", "x"),
        ("if !cfg!(x) && a > 0 { f(1) }", "not(x)"),
        ("if cfg!(x) || a > 0 { f(1) }", "true"),
        ("if cfg!(x) && a > 0 {} else { f(1) }", "true"),
        ("if cfg!(x) {} else if (cfg!(y)) { f(1) }", "all(not(x), y)"),
        ("if cfg!(x) {} else {} f(1)", "true"),
        ("if !cfg!(x) { return; } f(1)", "x"),
        ("if cfg!(x) {} else { panic!() } f(1)", "x"),
        ("#[cfg(x)] return; f(1)", "not(x)"),
        ("loop { if cfg!(x) { break } } f(1)", "true"),
        ("'a: { if cfg!(x) { break 'a } } f(1)", "true"),
        ("let g = || return; f(1)", "true"),
        ("let _ = a > 0 && return; f(1)", "true"),
        ("let Some(b) = o else { return }; f(1)", "true"),
        ("if cfg!(x) { if a > 0 { return } } f(1)", "true"),
        ("if a > 0 { if cfg!(x) { return } } f(1)", "true"),
        ("match a { 0 => if cfg!(x) { return } _ => f(1) }", "true"),
    ] {
        let source = calling(&format!("fn h(a: i32) {{ {body} }}"));
        assert_eq!(source.calls()[0].condition.to_string(), expected, "{body}");
    }
}

#[test]
fn an_attribute_may_change_the_features() {
    let mode = "#[instruction_set(arm::t32)] fn h() { f(1) }";
    assert_eq!(uses(mode), (0, vec![Doubt::InOtherInstructionSet]));
    let closure = "fn h() { run(#[inline(always)] |a, b| f(a), f(1)) }";
    assert_eq!(uses(closure), (2, vec![]));
    let featured = format!("#[target_feature(enable = \"aes\")] {closure}");
    assert_eq!(uses(&featured), (1, vec![Doubt::InAlwaysInlinedClosure]));
}

#[test]
fn a_declaration_may_be_a_value() {
    for body in ["let p = f; p(1)", "apply(crate::f, a)", "f as usize", "S { field: f }"] {
        assert_eq!(in_body(body), (0, vec![NotCalled]), "{body}");
    }
    for body in [
        "use crate::f;",
        "let f = 1; f",
        "s.f",
        "S { f: 1 }",
        "other::f",
        "stringify!(f)",
        "match a { f => 1 }",
    ] {
        assert_eq!(in_body(body), (0, vec![]), "{body}");
    }
}

#[test]
fn a_name_in_a_macro_that_is_not_expanded_is_recorded() {
    let macros =
        "macro_rules! inner { () => { $crate::f(1) } } macro_rules! outer { () => { inner!() } }
        macro_rules! item { () => { fn nested() { f(1) } } }
        mod m { use crate::f as hidden; pub macro far() { hidden(1) } }";
    for body in ["tool::run!(f(a))", "tool::run!(outer)", "outer!(no rule)", "m::far!()"] {
        assert_eq!(
            uses(&format!("{macros} fn h(a: i32) {{ {body} }}")),
            (0, vec![InUnexpandedMacro]),
            "{body}"
        );
    }
    assert_eq!(uses(&format!("{macros} fn h() {{ item!(); }}")), (1, vec![]));
    assert_eq!(uses("macro near() { f(1) } fn h() { near!() }"), (1, vec![]));
    assert_eq!(in_body("tool::run!(a.f(1), fn f, f: 1)"), (0, vec![]));
    let source = calling("fn h(a: i32) { tool::run!(f(a)) }");
    assert_eq!(
        source.value(&source.doubtful_calls()[0].0, 0, &target("x86_64")),
        ArgumentValue::Unknown
    );
}

#[test]
fn a_use_outside_any_function_is_recorded() {
    assert_eq!(uses("static TABLE: [Op; 1] = [f];"), (0, vec![NotCalled]));
    assert_eq!(uses("const LAZY: fn() = || unsafe { f(1) };"), (0, vec![OutsideFunction]));
    assert_eq!(uses("tool::run! { fn h() { f(1) } }"), (0, vec![InUnexpandedMacro]));
    assert_eq!(uses("const _: () = { fn h() { f(1) } };"), (1, vec![]));
    assert!(calling("static OTHER: u8 = other(); tool::run!(other);").functions().is_empty());
}

#[test]
fn a_variable_hides_a_declaration_only_in_its_scope() {
    for body in [
        "if let Some(f) = o { return f; } f(1)",
        "if let Some(f) = o && f > 0 {} else { f(1) }",
        "while let Some(f) = o { f(2); } f(1)",
        "let Some(f) = o else { return f(1) }; f(2)",
        "match o { Some(f) if f(2) => f(3), None => f(1) }",
        "for f in all { f(2) } f(1)",
        "run(&|f: fn(i32), b: Map<A, B>| f(2), f(1))",
        "let f = f(1); f(2)",
        "let S { f: other, .. } = s; f(1)",
    ] {
        assert_eq!(in_body(body), (1, vec![]), "{body}");
    }
    for body in ["#[cfg(miri)] let f = |a| a; f(1)", "let f = 1; { use crate::*; f(1) }"] {
        assert_eq!(in_body(body), (0, vec![Doubt::MayBeVariable]), "{body}");
    }
}

#[test]
fn a_closure_has_no_features_in_a_constant() {
    for body in [
        "static F: fn() = || f(1);",
        "const F: fn() = || f(1);",
        "const { || f(1) }",
        "thread_local! { static X: u8 = f(1); }",
    ] {
        assert_eq!(in_body(body), (0, vec![OutsideFunction]), "{body}");
    }
    assert_eq!(uses("thread_local! { static X: u8 = f(1); }"), (0, vec![OutsideFunction]));
}

#[test]
fn a_mention_that_the_walk_does_not_understand_is_counted() {
    for body in
        ["do yeet f(1)", "new ~ syntax; f(1)", "asm!(\"\", in(reg) f(1))", "f(#[cfg(x)] 1, 2)"]
    {
        assert_eq!(in_body(body), (0, vec![Doubt::NotUnderstood]), "{body}");
    }
    for items in ["type T = [u8; { fn h() { f(1) } 1 }];", "enum E { A = { fn h() { f(1) } 1 } }"] {
        assert_eq!(uses(items), (0, vec![Doubt::NotUnderstood]), "{items}");
    }
    assert_eq!(uses("#[tool::before(f)] fn h() {}"), (0, vec![InUnexpandedMacro]));
    assert_eq!(uses("#[cfg_attr(test, tool::expects(f))] fn h() {}"), (0, vec![]));
}

#[test]
fn an_alias_may_be_renamed_again() {
    let items = "mod a { pub use crate::f as one; } mod b { pub use crate::a::one as two; }
        macro_rules! call { () => { crate::f(1) } } use call as other;
        use b::two as three; fn h() { three(1); other!() }";
    assert_eq!(uses(items), (2, vec![]));
}

#[test]
fn what_can_not_be_looked_into_is_a_blind_spot() {
    let spots = |items: &str| {
        Vec::from_iter(
            calling(items).blind_spots().iter().map(|it| (it.span.text().to_owned(), it.reason)),
        )
    };
    let only = |text: &str, reason| vec![(text.to_owned(), reason)];
    assert_eq!(spots("fn h() { tool::run!(a) }"), only("tool::run", Blindness::UnexpandedMacro));
    assert_eq!(spots("mod m { fn h() { f(1) } }"), only("f", Blindness::UnresolvedName));
    let exported = "#[macro_export] macro_rules! call { () => { $crate::f(1) } }";
    assert_eq!(spots(exported), only("f", Blindness::ExportedMacro));
    for items in [
        "fn h() { tool::run!(f(1)) }",
        "fn h() { println!(); is_x86_feature_detected!(\"aes\"); }",
        "macro_rules! unused { () => { f(1) } }",
        "mod m { use std::x::g; fn h<T>() { g(1); Self::f(1); T::f(1); u32::f(1); std::x::f(1); dep::f(1) } }",
    ] {
        assert_eq!(spots(items), [], "{items}");
    }
}

#[test]
fn a_macro_of_a_dependency_hides_no_module_and_no_call() {
    let source = Fixture::new("dep::wrap! { mod inner; } dep::wrap! { fn h() { inner::f(1) } }")
        .file("deps/dep.rs", "#[macro_export] macro_rules! wrap { ($($it:item)*) => { $($it)* } }")
        .file("inner.rs", "extern { #[link_name = \"llvm.f\"] pub fn f(a: i32); }")
        .read();
    assert_eq!((source.declarations().len(), source.calls().len()), (1, 1));
}
