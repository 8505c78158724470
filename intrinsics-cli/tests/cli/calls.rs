//! The lints about calls.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox, X86_64};

const DECLARATIONS: &str = r#"
use core::arch::x86_64::*;
mod ffi {
    use super::*;
    unsafe extern "unadjusted" {
        #[link_name = "llvm.prefetch.p0"] pub fn prefetch(p: *const u8, write: i32, locality: i32, data: i32);
        #[link_name = "llvm.x86.aesni.aesenc"] pub fn aesenc(a: __m128i, b: __m128i) -> __m128i;
        #[link_name = "llvm.sqrt.v8f32"] pub fn sqrt(a: __m256) -> __m256;
    }
}
use ffi::*;
"#;

fn sandbox(functions: &str) -> Sandbox {
    Sandbox::new(&[("lib.rs", &format!("{functions}{DECLARATIONS}"))])
}

/// Requires a finding on exactly the lines that end in a comment, which names its lint.
#[track_caller]
fn expect_marked(flags: &str, functions: &str) {
    let run =
        sandbox(functions).run(&format!("check lib.rs {X86_64} --message-format json {flags}"));
    let found = run.json().into_iter().map(|it| {
        let (line, lint) =
            (&it["message"]["spans"][0]["line_start"], &it["message"]["code"]["code"]);
        format!("{line} {}", lint.as_str().unwrap().trim_start_matches("intrinsics::"))
    });
    let marked = functions
        .lines()
        .zip(1..)
        .filter_map(|(line, at)| Some(format!("{at} {}", line.split_once("// ")?.1)));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(marked), "{}", run.stdout);
}

#[test]
fn each_diagnostic() {
    let functions = r#"unsafe fn calls(p: *const u8, level: i32, a: __m128i, wide: __m256) {
    prefetch(p, 0, level, 1);
    prefetch(p, 0, 1 << 2, 1);
    aesenc(a, a);
    sqrt(wide);
    round(a);
}
#[inline]
#[target_feature(enable = "aes")]
unsafe fn round(a: __m128i) -> __m128i { aesenc(a, a) }"#;
    assert_cmd_snapshot!(sandbox(functions).command(&format!("check lib.rs {X86_64}")));
}

