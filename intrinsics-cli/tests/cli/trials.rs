//! Calls that are put to the toolchain's LLVM.

use std::fs;

use crate::sandbox::{Run, Sandbox, X86_64, block};

const AARCH64: &str = "--target=aarch64-unknown-linux-gnu";

const TYPES: &str = "\
#[repr(simd)] pub struct I32x4([i32; 4]);
#[repr(simd)] pub struct I8x16([i8; 16]);
#[repr(simd)] pub struct I64x2([i64; 2]);
";

/// LLVM marks no immediate here, but its back end takes only the constants from 0 to 15.
const BARRIER: &str = r#"#[link_name = "llvm.aarch64.dmb"] fn barrier(kind: i32);"#;

fn source(declarations: &str, functions: &str) -> Sandbox {
    Sandbox::new(&[("lib.rs", &format!("{TYPES}{}{}\n", block(declarations), functions.trim()))])
}

/// With the toolchain's LLVM, if it has a shared one.
fn tried(sandbox: &Sandbox, arguments: &str) -> Option<Run> {
    crate::library::find()?;
    let llvm = intrinsics_core::toolchain::Toolchain::from_environment().unwrap().llvm?;
    Some(Run::of(&mut sandbox.unpinned(&format!("{arguments} --rustc-version 1.97 --llvm {llvm}"))))
}

/// `line: lint` for each finding, unchecked calls among them.
fn lints(run: &Run) -> Vec<String> {
    let findings = run.json().into_iter().filter(|it| it["message"]["code"].is_object());
    let line = |it: serde_json::Value| {
        let lint = it["message"]["code"]["code"].as_str().unwrap().replace("intrinsics::", "");
        format!("{}: {lint}", it["message"]["spans"][0]["line_start"])
    };
    findings.map(line).collect()
}

const LISTED: &str = "check lib.rs -W unchecked_call --message-format json";

#[test]
fn names_the_feature_that_makes_the_trial_pass() {
    let sandbox = source(
        r#"#[link_name = "llvm.aarch64.neon.sdot.v4i32.v16i8"] fn dot(a: I32x4, b: I8x16, c: I8x16) -> I32x4;"#,
        r#"
unsafe fn lacks(a: I32x4, b: I8x16) { dot(a, b, b); }
#[target_feature(enable = "dotprod")] unsafe fn has(a: I32x4, b: I8x16) { dot(a, b, b); }
#[inline(always)] unsafe fn may_get(a: I32x4, b: I8x16) { dot(a, b, b); }"#,
    );
    let Some(run) = tried(&sandbox, &format!("{LISTED} {AARCH64}")) else { return };
    assert_eq!(lints(&run), ["7: missing_feature", "9: unchecked_call"]);
    assert!(run.stdout.contains("needs the target feature `dotprod`"), "{}", run.stdout);
    run.expect(0, "Checked 1 declaration and 2 calls on 1 target");
    run.expect(0, "; 1 call unchecked");
}

#[test]
fn finds_the_operand_that_must_be_a_constant_and_its_limit() {
    let sandbox = source(
        BARRIER,
        "
unsafe fn variable(n: i32) { barrier(n); }
unsafe fn too_far() { barrier(40); }
unsafe fn right() { barrier(15); }
unsafe fn checked<const N: i32>() { const { assert!(N > 1 && N < 9) }; barrier(N - 1); }",
    );
    let Some(run) = tried(&sandbox, &format!("{LISTED} {AARCH64}")) else { return };
    assert_eq!(lints(&run), ["7: bad_immediate", "8: bad_immediate", "10: bad_immediate"]);
    for words in ["known only at run time", "the call compiles with 15", "put it in `const { .. }`"]
    {
        assert!(run.stdout.contains(words), "no `{words}` in {}", run.stdout);
    }
}

#[test]
fn tries_a_const_parameter_at_the_ends_of_its_assertions() {
    let sandbox = source(
        BARRIER,
        "
unsafe fn exact<const N: i32>() { const { assert!(N >= 1 && N <= 15) }; barrier(N); }
unsafe fn loose<const N: i32>() { const { assert!(N >= 1 && N <= 16) }; barrier(N); }
unsafe fn open<const N: i32>() { barrier(N); }",
    );
    let Some(run) = tried(&sandbox, &format!("{LISTED} {AARCH64}")) else { return };
    assert_eq!(lints(&run), ["8: bad_immediate", "9: unchecked_call"]);
    assert!(run.stdout.contains("assertions allow `N = 16`"), "{}", run.stdout);
}

