//! Loads small projects that are written to temporary folders.

use std::path::Path;

use intrinsics_source::Edition;
use tempfile::TempDir;

use super::package::Workspace;
use super::{Crate, CrateKind, Project, cargo, members};
use crate::options::Selection;
use crate::session::Session;

const ROOT: &str = r#"
[workspace]
members = ["crates/*"]
exclude = ["crates/apart"]
package = { edition = "2021", version = "1.2.3" }
dependencies.types = { path = "types", default-features = false, features = ["a"] }
metadata.intrinsics = { llvm = [22] }
"#;

const APP: &str = r#"
[package]
name = "my-app"
edition.workspace = true
version.workspace = true
metadata.intrinsics = { deny = ["warnings"] }
[features]
default = ["slow"]
slow = []
fast = ["simd", "extra/x", "types/b"]
simd = []
[dependencies]
types.workspace = true
extra = { package = "apart", path = "../apart", optional = true }
[[example]]
name = "demo"
required-features = ["simd"]
"#;

const APART: &str = "[package]\nname = 'apart'\nversion = '0.1.0'\n[features]\nx = []";

const TYPES: &str = r#"
package = { name = "types", edition = "2018" }
lib = { name = "vectors", path = "vectors.rs" }
features = { default = ["c"], a = [], b = [], c = [] }
target.'cfg(unix)'.dependencies.apart.path = "../crates/apart"
"#;

fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn workspace() -> TempDir {
    tree(&[
        ("Cargo.toml", ROOT),
        ("crates/app/Cargo.toml", APP),
        ("crates/app/build.rs", ""),
        ("crates/app/src/lib.rs", ""),
        ("crates/app/src/main.rs", ""),
        ("crates/app/src/module.rs", ""),
        ("crates/app/examples/demo.rs", ""),
        ("crates/app/tests/suite/main.rs", ""),
        ("crates/app/benches/speed.rs", ""),
        ("crates/apart/Cargo.toml", APART),
        ("crates/apart/src/lib.rs", ""),
        ("types/Cargo.toml", TYPES),
        ("types/vectors.rs", ""),
        ("target/debug/build/my-app-0123456789abcdef/output", ""),
    ])
}

fn at(folder: &TempDir, path: &str) -> Selection {
    Selection { paths: vec![folder.path().join(path)], ..Selection::default() }
}

fn load(selection: &Selection) -> anyhow::Result<Project> {
    Project::load(selection, &[], &Session::new(".".into(), None).into())
}

fn names(selection: &Selection) -> Vec<String> {
    load(selection).unwrap().crates.iter().map(|krate| krate.name.clone()).collect()
}

fn failure(selection: &Selection) -> String {
    load(selection).map_or_else(|error| format!("{error:#}"), |it| it.failures.concat())
}

fn enabled(krate: &Crate) -> Vec<&str> {
    krate.features.enabled.iter().map(String::as_str).collect()
}

#[test]
fn the_fallback_finds_what_cargo_finds() {
    let describe = |mut workspace: Workspace| {
        workspace.packages.sort_by_key(|it| it.id.clone());
        workspace.workspace_default_members.sort();
        let packages = workspace.packages.iter().map(|it| {
            let targets = Vec::from_iter(it.targets.iter().map(|target| format!("{target:?}")));
            let dependencies = it
                .dependencies
                .iter()
                .map(|it| (it.key(), it.optional, it.uses_default_features, &it.features));
            let dependencies = std::collections::BTreeSet::from_iter(dependencies);
            format!(
                "{} {} {targets:#?} {dependencies:?} {:?}",
                it.id,
                it.metadata,
                it.features.keys()
            )
        });
        (
            Vec::from_iter(packages),
            workspace.root,
            workspace.workspace_default_members,
            workspace.metadata,
        )
    };
    let folder = workspace();
    for start in [".", "crates/app", "crates/apart", "types"] {
        let start = crate::paths::canonical(&folder.path().join(start)).unwrap();
        assert_eq!(
            describe(members::read(&start).unwrap()),
            describe(cargo::members(&start).unwrap())
        );
    }
}

#[test]
fn flags_choose_packages() {
    let folder = workspace();
    let types = at(&folder, "types/Cargo.toml");
    assert_eq!(names(&types), ["vectors"]);
    assert_eq!(names(&Selection { workspace: true, ..types.clone() }).len(), 7);
    assert_eq!(names(&Selection { packages: vec!["my-*@1.2".into()], ..types }).len(), 6);
    assert_eq!(names(&Selection { workspace: true, ..at(&folder, "crates/apart") }), ["apart"]);
}

