//! What cargo decides: members, features, crates, variables and the lock file.

use crate::sandbox::{Sandbox, block};

/// A declaration whose name tells where it stands.
fn marker(name: &str) -> String {
    block(&format!("#[link_name = \"llvm.{name}\"] fn {name}();"))
}

fn under(condition: &str, name: &str) -> String {
    format!("#[cfg({condition})]\n{}", marker(name))
}

/// The markers that a run sees, sorted.
fn seen(sandbox: &Sandbox, arguments: &str) -> String {
    let verdicts = sandbox.verdicts(arguments);
    let mut names = Vec::from_iter(
        verdicts.iter().map(|it| it.trim_start_matches("llvm.").split(':').next().unwrap()),
    );
    names.sort_unstable();
    names.join(" ")
}

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{rest}")
}

/// `a` has `dependency` among its tables, and `b` has the feature `f`.
fn pair(dependency: &str) -> Sandbox {
    Sandbox::new(&[
        ("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['a', 'b']"),
        ("a/Cargo.toml", &package("a", dependency)),
        ("a/src/lib.rs", &marker("a")),
        ("b/Cargo.toml", &package("b", "[features]\nf = []\ng = []")),
        (
            "b/src/lib.rs",
            &[
                under("feature = \"f\"", "on"),
                under("not(feature = \"f\")", "off"),
                under("feature = \"g\"", "g"),
            ]
            .concat(),
        ),
    ])
}

#[test]
fn members_that_are_built_together_share_features() {
    let entry = "b = { path = '../b', features = ['f'] }";
    let always = pair(&format!("[dependencies]\n{entry}"));
    assert_eq!(seen(&always, "--workspace --no-default-features"), "a on");
    assert_eq!(seen(&always, "-p b --no-default-features"), "off");
    assert_eq!(seen(&always, "--workspace --exclude a --no-default-features"), "off");
    for table in ["dev-dependencies", "target.'cfg(target_os = \"none\")'.dependencies"] {
        let sometimes = pair(&format!("[{table}]\n{entry}"));
        assert_eq!(seen(&sometimes, "--workspace --no-default-features"), "a off on");
    }
}

#[test]
fn features_follow_the_target_and_the_kind_of_build() {
    let entry = "b = { path = '../b', features = ['f'] }";
    let flags = "--workspace --no-default-features";
    let on_unix = pair(&format!("[target.'cfg(unix)'.dependencies]\n{entry}"));
    assert_eq!(seen(&on_unix, flags), "a off on");
    assert_eq!(seen(&on_unix, &format!("{flags} --target x86_64-pc-windows-msvc")), "a off");
    assert_eq!(seen(&on_unix, &format!("{flags} --target aarch64-apple-darwin")), "a on");
    let in_tests = pair(&format!("[dev-dependencies]\n{entry}"));
    assert_eq!(seen(&in_tests, &format!("{flags} --lib")), "a off");
    let twice = pair(&format!("[dependencies]\n{entry}\n[build-dependencies]\nb.path = '../b'"));
    twice.write("a/build.rs", "");
    assert_eq!(seen(&twice, flags), "a off on");
}

#[test]
fn a_narrower_selection_spoils_no_baseline_and_no_other_crate() {
    let shared = block("#[link_name = \"llvm.sqrt.f64\"] fn root(x: crate::T) -> crate::T;");
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &package("p", "[workspace]")),
        ("src/lib.rs", &("type T = f32; mod shared;".to_owned() + &under("test", "unit"))),
        ("src/main.rs", "type T = f64; mod shared;"),
        ("src/shared.rs", &shared),
    ]);
    sandbox.run("check --write-baseline all.json").expect(0, "2 in the baseline");
    let written = sandbox.read("all.json");
    assert!(!sandbox.run("check --lib --baseline all.json").stderr.contains("no longer"));
    sandbox.run("check --lib --write-baseline all.json").expect(0, "1 in the baseline");
    assert_eq!(sandbox.read("all.json"), written);

    sandbox.run("check --lib --fix").expect(0, "1 warning");
    assert_eq!(sandbox.read("src/shared.rs"), shared);
    sandbox.write("src/main.rs", "");
    sandbox.run("check --lib --fix").expect(0, "0 warnings");
}

#[test]
fn a_dependency_has_the_features_that_another_member_turns_on() {
    let sandbox = pair("[dependencies]\nb = { path = '../b', features = ['f'] }");
    sandbox.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['a', 'b', 'c']");
    sandbox.write("a/src/lib.rs", "");
    sandbox.write("b/src/lib.rs", "#[cfg(feature = \"f\")] pub type Real = f64;\n#[cfg(not(feature = \"f\"))] pub type Real = f32;");
    sandbox.write("c/Cargo.toml", package("c", "[dependencies]\nb.path = '../b'"));
    sandbox
        .write("c/src/lib.rs", block("#[link_name = \"llvm.sin.f32\"] fn sin(x: b::Real) -> f32;"));
    assert_eq!(sandbox.verdicts("-p c"), ["llvm.sin.f32: ok"]);
    assert_eq!(sandbox.verdicts("--workspace"), ["llvm.sin.f32: signature_mismatch"]);
}

