//! `--baseline` and `--write-baseline`.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Sandbox, X86_64, block};

const ROOT: &str = r#"#[link_name = "llvm.sqrt.f32"] fn sqrt(x: i32) -> f32;"#;
const MIX: &str = r#"#[link_name = "llvm.riscv.aes64im"] fn mix(x: u32) -> u64;"#;
const CHECK: &str = "check --baseline known.json --message-format short";

/// As version 1 was first written. Every later release must read it.
const VERSION_1: &str = r#"{"version": 1, "findings": [
  {"package": "kit", "file": "src/lib.rs", "item": "mix", "lint": "signature_mismatch",
   "source": "llvm.riscv.aes64im:i64(i32)", "count": 1, "llvm": 22,
   "target": "riscv32gc-unknown-linux-gnu"},
  {"package": "kit", "file": "src/lib.rs", "item": "sqrt", "lint": "signature_mismatch",
   "source": "llvm.sqrt.f32:float(i32)", "count": 1, "llvm": 22,
   "target": "aarch64-unknown-linux-gnu"}]}"#;

fn package(source: &str) -> Sandbox {
    let manifest = "package.name = 'kit'";
    Sandbox::new(&[("Cargo.toml", manifest), ("src/lib.rs", source), ("known.json", VERSION_1)])
}

#[test]
fn what_is_written() {
    let sandbox = package(&block(&[ROOT, MIX].concat()));
    assert_cmd_snapshot!(sandbox.command("check --write-baseline new.json"));
    insta::assert_snapshot!(sandbox.read("new.json"));
}

#[test]
fn moved_and_reformatted_lines_stay_accepted() {
    let sandbox =
        package(&format!("\n\n// Moved.\n{}", block(&[MIX, &ROOT.replace(' ', "\n")].concat())));
    sandbox.run(CHECK).expect(0, "0 errors, 0 warnings, 2 in the baseline");
    sandbox.run("check src/lib.rs --baseline known.json").expect(0, "2 in the baseline");
}

#[test]
fn a_new_fault_is_reported() {
    let known = block(&[ROOT, MIX].concat());
    for source in [
        format!("{known} mod twin {{ {} }}", block(ROOT)),
        known.replace("x: i32", "x: i64"),
        known.replace("sqrt.f32", "sin.f32"),
        format!(r#"{known} #[cfg(target_arch = "x86")] type i32 = u8;"#),
    ] {
        package(&source).run(CHECK).expect(1, "1 error,");
    }
}

#[test]
fn entries_that_no_longer_apply() {
    let sandbox = package(&block(ROOT));
    assert_cmd_snapshot!(sandbox.command(CHECK));
    let elsewhere = sandbox.run(&format!("{CHECK} {X86_64}"));
    assert!(!elsewhere.stderr.contains("no longer"), "{}", elsewhere.stderr);
}

#[test]
fn calls_are_accepted_too() {
    let fetch =
        r#"#[link_name = "llvm.prefetch.p0"] fn fetch(p: *const u8, a: i32, b: i32, c: i32);"#;
    let source = block(fetch) + "unsafe fn f(p: *const u8, n: i32) { fetch(p, 0, n, 1); }";
    let sandbox = package(&source);
    sandbox.run("check --write-baseline known.json").expect(0, "1 in the baseline");
    sandbox.write("src/lib.rs", format!("\n{source}"));
    sandbox.run(CHECK).expect(0, "1 in the baseline");
    sandbox.write("src/lib.rs", source.replace("1); }", "1); fetch(p, 0, n, 1); }"));
    sandbox.run(CHECK).expect(1, "1 error,");
    sandbox.write("src/lib.rs", source.replace("p, 0, n", "p, n, 0"));
    sandbox.run(CHECK).expect(1, "1 error,");
}

#[test]
fn a_narrower_run_keeps_what_it_did_not_look_for() {
    let sandbox = package(&block(&[ROOT, MIX].concat()));
    sandbox.write("x/lib.rs", block(ROOT));
    sandbox.write("y/lib.rs", block(ROOT));
    for narrower in [X86_64, "x/lib.rs"] {
        sandbox.run(&format!("check {narrower} --write-baseline known.json")).expect(0, "Wrote");
        sandbox.run(CHECK).expect(0, "2 in the baseline");
    }
    sandbox.run(&format!("{CHECK} x/lib.rs")).expect(0, "1 in the baseline");
    sandbox.run(&format!("{CHECK} y/lib.rs")).expect(1, "0 in the baseline");
    sandbox.write("src/lib.rs", "");
    sandbox.write("x/lib.rs", "");
    sandbox.run(&format!("{CHECK} x/lib.rs")).expect(0, "no longer applies");
    assert!(!sandbox.run(&format!("{CHECK} --llvm 21")).stderr.contains("no longer"));
    sandbox.run("check . x/lib.rs --write-baseline known.json").expect(0, "Wrote");
    assert!(sandbox.read("known.json").contains(r#""findings": []"#));
}

#[test]
fn only_a_baseline_is_replaced() {
    let sandbox = package("// Source.");
    sandbox.run("check --write-baseline src/lib.rs").expect(2, "no baseline");
    assert_eq!(sandbox.read("src/lib.rs"), "// Source.");
}

#[test]
fn a_bad_file_is_named_and_left_alone() {
    let sandbox = package("mod missing;");
    sandbox.run("check --write-baseline known.json").expect(2, "incomplete");
    assert_eq!(sandbox.read("known.json"), VERSION_1);
    for (text, words) in [("{", "`known.json`: EOF"), (r#"{"version": 2}"#, "has version 2")] {
        sandbox.write("known.json", text);
        sandbox.run(CHECK).expect(2, words);
    }
    sandbox.run("check --baseline absent.json").expect(2, "`absent.json`");
}
