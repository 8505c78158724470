//! The same source, as different editors and systems save it.

use crate::sandbox::{Run, Sandbox, X86_64, block};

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

#[test]
fn a_manifest_and_a_baseline_from_a_windows_editor_say_the_same() {
    let manifest = "[package]\nname = 'a'\n\n[package.metadata.intrinsics]\nbackend = 'libnvvm'\n\
                    lints.noncanonical_name = 'deny'\n";
    let source =
        |more: &str| block(&format!("#[link_name = \"llvm.ctpop\"] fn ones(x: u8) -> u8;\n{more}"));
    let run = |save: fn(&str) -> String, manifest: &str| {
        let sandbox = Sandbox::new(&[("Cargo.toml", &save(manifest)), ("src/lib.rs", &source(""))]);
        sandbox.run("check --write-baseline known.json").expect(0, "Wrote");
        let known = sandbox.read("known.json");
        sandbox.write("known.json", save(&known));
        sandbox
            .write("src/lib.rs", source("#[link_name = \"llvm.bswap\"] fn swap(x: u32) -> u32;"));
        let run = sandbox.run("check --baseline known.json");
        run.expect(1, "1 error, 0 warnings, 1 in the baseline");
        sandbox.run("check --write-baseline known.json").expect(0, "Wrote");
        (known, run.stderr, sandbox.read("known.json"))
    };
    // Cargo refuses the second, which is then parsed without it.
    for manifest in [
        manifest.to_owned(),
        format!(
            "{manifest}[dependencies]\nb.workspace = true\n[workspace.dependencies]\nb.path = 'gone'\n"
        ),
    ] {
        let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(run(on_windows, &manifest), run(str::to_owned, &manifest));
    }
}
