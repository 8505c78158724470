//! Runs the examples in the README and in `docs/`.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{GATES, PRODUCTS, REPOSITORY, Source, has_library, succeed};

/// The code blocks in this language, of which there is at least one.
fn blocks(language: &str) -> Vec<String> {
    let root = Path::new(REPOSITORY);
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let text: String =
        pages.chain([root.join("README.md")]).map(|it| fs::read_to_string(it).unwrap()).collect();
    let fenced = text.split("```").skip(1).step_by(2);
    let found = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let found: Vec<_> = found.map(str::to_owned).collect();
    assert!(!found.is_empty(), "no block of {language}");
    found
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
    let scripts = [blocks("sh"), blocks("yaml")].concat().concat();
    let lines =
        scripts.lines().map(|line| line.trim_start_matches([' ', '-']).trim_start_matches("run: "));
    let lines = lines.filter(|line| {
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
fn the_readme_shows_what_is_printed() {
    let check =
        |arguments| shell(REPOSITORY.as_ref(), &format!("cargo intrinsics check {arguments}"));
    let printed =
        check("examples/faulty --target riscv64gc-unknown-linux-gnu").output().unwrap().stderr;
    let printed = String::from_utf8(printed).unwrap();
    let shown = blocks("text").into_iter().find(|block| block.starts_with("error[")).unwrap();
    assert!(printed.contains(&shown), "{printed}");
    succeed(&mut check("examples/outdated"));
}
