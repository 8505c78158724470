//! `diff`, of two tables and of a crate.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::Sandbox;

const SOURCE: &str = r#"
    #[link_name = "llvm.nvvm.bar.sync"]
    fn renamed(barrier: u32);
    #[link_name = "llvm.lifetime.start.p0"]
    fn retyped(size: u64, pointer: *const u8);
    #[link_name = "llvm.x86.avx10.vcvtps2iubs512"]
    fn never();
    #[link_name = "llvm.sqrt.f32"]
    fn same(x: f32) -> f32;
"#;

#[test]
fn of_tables() {
    let sandbox = Sandbox::new(&[]);
    assert_cmd_snapshot!(sandbox.command("diff 21 22 --target wasm32-unknown-unknown"));
    let kinds = |arguments| {
        let rows = sandbox.run(&format!("diff {arguments} --message-format json")).json();
        ["added", "removed", "retyped"]
            .map(|kind| rows.iter().filter(|row| row["change"] == kind).count())
    };
    let [added, removed, retyped] = kinds("19 23");
    assert_eq!((kinds("23 19"), kinds("22 22")), ([removed, added, retyped], [0; 3]));
    sandbox.run("diff 3 22").expect(2, "LLVM 3 has no table");
}

#[test]
fn of_a_crate() {
    let sandbox = Sandbox::declaring(SOURCE);
    assert_cmd_snapshot!(sandbox.command("diff 20 22 lib.rs"));
    assert_cmd_snapshot!(
        sandbox.command("diff 20 22 lib.rs --target nvptx64-nvidia-cuda --message-format json")
    );
}

#[test]
fn each_finding_says_its_major() {
    assert_cmd_snapshot!(
        Sandbox::declaring(SOURCE)
            .command("check lib.rs --llvm 20 --llvm 22 --message-format short")
    );
}

#[test]
fn what_breaks_comes_first() {
    let sandbox = Sandbox::declaring(
        r#"#[link_name = "llvm.nvvm.barrier.cta.sync.aligned.all"] fn added(barrier: u32);
        #[link_name = "llvm.nvvm.bar.sync"] fn renamed(barrier: u32);
        #[link_name = "llvm.x86.tilestored64"] fn same(tile: u8, to: *mut u8, stride: u64);
        #[link_name = "llvm.x86.ttransposed"] fn removed(a: u8, b: u8);"#,
    );
    let impacts = |arguments: &str| {
        let rows = sandbox.run(&format!("diff 20 22 {arguments} --message-format json")).json();
        let mut impacts =
            Vec::from_iter(rows.iter().map(|it| it["impact"].as_str().unwrap().to_owned()));
        impacts.dedup();
        impacts
    };
    assert_eq!([impacts("lib.rs"), impacts("")], [["breaks", "rewritten", "other"]; 2]);
    let run = sandbox.run("diff 20 22 lib.rs");
    run.expect(0, "3 changes (1 breaking, 1 rewritten, 1 other)");
    assert!(run.stdout.starts_with("lib.rs:5: llvm.x86.ttransposed: ok -> unknown_intrinsic"));
}

#[test]
fn a_pattern_that_takes_the_old_types_breaks_nothing() {
    let rows = Sandbox::new(&[]).run("diff 22 23 --message-format json").json();
    let impact = |name: &str| &rows.iter().find(|it| it["name"] == name).unwrap()["impact"];
    let names = ["llvm.x86.tmmultf32ps", "llvm.aarch64.sme.ldr", "llvm.vector.reduce.add"];
    assert_eq!(names.map(impact), ["breaks", "rewritten", "other"]);
}
