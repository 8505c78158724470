//! Runs that can't go ahead.

use crate::sandbox::Sandbox;

#[test]
fn each_names_its_cause() {
    let sandbox = Sandbox::new(&[("lib.rs", ""), ("broken/Cargo.toml", "[package")]);
    sandbox.write("latin.rs", b"// caf\xe9");
    sandbox.write("open.rs", "fn f() {");
    sandbox.write("gap.rs", "mod absent;");
    for (arguments, words) in [
        ("missing.rs", "missing.rs"),
        ("broken", "Cargo.toml"),
        ("latin.rs", "latin.rs"),
        ("open.rs", "open.rs:1:8"),
        ("gap.rs", "absent.rs does not exist"),
        ("lib.rs --frobnicate", "unexpected argument '--frobnicate'"),
        ("lib.rs --target x86_64-linux", "unknown target `x86_64-linux`"),
        ("lib.rs --llvm 6", "LLVM 6 is not supported"),
        ("lib.rs --llvm 99 --oracle auto", "LLVM 99 is not supported"),
        ("lib.rs --llvm 22 --llvm-lib lib.rs", "can't load `lib.rs`"),
        ("lib.rs --rustc-version new", "expected a version"),
        ("lib.rs --target-feature avx2", "write `+avx2`"),
        ("lib.rs -D everything", "no such lint"),
    ] {
        sandbox.run(&format!("check {arguments}")).expect(2, words);
    }
}

#[test]
fn what_can_be_read_is_still_checked() {
    let sandbox = Sandbox::declaring("#[link_name = \"llvm.nothing\"] fn f();");
    sandbox.write("open.rs", "fn f() {");
    sandbox.run("check open.rs lib.rs").expect(2, "no intrinsic `llvm.nothing`");
}