#[test]
fn a_lock_file_is_never_changed() {
    let sandbox = pair("[dependencies]\nb = { path = '../b', features = ['f'] }");
    assert_eq!(seen(&sandbox, "--workspace --no-default-features --locked"), "a g off on");
    assert!(!sandbox.path().join("Cargo.lock").exists());
    let stale = "version = 4\n\n[[package]]\nname = \"gone\"\nversion = \"0.1.0\"\n";
    sandbox.write("Cargo.lock", stale);
    // Cargo won't say which features are on, so any may be.
    assert_eq!(seen(&sandbox, "--workspace --no-default-features"), "a g off on");
    assert_eq!(sandbox.read("Cargo.lock"), stale);
}

#[test]
fn a_broken_member_hides_no_other() {
    for (manifest, cause) in [
        ("[package", "could not parse"),
        (&*package("b", "[[example]]\nname = 'e'\npath = 'e.rs'"), "names the example `e`"),
        ("[package]\nname = 'b'\nedition.workspace = true", "could not use"),
    ] {
        let sandbox = pair("");
        sandbox.write("b/Cargo.toml", manifest);
        for arguments in ["check", "check --workspace"] {
            let run = sandbox.run(arguments);
            run.expect(2, "no intrinsic `llvm.a`");
            run.expect(2, cause);
        }
        for arguments in ["check a", "check -p a", "check --workspace --exclude b"] {
            sandbox.run(arguments).expect(1, "no intrinsic `llvm.a`");
        }
        sandbox.run("check -p b").expect(2, cause);
    }
}

#[test]
fn flags_select_crates_as_in_cargo() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &package("p", "[workspace]")),
        ("build.rs", &marker("script")),
        ("src/lib.rs", &(marker("lib") + &under("test", "unit"))),
        ("src/main.rs", &marker("bin")),
        ("examples/e.rs", &marker("example")),
        ("tests/t.rs", &marker("test")),
        ("benches/b.rs", &marker("bench")),
    ]);
    for (flags, expected) in [
        ("", "bench bin example lib script test unit"),
        ("--all-targets --frozen", "bench bin example lib script test unit"),
        ("--lib --offline", "lib script"),
        ("--bins", "bin lib script"),
        ("--examples", "example lib script"),
        ("--tests", "bin lib script test unit"),
        ("--benches", "bench bin lib script unit"),
    ] {
        assert_eq!(seen(&sandbox, flags), expected, "{flags}");
    }
    std::fs::remove_file(sandbox.path().join("src/lib.rs")).unwrap();
    sandbox.run("check --lib").expect(2, "the flags select no crate");
    sandbox.run("check --workspace --exclude p").expect(2, "the flags select no crate");
}

#[test]
fn a_build_script_is_for_the_host_and_has_its_own_dependencies() {
    let sandbox = pair("[build-dependencies]\nb.path = '../b'");
    sandbox.write("b/src/lib.rs", "pub type Real = f32;");
    sandbox.write("a/src/lib.rs", "");
    sandbox
        .write("a/build.rs", block("#[link_name = \"llvm.sin.f32\"] fn sin(x: b::Real) -> f32;"));
    let rows = sandbox.run("list a --target wasm32-unknown-unknown --message-format json").json();
    let host = intrinsics_core::toolchain::Toolchain::from_environment().unwrap().host;
    assert_eq!(
        (&rows[0]["verdict"], &rows[0]["targets"]),
        (&"ok".into(), &serde_json::json!([host]))
    );
}

#[test]
fn cargo_finds_members_and_paths_by_its_own_rules() {
    let sandbox = Sandbox::new(&[
        ("root/Cargo.toml", &package("root", "[dependencies]\nold.path = '../old'\n[workspace]")),
        ("root/src/lib.rs", ""),
        (
            "old/Cargo.toml",
            "[package]\nname = 'old'\nworkspace = '../root'\n[[bin]]\nname = 'tool'",
        ),
        ("old/src/main.rs", &marker("old")),
    ]);
    assert_eq!(seen(&sandbox, "root -p old"), "old");
}

#[test]
fn cargos_configuration_gives_variables_and_options() {
    let variable = |name: &str| block(&format!("#[link_name = env!(\"{name}\")] fn {name}();"));
    let source =
        [variable("PLAIN"), variable("FORCED"), under("not(fast)", "slow"), under("fast", "fast")];
    let config = "build.rustflags = ['--cfg', 'fast']\n\
                  env = { PLAIN = 'llvm.plain', FORCED = { value = 'llvm.forced', force = true } }";
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &package("p", "[workspace]")),
        (".cargo/config.toml", config),
        ("src/lib.rs", &source.concat()),
    ]);
    assert_eq!(seen(&sandbox, ""), "fast forced plain");
    let mut command = sandbox.command("list --message-format short");
    let listed =
        crate::sandbox::Run::of(command.env("PLAIN", "llvm.outer").env("FORCED", "llvm.outer"))
            .stdout;
    assert!(listed.contains("llvm.forced") && !listed.contains("llvm.plain"), "{listed}");

    sandbox.write(".cargo/config.toml", "build.rustc = 'no-such-rustc'");
    crate::sandbox::Run::of(sandbox.unpinned("check").env_remove("RUSTC"))
        .expect(2, "no-such-rustc");
}
