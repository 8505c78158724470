//! `check --fix`, and the same edits in JSON.

use std::collections::HashSet;
use std::process::Command;

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox, X86_64, block, has_git};

const OUTDATED: &str = "\u{feff}// Caf\u{e9}\r\nextern \"C\" {\r\n\
    \t#[link_name = \"llvm.ctpop\"] fn ones(x: u8) -> u8;\r\n\
    \t#[link_name = r#\"llvm.flt.rounds\"#] fn rounding() -> i32; }";

/// LLVM 21 takes it for `llvm.vector.splice`.
const SPLICE: &str = r#"#[link_name = "llvm.vector.splice.left.v4f32"]
    fn f(a: core::simd::f32x4, b: core::simd::f32x4, by: i32) -> core::simd::f32x4;"#;

#[test]
fn a_name_from_another_release_is_pointed_out() {
    Sandbox::declaring(SPLICE).run("check lib.rs --llvm 21").expect(0, "is in LLVM 22 and later");
}

#[test]
fn json_paths_start_at_the_workspace() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "package.name = 'a'"), ("src/lib.rs", OUTDATED)]);
    let mut check = sandbox.command("check --message-format json");
    let lines = Run::of(check.current_dir(sandbox.path().join("src"))).json();
    assert!(lines[0]["message"]["spans"][0]["file_name"].as_str().unwrap().starts_with("src"));
}

fn mended() -> String {
    OUTDATED.replace("ctpop", "ctpop.i8").replace("flt.rounds", "get.rounding")
}

#[test]
fn only_the_names_change() {
    let sandbox = Sandbox::new(&[("lib.rs", OUTDATED)]);
    assert_cmd_snapshot!(sandbox.command("check lib.rs --fix"));
    assert_eq!(sandbox.read("lib.rs"), mended());
    assert_eq!(std::fs::read_dir(sandbox.path()).unwrap().count(), 1);
}

#[test]
fn rustfix_makes_the_same_edits() {
    let sandbox = Sandbox::new(&[("lib.rs", OUTDATED)]);
    let lines = sandbox.run("check lib.rs --message-format json --llvm 21 --llvm 22").json();
    let messages: String = lines.iter().map(|line| line["message"].to_string()).collect();
    let only = rustfix::Filter::MachineApplicableOnly;
    let suggestions = rustfix::get_suggestions_from_json(&messages, &HashSet::new(), only).unwrap();
    assert_eq!(suggestions.len(), 2);
    assert_eq!(rustfix::apply_suggestions(OUTDATED, &suggestions).unwrap(), mended());
}

