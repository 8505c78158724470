//! `show`, `search` and `explain`.

use insta_cmd::assert_cmd_snapshot;
use intrinsics_core::Lint;

use crate::sandbox::Sandbox;

#[test]
fn show() {
    let names = "llvm.x86.avx512.fpclass.ps.512 ctlz llvm.nvvm.barrier0 nvvm.elect.sync x86.avx2.vpdpbssd.128";
    assert_cmd_snapshot!(Sandbox::new(&[]).command(&format!("show {names}")));
}

#[test]
fn show_as_json() {
    assert_cmd_snapshot!(Sandbox::new(&[]).command("show llvm.sqrt.v8bf16 --message-format json"));
}

#[test]
fn show_knows_other_releases_and_suggests_near_names() {
    let sandbox = Sandbox::new(&[]);
    let run = sandbox.run("show llvm.x86.avx512.rsqrt28.ps");
    assert!(run.stdout.contains("LLVM 5 to 18:"), "{}", run.stdout);
    sandbox.run("show llvm.sqtr.f32").expect(2, "did you mean `llvm.sqrt.f32`");
    sandbox.run("show llvm.sqrt.i32").expect(2, "must spell the types");
}

#[test]
fn search() {
    let sandbox = Sandbox::new(&[]);
    assert_cmd_snapshot!(sandbox.command("search RSQRT avx512 .ps"));
    assert_cmd_snapshot!(sandbox.command("search rdtsc --message-format json"));
    sandbox.run("search rdtsc --target avr-none").expect(0, "Found 0 intrinsics");
}

#[test]
fn explain() {
    let sandbox = Sandbox::new(&[]);
    assert_cmd_snapshot!(sandbox.unpinned("explain intrinsics::wrong-arch"));
    assert_cmd_snapshot!(sandbox.unpinned("explain"));
}

#[test]
fn the_table_in_the_docs_is_the_registry() {
    let docs =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lints.md")).unwrap();
    let rows = docs.lines().skip_while(|line| !line.starts_with("| Lint |")).skip(2);
    let row = |lint: &Lint| {
        let level = format!("{:?}", lint.level()).to_lowercase();
        format!("| `{}` | {level} | {} |", lint.name(), lint.summary())
    };
    assert_eq!(
        Vec::from_iter(rows.take_while(|line| !line.is_empty())),
        Vec::from_iter(Lint::ALL.iter().map(row))
    );
}
