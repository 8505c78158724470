//! Which targets a declaration is checked for.

use crate::sandbox::{Sandbox, X86_64, block};

const RDTSC: &str = "#[link_name = \"llvm.x86.rdtsc\"] fn cycles() -> u64;";

fn targets(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let rows = sandbox.run(&format!("list lib.rs --message-format json {flags}")).json();
    let targets = rows.iter().flat_map(|row| row["targets"].as_array().unwrap());
    targets.map(|target| target.as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_intrinsic_is_checked_on_its_own_architectures() {
    let sandbox = Sandbox::declaring(RDTSC);
    assert_eq!(targets(&sandbox, ""), ["i686-unknown-linux-gnu", "x86_64-unknown-linux-gnu"]);
    let on_wasm = sandbox.verdicts("lib.rs --target wasm32-unknown-unknown");
    assert_eq!(on_wasm, ["llvm.x86.rdtsc: wrong_arch"]);
}

#[test]
fn wrong_arch_needs_a_cfg_that_excludes_them_all() {
    let under = |cfg| Sandbox::declaring(&format!("#[cfg({cfg})] {RDTSC}")).verdicts("lib.rs");
    assert_eq!(under("target_arch = \"arm\""), ["llvm.x86.rdtsc: wrong_arch"]);
    assert_eq!(under("target_endian = \"big\""), ["llvm.x86.rdtsc: wrong_arch"]);
    assert_eq!(under("not(target_arch = \"x86\")"), ["llvm.x86.rdtsc: ok"]);
    assert_eq!(under("doc"), [""; 0]);
}

#[test]
fn each_link_name_finds_a_target_that_has_it() {
    let sandbox = Sandbox::declaring(
        r#"#[cfg(target_arch = "x86_64")]
        #[cfg_attr(windows, link_name = "llvm.ctpop.i64")]
        #[cfg_attr(unix, link_name = "llvm.bswap.i64")]
        fn f(x: core::ffi::c_long) -> core::ffi::c_long;"#,
    );
    assert_eq!(
        sandbox.verdicts("lib.rs"),
        ["llvm.ctpop.i64: noncanonical_name", "llvm.bswap.i64: ok"]
    );
}

#[test]
fn an_unknown_option_may_hold_either_way() {
    let source = "#[cfg(target_feature = \"avx\")] type Real = f32;\n\
                  #[cfg(not(target_feature = \"avx\"))] type Real = u32;\n";
    let items = block("#[link_name = \"llvm.sqrt.f32\"] fn f(x: Real) -> f32;");
    let sandbox = Sandbox::new(&[("lib.rs", &format!("{source}{items}"))]);
    let check = |flags| sandbox.run(&format!("check lib.rs {X86_64} {flags}"));
    check("").expect(1, "when `not(target_feature = \"avx\")` holds");
    check("--target-feature -avx,+avx").expect(0, "0 errors");
    check("--target-feature -avx,+avx2").expect(0, "0 errors");
    check("--target-feature +avx --target-feature -avx").expect(1, "1 error");
}

#[test]
fn a_target_where_the_types_do_not_exist_is_left_out() {
    let items = block("#[link_name = \"llvm.sqrt.v4f32\"] fn f(x: __m128) -> __m128;");
    let sandbox = Sandbox::new(&[("lib.rs", &format!("use core::arch::x86_64::__m128;\n{items}"))]);
    assert_eq!(targets(&sandbox, ""), ["x86_64-unknown-linux-gnu"]);
    let on_wasm = sandbox.verdicts("lib.rs --target wasm32-unknown-unknown");
    assert_eq!(on_wasm, ["llvm.sqrt.v4f32: unresolved_declaration"]);
}
