//! Calls of one crate's declarations from another.

use crate::sandbox::{Sandbox, X86_64, block};

const PDEP: &str = "#[link_name = \"llvm.x86.bmi.pdep.32\"] pub fn pdep(a: u32, b: u32) -> u32;";

fn manifest(name: &str, rest: &str) -> String {
    format!("{rest}\n[package]\nname = '{name}'\nedition = '2021'")
}

/// `app` depends on `middle`, which depends on `sys`.
fn workspace(sys: &str, middle: &str, app: &str) -> Sandbox {
    Sandbox::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['app', 'middle', 'sys']\nresolver = '2'"),
        ("sys/Cargo.toml", &manifest("sys", "")),
        ("sys/src/lib.rs", sys),
        ("middle/Cargo.toml", &manifest("middle", "dependencies.sys.path = '../sys'")),
        ("middle/src/lib.rs", middle),
        (
            "app/Cargo.toml",
            &manifest("app", "dependencies.via = { path = '../middle', package = 'middle' }"),
        ),
        ("app/src/main.rs", app),
    ])
}

#[test]
fn a_call_has_the_features_of_its_own_crate() {
    let call = "unsafe fn f(a: u32) -> u32 { via::deposit(a, a) }";
    let sandbox = workspace(&block(PDEP), "pub use sys::pdep as deposit;", call);
    for selection in ["--workspace", "-p app"] {
        let run = sandbox.run(&format!("check {selection} {X86_64}"));
        run.expect(0, "app/src/main.rs:1:35".replace('/', std::path::MAIN_SEPARATOR_STR).as_str());
        run.expect(0, "1 declaration and 1 call on 1 target against LLVM 22: 0 errors, 1 warning");
    }
    sandbox.write("app/src/main.rs", format!("#[target_feature(enable = \"bmi2\")] {call}"));
    sandbox
        .run(&format!("check --workspace {X86_64}"))
        .expect(0, "0 warnings, 0 unresolved; 0 calls");
}

#[test]
fn a_function_of_the_same_name_is_no_declaration() {
    let wrapper = "#[target_feature(enable = \"bmi2\")] pub unsafe fn pdep(a: u32) -> u32 { sys::pdep(a, a) }";
    let sandbox = workspace(&block(PDEP), wrapper, "unsafe fn f(a: u32) -> u32 { via::pdep(a) }");
    let run = sandbox.run(&format!("check --workspace {X86_64}"));
    run.expect(
        0,
        "and 1 call on 1 target against LLVM 22: 0 errors, 0 warnings, 0 unresolved; 0 calls",
    );
}

#[test]
fn an_exported_macro_is_unchecked_until_a_crate_expands_it() {
    let sys = block(PDEP)
        + "#[macro_export] macro_rules! deposit { ($a:expr) => { $crate::pdep($a, $a) } }";
    let sandbox = workspace(&sys, "pub use sys::deposit;", "fn main() {}");
    let check = || sandbox.run(&format!("check --workspace {X86_64}"));
    check().expect(0, "0 warnings, 0 unresolved; 1 call unchecked");
    sandbox.write("app/src/main.rs", "unsafe fn f(a: u32) -> u32 { via::deposit!(a) }");
    check().expect(0, "1 warning, 0 unresolved; 0 calls unchecked");
}

#[test]
fn a_wrong_declaration_is_reported_with_its_caller_though_its_crate_is_not_selected() {
    let wrong = block(&PDEP.replace("-> u32", "-> u64"));
    let sandbox = workspace(&wrong, "pub use sys::*;", "unsafe fn f() { via::pdep(1, 2); }");
    sandbox.run(&format!("check -p app {X86_64}")).expect(1, "signature_mismatch");
    sandbox.run(&format!("check --workspace {X86_64}")).expect(1, ": 1 error,");
}

#[test]
fn a_local_procedural_macro_may_write_a_call_or_a_declaration() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &manifest("user", "dependencies.tool.path = 'tool'")),
        ("tool/Cargo.toml", &manifest("tool", "lib.proc-macro = true")),
    ]);
    let item = "use tool::Fast as Quick; #[derive(Clone, Quick)] struct S;";
    for (own, in_macro, expected) in [
        ("".to_owned(), "", "nothing, as no declaration"),
        ("".to_owned(), "\"llvm.x86.rdtsc\"", "1 call unchecked"),
        (block(PDEP), "", "1 call unchecked"),
    ] {
        sandbox.write(
            "tool/src/lib.rs",
            format!("#[proc_macro_derive(Fast)] pub fn f() {{ {in_macro} }}"),
        );
        sandbox.write("src/lib.rs", own + item);
        sandbox.run(&format!("check {X86_64}")).expect(0, expected);
    }
}

#[test]
fn a_dependency_may_be_named_core() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &manifest("user", "dependencies.core.path = 'core'")),
        ("src/lib.rs", &block(&PDEP.replace("a: u32", "a: core::ffi::c_int"))),
        ("core/Cargo.toml", &manifest("core", "")),
        ("core/src/lib.rs", "pub mod ffi { pub type c_int = i64; }"),
    ]);
    sandbox.run(&format!("check {X86_64}")).expect(1, "signature_mismatch");
}

#[test]
fn a_patch_makes_a_dependency_local() {
    let user = manifest("user", "dependencies.sys = '0.1'\nworkspace = {}");
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", "unsafe fn f(a: u32) -> u32 { sys::pdep(a, a) }"),
        ("sys/Cargo.toml", &(manifest("sys", "") + "\nversion = '0.1.0'")),
        ("sys/src/lib.rs", &block(PDEP)),
    ]);
    let patch = "patch.crates-io.sys.path = 'sys'\n";
    for (in_manifest, in_configuration) in [(patch, ""), ("", patch)] {
        sandbox.write("Cargo.toml", format!("{in_manifest}{user}"));
        sandbox.write(".cargo/config.toml", in_configuration);
        sandbox.run(&format!("check --offline {X86_64}")).expect(0, "missing_feature");
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn what_runs_on_the_host_lacks_the_flags_of_a_named_target() {
    let call = "pub unsafe fn f(a: u32) -> u32 { pdep(a, a) }";
    let sandbox = Sandbox::new(&[
        (".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+bmi2']"),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", ""),
    ]);
    let clean = "1 call on 1 target against LLVM 22: 0 errors, 0 warnings, 0 unresolved; 0 calls";
    let warned = "1 call on 1 target against LLVM 22: 0 errors, 1 warning, 0 unresolved; 0 calls";
    for (table, kind, attribute, expected) in [
        ("dependencies", "", "", clean),
        ("dependencies", "lib.proc-macro = true", "", warned),
        ("build-dependencies", "", "", warned),
        ("build-dependencies", "", "#[cfg(feature = \"fast\")]", "1 call unchecked"),
    ] {
        let rest = format!("{table}.sys.path = 'sys'\nworkspace = {{}}");
        sandbox.write("Cargo.toml", manifest("user", &rest));
        sandbox.write("sys/Cargo.toml", manifest("sys", kind));
        sandbox.write("sys/src/lib.rs", block(PDEP) + attribute + call);
        let run = sandbox.run(&format!("check --workspace {X86_64}"));
        run.expect(0, expected);
    }
}
