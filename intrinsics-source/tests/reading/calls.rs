//! Every use of a declaration is a call, or is recorded with the reason that it isn't one.

use crate::fixture::{calling, target};
use intrinsics_source::Doubt::{InUnexpandedMacro, MayBeDead, NotCalled, OutsideFunction};
use intrinsics_source::{ArgumentValue, CalledItem, Doubt};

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
        "if cfg!(windows) {} else { return } f(1)",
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
    for body in
        ["tool::run!(f(a))", "tool::run!(outer)", "outer!(no rule)", "item!();", "m::far!()"]
    {
        assert_eq!(
            uses(&format!("{macros} fn h(a: i32) {{ {body} }}")),
            (0, vec![InUnexpandedMacro]),
            "{body}"
        );
    }
    assert_eq!(uses(&format!("{macros} fn h() {{ fn other() {{}} item!(); }}")), (1, vec![]));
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
