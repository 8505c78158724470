use crate::fixture::{Fixture, declare, found};
use intrinsics_source::{Cfg, DeclarationForm, WrittenLevel};

#[test]
fn abis_qualifiers_and_variadics() {
    let fixture = Fixture::new(
        r#"extern { #[link_name = "llvm.a"] pub fn a(n: u8, ...) -> !; }
        unsafe extern "unadjusted" { #[link_name = "llvm.b"] pub(crate) safe fn r#b<'a>(_: &'a u8, rest: ...); }
        unsafe extern "llvm-intrinsic" { #[link_name = "llvm.c"] unsafe fn c(); static S: u8; }"#,
    );
    assert_eq!(fixture.found(), ["llvm.a(u8, ...) -> never", "llvm.b(&Thin, ...)", "llvm.c()"]);
    let source = fixture.read();
    let names: Vec<_> =
        source.declarations().iter().map(|found| (found.name(), found.abi().unwrap())).collect();
    assert_eq!(names, [("a", "C"), ("b", "unadjusted"), ("c", "llvm-intrinsic")]);
}

#[test]
fn blocks_are_found_in_every_kind_of_body() {
    let block = declare(&[]);
    let source = format!(
        "impl<T: Fn() -> u8> A<T> {{ #[inline] pub const unsafe extern \"C\" fn f() -> B<{{ 1 }}> {{ unsafe {{ {block} }} }} }}
        trait T {{ fn f() {{ match a {{ 0 => 1, _ => {{ {block} }} }} }} }}
        const _: () = {{ {block} }};
        static S: fn() = || {{ assert!({{ {block} }}) }};"
    );
    assert_eq!(found(&source).len(), 4);
    let source = Fixture::new(source).read();
    let function = &source.functions()[0];
    assert_eq!((function.name.text(), function.abi.as_deref()), ("f", Some("C")));
    assert_eq!(function.inlining, intrinsics_source::Inlining::Hint);
}

#[test]
fn unknown_syntax_hides_no_other_item() {
    let items = "impl const Clone for A {} const impl A {} pub const trait B: [const] C {} novel thing 1 + 1; type T = u8;";
    assert_eq!(
        found(&format!("{items} {}", declare(&["T", "u8 is 1..2"]))),
        ["llvm.f(u8, Unsupported)"]
    );
}

#[test]
fn the_attribute_and_lint_levels() {
    let source = Fixture::new(
        r#"#![cfg_attr(false, deny(intrinsics::a, unused))]
        #[cfg_attr(feature = "verify", llvm_intrinsics::llvm_intrinsic(allow(wrong_arch, intrinsics::wrong_abi)))]
        extern { #[cfg_attr(false, allow(intrinsics::a))] #[link_name = "llvm.a"] fn a(); }
        #[llvm_intrinsic("llvm.b", features = "avx, fma", range(N = 0..=3))]
        pub unsafe fn b<const N: i32>(x: f32) -> u16;"#,
    )
    .read();
    let [block, bodiless] = source.declarations() else { panic!() };
    assert_eq!(
        block.attribute().unwrap().allow,
        [intrinsics_core::Lint::WrongArch, intrinsics_core::Lint::WrongAbi]
    );
    assert_eq!(
        block.lint_levels(),
        [("a".into(), WrittenLevel::Deny), ("a".into(), WrittenLevel::Allow)]
    );
    assert_eq!(
        (block.form(), bodiless.form(), bodiless.abi()),
        (DeclarationForm::Extern, DeclarationForm::OutsideBlock, None)
    );
    assert_eq!(bodiless.attribute().unwrap().features, ["avx", "fma"]);
    let variant = bodiless.resolve(&Cfg::new()).remove(0);
    assert_eq!(variant.link_name.literal.unwrap().text(), r#""llvm.b""#);
    let constant = &variant.signature.unwrap().const_parameters[0];
    assert_eq!((&*constant.name, &*constant.text), ("N", "i32"));
}
