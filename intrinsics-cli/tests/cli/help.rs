//! `--help` and completions.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox};

#[test]
fn overview() {
    assert_cmd_snapshot!(Sandbox::new(&[]).unpinned("--help"));
}

/// Each command's name, with its help.
fn helps(sandbox: &Sandbox) -> Vec<(String, String)> {
    let printed = |arguments: &str| Run::of(&mut sandbox.unpinned(arguments)).stdout;
    let overview = printed("--help");
    let rows = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = rows.map_while(|line| line.split_whitespace().next().filter(|it| *it != "help"));
    names.map(|name| (name.to_owned(), printed(&format!("{name} -h")))).collect()
}

#[test]
fn each_command() {
    for (command, help) in helps(&Sandbox::new(&[])) {
        insta::assert_snapshot!(command, help);
    }
}

#[test]
fn a_flag_can_be_repeated_if_and_only_if_its_help_says_so() {
    let sandbox = Sandbox::declaring("");
    let repeated = [
        ("--target", "--target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu"),
        ("--llvm", "--llvm 21 --llvm 22"),
    ];
    let mut tried = 0;
    for (command, help) in helps(&sandbox) {
        let operands = match &*command {
            "check" | "list" => "lib.rs",
            "diff" => "21 22",
            "prepare" | "inspect" => "",
            _ => "llvm.sqrt.f32",
        };
        for (flag, twice) in repeated {
            let is_its_row = |line: &&str| line.trim_start().starts_with(&format!("{flag} "));
            let Some(row) = help.lines().find(is_its_row) else { continue };
            let said =
                Run::of(&mut sandbox.unpinned(&format!("{command} {operands} {twice}"))).stderr;
            let is_refused = said.contains("multiple times") || said.contains("only one");
            assert_eq!(row.contains("(repeatable)"), !is_refused, "{command} {flag}: {said}");
            tried += 1;
        }
    }
    assert_eq!(tried, 15);
}

#[test]
fn only_a_command_that_takes_ir_offers_to() {
    let sandbox = Sandbox::new(&[("empty.ll", "target triple = \"x86_64-unknown-linux-gnu\"\n")]);
    let takes_paths = |(_, help): &(String, String)| help.contains("[PATH]");
    for (command, help) in helps(&sandbox).into_iter().filter(takes_paths) {
        let majors = if command == "diff" { "21 22" } else { "" };
        let run = Run::of(&mut sandbox.unpinned(&format!("{command} {majors} empty.ll")));
        assert_eq!(help.contains(".ll "), run.status == Some(0), "{command}: {}", run.stderr);
    }
}

#[test]
fn every_command_has_examples_that_parse() {
    let sandbox = Sandbox::new(&[]);
    for (_, help) in helps(&sandbox) {
        let help = help.replace("\\\n", "");
        let examples: Vec<_> =
            help.lines().filter_map(|it| it.strip_prefix("  cargo intrinsics ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let run = Run::of(&mut sandbox.unpinned(example.split(" > ").next().unwrap()));
            assert!(!run.stderr.contains("--help"), "{example}: {}", run.stderr);
        }
    }
}

#[test]
fn completions() {
    let sandbox = Sandbox::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Run::of(&mut sandbox.unpinned(&format!("completions {shell}"))).stdout;
        assert!(
            script.contains("cargo-intrinsics") && script.contains("write-baseline"),
            "{shell}"
        );
    }
}