#[test]
fn names_an_instance_or_a_target_that_works() {
    let sandbox = source(
        r#"#[link_name = "llvm.aarch64.neon.sdot.v4i32.v4i32"] fn dot(a: I32x4, b: I32x4, c: I32x4) -> I32x4;"#,
        "unsafe fn f(a: I32x4) { dot(a, a, a); }",
    );
    let Some(run) = tried(&sandbox, &format!("check lib.rs {AARCH64}")) else { return };
    run.expect(1, "error[intrinsics::unsupported_call]");
    run.expect(1, "the instance `llvm.aarch64.neon.sdot.v4i32.v16i8` compiles");

    // The tables ask for `zknd` here, which would not help.
    let sandbox = source(
        r#"#[link_name = "llvm.riscv.aes64im"] fn mix(a: i64) -> i64;"#,
        "unsafe fn f(a: i64) { mix(a); }",
    );
    let run = tried(&sandbox, "check lib.rs --target riscv32imac-unknown-none-elf").unwrap();
    run.expect(1, "it compiles for `riscv64gc-unknown-linux-gnu`");
    run.expect(1, "1 error, 0 warnings");
}

#[test]
fn a_call_that_rustc_drops_in_silence_is_found() {
    let sandbox = source(
        r#"#[link_name = "llvm.loongarch.crc.w.b.w"] fn crc(a: i32, b: i32) -> i32;"#,
        "unsafe fn f(a: i32) { crc(a, a); }",
    );
    let Some(run) = tried(&sandbox, "check lib.rs --target loongarch32-unknown-none") else {
        return;
    };
    run.expect(1, "miscompiled_call");
    run.expect(1, "it compiles for `loongarch64-unknown-linux-gnu`");
}

#[test]
fn a_call_that_rustc_survives_by_luck_is_unchecked() {
    let sandbox = source(
        r#"#[link_name = "llvm.coro.async.size.replace"] fn replace(a: *mut u8, b: *mut u8);"#,
        "unsafe fn f(a: *mut u8) { replace(a, a); }",
    );
    let Some(run) = tried(&sandbox, &format!("{LISTED} {AARCH64}")) else { return };
    assert_eq!(lints(&run), ["7: unchecked_call"]);
}

#[test]
fn a_soft_float_target_has_no_vectors_unless_a_cfg_keeps_them_off_it() {
    let sandbox = source(
        r#"#[link_name = "llvm.x86.sha256msg1"] fn round(a: I32x4, b: I32x4) -> I32x4;"#,
        r#"
#[target_feature(enable = "sha")] unsafe fn open(a: I32x4) { round(a, a); }
#[cfg(target_feature = "sse2")] #[target_feature(enable = "sha")] unsafe fn gated(a: I32x4) { round(a, a); }"#,
    );
    let Some(run) = tried(&sandbox, &format!("{LISTED} --target x86_64-unknown-none")) else {
        return;
    };
    assert_eq!(lints(&run), ["7: unsupported_call", "8: unchecked_call"]);
    assert_eq!(lints(&tried(&sandbox, &format!("{LISTED} {X86_64}")).unwrap()), [""; 0]);
}

#[test]
fn a_target_that_nobody_named_leaves_a_call_unchecked() {
    let sandbox = source(
        r#"#[link_name = "llvm.riscv.aes64im"] fn mix(a: i64) -> i64;"#,
        r#"
#[target_feature(enable = "zknd")] unsafe fn anywhere(a: i64) { mix(a); }
#[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))] #[target_feature(enable = "zknd")] unsafe fn both(a: i64) { mix(a); }"#,
    );
    let Some(run) = tried(&sandbox, LISTED) else { return };
    assert_eq!(lints(&run), ["7: unchecked_call", "8: unsupported_call"]);
}

