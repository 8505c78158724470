//! `decl`, whose output must pass the command and rustc.

use std::process::Command;

use insta_cmd::assert_cmd_snapshot;
use intrinsics_core::{Table, Target, architectures};

use crate::sandbox::{Run, Sandbox};

const NAMES: &str = "llvm.x86.avx512.fpclass.ps.512 sqrt.bf16 llvm.x86.addcarry.64 llvm.umul.fix";

/// What Rust can't name, and has no stand-in for.
const UNREACHABLE: &str = "token|metadata|ppc_fp128|svcount|exnref|wasm.table|addrspace(2)|addrspace(6)|\
    addrspace(8)|addrspace(10)|addrspace(20)|<256 x i1>|<512 x i1>|<1024 x i1>|<2048 x i1>";

#[test]
fn each_form() {
    for form in ["none", "block", "function"] {
        assert_cmd_snapshot!(
            form,
            Sandbox::new(&[]).command(&format!("decl {NAMES} --attribute {form}"))
        );
    }
}

#[test]
fn a_shim_takes_the_form_that_works_or_says_why_not() {
    let sandbox = Sandbox::new(&[]);
    declare(&sandbox, &["llvm.x86.avx512.fpclass.pd.128", "llvm.sqrt.bf16"], "block");
    sandbox.run("check lib.rs").expect(0, "0 errors, 0 warnings");
    sandbox.run("decl llvm.wasm.swizzle --attribute function").expect(0, "can't have one on wasm");
}

#[test]
fn a_name_that_fails_hides_no_other() {
    let run = Sandbox::new(&[]).run("decl llvm.sqtr.f32 llvm.trap llvm.dbg.value");
    run.expect(2, "did you mean");
    run.expect(2, "Rust has no types for");
    assert!(run.stdout.contains("pub fn trap();"));
}

/// Every name of a back end that rustc has.
fn names() -> Vec<&'static str> {
    let is_built_in = |all: &[&str]| all.iter().any(|arch| Target::of_arch(arch).next().is_some());
    let all = Table::nearest(22).intrinsics().map(|it| it.name());
    all.filter(|name| architectures(name).is_none_or(is_built_in)).collect()
}

/// Writes `lib.rs`, and gives the errors on those that it lacks.
fn declare(sandbox: &Sandbox, names: &[&str], form: &str) -> Vec<String> {
    let run = Run::of(sandbox.command(&format!("decl -q --attribute {form}")).args(names));
    sandbox.write("lib.rs", run.stdout);
    run.stderr.lines().filter(|line| line.starts_with("error")).map(str::to_owned).collect()
}

#[track_caller]
fn expect_valid(sandbox: &Sandbox, count: usize) {
    let verdicts = sandbox.verdicts("lib.rs");
    let wrong: Vec<_> =
        verdicts.iter().filter(|it| !it.ends_with(": ok") && !it.ends_with(": bypass")).collect();
    assert_eq!((wrong, verdicts.len()), (Vec::new(), count));
}

#[test]
fn every_reachable_intrinsic_passes() {
    let (sandbox, mut declared) = (Sandbox::new(&[]), 0);
    // Windows takes 32,000 characters of arguments.
    for names in names().chunks(400) {
        let mut refused = declare(&sandbox, names, "none");
        declared += names.len() - refused.len();
        expect_valid(&sandbox, names.len() - refused.len());
        refused.retain(|error| !UNREACHABLE.split('|').any(|it| error.contains(it)));
        assert!(refused.is_empty(), "{refused:#?}");
    }
    println!("{declared} of {} declared", names().len());
}

#[test]
fn a_sample_passes_in_each_form_and_compiles() {
    let (sandbox, names) =
        (Sandbox::new(&[]), fastrand::Rng::with_seed(7).choose_multiple(names(), 400));
    for form in ["function", "block", "none"] {
        let refused = declare(&sandbox, &names, form);
        assert!(refused.len() < names.len() / 4, "{refused:#?}");
        expect_valid(&sandbox, names.len() - refused.len());
    }
    // The ABI string and its gate must be those of the rustc that compiles them.
    let declared = Run::of(sandbox.unpinned("decl -q --llvm 22 --oracle tables").args(&names));
    sandbox.write("lib.rs", declared.stdout);
    let mut rustc = Command::new("rustc");
    rustc.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1");
    Run::of(rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "-Dwarnings"]))
        .expect(0, "");
}
