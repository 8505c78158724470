//! Packages and workspaces.

use std::path::Path;

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox, block, command_in};

fn workspace() -> Sandbox {
    let sqrt = block("#[link_name = \"llvm.sqrt.f32\"] fn sqrt(x: reals::Real) -> f32;");
    Sandbox::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"maths\", \"reals\"]"),
        ("reals/Cargo.toml", "[package]\nname = \"reals\""),
        ("reals/src/lib.rs", "pub type Real = f32;"),
        (
            "maths/Cargo.toml",
            "[package]\nname = \"maths\"\nedition = \"2024\"\n[dependencies]\nreals.path = \"../reals\"",
        ),
        ("maths/src/lib.rs", "mod roots;"),
        ("maths/src/main.rs", "mod roots;"),
        ("maths/src/roots.rs", &sqrt),
    ])
}

#[test]
fn a_shared_file_counts_once_and_sees_dependencies() {
    for arguments in
        ["", "maths", "-p maths", "--manifest-path maths/Cargo.toml", "maths/src/lib.rs"]
    {
        assert_eq!(workspace().verdicts(arguments), ["llvm.sqrt.f32: ok"], "{arguments}");
    }
    workspace().run("check").expect(0, "Checked 1 declaration ");
}

#[test]
fn a_file_that_no_module_reaches_is_mentioned() {
    let sandbox = workspace();
    sandbox.write("maths/src/stray.rs", block("#[link_name = \"llvm.trap\"] fn trap();"));
    assert_cmd_snapshot!(sandbox.command("check -D warnings"));
}

#[test]
fn a_package_that_cargo_refuses_is_still_read() {
    let sandbox = workspace();
    sandbox.write("Cargo.toml", "cargo-features = [\"new\"]\n[workspace]\nmembers = [\"*\"]");
    assert_eq!(sandbox.verdicts("maths"), ["llvm.sqrt.f32: ok"]);
}

#[test]
fn the_bundled_examples_show_what_they_claim() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let check =
        |example| Run::of(&mut command_in(repository, &format!("check examples/{example}")));
    check("outdated").expect(0, "0 errors, 2 warnings");
    let faulty = check("faulty");
    faulty.expect(1, "3 errors, 0 warnings");
    let readme = std::fs::read_to_string(repository.join("README.md")).unwrap();
    let shown = faulty.stderr.split("\n\n").next().unwrap();
    assert!(readme.contains(shown), "the README does not show:\n{shown}");
}

#[test]
fn a_dependencys_macro_can_declare() {
    let sandbox = workspace();
    let declare = r#"#[macro_export] macro_rules! declare { ($name:ident) => { extern "C" {
        #[link_name = concat!("llvm.", stringify!($name))] fn $name();
    } } }"#;
    sandbox.write("reals/src/lib.rs", declare);
    sandbox
        .write("maths/src/roots.rs", "reals::declare!(trap);\nfn f() { reals::declare!(trip); }");
    assert_eq!(sandbox.verdicts("maths"), ["llvm.trap: ok", "llvm.trip: unknown_intrinsic"]);
    sandbox.write("maths/src/roots.rs", format!("{declare}\nother::apply!(declare, trap);"));
    assert_eq!(sandbox.verdicts("maths"), ["?: unresolved_declaration"]);
}

#[test]
fn a_feature_that_may_be_on_is_forwarded() {
    let sandbox = workspace();
    let reals = "#[cfg(feature = \"wide\")] pub type Real = f64;\n\
                 #[cfg(not(feature = \"wide\"))] pub type Real = f32;";
    sandbox.write("reals/src/lib.rs", reals);
    sandbox.write("reals/Cargo.toml", "package.name = 'reals'\nfeatures.wide = []");
    let manifest = "package = { name = 'maths', edition = '2024' }\n\
                    dependencies.reals.path = '../reals'\nfeatures.exact = ['reals/wide']";
    sandbox.write("maths/Cargo.toml", manifest);
    let sine = "#[cfg_attr(feature = \"exact\", link_name = \"llvm.sin.f64\")]\n\
                #[link_name = \"llvm.sin.f32\"] fn sin(x: reals::Real) -> reals::Real;";
    sandbox.write("maths/src/roots.rs", block(sine));
    assert_eq!(sandbox.verdicts("maths"), ["llvm.sin.f64: ok", "llvm.sin.f32: ok"]);
}