#[test]
fn an_always_inlined_call_is_checked_in_its_own_mode_unless_a_target_is_named() {
    let sandbox = source(
        r#"#[link_name = "llvm.hexagon.V6.vabsw"] fn abs(a: Short) -> Short;"#,
        r#"
#[repr(simd)] pub struct Short([i32; 16]);
#[inline(always)] #[target_feature(enable = "hvxv60")] unsafe fn f(a: Short) { abs(a); }"#,
    );
    let Some(run) = tried(&sandbox, LISTED) else { return };
    assert_eq!(lints(&run), [""; 0]);
    let run = tried(&sandbox, &format!("{LISTED} --target hexagon-unknown-linux-musl")).unwrap();
    assert_eq!(lints(&run), ["8: unchecked_call"]);
}

#[test]
fn without_trials_the_tables_vouch_or_the_call_is_counted() {
    let sandbox = source(
        r#"#[link_name = "llvm.x86.bmi.pext.32"] fn extract(a: u32, b: u32) -> u32;
           #[link_name = "llvm.ctpop.i32"] fn count(a: u32) -> u32;"#,
        r#"
#[target_feature(enable = "bmi2")] unsafe fn f(a: u32) { extract(a, a); }
unsafe fn g(a: u32) { count(a); }
unsafe fn h() -> usize { extract as usize }"#,
    );
    let run = sandbox.run(&format!("{LISTED} {X86_64}"));
    assert_eq!(lints(&run), ["9: unchecked_call", "10: unchecked_call"]);
    run.expect(0, "Checked 2 declarations and 1 call on 1 target");
    sandbox
        .run(&format!("check lib.rs {X86_64}"))
        .expect(0, "0 warnings, 0 unresolved; 2 calls unchecked");
    // What compiled for the usual target says nothing of one in another mode.
    sandbox.run("check lib.rs --target x86_64-unknown-none").expect(0, "; 3 calls unchecked");
}

#[test]
fn a_run_that_found_nothing_says_so() {
    let sandbox = Sandbox::new(&[("lib.rs", "fn f() {}")]);
    sandbox
        .run("check lib.rs")
        .expect(0, "Checked nothing, as no declaration of an intrinsic was found");
}

#[test]
fn a_damaged_cache_or_two_runs_at_once_change_no_result() {
    let calls = (9..21).map(|n| format!("unsafe fn f{n}() {{ barrier({n}); }}\n"));
    let sandbox = source(BARRIER, &calls.collect::<String>());
    let (cache, Some(_)) = (sandbox.path().join("cache"), crate::library::find()) else { return };
    let run = || {
        Run::of(sandbox.unpinned(&format!("{LISTED} {AARCH64}")).env("INTRINSICS_CACHE", &cache))
    };
    let [first, second] =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(run)).map(|it| it.join().unwrap()));
    assert_eq!(lints(&first).len(), 5);
    assert_eq!(first.stdout, second.stdout);

    let file = cache.read_dir().unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&file).unwrap();
    assert_eq!(run().stdout, first.stdout);
    assert_eq!(fs::read(&file).unwrap(), sound, "a warm run tries nothing");
    // Without its reason, a failure would read as a success.
    let lines = String::from_utf8(sound.clone()).unwrap();
    let shortened = lines.lines().map(|it| Vec::from_iter(it.split(' ').take(2)).join(" ") + "\n");
    let flipped =
        sound.iter().enumerate().map(|(at, byte)| if at % 97 == 0 { !byte } else { *byte });
    for damaged in
        [shortened.collect::<String>().into(), flipped.collect(), sound[..sound.len() / 2].to_vec()]
    {
        fs::write(&file, damaged).unwrap();
        assert_eq!(run().stdout, first.stdout);
    }
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "a file in the folder's place").unwrap();
    assert_eq!(run().stdout, first.stdout);
}

