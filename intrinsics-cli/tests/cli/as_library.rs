//! `intrinsics_check::Check` against the command.

use std::path::Path;

use intrinsics_check::{Check, Level, Lint, OracleKind, RustcVersion};
use intrinsics_core::{Checker, Table, Target};
use serde_json::json;

use crate::sandbox::{Run, Sandbox, command_in};

fn pinned(path: impl AsRef<Path>) -> Check {
    Check::new(path.as_ref())
        .llvm(22)
        .rustc_version(RustcVersion::new(1, 95))
        .oracle(OracleKind::Tables)
}

#[test]
fn it_gives_the_commands_findings_on_every_example() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("examples");
    let mut findings = 0;
    for example in examples.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let (report, run) =
            (pinned(&example).run().unwrap(), Run::of(&mut command_in(&example, "check")));
        let printed = run
            .stderr
            .lines()
            .filter(|line| !line.contains("     Fixable ") && !line.contains("     Note "));
        let printed = Vec::from_iter(printed).join("\n").replace("     Checked", "Checked");
        assert_eq!(report.to_string(), printed.replace("src\\", "src/"), "{}", example.display());
        assert_eq!(report.has_errors(), run.status != Some(0));
        findings += report.findings().len();
    }
    assert!(findings > 0);
}

#[test]
fn a_finding_has_its_place_and_its_fix() {
    let sandbox = Sandbox::declaring("#[link_name = \"llvm.bswap.i32\"] fn swap(x: u64) -> u64;");
    let check = pinned(sandbox.path().join("lib.rs")).target("x86_64-unknown-linux-gnu");
    let report = check.run().unwrap();
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!((finding.lint(), finding.level()), (Lint::NoncanonicalName, Level::Warn));
    assert_eq!((finding.file(), finding.line(), finding.column()), (Path::new("lib.rs"), 2, 19));
    let [edit] = finding.fix().unwrap().edits() else { panic!("{report}") };
    assert_eq!(
        (&sandbox.read("lib.rs")[edit.range()], edit.replacement()),
        ("\"llvm.bswap.i32\"", "\"llvm.bswap.i64\"")
    );
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());

    assert!(check.clone().deny("warnings").run().unwrap().has_errors());
    assert!(
        check
            .clone()
            .deny("warnings")
            .allow(Lint::NoncanonicalName)
            .run()
            .unwrap()
            .findings()
            .is_empty()
    );
    assert!(check.fix(true).run().unwrap().findings().is_empty());
    assert!(sandbox.read("lib.rs").contains("llvm.bswap.i64"));
}

#[test]
fn what_could_not_be_read_is_no_pass() {
    let sandbox = Sandbox::new(&[("lib.rs", "fn f() {")]);
    let check = pinned(sandbox.path().join("lib.rs"));
    let report = check.run().unwrap();
    assert!(report.has_errors() && report.failures()[0].starts_with("lib.rs:1:8"), "{report}");
    assert_eq!(report.summary(), "Checked nothing");
    for (wrong, cause) in [
        (check.clone().deny("everything"), "`everything`: no such lint"),
        (check.clone().target_feature("avx2"), "write `+avx2`"),
        (check.clone().cfg("a b"), "`a b`: expected NAME"),
        (check.clone().exclude("a"), "needs `--workspace`"),
        (check.path("missing.rs"), "missing.rs"),
    ] {
        let error = wrong.run().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// This test's own `main` can't be the worker.
#[test]
fn it_asks_a_real_llvm() {
    let Some(library) = crate::library::find() else { return };
    let sandbox = Sandbox::declaring("#[link_name = \"llvm.sqrt.f32\"] fn root(x: i32) -> f32;");
    let check =
        Check::new(sandbox.path().join("lib.rs")).oracle(OracleKind::Live).llvm_lib(library);
    let report = check.allow(Lint::WrongAbi).run().unwrap();
    assert_eq!(
        Vec::from_iter(report.findings().iter().map(|it| it.lint())),
        [Lint::SignatureMismatch]
    );
}

#[test]
fn cores_report_prints_and_serialises() {
    let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    let report = checker.check_lowered("llvm.x86.rdtsc", &"i32 ()".parse().unwrap(), &target);
    insta::assert_snapshot!(report);
    let value = serde_json::to_value(&report).unwrap();
    assert_eq!(value["verdict"], json!({"name": "signature_mismatch", "fitting": "i64 ()"}));
    assert_eq!(value["findings"][0]["labels"], json!([["result", "expected `i64`, found `i32`"]]));
}
