//! How the attribute and the command get from the source to a shim: included files, variables, other
//! names for the attribute, and several attributes on one function.

use std::fs;

use crate::package::{Package, assert_says};
use crate::run_program;
use crate::support::{GATES, Source, has_library, succeed};

/// A function of IR that returns `value`.
fn constant(value: u32) -> String {
    format!("define i32 @constant() {{\n  ret i32 {value}\n}}\n")
}

fn with_files(root: &str, files: &[(&str, &str)]) -> Source {
    let source = Source::new(root);
    for (name, text) in files {
        fs::create_dir_all(source.path(name).parent().unwrap()).unwrap();
        fs::write(source.path(name), text).unwrap();
    }
    source
}

#[track_caller]
fn errors(source: &Source) -> String {
    let output = source.rustc().arg("--emit=metadata").output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// Each module's `TEXT` is what rustc includes, and its `f` is the shim of the same expression.
const MACROS: &str = r#"
    #[macro_export] macro_rules! by_file { ($file:literal) => {
        pub const TEXT: &str = include_str!($file);
        #[llvm_intrinsics::llvm_intrinsic(ir = include_str!($file))] pub fn f() -> u32;
    } }
    #[macro_export] macro_rules! by_name { ($name:ident) => {
        pub const TEXT: &str = concat!("; a comment\n", include_str!("k.ll"));
        #[llvm_intrinsics::llvm_intrinsic(ir = concat!("; a comment\n", include_str!("k.ll")))]
        pub fn $name() -> u32;
    } }
    #[macro_export] macro_rules! nested { ($name:ident) => { $crate::by_name!($name); } }
    #[macro_export] macro_rules! by_expression { ($ir:expr) => {
        pub const TEXT: &str = $ir;
        #[llvm_intrinsics::llvm_intrinsic(ir = $ir)] pub fn f() -> u32;
    } }
    #[macro_export] macro_rules! including { () => { include!("../elsewhere/included.rs"); } }"#;

#[test]
fn an_include_in_a_macro_starts_at_the_outermost_call() {
    if !has_library() {
        return;
    }
    let calls = [
        r#"by_file!("k.ll");"#,
        "by_name!(f);",
        "nested!(f);",
        r#"by_expression!(include_str!("k.ll"));"#,
        "pub mod inline { nested!(f); } pub use inline::*;",
        "including!();",
        r#"kernels::by_file!("k.ll");"#,
        "kernels::nested!(f);",
    ];
    let package = Package::with("", "kernels = { path = 'kernels' }");
    package.write("kernels/Cargo.toml", "[package]\nname = 'kernels'\nedition = '2024'");
    package.write("kernels/src/lib.rs", MACROS);
    package.write("src/macros/mod.rs", MACROS);
    package.write("src/elsewhere/included.rs", "by_name!(f);");
    for folder in ["src", "src/macros", "kernels/src"] {
        package.write(&format!("{folder}/k.ll"), &constant(99));
    }
    package.write("src/elsewhere/k.ll", &constant(50));
    let (mut modules, mut checks) = ("#[macro_use] mod macros;".to_owned(), String::new());
    for (index, call) in calls.iter().enumerate() {
        package.write(&format!("src/in{index}/file.rs"), call);
        let on_windows = format!("\u{feff}{}", constant(index as u32).replace('\n', "\r\n"));
        package.write(&format!("src/in{index}/k.ll"), &on_windows);
        modules += &format!("#[path = \"in{index}/file.rs\"] mod m{index};");
        checks += &format!("show(m{index}::f(), m{index}::TEXT);");
    }
    let show = r#"fn show(n: u32, text: &str) { assert!(text.contains(&format!("ret i32 {n}"))); print!("{n} ") }"#;
    package.write("src/main.rs", &format!("{modules} {show} fn main() {{ {checks} }}"));

    let package = package.prepared(&["--target=host-tuple"]);
    assert!(!package.lock().contains("ret i32 99"), "{}", package.lock());
    assert_eq!(package.run(), "0 1 2 3 4 50 6 7 ");
    let remapped = ["--", "--remap-path-prefix=src=/nowhere"];
    succeed(package.cargo("rustc").args(remapped));
}

