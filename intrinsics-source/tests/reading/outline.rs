//! Which functions can take `#[target_feature]`.

use intrinsics_source::{FileOutline, Span};
use std::path::Path;

/// The answer for the function `f` around the line that has `HERE`.
fn takes_features(text: &str) -> Option<bool> {
    let line = text.lines().position(|line| line.contains("HERE")).unwrap() + 1;
    let file = Span::of_text(Path::new("a.rs"), text.to_owned()).unwrap();
    let outline = FileOutline::of(file.file()).unwrap();
    outline.function_at(line, "f").map(|function| function.takes_features())
}

#[test]
fn a_safe_method_of_a_trait_takes_none_however_it_is_laid_out() {
    for text in [
        "trait T { fn f() { HERE } }",
        "impl T for S {\nfn g() {}\nfn f() { HERE }\n}",
        "impl<A> T<A>\n    for S<A>\nwhere\n    A: Copy,\n{\n    fn f() { HERE }\n}",
        "impl T for S<{ 1 + 1 }> { fn f() -> unsafe fn() { HERE } }",
        "unsafe impl T for S {\n    unsafe fn g() {}\n    fn f() {\n        || HERE\n    }\n}",
        "impl T for S {\n    cfg_if! {\n        if #[cfg(a)] {\n            fn f() { HERE }\n} } }",
        "macro_rules! m { ($($n:ident)*) => { impl T for S { $(\n    fn $n() { HERE }\n)* } } }",
    ] {
        assert_eq!(takes_features(text), Some(false), "{text}");
    }
}

#[test]
fn other_functions_and_methods_take_them() {
    for text in [
        "impl T for S {\n    unsafe extern \"C\" fn f() { HERE }\n}",
        "impl<F> S<F> where F: for<'a> Fn(&'a u8) {\n    fn f() { HERE }\n}",
        "mod portrait {\n    fn f() { HERE }\n}",
        "impl T for S { fn g() { fn f() { HERE } } }",
        "impl T for S { const C: u8 = { fn f() { HERE } 0 }; }",
        "fn g() -> impl T { for _ in x {\n    fn f() { HERE }\n} }",
        "/* trait T {\n*/ fn r#f() { HERE }",
    ] {
        assert_eq!(takes_features(text), Some(true), "{text}");
    }
}

#[test]
fn only_its_own_attribute_makes_a_function_always_inlined() {
    for (text, expected) in [
        ("#[inline( always )] fn f() { HERE }", false),
        ("#[cfg_attr(a, inline(always))]\n#[doc = \"http://a;\"]\npub fn f() { HERE }", false),
        ("#[inline(always)]\n/** a {\n*/\nfn f() { HERE }", false),
        ("macro_rules! m { () => { #[inline(always)] $(#[$a])* $vis fn $n() { HERE } } }", false),
        ("#[inline(always)] fn g() {} fn f() { HERE }", true),
        ("#[doc = \"not inline(always)\"]\nfn f() { HERE }", true),
        ("fn f() {\n    #[inline(always)]\n    fn f_inner() {}\n    || HERE\n}", true),
    ] {
        assert_eq!(takes_features(text), Some(expected), "{text}");
    }
}

#[test]
fn a_closure_after_a_function_is_not_in_it() {
    assert_eq!(takes_features("fn f() {}\nstatic S: fn() = || HERE;"), None);
}
