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

#[test]
fn the_names_that_people_know() {
    let sandbox = Sandbox::new(&[]);
    let shown = |arguments: &str| {
        let rows = sandbox.run(&format!("show {arguments} --message-format json")).json();
        Vec::from_iter(
            rows.iter().map(|it| it["instance"]["link_name"].as_str().unwrap().to_owned()),
        )
        .join(" ")
    };
    for (arguments, link_names) in [
        ("_mm256_hadds_epi16", "llvm.x86.avx2.phadd.sw"),
        (
            "core::arch::x86_64::_pdep_u32 __builtin_ia32_pdep_di",
            "llvm.x86.bmi.pdep.32 llvm.x86.bmi.pdep.64",
        ),
        ("vdotq_s32", "llvm.aarch64.neon.sdot.v4i32.v16i8 llvm.arm.neon.sdot.v4i32.v16i8"),
        ("vdotq_s32 --target armv7-unknown-linux-gnueabihf", "llvm.arm.neon.sdot.v4i32.v16i8"),
        ("vqtbl1q_u8", "llvm.aarch64.neon.tbl1.v16i8"),
        ("_mm_prefetch trap", "llvm.prefetch.p0 llvm.trap"),
    ] {
        assert_eq!(shown(arguments), link_names);
    }
    let declared = sandbox.run("decl vdotq_s32").stdout;
    assert!(
        declared.contains("llvm.aarch64.neon.sdot") && !declared.contains("llvm.arm."),
        "{declared}"
    );
    let found = sandbox.run("search _MM256_hadds").stdout;
    assert!(
        found.starts_with("llvm.x86.avx2.phadd.sw: ")
            && found.ends_with("; for _mm256_hadds_epi16\n"),
        "{found}"
    );
    sandbox.run("show _mm256_hadds_epi61").expect(2, "did you mean `_mm256_hadds_epi16`?");
    sandbox.run("show _mm_add_epi32").expect(2, "plain vector operations");
    sandbox
        .run("decl _pdep_u32 --target aarch64-apple-darwin")
        .expect(2, "of another architecture");
}

#[test]
fn an_unknown_name_does_not_hide_the_others() {
    let sandbox = Sandbox::new(&[]);
    for command in ["show", "decl", "shim"] {
        let run = sandbox.run(&format!(
            "{command} no.such sqrt.f32 no_such _pdep_u32 --target x86_64-unknown-linux-gnu"
        ));
        run.expect(2, "`no.such`");
        run.expect(2, "`no_such`");
        assert!(
            run.stdout.contains("llvm.sqrt.f32") && run.stdout.contains("llvm.x86.bmi.pdep.32"),
            "{command}: {}",
            run.stdout
        );
    }
    sandbox.run("shim no.such sqrt.f32 -o shims.ll").expect(2, "`no.such`");
    assert!(!sandbox.path().join("shims.ll").exists());
}
