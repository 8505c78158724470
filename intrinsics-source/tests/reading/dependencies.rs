use crate::fixture::{Fixture, declare};

const VECTORS: &str = r#"
    pub use lanes::*;
    #[cfg(feature = "on")] #[repr(simd)] pub struct V([Lane; 2]);
    #[cfg(feature = "off")] pub struct V;
    #[macro_export] macro_rules! declare { ($name:literal) => { extern { #[link_name = $name] fn f(_: $crate::V); } } }
    #[macro_export] macro_rules! alias { ($name:ident) => { type $name = u8; } }"#;

fn with_dependencies(root: &str) -> Fixture {
    Fixture::new(root)
        .file("deps/vectors.rs", VECTORS)
        .file("deps/lanes.rs", "pub type Lane = f32;")
}

#[test]
fn types_and_macros_come_from_dependencies() {
    for root in [
        declare(&["::vectors::V"]),
        format!("use vectors::*; {}", declare(&["V"])),
        format!("extern crate vectors as v; mod m {{ {} }}", declare(&["v::V"])),
        format!("type V = u8; fn f() {{ use vectors::*; {} }}", declare(&["V"])),
        r#"vectors::declare!("llvm.f");"#.to_owned(),
        r#"#[macro_use] extern crate vectors; declare!("llvm.f");"#.to_owned(),
    ] {
        assert_eq!(with_dependencies(&root).found(), ["llvm.f(<2 x f32>)"], "{root}");
    }
    assert_eq!(
        with_dependencies(&format!("vectors::alias!(T); {}", declare(&["T"]))).found(),
        ["llvm.f(u8)"]
    );
}

#[test]
fn dependencies_are_located_only_when_needed() {
    let block = declare(&["u8", "T", "c_int", "*mut libc::c_void"]);
    let fixture = with_dependencies(&format!(
        "use vectors::*; use core::ffi::*; use m::*; mod m {{ pub type T = u8; }} struct S(lanes::Lane);
        fn f() {{ log::info(); println!(); }} {block}"
    ));
    assert_eq!(fixture.found(), ["llvm.f(u8, u8, i32, *Thin)"]);
    assert_eq!(*fixture.asked.lock().unwrap(), [""; 0]);
}

#[test]
fn any_macro_of_a_dependency_is_looked_at() {
    let fixture = with_dependencies("flags::flags! { struct F: u8 {} } fn f() { log::info!(); }");
    assert_eq!(fixture.found(), [""; 0]);
    assert_eq!(*fixture.asked.lock().unwrap(), ["flags", "log"]);
}

#[test]
fn what_could_not_be_read_is_the_reason() {
    for (items, cause) in [
        ("use absent::*;", "no such package"),
        ("use built::V;", "types.rs does not exist"),
        ("generate!();", "`generate!` was not expanded"),
    ] {
        let fixture = Fixture::new(format!("{items} {}", declare(&["V"])))
            .file("deps/built.rs", r#"include!(concat!(env!("OUT_DIR"), "/types.rs"));"#);
        let variant = fixture.read().declarations()[0].resolve(&Default::default()).remove(0);
        let reason = variant.signature.unwrap().parameters.remove(0).ty.unwrap_err().to_string();
        assert!(reason.contains(cause), "{reason}");
    }
}
