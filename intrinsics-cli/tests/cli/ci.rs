//! What a run on a CI service needs.

use crate::sandbox::{Run, Sandbox, X86_64, block};

const ROOT: &str = r#"#[link_name = "llvm.sqrt.f32"] fn sqrt(x: i32) -> f32;"#;
const ONES: &str = r#"#[link_name = "llvm.ctpop"] fn ones(x: u8) -> u8;"#;

#[test]
fn a_fresh_checkout_is_told_of_out_dir() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "package.name = 'a'"),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));"#),
    ]);
    let run =
        Run::of(sandbox.command("check").env_remove("OUT_DIR").env_remove("CARGO_TARGET_DIR"));
    run.expect(0, "run `cargo check` first, or have `--build` check");
}

#[test]
fn an_allowed_lint_keeps_its_baseline_entries() {
    let sandbox = Sandbox::declaring(&format!("{ROOT}\n{ONES}"));
    sandbox.run("check lib.rs --write-baseline known.json").expect(0, "Wrote");
    let known = sandbox.read("known.json");
    for flags in ["-A noncanonical_name", "-A signature_mismatch", "-A warnings"] {
        let run = sandbox.run(&format!("check lib.rs --baseline known.json {flags}"));
        run.expect(0, "1 in the baseline");
        assert!(!run.stderr.contains("no longer"), "{}", run.stderr);
        sandbox
            .run(&format!("check lib.rs --write-baseline known.json {flags}"))
            .expect(0, "Wrote");
        assert_eq!(sandbox.read("known.json"), known);
    }
    sandbox.write("lib.rs", block(ONES));
    sandbox.run("check lib.rs --baseline known.json -A noncanonical_name").expect(0, "no longer");
}

fn on_github(sandbox: &Sandbox, summary: &str) -> Run {
    let mut check = sandbox.command(&format!("check lib.rs {X86_64} --message-format github"));
    Run::of(check.env("GITHUB_STEP_SUMMARY", summary))
}

#[test]
fn a_job_summary_has_every_finding() {
    let odd = r#"#[link_name = "llvm.a|b<img>[x](y)\n#"] fn odd();"#;
    let sandbox = Sandbox::declaring(&format!("{ONES}\n{ROOT}\n{odd}"));
    sandbox.write("summary.md", "From an earlier command.\n");
    let run = on_github(&sandbox, "summary.md");
    assert!(
        run.stdout.lines().zip(2..).all(|(it, line)| it.contains(&format!("::lib.rs:{line}: ")))
    );
    insta::assert_snapshot!(sandbox.read("summary.md"));

    sandbox.write("summary.md", " ".repeat(999_400));
    on_github(&sandbox, "summary.md").expect(1, "2 errors");
    let cut = sandbox.read("summary.md");
    assert!(cut.len() < 1 << 20 && cut.ends_with(" lines.\n"), "{}", cut.trim());
    on_github(&sandbox, "no/such.md").expect(1, "could not write the job summary");
}

#[test]
fn a_missing_rustc_gets_a_hint_that_works() {
    let sandbox = Sandbox::declaring(ONES);
    let run = |flags: &str| {
        Run::of(
            sandbox.unpinned(&format!("check lib.rs {flags}")).env("PATH", "").env_remove("RUSTC"),
        )
    };
    for flags in ["", "--llvm 22"] {
        run(flags).expect(2, "pass `--rustc-version`");
    }
    run("--rustc-version 1.95").expect(0, "1 warning");
}

#[test]
fn a_job_summary_links_no_name_and_no_address() {
    let sandbox = Sandbox::declaring(
        r#"#[link_name = "llvm. @team https://a.example www.b.example"] fn f();"#,
    );
    on_github(&sandbox, "summary.md");
    let page = sandbox.read("summary.md");
    assert!(page.replace("<!-- -->", "").contains("@team https://a.example www.b"), "{page}");
    assert!(!["@team", "://", "www."].iter().any(|it| page.contains(it)), "{page}");
}

#[test]
fn a_path_does_not_reorder_its_line() {
    let sandbox = Sandbox::new(&[("a\u{202e}b.rs", &block(ROOT))]);
    for format in ["human", "short", "github"] {
        let run = sandbox.run(&format!("check a\u{202e}b.rs -v --message-format {format}"));
        let printed = run.stdout + &run.stderr;
        assert!(printed.contains("a\\u{202e}b.rs") && !printed.contains('\u{202e}'), "{printed}");
    }
}
