use crate::fixture::{Fixture, assert_types, declare, describe, found};
use intrinsics_source::{Cfg, Edition};

#[test]
fn imports_globs_and_shadowing() {
    let items = "
        mod a { pub type T = u8; pub type Shadowed = u8; type Private = u8; pub use super::b::*; }
        mod b { pub type Far = u16; pub use crate::a::*; pub mod inner { pub type T = u32; } }
        mod c { pub type Private = u64; pub fn Far() {} }
        use a::*; use self::{c::*, b::inner::{self as renamed, T as U}}; use c::Far;
        use std::f32; use core::f16;
        type Shadowed = i8;";
    assert_types(
        items,
        &[
            ("(T, Far, renamed::T, U)", "(u8, u16, u32, u32)"),
            ("(Shadowed, Private, f32, f16)", "(i8, u64, f32, f16)"),
        ],
    );
}

#[test]
fn one_name_means_different_types() {
    let block = declare(&["T"]);
    let source = format!(
        "type T = u8;
        mod a {{ type T = u16; {block} mod b {{ use super::super::*; {block} }} }}
        fn f() {{ {block} {{ {block} type T = u32; }} mod c {{ {block} }} }}"
    );
    assert_eq!(
        found(&source),
        ["llvm.f(u16)", "llvm.f(u8)", "llvm.f(u8)", "llvm.f(u32)", "llvm.f(Unknown)"]
    );
}

#[test]
fn restricted_visibility() {
    let items = "
        mod a { pub mod b { pub(super) type T = u8; pub(in crate::a) type U = u8; pub(crate) type V = u8; } }
        mod c { pub type T = u16; pub type U = u16; }
        use a::b::*; use c::*;";
    assert_types(items, &[("(T, U, V)", "(u16, u16, u8)")]);
}

#[test]
fn edition_2015_imports_start_at_the_root() {
    let block = declare(&["T", "::a::T", "c_int"]);
    let mut fixture = Fixture::new(format!(
        "mod a {{ pub type T = u8; }} mod b {{ use a::T; use std::os::raw::c_int; fn async() {{}} {block} }}"
    ));
    fixture.edition = Edition::E2015;
    assert_eq!(fixture.found(), ["llvm.f(u8, u8, i32)"]);
}

#[test]
fn a_float_name_from_an_unknown_crate_is_not_the_primitive() {
    assert_types("use half::f16;", &[("f16", "Unknown")]);
}

#[test]
fn cycles_end() {
    let items = "type A = B; type B = A; use self::C as D; use self::D as C; struct S(S); const N: usize = N;";
    assert_types(items, &[("A", "Limit"), ("C", "Unknown"), ("S", "Limit"), ("[u8; N]", "Limit")]);
}

#[test]
fn gated_globs_take_a_few_steps_each() {
    for module_gate in ["feature = \"fN\"", "any(unix, feature = \"fN\")"] {
        let one = format!(
            r#"#[cfg({module_gate})] mod mN {{ pub type TN = u8; }} #[cfg(feature = "fN")] use mN::*;"#
        );
        let globs: String = (0..1000).map(|n| one.replace('N', &n.to_string())).collect();
        let source = format!(r#"{globs} #[cfg(feature = "f999")] {}"#, declare(&["T999"]));
        assert_eq!(Fixture::new(source).found(), ["llvm.f(u8)"]);
    }
}

#[test]
fn a_dependency_is_searched_only_for_the_target() {
    let platform = r#"#[cfg(target_os = "OS")] mod c { pub type int = i32; pub use crate::os::*; }
        #[cfg(target_os = "OS")] mod os { pub use crate::c::*; pub type OS_id = crate::int; }
        #[cfg(target_os = "OS")] pub use crate::{c::*, os::*};"#;
    let systems = (0..300).map(|n| format!("os{n}")).chain(["linux".to_owned()]);
    let library: String = systems.map(|os| platform.replace("OS", &os)).collect();
    let fixture = Fixture::new(declare(&["sys::int", "sys::linux_id", "sys::absent"]))
        .file("deps/sys.rs", library);
    assert_eq!(fixture.found(), ["llvm.f(i32, i32, Unknown)"]);
    let fixture = fixture.file("lib.rs", declare(&["sys::int"]));
    let source = fixture.read();
    let variant = source.declarations()[0].resolve(Cfg::new().close("target_os")).remove(0);
    assert_eq!(describe(&variant), "llvm.f(ConfiguredOut)");
}

#[test]
fn a_name_is_found_among_many_glob_imports() {
    let plain = (0..40)
        .map(|it| format!("mod m{it} {{ use super::*; pub type T{it} = u8; }} use m{it}::*;"));
    let others = "mod far { pub type Far = u16; } mod near { pub use crate::far::*; } use near::*;
        mod shut { use crate::hidden::*; } mod hidden { pub type Hidden = u32; } use shut::*;";
    crate::fixture::assert_types(
        &(String::from_iter(plain) + others),
        &[("T39", "u8"), ("Far", "u16"), ("Hidden", "Unknown")],
    );
}
