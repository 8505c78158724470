//! A clean check means that rustc compiles the program, on calls in seeded random surroundings.
//!
//! `DIFFERENTIAL_SEED` and `DIFFERENTIAL_PROGRAMS` choose other and more programs.

mod calls;
mod programs;

use std::path::Path;
use std::process::Command;

use self::programs::Program;
use crate::sandbox::{Run, Sandbox};

const MACROS: &str = "use proc_macro::TokenStream;
#[proc_macro] pub fn same(input: TokenStream) -> TokenStream { input }";

/// Whether rustc compiles a file. It verifies the IR, so that a wrong immediate fails on every run.
fn rustc(sandbox: &Sandbox, file: &str, flags: &[&str]) -> bool {
    let mut rustc = Command::new("rustc");
    rustc.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1").env("RUSTC_ICE", "0");
    rustc.args([file, "--edition=2021", "-Awarnings", "-Zverify-llvm-ir", "-L."]);
    let run = Run::of(rustc.args(flags));
    let is_llvms = run.stderr.contains("LLVM") || run.stderr.contains("target feature");
    assert!(is_llvms || !run.stderr.contains("error"), "{}\n{}", sandbox.read(file), run.stderr);
    run.status == Some(0)
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Compiles,
    Fails,
    Unchecked,
    Wrong(String),
}

fn judge(program: &Program, macros: &Path) -> Verdict {
    let sandbox = Sandbox::new(&[]);
    program.files.iter().for_each(|(name, text)| sandbox.write(name, text));
    let macros = format!("-L{}", macros.display());
    let mut flags = vec!["--crate-type=lib", "--emit=obj", &macros, "--extern=macros"];
    if let Some(library) = program.library {
        assert!(rustc(&sandbox, library, &["--crate-type=lib", "--crate-name=sys"]));
        flags.push("--extern=sys");
    }
    let compiles =
        ["-g", "-O"].iter().all(|it| rustc(&sandbox, program.root, &[&flags[..], &[it]].concat()));
    let said = Run::of(&mut sandbox.unpinned("check --target host-tuple -W unchecked_call")).stderr;
    let findings = said.lines().filter(|line| line.contains("[intrinsics::"));
    let (unchecked, faults): (Vec<_>, Vec<_>) =
        findings.partition(|it| it.contains("unchecked_call"));
    match (compiles, &faults[..], &unchecked[..]) {
        (_, [], [_, ..]) => Verdict::Unchecked,
        (true, [], []) if said.contains("; 0 calls unchecked") => Verdict::Compiles,
        (false, [_, ..], _) => Verdict::Fails,
        _ => {
            Verdict::Wrong(format!("compiles: {compiles}\n{}\n{said}", sandbox.read(program.root)))
        }
    }
}

#[test]
fn a_clean_check_means_that_rustc_compiles_the_program() {
    let Some(_) = crate::library::find() else { return };
    let setting =
        |name, default| std::env::var(name).map_or(default, |it: String| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("DIFFERENTIAL_SEED", 1));
    let count = setting("DIFFERENTIAL_PROGRAMS", 40) as usize;
    let shared = Sandbox::new(&[("macros.rs", MACROS)]);
    assert!(rustc(&shared, "macros.rs", &["--crate-type=proc-macro", "--extern=proc_macro"]));
    let calls = calls::draw(count.div_ceil(20), &shared, &mut rng);
    let programs = Vec::from_iter((0..count).map(|_| Program::draw(&calls, &mut rng)));

    let mut verdicts = Vec::new();
    std::thread::scope(|scope| {
        let judge_all =
            |part: &[Program]| Vec::from_iter(part.iter().map(|it| judge(it, shared.path())));
        let halves =
            programs.chunks(count.div_ceil(2)).map(|it| scope.spawn(move || judge_all(it)));
        Vec::from_iter(halves).into_iter().for_each(|it| verdicts.extend(it.join().unwrap()));
    });
    let [compiling, failing, unchecked] = [Verdict::Compiles, Verdict::Fails, Verdict::Unchecked]
        .map(|wanted| verdicts.iter().filter(|it| **it == wanted).count());
    println!("{count} programs: {compiling} compile, {failing} fail, {unchecked} are unchecked");
    let mut wrong = String::new();
    for verdict in verdicts {
        if let Verdict::Wrong(text) = verdict {
            wrong += &text;
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert!(compiling.min(failing) >= count / 10, "too few failures or successes");
    // A small sample strays from the share.
    assert!(unchecked <= count / 5 + 200 / count, "too many are unchecked");
}