#[test]
fn a_file_belongs_to_a_package_only_as_a_root() {
    let folder = workspace();
    let project = load(&at(&folder, "crates/app/src/main.rs")).unwrap();
    let [main] = &project.crates[..] else { panic!("expected one crate") };
    assert_eq!((main.kind, main.edition), (CrateKind::Bin, Edition::E2021));

    let project = load(&at(&folder, "crates/app/src/module.rs")).unwrap();
    assert_eq!(project.crates[0].edition, Edition::E2024);
    assert!(project.dependency(&project.crates[0], "vectors").is_err());
}

#[test]
fn features_are_unknown_unless_implied_or_exact() {
    let folder = workspace();
    let app = at(&folder, "crates/app");
    let library = |selection| load(&selection).unwrap().crates[0].clone();
    let fast = library(Selection { features: vec!["my-app/fast".into()], ..app.clone() });
    assert_eq!((enabled(&fast), fast.features.open.clone()), (vec!["extra", "fast", "simd"], None));
    assert_eq!(enabled(&library(Selection { all_features: true, ..app.clone() })).len(), 5);
    let bare = Selection { no_default_features: true, ..app };
    assert!(!names(&bare).contains(&"demo".to_owned()));
    assert_eq!(library(bare).features.open, Some([].into()));
}

#[test]
fn follows_path_dependencies() {
    let folder = workspace();
    let selection = Selection { features: vec!["fast".into()], ..at(&folder, "crates/app") };
    let project = load(&selection).unwrap();
    let [library, main, ..] = &project.crates[..] else { panic!("expected two crates") };
    let vectors = project.dependency(library, "vectors").unwrap();
    assert_eq!((vectors.edition, enabled(&vectors)), (Edition::E2018, vec!["a", "b"]));
    assert_eq!(project.dependency(&vectors, "apart").unwrap().edition, Edition::E2015);
    assert_eq!(enabled(&project.dependency(library, "extra").unwrap()), ["x"]);
    assert_eq!(project.dependency(main, "my_app").unwrap().root, library.root);
    for name in ["types", "apart", "my_app"] {
        assert!(project.dependency(library, name).is_err(), "{name}");
    }
}

#[test]
fn asks_cargo_for_registry_dependencies() {
    let config = "source.crates-io.replace-with = 'local'\nsource.local.directory = 'vendor'";
    let folder = tree(&[
        ("Cargo.toml", "package.name = 'app'\ndependencies.apart.version = '0.1'\n[workspace]"),
        ("src/lib.rs", ""),
        (".cargo/config.toml", config),
        ("vendor/apart/Cargo.toml", APART),
        ("vendor/apart/.cargo-checksum.json", r#"{"files": {}}"#),
        ("vendor/apart/src/lib.rs", ""),
    ]);
    let project = load(&at(&folder, ".")).unwrap();
    let apart = project.dependency(&project.crates[0], "apart").unwrap();
    assert!(apart.root.ends_with("vendor/apart/src/lib.rs"));
}

#[test]
fn gives_cargo_s_variables() {
    let folder = workspace();
    let project = load(&at(&folder, "crates/app")).unwrap();
    let env = |name| project.env(&project.crates[0], name).unwrap();
    assert_eq!([env("CARGO_PKG_NAME"), env("CARGO_PKG_VERSION_MINOR")], ["my-app", "2"]);
    assert!(Path::new(&env("CARGO_MANIFEST_DIR")).ends_with("crates/app"));
    let overrides = ["OUT_DIR", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"];
    if overrides.iter().all(|name| std::env::var_os(name).is_none()) {
        assert!(Path::new(&env("OUT_DIR")).ends_with("my-app-0123456789abcdef/out"));
    }
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = workspace();
    let broken = tree(&[("Cargo.toml", "[package]\nname = 3")]);
    let orphan = tree(&[("Cargo.toml", "[package]\nname = 'a'\nedition.workspace = true")]);
    let types = at(&folder, "types");
    for (selection, cause, file) in [
        (at(&folder, "missing"), "could not read", "missing"),
        (at(&folder, "crates"), "could not read", "Cargo.toml"),
        (at(&broken, "."), "expected a string", "Cargo.toml"),
        (at(&orphan, "."), "workspace", "Cargo.toml"),
        (Selection { packages: vec!["b".into()], ..types.clone() }, "no package `b`", "types"),
        (Selection { features: vec!["a,z".into()], ..types }, "no feature `z`", "Cargo.toml"),
    ] {
        let message = failure(&selection);
        assert!(message.contains(cause) && message.contains(file), "{message}");
    }
}
