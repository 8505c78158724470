//! `[package.metadata.intrinsics]` and `[workspace.metadata.intrinsics]`.

use crate::sandbox::{Run, Sandbox, X86_64, block};

const ONES: &str = r#"#[link_name = "llvm.ctpop"] fn ones(x: u8) -> u8;"#;

/// Members `a` and `b` with the same source, of which only `a` has settings of its own.
fn workspace(shared: &str, own: &str, source: &str) -> Sandbox {
    Sandbox::new(&[
        (
            "Cargo.toml",
            &format!(
                "[workspace]\nmembers = ['a', 'b']\n[workspace.metadata.intrinsics]\n{shared}"
            ),
        ),
        (
            "a/Cargo.toml",
            &format!(
                "[package]\nname = 'a'\nedition = '2021'\n[package.metadata.intrinsics]\n{own}"
            ),
        ),
        ("b/Cargo.toml", "[package]\nname = 'b'"),
        ("a/src/lib.rs", source),
        ("b/src/lib.rs", source),
    ])
}

#[test]
fn the_nearest_level_wins() {
    let sandbox = workspace(
        "lints.noncanonical_name = 'deny'",
        "lints.noncanonical-name = 'allow'",
        &block(ONES),
    );
    sandbox.run("check").expect(1, "1 error, 0 warnings");
    sandbox.run("check a").expect(0, "0 errors, 0 warnings");
    sandbox.run("check -W noncanonical_name").expect(0, "0 errors, 2 warnings");
    sandbox.write(
        "b/src/lib.rs",
        format!("#[cfg_attr(false, allow(intrinsics::noncanonical_name))] {}", block(ONES)),
    );
    sandbox.run("check b -D noncanonical_name").expect(0, "0 errors");
    workspace("lints.warnings = 'deny'", "", &block(ONES)).run("check").expect(1, "2 errors");
}

#[test]
fn each_package_has_its_own_targets_and_majors() {
    let shared = "targets = ['wasm32-unknown-unknown']\nllvm = 19";
    let sandbox = workspace(shared, "targets = ['avr-none']\nllvm = [20, 21]", &block(ONES));
    let rows = |flags: &str| {
        let run = Run::of(&mut sandbox.unpinned(&format!("list --message-format json {flags}")));
        Vec::from_iter(run.json().iter().map(|row| format!("{} {}", row["llvm"], row["targets"])))
    };
    assert_eq!(
        rows(""),
        [r#"20 ["avr-none"]"#, r#"21 ["avr-none"]"#, r#"19 ["wasm32-unknown-unknown"]"#]
    );
    assert_eq!(rows(&format!("--llvm 23 {X86_64}")), [r#"23 ["x86_64-unknown-linux-gnu"]"#; 2]);
}

#[test]
fn a_mapping_resolves_a_type_and_is_checked() {
    let source = block(
        r#"#[link_name = "llvm.sqrt.v4f32"] fn root(x: generated::F32x4) -> Lanes<f32>;
        #[link_name = "llvm.sadd.with.overflow.i32"] fn add(a: Word, b: Word) -> Sum;
        #[link_name = "llvm.ctpop.i64"] fn ones(x: Word) -> u64;"#,
    );
    let types = "types = { F32x4 = '<4 x float>', Lanes = 'core::arch::x86_64::__m128', Sum = '{ i32, i1 }', Word = 'u64' }";
    let sandbox = workspace(types, "types.Word = 'core::ffi::c_int // four bytes'", &source);
    let verdicts = [
        "llvm.sqrt.v4f32: ok",
        "llvm.sadd.with.overflow.i32: ok",
        "llvm.ctpop.i64: signature_mismatch",
    ];
    assert_eq!(sandbox.verdicts(&format!("a {X86_64}")), verdicts);
    workspace("", "", &source).run("check a").expect(0, "3 unresolved");
}

#[test]
fn mappings_with_like_names_do_not_meet() {
    let source = block(
        r#"#[link_name = "llvm.sqrt.v4f32"] fn narrow(x: m256) -> m256;
        #[link_name = "llvm.sqrt.v8f32"] fn wide(x: __m256) -> __m256;"#,
    );
    let sandbox =
        workspace("", "types = { m256 = '<4 x float>', __m256 = '<8 x float>' }", &source);
    let verdicts = ["llvm.sqrt.v4f32: ok", "llvm.sqrt.v8f32: ok"];
    assert_eq!(sandbox.verdicts(&format!("a {X86_64}")), verdicts);
}

#[test]
fn a_mistake_is_named_with_its_manifest() {
    for (own, words) in [
        ("target = []", "unknown field `target`"),
        ("targets = ['x86']", "is an architecture"),
        ("llvm = 'new'", "a major such as 22"),
        ("llvm = 3", "LLVM 3 is not supported"),
        ("lints.typo = 'allow'", "`typo`: no such lint"),
        ("lints.wrong_arch = 'off'", "unknown variant `off`"),
        ("types.'a::B' = 'u8'", "bare name"),
        ("types.B = 'u8; fn f() {}'", "neither of LLVM nor of Rust"),
        (&format!("types.B = '{}u8'", "&".repeat(4000)), "nested too deeply"),
        ("types.B = 'bfloat'", "no Rust type lowers to `bfloat`"),
    ] {
        let run = Run::of(&mut workspace("", own, "").unpinned("check"));
        run.expect(2, words);
        run.expect(2, &format!("a{}Cargo.toml", std::path::MAIN_SEPARATOR));
    }
}