#[test]
fn what_is_not_certain_is_left() {
    let by_macro = r#"macro_rules! ones { ($f:ident, $t:ty) => {
        extern "C" { #[link_name = "llvm.ctpop"] fn $f(x: $t) -> $t; } } }
        ones!(narrow, u8); ones!(wide, u64);"#;
    for (text, flags) in [
        (block(r#"#[link_name = "llvm.ctpop"] fn f(x: usize) -> usize;"#), ""),
        (block(r#"#[link_name = "llvm.nvvm.bar.sync"] fn f(x: u32);"#), "--llvm 20 --llvm 22"),
        (block(r#"#[link_name = "llvm.nvvm.barrier0"] fn f();"#), ""),
        (block(r#"#[link_name = "llvm.flt.rounds"] fn f() -> Missing;"#), ""),
        (block(r#"#[link_name = concat!("llvm.", "ctpop")] fn f(x: u8) -> u8;"#), ""),
        (block(r#"#[link_name = "llvm.round.even.f32"] fn f(x: f32) -> f32;"#), ""),
        (block(SPLICE), "--llvm 21 --llvm 22"),
        (OUTDATED.to_owned(), "-A noncanonical_name -A deprecated_intrinsic"),
        (format!("{OUTDATED} mod missing;"), ""),
        (by_macro.to_owned(), ""),
    ] {
        let sandbox = Sandbox::new(&[("lib.rs", &text)]);
        assert!(sandbox.run(&format!("check lib.rs --fix {flags}")).stderr.contains("Checked"));
        assert_eq!(sandbox.read("lib.rs"), text);
    }
}

#[test]
fn the_checked_targets_decide() {
    let sandbox = Sandbox::declaring(r#"#[link_name = "llvm.ctpop"] fn f(x: usize) -> usize;"#);
    sandbox.run(&format!("check lib.rs --fix {X86_64}")).expect(0, "0 warnings");
    assert!(sandbox.read("lib.rs").contains("llvm.ctpop.i64"));
}

#[test]
fn a_shared_file_must_suit_every_crate() {
    let shared = block(r#"#[link_name = "llvm.ctpop"] fn f(x: crate::T) -> crate::T;"#);
    let sandbox = Sandbox::new(&[
        ("shared.rs", &shared),
        ("a.rs", "type T = u8; mod shared;"),
        ("b/b.rs", r#"type T = u16; #[path = "../shared.rs"] mod shared;"#),
    ]);
    sandbox.run("check a.rs b/b.rs --fix").expect(0, "2 warnings");
    assert_eq!(sandbox.read("shared.rs"), shared);
}

#[test]
fn uncommitted_changes_are_refused() {
    let sandbox = Sandbox::new(&[("lib.rs", OUTDATED), ("notes", "")]);
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(sandbox.path()).args(["-c", "user.name=test", "-c", "user.email=test"]);
        Run::of(git.args(arguments.split(' '))).expect(0, "");
    };
    if !has_git() {
        return;
    }
    let fixes = |flags: &str| {
        let run = sandbox.run(&format!("check lib.rs --fix {flags}"));
        let is_fixed = sandbox.read("lib.rs") == mended();
        run.expect(if is_fixed { 0 } else { 2 }, if is_fixed { "Fixed" } else { "--allow-dirty" });
        sandbox.write("lib.rs", OUTDATED);
        is_fixed
    };
    git("init");
    assert!(!fixes("") && !fixes("--allow-staged") && fixes("--allow-dirty"));
    git("add .");
    assert!(!fixes("") && fixes("--allow-staged"));
    git("commit --no-gpg-sign -m first");
    assert!(fixes(""));
    sandbox.write("notes", "more");
    assert!(!fixes(""));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox =
        Sandbox::new(&[("lib.rs", "mod a; mod b;"), ("real", OUTDATED), ("b.rs", OUTDATED)]);
    let path = |name| sandbox.path().join(name);
    let set_mode =
        |name, mode| std::fs::set_permissions(path(name), PermissionsExt::from_mode(mode)).unwrap();
    symlink("real", path("a.rs")).unwrap();
    set_mode("real", 0o440);
    sandbox.run("check lib.rs --fix").expect(2, "read-only");
    assert_eq!(sandbox.read("b.rs"), OUTDATED);

    set_mode("real", 0o750);
    sandbox.run("check lib.rs --fix").expect(0, "Fixed");
    assert!(path("a.rs").is_symlink() && sandbox.read("real") == mended());
    assert_eq!(path("real").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[cfg(unix)]
#[test]
fn the_owner_and_hard_links_are_kept() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    for has_link in [false, true] {
        let sandbox = Sandbox::new(&[("lib.rs", OUTDATED)]);
        let path = sandbox.path().join("lib.rs");
        if has_link {
            std::fs::hard_link(&path, sandbox.path().join("link.rs")).unwrap();
        }
        // Only root may give a file away.
        _ = chown(&path, Some(1234), Some(4321));
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o660)).unwrap();
        let facts =
            || path.metadata().map(|it| (it.uid(), it.gid(), it.mode(), it.nlink())).unwrap();
        let before = facts();
        sandbox.run("check lib.rs --fix").expect(0, "Fixed");
        assert_eq!(
            (facts(), sandbox.read(if has_link { "link.rs" } else { "lib.rs" })),
            (before, mended())
        );
        assert_eq!(sandbox.path().read_dir().unwrap().count(), 1 + usize::from(has_link));
    }
}

#[cfg(unix)]
#[test]
fn an_edit_that_the_active_toolchain_refuses_is_named() {
    use std::os::unix::fs::PermissionsExt;
    let source = block(
        r#"#[link_name = "llvm.nvvm.bar.sync"] fn sync(barrier: u32);
        #[link_name = "llvm.ctpop"] fn ones(x: u8) -> u8;"#,
    );
    let rustc = "#!/bin/sh\nprintf 'host: x86_64-unknown-linux-gnu\\nrelease: 1.89.0\\nLLVM version: 20.1.7\\n'";
    let sandbox = Sandbox::new(&[("rustc", rustc)]);
    let rustc = sandbox.path().join("rustc");
    std::fs::set_permissions(&rustc, PermissionsExt::from_mode(0o755)).unwrap();
    let fix = |flags: &str| {
        sandbox.write("lib.rs", &source);
        let mut command = sandbox.command(&format!("check lib.rs --fix -A wrong_arch {flags}"));
        Run::of(command.env("RUSTC", &rustc))
    };
    insta::assert_snapshot!(fix("--llvm 22").stderr);
    let both = fix("--llvm 20 --llvm 22");
    assert!(!both.stderr.contains("refuses"), "{}", both.stderr);
    assert_eq!(sandbox.read("lib.rs"), source.replace("ctpop", "ctpop.i8"));
    let refusal =
        "lib.rs:1: the active rustc, 1.89, refuses the edit to `extern \"llvm-intrinsic\"`";
    fix("--llvm 20 --rustc-version 1.100").expect(0, refusal);
}
