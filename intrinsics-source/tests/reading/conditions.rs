use crate::fixture::{Fixture, declare, found, target};

#[test]
fn unknown_options_are_correlated() {
    let block = declare(&["T", "T"]);
    let types = "#[cfg(a)] type T = u32; #[cfg(not(a))] type T = u64;";
    let both = ["llvm.f(u32, u32)", "llvm.f(u64, u64)"];
    assert_eq!(found(&format!("{types} #[cfg(a)] {block} #[cfg(not(a))] {block}")), both);
    assert_eq!(
        found(&format!("{types} {block} #[cfg(all(a, not(a)))] {block} #[cfg(doc)] {block}")),
        both
    );

    let source = Fixture::new(format!("{types} {block}")).read();
    let variants = source.declarations()[0].resolve(&target("x86"));
    let assumed: Vec<_> =
        variants.iter().map(|variant| variant.assumed.as_ref().unwrap().to_string()).collect();
    assert_eq!(assumed, ["a", "not(a)"]);
}

#[test]
fn link_names_follow_the_target_and_the_first_counts() {
    let fixture = Fixture::new(
        r#"extern {
            #[cfg_attr(target_arch = "arm", link_name = "llvm.arm")]
            #[cfg_attr(target_arch = "x86", cfg_attr(all(), unsafe(link_name = "other")))]
            #[link_name = "llvm.any"]
            fn f();
        }"#,
    );
    assert_eq!(fixture.on("arm"), ["llvm.arm()"]);
    assert_eq!(fixture.on("mips"), ["llvm.any()"]);
    assert!(fixture.read().declarations()[0].resolve(&target("x86")).is_empty());
}

#[test]
fn fields_reprs_parameters_and_imports() {
    let fixture = Fixture::new(
        r#"#[cfg_attr(target_arch = "arm", repr(C))] struct S(#[cfg(target_arch = "arm")] u8, u16);
        #[cfg(target_arch = "x86")] use core::arch::x86::*;
        extern { #[link_name = "llvm.f"] fn f(s: S, #[cfg(target_arch = "x86")] n: u8, m: __mmask8); }"#,
    );
    assert_eq!(fixture.on("arm"), ["llvm.f(C {u8, u16}, ConfiguredOut)"]);
    assert_eq!(fixture.on("x86"), ["llvm.f({u16}, u8, u8)"]);
}

#[test]
fn cfg_if_cfg_select_and_inner_attributes() {
    let [a, b, c] = ["u8", "u16", "u32"].map(|ty| declare(&[ty]));
    for source in [
        format!(
            r#"cfg_if::cfg_if! {{ if #[cfg(target_arch = "arm")] {{ {a} }} else if #[cfg(target_pointer_width = "32")] {{ {b} }} else {{ {c} }} }}"#
        ),
        format!(
            r#"fn f() {{ cfg_select! {{ target_arch = "arm" => {{ {a} }} target_pointer_width = "32" => {{ {b} }} _ => {{ {c} }} }} }}"#
        ),
        format!(
            r#"mod a {{ #![cfg(target_arch = "arm")] {a} }} fn f() {{ #[cfg(target_arch = "x86")] if a {{}} else {{ {b} }} #[cfg(target_arch = "x86_64")] let x = || {{ {c} }}; }}"#
        ),
    ] {
        let fixture = Fixture::new(source);
        assert_eq!(
            ["arm", "x86", "x86_64"].map(|arch| fixture.on(arch)),
            [["llvm.f(u8)"], ["llvm.f(u16)"], ["llvm.f(u32)"]]
        );
    }
}

#[test]
fn unrelated_features_do_not_multiply_variants() {
    let modules: String = (0..60).map(|n| format!(r#"#[cfg(feature = "f{n}")] mod m{n} {{ pub type T{n} = u8; }} #[cfg(feature = "f{n}")] use m{n}::*;"#)).collect();
    assert_eq!(
        found(&format!(r#"{modules} #[cfg(feature = "f59")] {}"#, declare(&["T59"]))),
        ["llvm.f(u8)"]
    );
}
