//! `undetected_feature`, `unproved_guard`, `raised_baseline` and `min-cpu`.

use std::path::Path;

use intrinsics_check::{Check, Lint};

use super::{build, command, findings, manifest, package, with_dependency};
use crate::sandbox::{Run, Sandbox};

const KERNEL: &str =
    "#[target_feature(enable = \"avx2\")] unsafe fn kernel() { std::hint::black_box(0); }\n";

/// `KERNEL` is on its first line, and `main` has this body.
fn program(body: &str, more: &str) -> Sandbox {
    let source = format!("{KERNEL}fn main() {{ unsafe {{ {body} }} }}");
    Sandbox::new(&[("Cargo.toml", &manifest("user", more)), ("src/main.rs", &source)])
}

const GUARDED: &str = "if is_x86_feature_detected!(\"avx2\") { kernel() }";
const HALF_GUARDED: &str = "if is_x86_feature_detected!(\"avx\") { kernel() }";

/// Each finding's line and lint.
fn lints(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let brief = |finding: String| {
        let (line, lint) =
            (finding.split(':').nth(1).unwrap(), finding.split(['[', ']']).nth(1).unwrap());
        format!("{line} {lint}")
    };
    findings(sandbox, &format!("-W unproved_guard {flags}")).into_iter().map(brief).collect()
}

fn for_other_target(sandbox: &Sandbox, flags: &str) -> Option<Run> {
    let Some(toolchain) = std::env::var_os("CROSS_TOOLCHAIN") else {
        crate::skip::say("CROSS_TOOLCHAIN names no Rust with the libraries of aarch64 and wasm");
        return None;
    };
    Some(Run::of(command(sandbox, flags).env("RUSTC", Path::new(&toolchain).join("bin/rustc"))))
}

#[test]
fn the_example_is_reported_until_its_help_is_followed() {
    let source = include_str!("../../../../examples/missing-test/src/main.rs");
    let manifest = include_str!("../../../../examples/missing-test/Cargo.toml");
    let sandbox = Sandbox::new(&[("Cargo.toml", manifest), ("src/main.rs", source)]);
    let report = Check::new(sandbox.path()).build(true).run().unwrap();
    assert_eq!(report.findings()[0].lint(), Lint::UndetectedFeature);
    assert_eq!(report.processors().len(), 1);

    let test = "is_x86_feature_detected!(\"avx2\")";
    sandbox.write(
        "src/main.rs",
        source.replace(test, &format!("{test} && {}", test.replace("avx2", "fma"))),
    );
    let run = build(&sandbox, "");
    run.expect(0, "0 errors, 0 warnings");
    run.expect(0, "1 of 1 use of further features is guarded");
}

#[test]
fn a_real_processor_is_named_unless_min_cpu_rules_it_out() {
    let sandbox = program(
        HALF_GUARDED,
        "[package.metadata.intrinsics]\nmin-cpu = ['x86-64-v2', 'neoverse-n1']",
    );
    let run = build(&sandbox, "");
    if cfg!(target_os = "linux") {
        run.expect(0, "`qemu-x86_64 -cpu IvyBridge` emulates such a processor");
    }
    run.expect(0, "May crash on some x86-64-v2: 0 of 1 use of further features is guarded, 1 not");
    build(&sandbox, "--min-cpu haswell")
        .expect(0, "Runs on any haswell: no further features are used");
    build(&sandbox, "--min-cpu haswell --min-cpu btver2 -D undetected_feature")
        .expect(1, "1 error");
    build(&sandbox, "--min-cpu v2").expect(2, "`v2` is not a processor of x86 or aarch64");
    build(&program(GUARDED, "[package.metadata.intrinsics]\nmin-cpu = 'v2'"), "")
        .expect(2, "Cargo.toml");
}

#[test]
fn every_profile_gives_a_true_verdict() {
    for profile in [
        "lto = true\ncodegen-units = 1",
        "lto = 'thin'",
        "opt-level = 's'\npanic = 'abort'",
        "opt-level = 0",
    ] {
        let more = format!("[profile.release]\n{profile}");
        assert_eq!(lints(&program(GUARDED, &more), ""), [""; 0], "{profile}");
        assert_eq!(lints(&program(HALF_GUARDED, &more), ""), ["2 undetected_feature"], "{profile}");
    }
}