#[test]
fn an_include_that_the_attribute_cannot_place_is_an_error() {
    if !has_library() {
        return;
    }
    let macros = r#"macro_rules! kernel { () => {
        #[llvm_intrinsics::llvm_intrinsic(ir = include_str!("k.ll"))] pub fn f() -> u32;
    } }"#;
    let source = with_files(
        "#[macro_use] mod macros; pub mod user;",
        &[
            ("macros/mod.rs", macros),
            ("macros/k.ll", &constant(1)),
            ("user/mod.rs", "kernel!();"),
            ("user/k.ll", &constant(2)),
        ],
    );
    assert_says(&errors(&source), &["different strings", "k.ll`", "CARGO_MANIFEST_DIR"]);
    let [found] = &source.command_findings(&[])[..] else { panic!() };
    assert_says(&found.text, &["unresolved_declaration", "can't find the file"]);

    fs::remove_file(source.path("macros/k.ll")).unwrap();
    assert_says(&errors(&source), &["could not read", "CARGO_MANIFEST_DIR"]);

    fs::write(source.path("macros/k.ll"), constant(2)).unwrap();
    assert!(source.compiler_findings().is_empty() && source.command_findings(&[]).is_empty());
}

#[test]
fn a_macro_that_shadows_the_standard_one_is_an_error() {
    if !has_library() {
        return;
    }
    let cases = [
        ("concat", r#"#[llvm_intrinsic(concat!("llvm.", "ctpop.i32"))] pub fn f(x: u32) -> u32;"#),
        (
            "env",
            r#"#[llvm_intrinsic(ir = concat!("define void @f() { ret void } ;", env!("CARGO_PKG_NAME")))] pub fn f();"#,
        ),
        ("include_str", r#"#[llvm_intrinsic(ir = include_str!("k.ll"))] pub fn f() -> u32 { 0 }"#),
        (
            "concat",
            r#"#[llvm_intrinsic] unsafe extern "unadjusted" {
            #[link_name = concat!("llvm.", "ctpop.i32")] pub fn f(x: u32) -> u32; }"#,
        ),
    ];
    for (name, item) in cases {
        let own = format!("macro_rules! {name} {{ ($($all:tt)*) => {{ \"llvm.bswap.i32\" }} }}");
        let root = format!("{GATES} use llvm_intrinsics::llvm_intrinsic; {own} {item}");
        let source = with_files(&root, &[("k.ll", &constant(1))]);
        assert_says(&errors(&source), &["different strings", "a macro of your own"]);
    }
}

#[test]
fn a_long_function_of_ir_may_be_concatenated() {
    if !has_library() {
        return;
    }
    let source = with_files(
        r#"#![deny(warnings)] #![no_implicit_prelude]
        #[::llvm_intrinsics::llvm_intrinsic(ir = ::core::concat!(include_str!("notes.ll"), include_str!("k.ll")))]
        fn f() -> u32;
        use ::core::include_str;
        fn main() { ::std::print!("{}", f()) }"#,
        &[("notes.ll", &"; a line of comment\n".repeat(2000)), ("k.ll", &constant(4))],
    );
    assert_eq!(run_program(&source, source.stable_rustc()), "4");
    assert!(source.command_findings(&[]).is_empty());
}

#[test]
fn rustc_is_told_of_every_file_and_variable() {
    if !has_library() {
        return;
    }
    let foreign = "define i32 @k(i32 %a) { %r = call i32 @llvm.hexagon.A2.abs(i32 %a) ret i32 %r }";
    let refused = "define i64 @k() { %r = call i64 @llvm.vscale.i64() ret i64 %r }";
    let root = r#"use llvm_intrinsics::llvm_intrinsic;
        #[llvm_intrinsic(ir = concat!("define i32 @k() { ret i32 ", env!("IN_IR"), " }"))] pub fn a() -> u32;
        #[llvm_intrinsic(ir = include_str!(concat!(env!("IN_PATH"), "/k.ll")))] pub fn b() -> u32;
        #[llvm_intrinsic(env!("AS_NAME"))] pub fn c(x: u32) -> u32;
        #[llvm_intrinsic(env!("AS_FOREIGN_NAME"))] pub fn d(x: u32) -> u32 { x }
        #[llvm_intrinsic(ir = include_str!("foreign.ll"))] pub fn e(x: u32) -> u32 { x }
        #[llvm_intrinsic(ir = include_str!("refused.ll"), allow(unsupported_call))] pub fn f() -> u64 { 1 }
        #[llvm_intrinsic] unsafe extern "unadjusted" {
            #[link_name = env!("AS_REPLACED_NAME")] pub fn g(x: u16) -> u16;
            #[cfg(false)] #[link_name = env!("NEVER_SET")] pub fn h();
        }"#;
    let files = [("k.ll", &*constant(1)), ("foreign.ll", foreign), ("refused.ll", refused)];
    let source = with_files(&format!("{GATES} {root}"), &files);
    let variables = [
        ("IN_IR", "3"),
        ("IN_PATH", "."),
        ("AS_NAME", "llvm.ctpop.i32"),
        ("AS_FOREIGN_NAME", "llvm.hexagon.A2.abs"),
        ("AS_REPLACED_NAME", "llvm.sqrt.bf16"),
    ];
    succeed(source.rustc().envs(variables).arg("--emit=dep-info,metadata"));
    let dependencies = fs::read_to_string(source.path("lib.d")).unwrap();
    assert_says(&dependencies, &files.map(|(name, _)| name));
    for (name, value) in variables {
        assert_says(&dependencies, &[&format!("# env-dep:{name}={value}")]);
    }
}

#[test]
fn cargo_builds_again_when_a_file_changes_under_a_fallback() {
    if !has_library() {
        return;
    }
    let package = Package::new(
        r#"#[llvm_intrinsic(ir = include_str!("k.ll"))] fn chosen() -> u32 { 1 }
        #[llvm_intrinsic(ir = "define i32 @constant() {\nret i32 5\n}")] fn five() -> u32;
        fn main() { print!("{} {}", chosen(), five()) }"#,
    );
    let foreign = "define i32 @k() { %r = call i32 @llvm.hexagon.A2.abs(i32 1) ret i32 %r }";
    package.write("src/k.ll", foreign);
    // `five` puts the shim of the later text into the lock, so that only `k.ll` changes.
    let package = package.prepared(&["--target=host-tuple"]);
    assert_eq!(package.run(), "1 5");
    fs::remove_file(package.path("src/k.ll")).unwrap();
    assert_says(&package.errors(), &["could not read"]);
    package.write("src/k.ll", foreign);
    assert_eq!(package.run(), "1 5");
    package.write("src/k.ll", &constant(5));
    assert_eq!(package.run(), "5 5");
}

#[test]
fn a_renamed_attribute_means_the_same() {
    if !has_library() {
        return;
    }
    let package = Package::with("", "common = { path = 'common' }");
    let manifest = fs::read_to_string(package.path("Cargo.toml")).unwrap();
    let facade = manifest.lines().find(|it| it.starts_with("llvm-intrinsics")).unwrap();
    let renamed = facade.replace("llvm-intrinsics = {", "other = { package = 'llvm-intrinsics',");
    package.write(
        "common/Cargo.toml",
        &format!("[package]\nname = 'common'\nedition = '2024'\n[dependencies]\n{renamed}"),
    );
    package.write("common/src/lib.rs", "pub use other::{self, llvm_intrinsic as exported};");
    let names = [
        ("shim(", "shim("),
        ("llvm_intrinsic(", "shim("),
        ("shim(", "llvm_intrinsic("),
        ("prelude::inner(", "common::exported("),
        ("common::exported(crate = common::other, ", "prelude::inner("),
    ];
    let (mut items, mut calls) = (String::new(), String::new());
    for (index, (first, second)) in names.iter().enumerate() {
        let [wins, loses] = [index as u32, 99].map(constant);
        items += &format!(
            "#[{second}ir = \"define i32 @k() {{ %r = call i32 @llvm.hexagon.A2.abs(i32 1) ret i32 %r }}\")]
            #[cfg_attr(false, {second}ir = {loses:?}))] #[cfg_attr(true, {first}ir = {wins:?}))]
            #[{second}ir = {loses:?})] #[inline] fn f{index}() -> u32 {{ 98 }}\n"
        );
        calls += &format!("print!(\"{{}} \", f{index}());");
    }
    package.set_main(&format!(
        "{items} fn main() {{ {calls} }}
        use llvm_intrinsics::llvm_intrinsic as shim;
        mod prelude {{ pub(crate) use super::shim as inner; }}"
    ));
    let package = package.prepared(&["--target=host-tuple"]);
    assert_eq!(package.run(), "0 1 2 3 4 ");
}

#[test]
fn the_command_checks_a_renamed_attribute() {
    if !has_library() {
        return;
    }
    let source = Source::new(&format!(
        r#"{GATES} use llvm_intrinsics::llvm_intrinsic as shim;
        #[shim("llvm.ctpop.i32")] pub fn wrong(x: u64) -> u32;
        #[shim] unsafe extern "unadjusted" {{ #[link_name = "llvm.sqrt.bf16"] pub fn root(x: u16) -> u16; }}"#
    ));
    for findings in [source.compiler_findings(), source.command_findings(&[])] {
        let found = Vec::from_iter(findings.iter().map(|it| (it.line, it.lint.as_str())));
        assert_eq!(found, [(2, "signature_mismatch")], "{findings:#?}");
    }
}

/// The warnings on a function with these attributes, one a line, as the attribute's number and the text.
fn warnings(attributes: &[&str], body: &str) -> Vec<(usize, String)> {
    let attributes = String::from_iter(attributes.iter().map(|it| format!("#[{it}]\n")));
    let source = Source::new(&format!(
        "use llvm_intrinsics::llvm_intrinsic as shim; {attributes} pub unsafe fn f(x: u32) -> u32 {body}"
    ));
    let findings = source.compiler_findings();
    let is_expected =
        findings.iter().all(|it| it.level == "warning" && it.lint == "shadowed_attribute");
    assert!(is_expected, "{findings:#?}");
    findings.into_iter().map(|it| (it.line, it.text)).collect()
}

const GENERIC: &str = r#"shim("llvm.bswap.i32")"#;
const POPCNT: &str = r#"shim("llvm.ctpop.i32", features = "popcnt")"#;
const AVX2: &str = r#"shim("llvm.ctpop.i32", features = "avx2")"#;

#[test]
#[cfg(target_arch = "x86_64")]
fn an_attribute_that_never_counts_is_mentioned() {
    if !has_library() {
        return;
    }
    let foreign = r#"shim("llvm.hexagon.A2.abs")"#;
    let of_ir = r#"shim(ir = "define i32 @same(i32 %x) {\n ret i32 %x \n}")"#;
    let cases: [(&[&str], _, _); 7] = [
        (&[AVX2, POPCNT], "{ x }", "add `detect`"),
        (&[foreign, AVX2, POPCNT], "{ x }", "add `detect`"),
        (&[GENERIC, POPCNT], "{ x }", "put this attribute first"),
        (&[of_ir, "inline", POPCNT], "{ x }", "the earlier one for `@same`"),
        (&[GENERIC, GENERIC], "{ x }", "remove one"),
        (&[POPCNT, GENERIC], ";", "give the function a body"),
        (&[GENERIC, foreign], ";", "give the function a body"),
    ];
    for (attributes, body, help) in cases {
        let [(line, text)] = &warnings(attributes, body)[..] else { panic!("{attributes:?}") };
        assert_eq!(*line, attributes.len(), "{text}");
        assert_says(text, &["never counts", help]);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_attribute_that_counts_in_some_build_is_not_mentioned() {
    if !has_library() {
        return;
    }
    let conditional = format!("cfg_attr(true, {AVX2})");
    let cases: [(&[&str], _); 10] = [
        (&[POPCNT, r#"shim("llvm.ctpop.i32", features = "neon")"#], "{ x }"),
        (&[POPCNT, GENERIC], "{ x }"),
        // aarch64 has a feature of this name too.
        (&[POPCNT, r#"shim("llvm.ctpop.i32", features = "aes")"#], "{ x }"),
        (&[&conditional, POPCNT], "{ x }"),
        (&[r#"shim("llvm.hexagon.A2.abs")"#, &conditional, POPCNT], "{ x }"),
        (&[&conditional, POPCNT], ";"),
        (&[r#"shim("llvm.bswap.i32", allow(unsupported_call))"#, GENERIC], "{ x }"),
        (&[GENERIC, r#"shim("llvm.bswap.i32", allow(shadowed_attribute))"#], "{ x }"),
        (&[r#"shim("llvm.bswap.i32", allow(shadowed_attribute))"#, GENERIC], ";"),
        (&[POPCNT, r#"shim(ir = include_str!("only-on-arm.ll"))"#], "{ x }"),
    ];
    for (attributes, body) in cases {
        assert_eq!(warnings(attributes, body), [], "{attributes:?}");
    }
}
