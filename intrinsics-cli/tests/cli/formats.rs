//! The output formats.

use std::process::Stdio;

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox, X86_64, block};

const MIXED: &str = r#"
    #[link_name = "llvm.sqrt.f32"]
    fn sqrt(x: i32) -> f32;
    #[link_name = "llvm.x86.rdtsc"]
    fn cycles() -> u64;
    #[link_name = "llvm.ctpop"]
    fn ones(x: u8) -> u8;
"#;

#[test]
fn short() {
    assert_cmd_snapshot!(Sandbox::declaring(MIXED).command("check lib.rs --message-format short"));
}

#[test]
fn list() {
    assert_cmd_snapshot!(Sandbox::declaring(MIXED).command("list lib.rs"));
}

#[test]
fn list_as_json() {
    let arguments = format!("list lib.rs {X86_64} --message-format json --llvm 21 --llvm 22");
    assert_cmd_snapshot!(Sandbox::declaring(MIXED).command(&arguments));
}

#[test]
fn json_is_cargos() {
    let sandbox = Sandbox::declaring(MIXED);
    let run = sandbox.run(&format!("check lib.rs {X86_64} --message-format json"));
    let messages = cargo_metadata::Message::parse_stream(run.stdout.as_bytes());
    let is_diagnostic = |it| matches!(it, Ok(cargo_metadata::Message::CompilerMessage(_)));
    assert_eq!(messages.map(is_diagnostic).collect::<Vec<_>>(), [true, true]);
    let mut first = run.json().remove(0);
    first["target"]["src_path"] = "[root]".into();
    insta::assert_snapshot!(serde_json::to_string_pretty(&first).unwrap());
}

#[test]
fn sarif() {
    let sandbox = Sandbox::new(&[("caf\u{e9} #1/lib.rs", &block(MIXED))]);
    let mut command = sandbox.command(&format!("check {X86_64} --message-format sarif"));
    insta::with_settings!({filters => vec![(r#"(?s)"rules": \[.*?\n {10}\]"#, r#""rules": "[each lint]""#)]}, {
        assert_cmd_snapshot!(command.arg("caf\u{e9} #1/lib.rs"));
    });
}

#[test]
fn github() {
    let hostile = r#"#[link_name = "llvm.100%\n::error::"] fn f();"#;
    let sandbox = Sandbox::new(&[("a,b/lib.rs", &block(&format!("{MIXED}{hostile}")))]);
    let mut command = sandbox.command(&format!("check lib.rs {X86_64} --message-format github"));
    let run = Run::of(
        command.current_dir(sandbox.path().join("a,b")).env("GITHUB_WORKSPACE", sandbox.path()),
    );
    assert_eq!(run.stdout.matches("file=a%2Cb/lib.rs,").count(), run.stdout.lines().count());
    assert_cmd_snapshot!(
        sandbox.command(&format!("check a,b/lib.rs {X86_64} --message-format github"))
    );
}

#[test]
fn a_name_stays_text() {
    let sandbox = Sandbox::declaring(r#"#[link_name = "llvm.\"\n\u{1b}[31m"] fn f();"#);
    let rows = sandbox.run("list lib.rs --message-format json").json();
    assert_eq!(rows[0]["link_name"], "llvm.\"\n\u{1b}[31m");
    for arguments in ["list lib.rs -q", "check lib.rs -q --message-format short"] {
        let run = sandbox.run(arguments);
        let printed = run.stdout + &run.stderr;
        assert_eq!((printed.lines().count(), printed.contains('\u{1b}')), (1, false), "{printed}");
    }
}

#[test]
fn colour_only_when_asked_or_on_a_terminal() {
    let sandbox = Sandbox::declaring(MIXED);
    assert!(!sandbox.run("check lib.rs").stderr.contains('\u{1b}'));
    assert!(sandbox.run("check lib.rs --color always").stderr.contains('\u{1b}'));
}

#[test]
fn threads_do_not_change_the_output() {
    let sandbox = Sandbox::declaring(&MIXED.repeat(50));
    let output = |jobs| sandbox.run(&format!("check lib.rs --message-format json -j{jobs}")).stdout;
    assert_eq!(output(1), output(4));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::declaring(MIXED);
    for arguments in [
        "list lib.rs",
        "search x86",
        "show sqrt",
        "decl sqrt",
        "diff 21 22",
        "explain",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(sandbox.unpinned(arguments).arg("-q").stdout(Stdio::from(writer)));
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_stays_text() {
    let folder = "a\n::error::\u{1b}[31m";
    let source = block(
        r#"#[link_name = "llvm.ctlz.\n::error::\u{1b}[31m"] fn zeros(x: u8, poison: bool) -> u8;
        #[link_name = "llvm.ctpop"] fn ones(x: u8) -> u8;
        #[link_name = "llvm.nvvm.bar.sync"] fn sync(x: u32);"#,
    ) + "unsafe fn f(b: bool) { zeros(1, b); } #[cfg(unix)] mod missing; mod broken;";
    let sandbox = Sandbox::new(&[]);
    sandbox.write(&format!("{folder}/lib.rs"), format!("// @generated\n{source}"));
    let run = |arguments: &str| {
        let mut command = sandbox.command(&format!("{arguments} --color always"));
        let run = Run::of(
            command.arg(format!("{folder}/lib.rs")).env("GITHUB_STEP_SUMMARY", "summary.md"),
        );
        let text = run.stdout.clone() + &run.stderr;
        assert!(text.contains("::error::") || arguments.contains("sarif"), "{arguments}: {text}");
        let is_forged = text.lines().any(|line| line.trim_start().starts_with("::error::"));
        assert!(
            !is_forged && !text.contains("\u{1b}[31m/") && !text.contains("::\u{1b}[31m"),
            "{arguments}: {text}"
        );
        run
    };
    run("check");
    sandbox.write(&format!("{folder}/broken.rs"), "fn f() {");
    run("check");
    sandbox.write(&format!("{folder}/broken.rs"), "");
    for format in ["human", "short", "sarif", "github"] {
        run(&format!("check -v --message-format {format}"));
    }
    let lines = run("check --message-format json").json();
    assert_eq!(lines[0]["message"]["spans"][0]["file_name"], format!("{folder}/lib.rs"));
    assert!(!sandbox.read("summary.md").contains(['\u{1b}', '\r']));
    for arguments in ["list", "diff 20 22", "check --fix"] {
        run(arguments);
    }
}
