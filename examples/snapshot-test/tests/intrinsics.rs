#[test]
fn intrinsics() {
    let report = intrinsics_check::Check::new(env!("CARGO_MANIFEST_DIR"))
        .target("x86_64-unknown-linux-gnu")
        .llvm(22)
        .run()
        .unwrap();
    insta::assert_snapshot!(report);
}
