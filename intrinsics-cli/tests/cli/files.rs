//! The same source, as different editors and systems save it.

use crate::sandbox::{Run, Sandbox, X86_64};

const MANIFEST: &str = "[package]\nname = 'a'\n[package.metadata.intrinsics]\ntypes.Real = 'f32'\n";
const SOURCE: &str =
    "\nextern \"C\" {\n#[link_name = \"llvm.sqrt.f32\"]\nfn sqrt(x: i32) -> Real;\n}\n";

fn findings(folder: &str, manifest: &str, source: &str) -> String {
    let sandbox = Sandbox::new(&[
        (&format!("{folder}/Cargo.toml"), manifest),
        (&format!("{folder}/src/lib.rs"), source),
    ]);
    let run =
        Run::of(sandbox.command(&format!("check {X86_64} --message-format short")).arg(folder));
    run.expect(1, "lib.rs:4:12: error[intrinsics::signature_mismatch]");
    run.stderr.replace(folder, "")
}

#[test]
fn each_form_gives_the_same_findings() {
    let usual = findings("plain", MANIFEST, SOURCE);
    assert_eq!(findings("d\u{e9}j\u{e0} vu", MANIFEST, SOURCE), usual);
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(findings("plain", &as_on_windows(MANIFEST), &as_on_windows(SOURCE)), usual);
    for source in [
        format!("#!/usr/bin/env cargo{SOURCE}"),
        SOURCE.replace(r#""llvm.sqrt.f32""#, r##"r#"llvm.sqrt.f32"#"##),
        SOURCE.replace("llvm.sqrt", r"\x6clvm\u{2e}sqrt"),
        SOURCE.trim_end().to_owned(),
    ] {
        assert_eq!(findings("plain", MANIFEST, &source), usual);
    }
}

#[test]
fn a_very_long_line_is_not_quoted() {
    let source =
        format!("/* {} */ {}", "x".repeat(5000), SOURCE.replace('\n', "").replace("Real", "f32"));
    let run = Sandbox::new(&[("lib.rs", &source)]).run("check lib.rs");
    run.expect(1, "lib.rs:1:5061");
    run.expect(1, "expected `float`, found `i32`");
    assert!(run.stderr.len() < 1000, "{}", run.stderr);
}