#[test]
fn a_name_means_what_it_means_to_rustc() {
    expect_marked(
        "",
        r#"
        const L: i32 = 7;
        const M: u8 = 0x7c;
        macro_rules! hide { ($r:expr, $e:expr) => {{ let l = $r; prefetch(0 as _, 0, $e, 1) }} }
        unsafe fn hygiene(r: i32) { let l = 3; hide!(r, l) }
        unsafe fn passed(r: i32) { hide!(0, r) } // bad_immediate
        unsafe fn chosen() { #[cfg(unix)] let l = 3; #[cfg(not(unix))] let l = 7; prefetch(0 as _, 0, l, 1) }
        impl<const L: i32> S<L> { unsafe fn generic() { prefetch(0 as _, 0, L, 1) } }
        unsafe fn inner() { const N: i32 = 1; let l = N; { const N: i32 = 9; prefetch(0 as _, 0, l, 1) } }
        unsafe fn wraps() { prefetch(0 as _, 0, ((M << 2) >> 6) as i32, 1) }
        unsafe fn shifts() { prefetch(0 as _, 0, 1 << 8, 1) } // bad_immediate
        unsafe fn dead() { if L < 4 { prefetch(0 as _, 0, L, 1) } }
        unsafe fn named(len: i32) { prefetch(0 as _, 0, len, 1) } // bad_immediate
        unsafe fn block() { prefetch(0 as _, 0, const { 2 + 7 }, 1) } // bad_immediate
        unsafe fn member(a: __m128i) { <S>::aesenc(a, a); S::<u8>::aesenc(a, a); }
        unsafe fn bound(f: Option<F>) { match f { Some(aesenc) => aesenc(1, 2), None => {} } }"#,
    );
}

#[test]
fn a_feature_counts_wherever_its_test_is_written() {
    expect_marked(
        "",
        r#"
        macro_rules! has { ($f:literal) => { cfg!(target_feature = $f) } }
        unsafe fn asks(a: __m128i) { if has!("aes") { aesenc(a, a); } }
        unsafe fn arm(k: K) { match k { #[cfg(target_feature = "aes")] K::Fast { a } => aesenc(a, a), _ => z } }
        unsafe fn next(k: K) { match k { #[cfg(target_feature = "aes")] K::Fast { .. } => {} K::Slow(a) => aesenc(a, a) } } // missing_feature
        unsafe fn test(a: __m128i) { #[cfg(target_feature = "aes")] if unsafe { 1 } == 0 { aesenc(a, a); } }
        unsafe fn each(a: __m128i) { #[cfg(target_feature = "aes")] for P { x } in all { aesenc(a, a); } }
        unsafe fn after(a: __m128i) { #[cfg(target_feature = "aes")] { f() } aesenc(a, a); } // missing_feature
        unsafe fn within(a: __m128i) { #![target_feature(enable = "aes")] aesenc(a, a); }"#,
    );
    let insists = r#"#[cfg(not(target_feature = "aes"))] compile_error!("needs AES");
        unsafe fn f(a: __m128i) { aesenc(a, a); }"#;
    expect_marked("", insists);
}

#[test]
fn a_feature_that_is_only_mentioned_leaves_the_call_unchecked() {
    expect_marked(
        "-W unchecked_call",
        r#"
        unsafe fn then(a: __m128i) { if cfg!(target_feature = "aes") { aesenc(a, a); } }
        unsafe fn leaves(a: __m128i) { if !cfg!(target_feature = "aes") { return; } aesenc(a, a); }
        unsafe fn other(a: __m128i) { if cfg!(target_feature = "aes") {} else { aesenc(a, a); } } // unchecked_call
        unsafe fn after(a: __m128i) { if cfg!(target_feature = "vaes") {} aesenc(a, a); } // unchecked_call
        #[cfg(target_feature = "vaes")] unsafe fn gated(a: __m128i) { aesenc(a, a); }
        #[cfg(any(target_feature = "aes", target_feature = "sse2"))] unsafe fn either(a: __m128i) { aesenc(a, a); } // unchecked_call
        #[cfg_attr(fast, target_feature(enable = "aes"))] unsafe fn maybe(a: __m128i) { aesenc(a, a); } // unchecked_call
        #[cfg(fast)] #[cfg_attr(fast, target_feature(enable = "aes"))] unsafe fn both(a: __m128i) { aesenc(a, a); }"#,
    );
    for (refused, mark) in [
        (r#"not(target_feature = "aes")"#, ""),
        (r#"target_feature = "aes""#, "// unchecked_call"),
        (r#"not(any(target_feature = "sse2", target_feature = "aes"))"#, "// unchecked_call"),
        (r#"all(fast, not(target_feature = "aes"))"#, "// unchecked_call"),
    ] {
        let call = "unsafe fn f(a: __m128i) { aesenc(a, a); }";
        let source = format!("#[cfg({refused})] compile_error!(\"no\"); {call} {mark}");
        expect_marked("-W unchecked_call", &source);
    }
}

#[test]
fn code_that_may_be_dead_raises_no_alarm() {
    expect_marked(
        "-W unchecked_call",
        r#"
        const FAST: bool = false;
        unsafe fn dead(a: __m128i) { if cfg!(target_arch = "x86") { aesenc(a, a); } }
        unsafe fn live(a: __m128i) { if cfg!(target_arch = "x86_64") { aesenc(a, a); } } // missing_feature
        unsafe fn leaves(a: __m128i) { if !FAST { return; } aesenc(a, a); } // unchecked_call
        unsafe fn nested() { if cfg!(target_feature = "aes") { unsafe fn f(a: __m128i) { aesenc(a, a); } } } // unchecked_call
        unsafe fn run_time(b: bool) { if b { unsafe fn f(a: __m128i) { aesenc(a, a); } } } // missing_feature
        unsafe fn flag<const HW: bool>(a: __m128i) { if HW { aesenc(a, a); } } // unchecked_call
        unsafe fn exit<const HW: bool>(a: __m128i) { if !HW { return; } aesenc(a, a); } // unchecked_call
        #[target_feature(enable = "aes")] unsafe fn right<const HW: bool>(a: __m128i) { if HW { aesenc(a, a); } }
        unsafe fn value<const N: i32>() { const { assert!(N >= 0 && N < 5) }; if N > 3 { prefetch(0 as _, 0, N, 1) } } // bad_immediate"#,
    );
}

#[test]
fn a_value_between_the_extremes_may_be_the_wrong_one() {
    expect_marked(
        "",
        r#"
        unsafe fn wraps<const N: i32>() { const { assert!(N >= 0 && N <= 5) }; prefetch(0 as _, 0, const { N % 5 }, 1) } // bad_immediate
        unsafe fn pair<const A: bool, const B: bool>() { prefetch(0 as _, 0, const { A as i32 - B as i32 }, 1) } // bad_immediate
        unsafe fn many<const N: i32>() { const { assert!(N >= 0 && N < 9) }; prefetch(0 as _, 0, N, 1) } // bad_immediate"#,
    );
}

#[test]
fn the_configured_target_stands_for_its_architecture() {
    let sandbox = sandbox("unsafe fn f(a: __m128i) { aesenc(a, a); }");
    sandbox.run("check lib.rs").expect(0, "missing_feature");
    let configuration = r#"build.target = "x86_64-pc-windows-msvc"
        target.x86_64-pc-windows-msvc.rustflags = ["-Ctarget-feature=+aes"]"#;
    sandbox.write(".cargo/config.toml", configuration);
    let run = sandbox.run("check lib.rs");
    assert!(!run.stderr.contains("missing_feature"), "{}", run.stderr);
}

#[test]
fn what_counts_as_a_constant() {
    expect_marked(
        "",
        r#"
        const HIGH: i32 = 3;
        macro_rules! fetch { ($p:expr, $level:expr) => { prefetch($p, 0, $level, 1) } }
        unsafe fn f<const HIGH2: i32>(p: *const u8, level: i32, s: S, array: [u8; 2]) {
            const LOCAL: i32 = HIGH + 1;
            let (fixed, other) = (1, level);
            let low = HIGH >> 2;
            let sum = (low + 2) * 2;
            prefetch(p, 0, HIGH2, 1);
            prefetch(p, low, HIGH, fixed);
            prefetch(p, 0, const { f::<1, 2>() }, 1);
            prefetch(p, 0, array.len() as i32, 1);
            prefetch(p, 0, LOCAL, 1); // bad_immediate
            prefetch(p, 0, sum, 1); // bad_immediate
            prefetch(p, 0, -1, 1); // bad_immediate
            prefetch(p, 0, s.level & 3, 1); // bad_immediate
            ffi::prefetch(p, 0, level as i32, 1); // bad_immediate
            match level { 0 => fetch!(p, 0), _ => fetch!(p, 1) }
            fetch!(p, level); // bad_immediate
            for low in 0..3 { prefetch(p, 0, low, 1); } // bad_immediate
            { let level = 2; prefetch(p, 0, level, 1); }
            let mut counter = 0;
            counter += 1;
            prefetch(p, 0, counter, 1); // bad_immediate
            (|sum: i32| prefetch(p, 0, 0, 1))(0);
            s.prefetch(p, 0, level, 1);
            #[cfg(target_arch = "arm")] prefetch(p, 0, level, 1);
            #[cfg_attr(false, allow(intrinsics::bad_immediate))] prefetch(p, 0, level, 1);
        }
        mod other {
            fn prefetch(_: u8, _: i32, _: i32, _: i32) {}
            fn g(level: i32) { prefetch(0, 0, level, 1) }
            use crate::ffi::prefetch as renamed;
            impl S { unsafe fn h(&self) { renamed(self.p, 0, self.level, 1) } } // bad_immediate
        }"#,
    );
}

#[test]
fn what_enables_a_feature() {
    expect_marked(
        "",
        r#"
        #[target_feature(enable = "vaes")] unsafe fn implied(a: __m128i) { aesenc(a, a); }
        #[cfg_attr(unix, target_feature(enable = "sse2,aes"))] unsafe fn listed(a: __m128i) { aesenc(a, a); }
        #[cfg(target_feature = "aes")] unsafe fn gated(a: __m128i) { aesenc(a, a); }
        unsafe fn tested(a: __m128i) { if cfg!(target_feature = "aes") { aesenc(a, a); } }
        #[inline(always)] unsafe fn up_to_its_caller(a: __m128i) { aesenc(a, a); }
        #[multiversion(targets("x86_64+aes"))] unsafe fn up_to_a_macro(a: __m128i) { aesenc(a, a); }
        #[cfg(not(target_feature = "aes"))] unsafe fn ruled_out(a: __m128i) { aesenc(a, a); } // missing_feature
        #[target_feature(enable = "aes")] unsafe fn outer(a: __m128i) {
            (|| aesenc(a, a))();
            unsafe fn inner(a: __m128i) { aesenc(a, a); } // missing_feature
        }"#,
    );
}

#[test]
fn flags_come_from_us_the_environment_and_cargo() {
    let sandbox = sandbox("unsafe fn f(a: __m128i) { aesenc(a, a); }");
    let check = |flags: &str| sandbox.command(&format!("check lib.rs -D warnings {flags}"));
    Run::of(&mut check(X86_64)).expect(1, "needs the target feature `aes`");
    Run::of(&mut check("--target-feature +aes")).expect(0, "0 errors");
    Run::of(&mut check("--target-cpu skylake")).expect(0, "0 errors");
    Run::of(check(X86_64).env("RUSTFLAGS", "-C target-cpu=znver3")).expect(0, "0 errors");
    sandbox.write(
        ".cargo/config.toml",
        "target.x86_64-unknown-linux-gnu.rustflags = ['-Ctarget-feature=+aes']",
    );
    Run::of(&mut check("")).expect(0, "0 errors");
    Run::of(&mut check("--target-feature -aes")).expect(1, "`aes`");
}

#[test]
fn a_wrapper_after_run_time_detection_is_left_alone() {
    expect_marked(
        "",
        r#"
        #[inline] #[target_feature(enable = "aes")] unsafe fn round(a: __m128i) { aesenc(a, a); }
        #[target_feature(enable = "aes")] unsafe fn kernel(a: __m128i) { aesenc(a, a); round(a); }
        #[llvm_intrinsic("llvm.x86.aesni.aesdec")] unsafe fn shim(a: __m128i, b: __m128i) -> __m128i;
        unsafe fn detects(a: __m128i) { if is_x86_feature_detected!("aes") { round(a) } }
        unsafe fn asks(a: __m128i) { if !has_aes() { return; } round(a) }
        unsafe fn dispatches(a: __m128i, kind: u8) { match kind { 0 => round(a), _ => {} } }
        unsafe fn asks_unsafely(a: __m128i) { if unsafe { has_aes() } { round(a) } }
        unsafe fn aborts(a: __m128i) { if !has_aes() { std::process::abort() } round(a) }
        macro_rules! need { () => { if !has_aes() { return; } } }
        unsafe fn needs(a: __m128i) { need!(); round(a) }
        #[inline] unsafe fn glue(a: __m128i) { round(a) }
        #[test] fn test() { round(zero()) }
        #[cfg(test)] mod tests { fn helper() { super::round(zero()) } }
        #[inline] #[target_feature(enable = "avx")] unsafe fn short(a: __m128i) { round(a) } // inline_blocked
        unsafe fn calls_no_wrapper(a: __m128i) { kernel(a) }
        unsafe fn loops(a: __m128i) { for _ in 0..9 { round(a) } } // inline_blocked
        unsafe fn shims(a: __m128i) { shim(a, a); } // inline_blocked"#,
    );
}

#[test]
fn a_library_leaves_the_length_of_vectors_to_its_user() {
    let sandbox = Sandbox::new(&[(
        "lib.rs",
        r#"
        #[repr(simd)] struct Half([i32; 16]);
        extern "unadjusted" { #[link_name = "llvm.hexagon.V6.vabsw"] fn abs(a: Half) -> Half; }
        #[inline(always)] pub unsafe fn wrapper(a: Half) -> Half { abs(a) }"#,
    )]);
    sandbox.run("check lib.rs").expect(0, "0 errors, 0 warnings");
    sandbox.run("check lib.rs --target hexagon-unknown-none-elf").expect(1, "`hvx-length64b`");
}

#[test]
fn the_abi_matters_only_where_rustc_objects() {
    let call = "unsafe fn f(a: __m256) { sqrt(a); }";
    expect_marked("", &format!("{call} // wrong_abi\n#[target_feature(enable = \"avx2\")] {call}"));
    expect_marked("--rustc-version 1.97", call);
    let pair = r#"extern "C" { #[link_name = "llvm.x86.rdrand.32"] fn random() -> (u32, i32); }
        #[target_feature(enable = "rdrand")] unsafe fn f() { random(); }"#;
    expect_marked("", pair);
    expect_marked("--rustc-version 1.90", &format!("{pair} // wrong_abi"));
}

#[test]
fn a_vector_may_be_passed_wherever_rustc_sees_the_feature() {
    let sandbox = Sandbox::new(&[(
        "lib.rs",
        r#"#[repr(simd)] struct V([i32; 4]);
        extern "unadjusted" { #[link_name = "llvm.ctpop.v4i32"] fn count(a: V) -> V; }
        pub unsafe fn f(a: V) -> V { count(a) }"#,
    )]);
    for (flags, status) in [
        ("mips-unknown-linux-gnu", 1),
        ("mips-unknown-linux-gnu --target-feature +fp64,+msa", 0),
        ("mips64-unknown-linux-gnuabi64 --target-cpu i6400", 0),
        ("thumbv8m.main-none-eabihf --target-cpu cortex-m33", 1),
        ("thumbv8m.main-none-eabihf --target-cpu cortex-m55", 0),
    ] {
        let words = if status == 0 { "0 errors" } else { "wrong_abi" };
        sandbox.run(&format!("check lib.rs --target {flags}")).expect(status, words);
    }
}

#[test]
fn a_lane_that_llvm_would_wrap_is_out_of_range() {
    let declaration = "#[link_name = \"llvm.aarch64.neon.st2lane.v4i32.p0\"] fn store(a: V, b: V, lane: i64, p: *mut u8);";
    for (lane, status) in [(3, 0), (4, 1), (-1, 1)] {
        let caller = format!(
            "#[repr(simd)] struct V([i32; 4]); fn f(v: V, p: *mut u8) {{ store(v, v, {lane}, p) }}"
        );
        let sandbox = Sandbox::new(&[("lib.rs", &(crate::sandbox::block(declaration) + &caller))]);
        let expected = if status == 0 { "0 errors" } else { "expected 0..=3, found" };
        sandbox.run("check lib.rs --target aarch64-unknown-linux-gnu").expect(status, expected);
    }
}

#[test]
fn the_summary_counts_each_unresolved_finding() {
    let source = "include!(env!(\"NO_SUCH_ONE\")); include!(env!(\"NO_SUCH_OTHER\"));
        macro_rules! two { ($($name:literal)*) => { $(const _: () = {
            extern \"C\" { #[link_name = $name] fn f(a: Missing); }
        };)* } }
        two!(\"llvm.sqrt.f32\" \"llvm.fabs.f32\");";
    let run = Sandbox::new(&[("lib.rs", source)]).run("check lib.rs -D unresolved_declaration");
    run.expect(1, "4 errors, 0 warnings, 4 unresolved");
}
