//! Runs the examples in the README and in `docs/`.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{GATES, PRODUCTS, REPOSITORY, Source, has_library, succeed};

const TUTORIAL: &str = "docs/tutorial.md";

/// The language and the text of each code block in a page.
fn blocks_of(page: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(Path::new(REPOSITORY).join(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(language, code)| (language.to_owned(), code.to_owned())).collect()
}

/// The README and the pages of the manual, but for the tutorial, which has a test of its own.
fn pages() -> impl Iterator<Item = PathBuf> {
    let manual = Path::new(REPOSITORY).join("docs").read_dir().unwrap();
    let manual = manual.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with(TUTORIAL));
    let readmes = ["README.md", "intrinsics-core/README.md", "intrinsics-check/README.md"];
    manual.chain(readmes.map(PathBuf::from))
}

/// The code blocks in this language, of which there is at least one.
fn blocks(language: &str) -> Vec<String> {
    let found = pages().flat_map(|page| blocks_of(&page)).filter(|(it, _)| it == language);
    let found = Vec::from_iter(found.map(|(_, code)| code));
    assert!(!found.is_empty(), "no block of {language}");
    found
}

/// Runs the first line of a `console` block, which must print each paragraph of the rest.
fn assert_prints(folder: &Path, block: &str) {
    let (line, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    let printed = shell(folder, line).env_remove("CARGO_TARGET_DIR").output().unwrap().stderr;
    let printed = String::from_utf8(printed).unwrap();
    // The counts in the last line depend on the compiler.
    let is_pinned = succeed(Command::new("rustc").arg("-V")).stdout.starts_with(b"rustc 1.95.");
    let shown = if is_pinned { shown } else { shown.split("     Checked ").next().unwrap() };
    for paragraph in shown.split("\n\n") {
        assert!(printed.contains(paragraph), "{line}\n{printed}");
    }
}

/// A shell in which cargo finds the command.
fn shell(folder: &Path, line: &str) -> Command {
    let path = format!(
        "{}:{}",
        PRODUCTS.command.parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("sh");
    shell.current_dir(folder).env("PATH", path).args(["-c", line]);
    shell
}

#[test]
fn the_rust_compiles() {
    for block in blocks("rust") {
        let is_nightly = block.contains("extern \"");
        if is_nightly || has_library() {
            let source = Source::new(&format!("{} {block}", if is_nightly { GATES } else { "" }));
            let mut rustc = if is_nightly { source.rustc() } else { source.stable_rustc() };
            succeed(rustc.args(&PRODUCTS.libraries).args(["--crate-type=lib", "--emit=metadata"]));
        }
    }
}

#[test]
fn the_build_script_is_the_one_that_is_built() {
    let built =
        fs::read_to_string(Path::new(REPOSITORY).join("examples/nvptx-kernel/build.rs")).unwrap();
    assert!(blocks("rust,no_run").iter().all(|block| block.ends_with(&built)));
}

#[test]
fn the_snapshot_test_is_the_one_that_is_run() {
    let run = include_str!("../examples/snapshot-test/tests/intrinsics.rs");
    assert!(blocks("rust,ignore").iter().any(|block| block.ends_with(run)));
}

#[test]
fn the_kernel_from_c_is_that_of_the_example() {
    let (rust, c) = (
        include_str!("../examples/c-kernel/src/lib.rs"),
        include_str!("../examples/c-kernel/src/distance.c"),
    );
    assert!(blocks("rust,ignore").iter().any(|block| rust.contains(block)));
    assert!(blocks("c").iter().all(|block| c.ends_with(block)));
}

#[test]
fn the_commands_run_in_a_package_with_the_configuration() {
    let package = Source::new("");
    let manifest =
        format!("[package]\nname = 'user'\n[lib]\npath = 'lib.rs'\n{}", blocks("toml").concat());
    fs::write(package.path("Cargo.toml"), manifest).unwrap();
    fs::create_dir(package.path("src")).unwrap();
    let scripts = blocks("sh").concat();
    let lines = scripts.lines().filter(|line| {
        line.starts_with("cargo intrinsics") && (!line.contains(" shim ") || has_library())
    });
    let editors = blocks("json").into_iter().filter_map(|block| {
        let value: serde_json::Value = serde_json::from_str(&block).unwrap();
        value["rust-analyzer.check.overrideCommand"][2].as_str().map(str::to_owned)
    });
    // The configuration names targets whose standard libraries need not be installed.
    let ran = lines
        .map(|line| line.replace("--build", "--build --target host-tuple"))
        .chain(editors)
        .map(|line| succeed(&mut shell(&package.path(""), &line)));
    assert!(ran.count() >= 2);
}

#[test]
fn the_examples_print_what_is_shown() {
    for block in blocks("console") {
        let example = block.lines().next().unwrap().rsplit(' ').next().unwrap();
        // A build writes beside the example, so it gets a copy.
        let copy = Source::new("");
        let line = format!("tar -C '{REPOSITORY}' -c {example}/Cargo.toml {example}/src | tar -x");
        succeed(&mut shell(&copy.path(""), &line));
        assert_prints(&copy.path(""), &block);
    }
    let snapshot =
        include_str!("../examples/snapshot-test/tests/snapshots/intrinsics__intrinsics.snap");
    assert!(include_str!("../README.md").contains(snapshot.lines().last().unwrap()));
}

#[test]
fn the_tutorial_runs_to_its_end() {
    let scratch = Source::new("");
    let (package, mut steps) = (scratch.path("loudness"), Vec::new());
    let file = package.join("src/lib.rs");
    for (language, code) in blocks_of(TUTORIAL.as_ref()) {
        match &*language {
            "sh" => _ = succeed(&mut shell(&scratch.path(""), &code)),
            "rust" => fs::write(&file, code).unwrap(),
            "diff" => {
                let side = |other: char| -> String {
                    let lines = code.split_inclusive('\n').filter(|it| !it.starts_with(other));
                    lines.map(|line| &line[1..]).collect()
                };
                let text = fs::read_to_string(&file).unwrap();
                fs::write(&file, text.replace(&side('+'), &side('-'))).unwrap();
            }
            "console" => assert_prints(&package, &code),
            "yaml" => _ = succeed(&mut shell(&package, code.rsplit("run: ").next().unwrap())),
            other => panic!("a block of {other}"),
        }
        steps.push(language);
    }
    assert_eq!(steps.last().unwrap(), "yaml");
}
