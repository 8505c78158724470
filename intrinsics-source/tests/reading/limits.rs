use crate::fixture::{Fixture, assert_types, declare, found};
use intrinsics_source::{ReadError, limits};

#[track_caller]
fn assert_refused(source: &str, limit: &str) {
    match Fixture::new(source).try_read() {
        Err(ReadError::Limit { name, .. }) => assert_eq!(name, limit),
        other => panic!("{other:?}"),
    }
}

#[test]
fn nesting() {
    assert_refused(&"(".repeat(100_000), "nesting");
    for prefix in ["A<", "*const ", "&", "fn() -> ", "<"] {
        assert_refused(&declare(&[&prefix.repeat(100_000)]), "nesting");
    }
    assert_types("", &[(&format!("[u8; {}1]", "1 + ".repeat(100_000)), "Limit")]);
    assert_types("", &[(&format!("{}u8", "*const ".repeat(limits::NESTING - 1)), "*Thin")]);
}

#[test]
fn runaway_macros() {
    assert_refused("macro_rules! m { () => { m!(); } } m!();", "macro recursion");
    assert_refused(
        "macro_rules! m { () => { fn f() { { m!(); \"llvm.\" } } } } m!();",
        "macro recursion",
    );
    assert_refused(
        "#[macro_export] macro_rules! m { () => { $crate::m!(); } } m!();",
        "macro recursion",
    );
    assert_refused(
        "macro_rules! m { () => { m!() } } extern { #[link_name = m!()] fn f(); }",
        "macro recursion",
    );
    assert_refused("macro_rules! m { () => { m!() } } type T = m!();", "nesting");
    assert_refused(
        "macro_rules! m { ($t:tt) => { m!{($t $t $t $t $t $t $t $t)} } } m!(a);",
        "expansion size",
    );
}

#[test]
fn a_flood_of_small_calls() {
    let doubling = "macro_rules! m { () => {}; (a $($t:tt)*) => { m!($($t)*); m!($($t)*); } }";
    assert_refused(&format!("{doubling} m!({});", "a ".repeat(60)), "total tokens");
}

#[test]
fn sizes() {
    let long = "a".repeat(limits::NAME_LENGTH + 1);
    assert_refused(&format!("struct {long};"), "name length");
    assert_refused(&format!("extern {{ #[link_name = \"llvm.{long}\"] fn f(); }}"), "name length");
    assert_refused(&" ".repeat(limits::FILE_SIZE + 1), "file size");
}

#[test]
fn counts() {
    assert_refused(&";".repeat(limits::FILE_TOKENS + 2), "file tokens");
    assert_refused(&format!("{} struct S;", "#[cfg(a)]".repeat(2000)), "attribute tokens");
    let trap = r#"extern { #[link_name = "llvm.trap"] fn trap(); }"#;
    assert_refused(&trap.repeat(limits::DECLARATIONS + 2), "declarations");
    let forking = "macro_rules! m { () => { trap(); m!(); m!(); } } fn f() { m!(); }";
    assert_refused(&format!("{trap} {forking}"), "calls");
}

#[cfg(unix)]
#[test]
fn a_file_without_an_end() {
    assert_refused(r#"#[path = "/dev/zero"] mod endless;"#, "file size");
}

#[test]
fn exponential_types_and_variants_are_cut_short() {
    let doubling: String = (0..60).map(|n| format!("type T{n} = (T{0}, T{0});", n + 1)).collect();
    assert_types(&format!("{doubling} type T60 = u8;"), &[("T0", "Limit")]);
    // `T44` has 131,071 parts.
    assert_types(&format!("{doubling} type T60 = u8;"), &[("T44", "Limit")]);
    let imports: String = (0..1000).map(|n| format!("use self::T{} as T{n};", n + 1)).collect();
    assert_types(&imports, &[("T0", "Limit")]);
    let fields: String = (0..40).map(|n| format!("#[cfg(a{n})] [u8; {n}],")).collect();
    assert_types(&format!("struct S({fields});"), &[("S", "Limit")]);
    let parameters: String = (0..40).map(|n| format!("#[cfg(a{n})] _: u8,")).collect();
    assert_eq!(
        found(&format!("extern {{ #[link_name = \"llvm.f\"] fn f({parameters}); }}")),
        ["? f"]
    );
}
