//! Nothing that hides behind a macro call is skipped or misread in silence.

use crate::fixture::{Fixture, assert_types, declare, found, target};
use intrinsics_source::Edition;

fn declaring(name: &str) -> String {
    format!("macro_rules! {name} {{ ($($any:tt)*) => {{ {} }} }}", declare(&["u8"]))
}

#[test]
fn a_link_name_is_reached_through_any_number_of_macros() {
    let macros =
        declaring("c") + "macro_rules! b { () => { c!(); } } macro_rules! a { () => { b!(); } }";
    assert_eq!(found(&format!("{macros} tool::run! {{ a!(); }}")), ["? tool::run!"]);
    assert_eq!(found(&format!("{macros} fn f() {{ tool::run!(a); }}")), ["? tool::run!"]);
    assert_eq!(found(&format!("{macros} a!(no rule);")), ["? a!"]);
    assert_eq!(found(&format!("{macros} fn f() {{ tool::run!(a(1), x.b); }}")), [""; 0]);
}

#[test]
fn the_helpers_of_a_dependency_are_followed() {
    let read = |root: &str| {
        Fixture::new(root)
            .file("deps/far.rs", format!("#[macro_export] {}", declaring("make")))
            .file("deps/helpers.rs", format!("#[macro_export] {}", declaring("helper")))
            .file(
                "deps/near.rs",
                "mod helpers; pub use far;
                #[macro_export] macro_rules! own { () => { $crate::helper!(); } }
                #[macro_export] macro_rules! other { () => { $crate::far::make!(); } }
                #[macro_export(local_inner_macros)] macro_rules! inner { () => { helper!(); } }
                #[macro_export] macro_rules! wrap { ($($t:tt)*) => { $($t)* } }
                #[macro_export] macro_rules! alias { ($n:ident) => { type $n = u16; } }",
            )
            .found()
    };
    for root in ["near::own!();", "fn f() { near::other!(); }", "near::wrap! { far::make!(); }"] {
        assert_eq!(read(root), ["llvm.f(u8)"], "{root}");
    }
    assert_eq!(read("near::inner!();"), ["? helper!"]);
    assert_eq!(read("tool::run! { near::own!(); }"), ["? tool::run!"]);
    let shadowed = "mod m { pub type T = u8; } use m::*; near::alias!(T);";
    assert_eq!(read(&format!("{shadowed} {}", declare(&["T"]))), ["llvm.f(u16)"]);
}

#[test]
fn a_name_that_a_call_may_define_hides_a_glob() {
    let glob = "mod m { pub type LaneA = u8; pub const N: usize = 1; } use m::*;";
    for (call, meaning) in [
        ("tool! { pub struct LaneA(u16); }", "Unknown"),
        ("tool! { type [<lane_ a:upper>] = u16; }", "[u8; 1]"),
        ("tool! { type [<lane:camel \"A\">] = u16; }", "Unknown"),
        ("tool! { use other::{X as LaneA}; }", "Unknown"),
        ("macro_rules! v { ($n:ident) => { struct $n; } } v!(LaneA, no rule);", "Unknown"),
        ("tool! { const N: usize = 2; }", "Unknown"),
        ("macro_rules! fixed { () => { type LaneA = u16; } } tool! { fixed!(); }", "Unknown"),
        ("tool! { fn f(_: LaneA) { type LaneA = u16; } impl X for [<Lane A>] {} }", "[u8; 1]"),
        ("#[cfg(windows)] tool!(LaneA);", "[u8; 1]"),
        ("tool!(LaneA); type LaneA = u32;", "[u32; 1]"),
    ] {
        assert_types(&format!("{glob} {call}"), &[("[LaneA; N]", meaning)]);
    }
}