#[test]
fn a_library_is_entered_by_its_safe_public_functions() {
    let source = format!(
        "{KERNEL}pub fn careless() {{ unsafe {{ kernel() }} }}
        pub unsafe fn leaves_it_to_the_caller(n: u8) {{ if n == 7 {{ kernel() }} }}
        #[inline] pub fn inlined(run: bool) {{ if run {{ unsafe {{ kernel() }} }} }}
        pub struct Token(()); impl Token {{ pub fn run(&self) {{ unsafe {{ kernel(); kernel() }} }} }}
        mod hidden {{ pub fn wide(n: u8) {{ for _ in 0..n {{ unsafe {{ super::kernel() }} }} }} }}
        #[inline] pub fn careful(n: u8) {{ if is_x86_feature_detected!(\"avx2\") {{ hidden::wide(n) }} }}
        mod shown {{ pub fn exported(n: u8) {{ if n > 3 {{ unsafe {{ super::kernel() }} }} }} }}
        pub use shown::exported;"
    );
    let expected = [
        "2 undetected_feature",
        "4 undetected_feature",
        "5 unproved_guard",
        "5 unproved_guard",
        "8 undetected_feature",
    ];
    assert_eq!(lints(&package(&source, ""), "-A inline_blocked"), expected);
}

#[test]
fn what_other_crates_reach_without_a_name_is_counted() {
    let source = format!(
        "{KERNEL}pub fn each(all: &[u8]) -> impl Iterator<Item = ()> + '_ {{ all.iter().map(|_| unsafe {{ kernel() }}) }}
        fn offered(n: u8) {{ if n > 3 {{ unsafe {{ kernel() }} }} }}
        pub const OFFERED: fn(u8) = offered;"
    );
    assert_eq!(
        lints(&package(&source, ""), "-A inline_blocked"),
        ["2 unproved_guard", "3 unproved_guard"]
    );
}

