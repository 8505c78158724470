//! `--help` and completions.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox};

#[test]
fn overview() {
    assert_cmd_snapshot!(Sandbox::new(&[]).unpinned("--help"));
}

#[test]
fn every_command_has_examples_that_parse() {
    let sandbox = Sandbox::new(&[]);
    let overview = Run::of(&mut sandbox.unpinned("--help")).stdout;
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands =
        commands.map_while(|line| line.split_whitespace().next().filter(|it| *it != "help"));
    for command in commands {
        let help =
            Run::of(&mut sandbox.unpinned(&format!("{command} --help"))).stdout.replace("\\\n", "");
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
    assert_cmd_snapshot!(sandbox.unpinned("completions --help"));
}