#[test]
fn a_name_that_only_leads_a_call_hides_no_glob() {
    let glob = "mod m { pub type Lane = u8; } use m::*;";
    let user = "macro_rules! i { ($t:ty) => { impl Tr for $t {} } } i!(Lane, no rule);";
    for call in ["tool!(Lane, 4);", "tool! { inner!(Lane); }", user] {
        assert_types(&format!("{glob} {call}"), &[("Lane", "u8")]);
    }
    let source = Fixture::new(format!("tool!(Lane, 4); {}", declare(&["Lane"]))).read();
    let variant = &source.declarations()[0].resolve(&target("x86_64"))[0];
    let reason = variant.signature.as_ref().unwrap().parameters[0].ty.as_ref().unwrap_err();
    assert!(reason.to_string().contains("may define it"), "{reason}");
}

#[test]
fn a_macro_may_have_the_name_of_one_of_the_library() {
    let module = format!("mod m {{ {} pub(crate) use dbg; }}", declaring("dbg"));
    assert_eq!(found(&format!("fn f() {{ m::dbg!(); }} {module}")), ["llvm.f(u8)"]);
    assert_eq!(found(&format!("{module} use m::dbg; fn f() {{ dbg!(); }}")), ["llvm.f(u8)"]);
    assert_eq!(found(&format!("fn f() {{ dbg!(); }} use m::dbg; {module}")), ["? dbg!"]);
    assert_eq!(found(&format!("{module} fn f() {{ dbg!(); std::dbg!(); }}")), [""; 0]);
}

#[test]
fn an_import_stands_in_where_a_macro_is_configured_out() {
    let source = r#"#[cfg(target_arch = "arm")] macro_rules! make { () => {} }
        #[cfg(not(target_arch = "arm"))] use far::make; make!();"#;
    let fixture =
        Fixture::new(source).file("deps/far.rs", format!("#[macro_export] {}", declaring("make")));
    assert_eq!((fixture.on("x86"), fixture.on("arm").len()), (vec!["llvm.f(u8)".to_owned()], 0));
}

#[test]
fn a_module_in_a_function_is_read() {
    let fixture = Fixture::new(r#"fn f() { if a { #[path = "x.rs"] mod m; } }"#);
    assert_eq!(fixture.file("x.rs", declare(&["u8"])).found(), ["llvm.f(u8)"]);
}

#[test]
fn macro_use_has_its_condition() {
    let source = r#"macro_rules! t { () => { u8 } }
        #[macro_use] mod outer {
            #[cfg_attr(target_arch = "arm", macro_use)] mod inner { macro_rules! t { () => { u16 } } }
        }"#;
    let fixture = Fixture::new(source.to_owned() + &declare(&["t!()"]));
    assert_eq!([fixture.on("x86"), fixture.on("arm")], [["llvm.f(u8)"], ["llvm.f(u16)"]]);
}

#[test]
fn a_macro_item_is_not_read_with_the_names_of_its_caller() {
    let items = "type A = u8; use m::B;
        mod m { pub type A = u16; pub type B = u32; pub macro a() { A } pub macro b() { (B, u8) } }";
    assert_types(items, &[("m::a!()", "Unsupported"), ("m::b!()", "(u32, u8)")]);
}

#[test]
fn fragments_follow_the_edition() {
    let source = "macro_rules! e { ($e:expr) => { u8 }; ($($t:tt)*) => { u16 } }
        macro_rules! old { ($e:expr_2021) => { u8 }; (_) => { u16 } }
        macro_rules! p { ($p:pat) => { u8 }; ($($t:tt)*) => { u16 } }";
    let types = declare(&["e!(_)", "e!(const { 1 })", "old!(_)", "p!(A | B)"]);
    let mut fixture = Fixture::new(source.to_owned() + &types);
    assert_eq!(fixture.found(), ["llvm.f(u8, u8, u16, u8)"]);
    let lone = Fixture::new(source.to_owned() + &declare(&["e!(_)", "e!(a | b)"])).file("lone", "");
    assert_eq!(lone.found(), ["llvm.f(Unsupported, u8)"]);
    fixture.edition = Edition::E2018;
    assert_eq!(fixture.found(), ["llvm.f(u16, u16, u16, u16)"]);
}
