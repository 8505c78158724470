//! `#[llvm_intrinsic]` on functions: its other names, and the text of its `ir`.

use crate::fixture::{Fixture, declare, found, target};
use intrinsics_source::{CrateSource, DeclarationForm, Dependency, Edition, Environment};
use std::sync::Arc;

const FUNCTION: &str = r#"("llvm.f")] fn f(x: u8);"#;

/// The `ir` of each attribute, or the reason why it is not known.
fn texts(fixture: &Fixture) -> Vec<String> {
    let mut texts = Vec::new();
    for declaration in fixture.read().declarations() {
        texts.extend(declaration.link_names().iter().map(|(_, name)| match &name.value {
            Ok(_) => declaration.options(name).unwrap().ir.clone().unwrap(),
            Err(reason) => reason.to_string(),
        }));
    }
    texts
}

#[test]
fn the_attribute_is_followed_through_imports() {
    let rename = "use llvm_intrinsics::llvm_intrinsic as shim;";
    for root in [
        format!("{rename} #[shim{FUNCTION}"),
        format!("#[shim{FUNCTION} {rename}"),
        format!("#[m::shim{FUNCTION} mod m {{ pub {rename} }}"),
        format!("use m::*; #[other{FUNCTION} mod m {{ pub use self::shim as other; {rename} }}"),
        format!("fn outer() {{ {rename} struct S; impl S {{ #[shim{FUNCTION} }} }}"),
        format!("macro_rules! m {{ ($a:path) => {{ #[$a{FUNCTION} }} }} m!(shim); {rename}"),
        format!("#[common::shim{FUNCTION}"),
        format!("use common::*; #[shim{FUNCTION}"),
        format!("#[macro_use] extern crate common; #[shim{FUNCTION}"),
        "common::declare!();".to_owned(),
        format!(r#"{rename} #[cfg_attr(unix, shim(concat!("llvm", ".f")))] fn f(x: u8) {{}}"#),
    ] {
        let common = format!(
            "pub {rename} #[macro_export] macro_rules! declare {{ () => {{ #[$crate::shim{FUNCTION} }} }}"
        );
        let fixture = Fixture::new(&root).file("deps/common.rs", common);
        assert_eq!(fixture.found(), ["llvm.f(u8)"], "{root}");
        assert!(!fixture.asked.lock().unwrap().contains(&"llvm_intrinsics".to_owned()), "{root}");
    }
}

#[test]
fn a_renamed_attribute_keeps_its_place_and_its_condition() {
    let fixture = Fixture::new(
        r#"#[cfg(target_arch = "x86_64")] use llvm_intrinsics::llvm_intrinsic as shim;
        #[cfg_attr(target_arch = "x86_64", shim("llvm.first"))] #[llvm_intrinsic("llvm.second")] fn f();"#,
    );
    assert_eq!([fixture.on("x86_64"), fixture.on("arm")], [["llvm.first()"], ["llvm.second()"]]);
}

#[test]
fn a_renamed_attribute_is_as_well_known_as_the_plain_one() {
    let source = Fixture::new(format!(
        r#"use llvm_intrinsics::llvm_intrinsic as shim;
        macro_rules! items {{ () => {{ #[link_name = "llvm.h"] fn h(); }} }}
        #[shim(features = "avx")] {} #[shim(features = "avx")] extern {{ items!(); }}
        #[shim("llvm.g", features = "avx")] fn g() {{ f() }}"#,
        declare(&[])
    ))
    .read();
    let features =
        source.declarations().iter().map(|it| it.attribute().unwrap().features.join(","));
    assert_eq!(Vec::from_iter(features), ["avx"; 3]);
    assert!(!source.functions()[0].has_unknown_attribute);
    assert_eq!(source.calls().len(), 1);
}

#[test]
fn a_look_alike_that_cannot_be_followed_is_unresolved() {
    for item in [
        format!("#[shim{FUNCTION}"),
        r#"#[shim(ir = include_str!("k.ll"))] fn f() {}"#.to_owned(),
        r#"#[cfg_attr(unix, shim(env!("NAME")))] fn f() {}"#.to_owned(),
    ] {
        for import in ["use absent::shim;", "use absent::*;", "imports!();"] {
            assert_eq!(found(&format!("{import} {item}")), ["? shim"], "{import} {item}");
        }
    }
    assert_eq!(found(&format!("#[absent::shim] {}", declare(&[]))), ["? absent::shim", "llvm.f()"]);
}

#[test]
fn other_attributes_are_left_alone() {
    let fixture = Fixture::new(
        r#"#[get("/index")] #[case(vec![1])] #[doc = concat!("llvm.", "f")] fn a() {}
        #[link_name = "llvm.f"] fn b() {} #[wasm_bindgen] extern { fn c(); }"#,
    );
    assert_eq!((fixture.found(), fixture.asked.lock().unwrap().len()), (vec![], 0));
    assert_eq!(found(r#"#[get(concat!("/", "index"))] fn a() {}"#), [""; 0]);
}

#[test]
fn a_reader_without_dependencies_may_trust_a_look_alike() {
    struct Trusting;
    impl Environment for Trusting {
        fn variable(&self, _: &str) -> Option<String> {
            None
        }
        fn dependency(&self, _: &str) -> Result<Dependency, intrinsics_source::DependencyError> {
            Err("none are known".into())
        }
        fn trusts_look_alikes(&self) -> bool {
            true
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    std::fs::write(&root, format!("#[common::shim{FUNCTION}")).unwrap();
    let source = CrateSource::read(&root, Edition::LATEST, "llvm.", Arc::new(Trusting)).unwrap();
    let [only] = source.declarations() else { panic!() };
    assert_eq!(
        (only.form(), only.resolve(&target("nvptx64")).len()),
        (DeclarationForm::OutsideBlock, 1)
    );
}

#[test]
fn an_include_starts_at_the_outermost_call() {
    let macros = r#"
        #[macro_export] macro_rules! each { ($($file:literal)*) => {
            $(#[llvm_intrinsic(ir = concat!(include_str!($file), "!"))])* fn f() {}
        } }
        #[macro_export] macro_rules! named { ($name:ident) => {
            #[llvm_intrinsic(ir = include_str!("a.ll"))] fn $name();
        } }"#;
    for (call, expected) in [
        (r#"each!("a.ll" "b.ll");"#, &["a!", "b!"][..]),
        ("mod inline { named!(f); }", &["a"]),
        ("fn outer() { named!(f); }", &["a"]),
        ("kernels::named!(f);", &["a"]),
        (r#"include!("../other/calls.rs");"#, &["other"]),
        (
            r#"#[llvm_intrinsic(ir = include_str!(concat!(env!("OUT_DIR"), "/a.ll"),))] fn f();"#,
            &["out"],
        ),
    ] {
        let fixture = Fixture::new(format!(r#"{macros} #[path = "user/calls.rs"] mod m;"#))
            .file("deps/kernels.rs", macros)
            .file("user/calls.rs", call)
            .file("other/calls.rs", "named!(f);")
            .file("a.ll", "beside the macro")
            .file("user/a.ll", "\u{feff}a")
            .file("user/b.ll", "b")
            .file("other/a.ll", "other")
            .file("out/a.ll", "out");
        assert_eq!(texts(&fixture), expected, "{call}");
    }
}

#[test]
fn ir_that_cannot_be_known_is_unresolved() {
    let function = |ir: &str| format!("#[llvm_intrinsic(ir = {ir})] fn f();");
    for (root, reason) in [
        (function(r#"concat!("a", include_str!("absent.ll"))"#), "absent.ll"),
        (
            format!(r#"macro_rules! own {{ () => {{ "" }} }} {}"#, function("own!()")),
            "the attribute",
        ),
        (format!("generate! {{ {} }}", function(r#"include_str!("k.ll")"#)), "`generate!`"),
    ] {
        let [text] = &texts(&Fixture::new(&root))[..] else { panic!("{root}") };
        assert!(text.contains(reason), "{text}");
    }
}

#[test]
fn a_macro_of_the_crate_shadows_a_standard_one() {
    let root = r#"macro_rules! concat { ($($all:tt)*) => { "llvm.own" } }
        extern { #[link_name = concat!("llvm.", "f")] fn f(); #[link_name = core::concat!("llvm.", "g")] fn g(); }"#;
    assert_eq!(found(root), ["llvm.own()", "llvm.g()"]);
}
