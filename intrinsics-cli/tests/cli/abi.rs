//! The ABI string, which rustc 1.100 renamed.

use crate::sandbox::{Sandbox, X86_64};

const OLD: &str = "--rustc-version 1.99";
const NEW: &str = "--rustc-version 1.100";

fn block(abi: &str, name: &str) -> String {
    format!("unsafe extern {abi:?} {{ #[link_name = \"llvm.{name}\"] fn {name}(); }}\n")
}

fn holding(text: &str) -> Sandbox {
    Sandbox::new(&[("lib.rs", text)])
}

#[test]
fn a_crate_gets_one_finding_and_is_fixed_both_ways() {
    let root = |gates: &str, abi| format!("#![feature({gates})]\nmod m;\n{}", block(abi, "trap"));
    let (old, new) = (
        root("abi_unadjusted, link_llvm_intrinsics", "unadjusted"),
        root("link_llvm_intrinsics", "llvm-intrinsic"),
    );
    let made =
        |abi: &str| format!("macro_rules! m {{ () => {{ {} }} }} m!();", block(abi, "debugtrap"));
    let sandbox = Sandbox::new(&[("lib.rs", &old), ("m.rs", &made("unadjusted"))]);
    sandbox.run(&format!("check lib.rs {OLD}")).expect(0, "0 errors");
    let run = sandbox.run(&format!("check lib.rs {NEW} {X86_64}"));
    insta::assert_snapshot!(run.stderr);
    for (version, root, abi) in [(NEW, new, "llvm-intrinsic"), (OLD, old, "unadjusted")] {
        sandbox.run(&format!("check lib.rs {version}")).expect(1, ": 1 error,");
        sandbox.run(&format!("check lib.rs --fix {version}")).expect(0, "0 errors");
        assert_eq!((sandbox.read("lib.rs"), sandbox.read("m.rs")), (root, made(abi)));
    }
}

#[test]
fn the_gate_goes_however_it_is_written() {
    for (before, after) in [
        ("#![feature(abi_unadjusted)]\r\n#![no_std]\r\n", "#![no_std]\r\n"),
        ("//! Docs\n#![feature(a, abi_unadjusted,)]\n", "//! Docs\n#![feature(a,)]\n"),
        (
            "#![feature(\n    a,\n    abi_unadjusted,\n    b\n)]\n",
            "#![feature(\n    a,\n    b\n)]\n",
        ),
        ("#![cfg_attr(nightly, feature(abi_unadjusted))]\n", ""),
        (
            "#![cfg_attr(nightly, no_std, feature(abi_unadjusted))]\n",
            "#![cfg_attr(nightly, no_std)]\n",
        ),
    ] {
        let sandbox = holding(&(before.to_owned() + &block("unadjusted", "trap")));
        sandbox.run(&format!("check lib.rs --fix {NEW}")).expect(0, "0 errors");
        assert_eq!(sandbox.read("lib.rs"), after.to_owned() + &block("llvm-intrinsic", "trap"));
    }
    let alone = holding(&format!("#![feature(abi_unadjusted)]\n{}", block("C", "trap")));
    alone.run(&format!("check lib.rs {NEW}")).expect(1, "has no feature `abi_unadjusted`");
}

#[test]
fn a_crate_that_picks_the_abi_is_fine() {
    let (old, new) = (block("unadjusted", "trap"), block("llvm-intrinsic", "trap"));
    let gate = "#![cfg_attr(old, feature(abi_unadjusted))]";
    for text in [
        format!("{gate} #[cfg(old)] {old} #[cfg(not(old))] {new}"),
        format!(
            "{gate} #[cfg(feature = \"a\")] mod a {{ {old} }} #[cfg(not(feature = \"a\"))] mod b {{ {new} }}"
        ),
        format!("{gate} #[rustversion::before(1.100)] {old} #[rustversion::since(1.100)] {new}"),
        format!("{gate} #[llvm_intrinsic] {old}"),
        format!("{gate} #[llvm_intrinsic] {new}"),
    ] {
        for version in [OLD, NEW] {
            holding(&text).run(&format!("check lib.rs {version}")).expect(0, "0 errors");
        }
    }
    // These conditions leave a build that has only the old string.
    for (text, flags) in [
        (format!("#[cfg(nightly)] {old}"), ""),
        (format!("#[cfg(unix)] {old} #[cfg(windows)] {new}"), X86_64),
        (format!("#[cfg(old)] {old} #[cfg(not(old))] {new}"), "--cfg old"),
        (format!("mod a {{ {old} }} mod b {{ {new} }}"), ""),
    ] {
        holding(&text).run(&format!("check lib.rs {NEW} {flags}")).expect(1, "wrong_abi");
    }
}

#[test]
fn what_is_printed_follows_the_rustc() {
    let sandbox = holding(
        "unsafe extern \"C\" { #[link_name = \"llvm.fabs.v8f32\"] fn f(_: core::arch::x86_64::__m256) -> core::arch::x86_64::__m256; }
         unsafe fn g(x: &core::arch::x86_64::__m256) { f(*x); }",
    );
    for command in ["decl llvm.trap", "show llvm.trap", &format!("check lib.rs {X86_64}")] {
        let [old, new] = [OLD, NEW].map(|version| {
            let run = sandbox.run(&format!("{command} {version}"));
            run.stdout + &run.stderr
        });
        assert!(old.contains("extern \"unadjusted\"") && !old.contains("llvm-intrinsic"), "{old}");
        assert!(new.contains("extern \"llvm-intrinsic\"") && !new.contains("unadjusted"), "{new}");
    }
}