#[test]
fn in_ir_the_function_itself_has_the_last_word() {
    let module = r#"target triple = "aarch64-unknown-linux-gnu"
define void @folded() #0 {
  %n = add i32 1, 2
  call void @llvm.aarch64.dmb(i32 %n)
  ret void
}
define void @variable(i32 %n) #0 {
  call void @llvm.aarch64.dmb(i32 %n)
  ret void
}
define i64 @exclusive(ptr %p) #0 {
  %r = call i64 @llvm.aarch64.ldaxr.p0(ptr elementtype(i64) %p)
  ret i64 %r
}
define <vscale x 4 x i1> @scalable() #0 {
  %r = call <vscale x 4 x i1> @llvm.aarch64.sve.ptrue.nxv4i1(i32 31)
  ret <vscale x 4 x i1> %r
}
attributes #0 = { "target-features"="+neon" }
"#;
    let sandbox = Sandbox::new(&[("a.ll", module)]);
    let Some(run) = tried(&sandbox, &LISTED.replace("lib.rs", "a.ll")) else { return };
    assert_eq!(lints(&run), ["8: bad_immediate", "16: missing_feature"]);
    run.expect(1, "and 4 calls on 1 target");
}

#[test]
fn decl_and_show_choose_an_instance_that_compiles() {
    let sandbox = Sandbox::new(&[]);
    let Some(run) = tried(&sandbox, "decl aarch64.sve.fmax aarch64.neon.sdot") else { return };
    for words in ["sve.fmax.nxv4f32", "feature `sve`", "sdot.v4i32.v16i8", "feature `dotprod`"] {
        assert!(run.stdout.contains(words), "no `{words}` in {}", run.stdout);
    }
    let entry = tried(&sandbox, "show aarch64.neon.sdot --message-format json").unwrap().json();
    assert_eq!(entry[0]["features"], serde_json::json!(["dotprod"]));
    let run = tried(&sandbox, "decl aarch64.neon.sdot.v4i32.v4i32").unwrap();
    run.expect(0, "no call of `llvm.aarch64.neon.sdot.v4i32.v4i32` was found to compile");
}

#[test]
fn the_help_suits_a_gpu_and_wasm() {
    let declarations = r#"#[link_name = "llvm.sin.f32"] fn sin(x: f32) -> f32;
        #[link_name = "llvm.wasm.bitselect.v4i32"] fn select(a: I32x4, b: I32x4, c: I32x4) -> I32x4;"#;
    let functions = r#"#[cfg(target_arch = "nvptx64")] pub unsafe fn f(x: f32) -> f32 { sin(x) }
        #[cfg(target_arch = "wasm32")] pub unsafe fn f(x: I32x4) -> I32x4 { select(x, x, x) }"#;
    let sandbox = source(declarations, functions);
    let on_gpu = "check lib.rs -A wrong_arch --target nvptx64-nvidia-cuda --target-cpu sm_70";
    let Some(run) = tried(&sandbox, on_gpu) else { return };
    run.expect(1, "help: the GPU's own `llvm.nvvm.sin.approx.");
    let on_wasm = sandbox.run("check lib.rs --target wasm32-unknown-unknown").stderr;
    assert!(on_wasm.contains("help: build with `-Ctarget-feature=+simd128`"), "{on_wasm}");
    assert!(!on_wasm.contains("#[target_feature"), "{on_wasm}");
}

#[test]
fn a_call_that_only_an_optimising_code_generator_takes_is_unchecked() {
    let sandbox = source(
        r#"#[link_name = "llvm.aarch64.neon.uaddlv.v4i32.v4i32"] fn sum(a: I32x4) -> I32x4;"#,
        "unsafe fn f(a: I32x4) { sum(a); }",
    );
    let Some(run) = tried(&sandbox, &format!("check lib.rs {AARCH64}")) else { return };
    assert!(!run.stderr.contains("0 errors, 0 warnings, 0 unresolved; 0 calls"), "{}", run.stderr);
}

#[test]
fn no_gpu_below_the_floor_is_advised() {
    let sandbox = source(
        r#"#[link_name = "llvm.nvvm.shfl.down.i32"] fn shuffle(a: u32, b: u32, c: u32) -> u32;"#,
        "unsafe fn f(a: u32) { shuffle(a, 1, 31); }",
    );
    let Some(run) = tried(&sandbox, "check lib.rs --target nvptx64-nvidia-cuda") else { return };
    run.expect(1, "unsupported_call");
    assert!(!run.stderr.contains("target-cpu"), "{}", run.stderr);
}