#[test]
fn private_types_and_traits_are_no_entries() {
    let source = format!(
        "{KERNEL}struct Wide; trait Work {{ fn work(n: u8); }}
        impl Work for Wide {{ fn work(n: u8) {{ if n > 3 {{ unsafe {{ kernel() }} }} }} }}
        impl Wide {{ pub fn run(n: u8) {{ for _ in 0..n {{ unsafe {{ kernel() }} }} }} }}
        pub fn both(n: u8) {{ if is_x86_feature_detected!(\"avx2\") {{ Wide::work(n); Wide::run(n) }} }}"
    );
    assert_eq!(lints(&package(&source, ""), "-A inline_blocked"), [""; 0]);
}

#[test]
fn a_test_that_ends_the_program_earlier_raises_no_alarm() {
    let start = "fn count() -> usize { std::env::args().count() }
        fn require() { if !is_x86_feature_detected!(\"avx2\") { std::process::exit(1) } }";
    let programs = [
        "fn main() { let n = count(); if n == 1 { require() } for _ in 0..count() { if n == 1 { RUN } } }",
        "#[inline(never)] fn check(n: usize) { if n > 31 { require() } }
         #[inline(never)] fn work(n: usize) { for _ in 0..n / 32 { RUN } }
         fn main() { let n = count(); check(n); work(n) }",
        "extern \"C\" fn first() { require() }
         #[used] #[link_section = \".init_array\"] static FIRST: extern \"C\" fn() = first;
         fn main() { RUN }",
        "#[no_mangle] pub extern \"C\" fn for_c() { RUN } fn main() { require(); for_c() }",
        "fn main() { if std::panic::catch_unwind(|| assert!(is_x86_feature_detected!(\"avx2\"))).is_ok() { RUN } }",
    ];
    for text in programs.iter().filter(|it| cfg!(target_os = "linux") || !it.contains("init_array"))
    {
        for level in ["3", "'z'"] {
            let sandbox = program("", &format!("[profile.release]\nopt-level = {level}"));
            sandbox.write(
                "src/main.rs",
                format!("{KERNEL}{start}\n{}", text.replace("RUN", "unsafe { kernel() }")),
            );
            assert_eq!(findings(&sandbox, "-A inline_blocked"), [""; 0], "{text}");
        }
    }
    let either =
        "if std::env::args().count() > 3 || is_x86_feature_detected!(\"avx2\") { kernel() }";
    assert_eq!(lints(&program(either, ""), ""), ["2 undetected_feature"]);
}

#[test]
fn an_unsafe_function_leaves_the_fault_with_the_crate_that_calls_it() {
    let inner = format!("{KERNEL}#[inline(never)] pub unsafe fn run() {{ kernel(); kernel() }}");
    let sandbox = with_dependency("pub fn careless() { unsafe { inner::run() } }", &inner);
    let found = findings(&sandbox, "--no-deps");
    assert!(found.len() == 1 && found[0].starts_with("src/lib.rs:1:"), "{found:?}");
}

#[test]
fn the_help_is_a_test_that_the_crate_can_make() {
    let source = format!(
        "#![no_std]\n{}pub fn run() {{ unsafe {{ kernel() }} }}",
        KERNEL.replace("std", "core")
    );
    build(&package(&source, ""), "").expect(0, "the crate cpufeatures tests without it");
    let unstable = program("std::arch::asm!(\"vprotb xmm0, xmm0, 1\", out(\"xmm0\") _)", "");
    build(&unstable, "").expect(0, "__cpuid_count(0x80000001, 0).ecx & (1 << 11) != 0");
}

#[test]
fn a_processor_is_known_by_each_of_its_names() {
    let sandbox = Sandbox::new(&[(
        "main.rs",
        &format!(
            "{} fn main() {{ unsafe {{ kernel() }} }}",
            KERNEL.trim().replace("avx2", "aes,fp16")
        ),
    )]);
    for (flags, expected) in [
        ("--target-cpu apple-m1", "Runs on any apple-m1: no further features are used"),
        ("--target-cpu oryon-1", "Runs on any oryon-1: no further features are used"),
        ("--target-cpu cobalt-100 --min-cpu cortex-a53", "raised_baseline"),
        ("--target-cpu apple-m99", "Not known, since the tables lack `apple-m99`"),
    ] {
        let flags = format!("main.rs --edition 2021 --target aarch64-unknown-linux-gnu {flags}");
        let Some(run) = for_other_target(&sandbox, &flags) else { return };
        run.expect(0, expected);
    }
}

#[test]
fn tests_are_entered_too() {
    let sandbox = package(&format!("{KERNEL}#[test] fn wide() {{ unsafe {{ kernel() }} }}"), "");
    assert_eq!(lints(&sandbox, "--all-targets"), ["2 undetected_feature"]);
}

#[test]
fn a_dependency_s_fault_is_one_finding_however_often_it_is_inlined() {
    let inner = format!("{KERNEL}#[inline(always)] pub fn run() {{ unsafe {{ kernel() }} }}");
    let sandbox = with_dependency(
        "pub fn a() { inner::run() }\npub fn b(n: u8) { if n > 1 { inner::run() } }",
        &inner,
    );
    let run = build(&sandbox, "");
    run.expect(0, "in the dependency `inner` v1.2.3");
    run.expect(0, "0 errors, 1 warning");
    build(&sandbox, "--no-deps").expect(0, "0 errors, 0 warnings");
}

#[test]
fn levels_and_baselines_apply() {
    let sandbox = program(HALF_GUARDED, "");
    build(&sandbox, "--write-baseline known.json").expect(0, "1 in the baseline");
    build(&sandbox, "--baseline known.json -D warnings").expect(0, "1 in the baseline");
    let allowed = "#[cfg_attr(intrinsics, allow(intrinsics::undetected_feature))] fn main";
    sandbox.write("src/main.rs", sandbox.read("src/main.rs").replace("fn main", allowed));
    assert_eq!(lints(&sandbox, ""), [""; 0]);
}

#[test]
fn instructions_count_without_a_function_that_has_their_features() {
    let rdtscp = build(
        &program("std::hint::black_box(std::arch::x86_64::__rdtscp(&mut 0));", ""),
        "--min-cpu x86-64",
    );
    rdtscp.expect(0, "__cpuid_count(0x80000001, 0).edx & (1 << 27) != 0");
    let asm = |text: &str| lints(&program(&format!("std::arch::asm!({text:?})"), ""), "");
    assert_eq!(asm("2: lock xadd [rdi], eax /* vpaddd */; jz 2b # pdep"), [""; 0]);
    assert_eq!(asm("prefetchw [rdi]; cldemote [rdi]"), [""; 0]);
    assert_eq!(asm("vpaddd ymm0, ymm0, ymm0"), ["2 undetected_feature"]);
    assert_eq!(asm(".byte 0xc5, 0xf8, 0x77"), ["2 unproved_guard"]);
}

#[test]
fn no_guard_holds_if_every_test_says_yes() {
    let sandbox = program(GUARDED, "");
    build(&sandbox, "").expect(0, "0 warnings");
    Run::of(command(&sandbox, "").env("INTRINSICS_TESTS_SAY_YES", "1")).expect(0, "1 warning");
}

#[test]
fn past_the_budget_nothing_is_proved() {
    let run = Run::of(command(&program(GUARDED, ""), "").env("INTRINSICS_GUARD_STEPS", "5"));
    run.expect(0, "1 unproved, since the program takes more than 5 steps to follow");
}

#[test]
fn flags_must_keep_to_the_supported_processors() {
    let sandbox = package("pub fn add(a: u8, b: u8) -> u8 { a ^ b }", "");
    sandbox.write(".cargo/config.toml", "[build]\nrustflags = ['-Ctarget-feature=+avx2']");
    let run = build(&sandbox, "");
    run.expect(0, "the crates that depend on `user` build it without `avx2`");
    run.expect(0, "0 warnings");
    let raised = findings(&sandbox, "--min-cpu x86-64-v2");
    assert_eq!(
        raised,
        [
            ".cargo/config.toml:2:1: warning[raised_baseline]: the build's flags need `avx2`, which `x86-64-v2` lacks"
        ]
    );
    assert_eq!(lints(&sandbox, "--min-cpu x86-64-v3"), [""; 0]);
    assert_eq!(lints(&program("", ""), "--target-cpu native"), ["1 raised_baseline"]);
    sandbox.write(".cargo/config.toml", "[build]\nrustflags = ['-Ctarget-feature=+avx2,-avx2']");
    build(&sandbox, "--min-cpu x86-64-v2").expect(0, "the build's flags need `avx`, which");
}

#[test]
fn aarch64_is_asked_by_the_macro_or_by_getauxval() {
    let start =
        "#[target_feature(enable = \"sha3\")] unsafe fn kernel() { std::hint::black_box(0); }
        extern \"C\" { fn getauxval(kind: u64) -> u64; }";
    for (test, expected) in [
        (
            "std::arch::is_aarch64_feature_detected!(\"sha3\")",
            "1 of 1 use of further features is guarded",
        ),
        (
            "std::arch::is_aarch64_feature_detected!(\"sha2\")",
            "`kernel` needs `sha3`, which is not tested for",
        ),
        ("getauxval(16) >> 17 & 1 == 1", "1 of 1 use of further features is guarded"),
        ("getauxval(16) >> 6 & 1 == 1", "`qemu-aarch64 -cpu neoverse-n1`"),
    ] {
        let source = format!("{start}\nfn main() {{ unsafe {{ if {test} {{ kernel() }} }} }}");
        let sandbox = Sandbox::new(&[("main.rs", &source)]);
        let Some(run) =
            for_other_target(&sandbox, "main.rs --edition 2021 --target aarch64-unknown-linux-gnu")
        else {
            return;
        };
        run.expect(0, expected);
    }
}

#[test]
fn on_wasm_no_test_guards_a_vector() {
    let source = "use core::arch::wasm32::*;
        #[target_feature(enable = \"simd128\")] fn wide(x: &v128) -> bool { u8x16_all_true(*x) }
        #[no_mangle] pub extern \"C\" fn run(x: &v128, is_wide: bool) -> bool { is_wide && wide(x) }";
    let sandbox = Sandbox::new(&[("lib.rs", source)]);
    let flags = "lib.rs --edition 2021 --target wasm32-unknown-unknown";
    let Some(run) = for_other_target(&sandbox, flags) else { return };
    run.expect(0, "`wide` has vector instructions, in a module without `simd128`");
    for_other_target(&sandbox, &format!("{flags} --target-feature +simd128"))
        .unwrap()
        .expect(0, "0 warnings");
}
