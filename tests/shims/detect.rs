//! `detect`: the choice among shims at run time.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::process::Command;

use intrinsics_core::RustcVersion;
use intrinsics_core::needs::Feature;
use intrinsics_shim::{detection_macro, is_testable};

use crate::package::{Package, assert_says};
use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{PRODUCTS, Source, has_library, skip, succeed};

/// Each version adds its own number, so that the result tells which one ran.
const VERSIONS: &str = r#"
    #[llvm_intrinsic(ir = "define i32 @v3(i32 %x) { %y = add i32 %x, 3 ret i32 %y }", cpu = "x86-64-v3", detect)]
    #[llvm_intrinsic(ir = "define i32 @v2(i32 %x) \"target-features\"=\"+sse4.2\" { %y = add i32 %x, 2 ret i32 %y }", detect)]
    #[llvm_intrinsic(ir = "define i32 @v1(i32 %x) { %y = add i32 %x, 1 ret i32 %y }", features = "ssse3", detect)]
    #[llvm_intrinsic(ir = "define i32 @sve(i32 %x) { %n = call i32 @llvm.vscale.i32() %y = add i32 %x, %n ret i32 %y }", features = "sve", detect)]
    pub fn version(mut x: u32) -> u32 { x += 9; if x > 5 { return x } 0 }

    // LLVM merges this shim with the first one above.
    #[llvm_intrinsic(ir = "define i32 @v3(i32 %x) { %y = add i32 %x, 3 ret i32 %y }", cpu = "x86-64-v3", detect)]
    pub fn twin(x: u32) -> u32 { x + 3 }

    struct Wide<T>(T);
    impl<T> Wide<T> {
        #[llvm_intrinsic("llvm.fshl.v8i32", features = "avx2", range(BY = 1..=2), detect)]
        fn funnel<const BY: u32>([a, _, _, _, _, _, _, _]: [u32; 8], _: [u32; 8]) -> [u32; 8] {
            [a + size_of::<Self>() as u32; 8]
        }
    }
    fn main() {
        let lanes = [Wide::<u8>::funnel::<1>([8; 8], [0; 8]), Wide::<u16>::funnel::<2>([8; 8], [0; 8])];
        print!("{} {} {} {}", version(10), version(twin(twin(14))), lanes[0][7], lanes[1][7]);
    }"#;

fn source(text: &str) -> Source {
    Source::new(&format!("use llvm_intrinsics::llvm_intrinsic;\n{text}"))
}

#[test]
fn each_processor_runs_the_first_version_that_it_can() {
    if !has_library() {
        return;
    }
    let package = Package::new(VERSIONS).prepared(&["--target=host-tuple", "--target", AARCH64]);
    for (cpu, printed) in [
        ("Haswell", "13 23 16 32"),
        ("Nehalem", "12 22 9 10"),
        ("Conroe", "11 21 9 10"),
        ("qemu64", "19 29 9 10"),
    ] {
        if Command::new("qemu-x86_64").arg("--version").output().is_err() {
            return skip::say("there is no qemu-x86_64");
        }
        let runner = format!("target.'cfg(unix)'.runner = 'qemu-x86_64 -cpu {cpu}'");
        assert_eq!(
            succeed(package.cargo("run").args(["--config", &runner])).stdout,
            printed.as_bytes(),
            "{cpu}"
        );
    }
    if cross::can_emulate() {
        for (cpu, printed) in
            [("max,sve-default-vector-length=64", "14 24 9 10"), ("cortex-a57", "19 29 9 10")]
        {
            let mut cargo = package.cargo_of(Builder::CrossStable, "run");
            assert_eq!(
                succeed(cargo.args(["--target", AARCH64]).env("QEMU_CPU", cpu)).stdout,
                printed.as_bytes(),
                "{cpu}"
            );
        }
    }
}

#[test]
fn a_recent_arm_processor_is_asked_only_for_what_a_kernel_may_use() {
    if has_library() && cross::can_emulate() {
        let attribute = |options| {
            format!(
                r#"#[llvm_intrinsic(ir = "define i32 @f() {{ ret i32 1 }}", {options}, detect)]"#
            )
        };
        let options = [r#"cpu = "neoverse-n1""#, r#"cpu = "apple-m1""#, r#"features = "paca""#];
        let functions = options
            .iter()
            .zip(0..)
            .map(|(it, index)| format!("{} fn f{index}() -> u32 {{ 0 }}\n", attribute(it)));
        let program =
            String::from_iter(functions) + r#"fn main() { print!("{}{}{}", f0(), f1(), f2()) }"#;
        let package = Package::new(&program).prepared(&["--target", AARCH64]);
        for (cpu, printed) in [("neoverse-n1", "100"), ("max", "111")] {
            let mut cargo = package.cargo_of(Builder::CrossStable, "run");
            assert_eq!(
                succeed(cargo.args(["--target", AARCH64]).env("QEMU_CPU", cpu)).stdout,
                printed.as_bytes(),
                "{cpu}"
            );
        }
    }
}

#[test]
fn a_build_finds_every_version_guarded_and_the_source_clean() {
    if !has_library() {
        return;
    }
    let source = source(&VERSIONS.replace("fn main", "pub fn main"));
    assert!(source.compiler_findings().is_empty(), "{:?}", source.compiler_findings());
    assert!(source.command_findings(&[]).is_empty(), "{:?}", source.command_findings(&[]));
    assert_says(&source.build_messages(), &["Runs on any x86-64", "0 errors, 0 warnings"]);
    assert!(!source.build_messages().contains("unproved"), "{}", source.build_messages());
}

#[test]
fn a_build_checks_a_fallback_as_the_users_own_code() {
    if !has_library() {
        return;
    }
    let source = source(
        r#"#[inline] #[target_feature(enable = "bmi2")]
        unsafe fn spread(word: u64) -> u64 { std::arch::x86_64::_pdep_u64(word, 0x55) }
        #[llvm_intrinsic("llvm.ctpop.v8i64", features = "avx512vpopcntdq", detect)]
        pub unsafe fn ones(mut words: [u64; 8]) -> [u64; 8] {
            for at in 0..std::hint::black_box(8) { words[at] = unsafe { spread(words[at]) }; }
            words
        }
        #[llvm_intrinsic("llvm.x86.pclmulqdq", features = "pclmulqdq", range(N = 0..=1), detect)]
        fn product<const N: u8>(a: [u64; 2], b: [u64; 2]) -> [u64; 2] { [a[0] ^ b[0], N as u64] }
        #[llvm_intrinsic("llvm.fma.f32", features = "fma", detect)]
        fn fused(a: f32, b: f32, c: f32) -> f32 { a.mul_add(b, c) }
        pub fn total(all: &[f32]) -> f32 { all.iter().fold(0.0, |sum, &x| fused(x, 2.0, sum)) }
        pub fn square(a: [u64; 2]) -> [u64; 2] { product::<1>(a, a) }"#,
    );
    let said = ["inline_blocked]: `ones` makes", "0 errors, 1 warning,", "0 calls unchecked"];
    assert_says(&source.build_messages(), &said);
}

#[test]
fn after_the_first_call_the_choice_is_one_load_and_a_branch() {
    if !has_library() {
        return;
    }
    let source = source(&VERSIONS.replace("pub fn version", "#[unsafe(no_mangle)] pub fn version"));
    let flags = ["-O", "--crate-type=lib", "--emit=asm=-", "-Awarnings"];
    let assembly = String::from_utf8(succeed(source.stable_rustc().args(flags)).stdout).unwrap();
    let lines = assembly.lines().skip_while(|line| *line != "version:");
    let until_first_call =
        lines.take_while(|line| !line.contains("call") && !line.contains("shim"));
    let loads = Vec::from_iter(until_first_call.filter(|line| line.contains('(')));
    assert!(matches!(loads[..], [only] if only.contains("CHOICE")), "{assembly}");
}

#[test]
fn what_cannot_be_chosen_is_refused_by_the_attribute_and_the_command() {
    if !has_library() {
        return;
    }
    let pid = r#"#[llvm_intrinsic("llvm.x86.rdpid", features = "rdpid", detect)] pub unsafe fn f() -> u32 { 0 }"#;
    let bodiless = r#"#[llvm_intrinsic("llvm.ctpop.i32", features = "popcnt", detect)] pub fn f(x: u32) -> u32;"#;
    let misspelt = r#"#[llvm_intrinsic("llvm.ctpop.i32", cpu = "hasswell", detect)] pub fn f(x: u32) -> u32 { x }"#;
    for (text, cause) in [
        (pid, "can't need `rdpid`"),
        (bodiless, "needs a body"),
        (misspelt, "no processor `hasswell`"),
    ] {
        for found in [source(text).compiler_findings(), source(text).command_findings(&[])] {
            assert!(
                matches!(&found[..], [only] if only.level == "error" && only.text.contains(cause)),
                "{found:?}"
            );
        }
    }
    let without_std = Source::new(&format!(
        "#![no_std] use llvm_intrinsics::*; {}",
        bodiless.replace(';', " { x }")
    ));
    assert_says(&without_std.compiler_findings()[0].text, &["`std`"]);
}

#[test]
fn a_version_that_no_processor_gets_to_has_a_warning() {
    if has_library() {
        let attribute = |features: &str| {
            format!(r#"#[llvm_intrinsic("llvm.ctpop.v4i32", features = "{features}", detect)]"#)
        };
        let findings = |order: [&str; 2]| {
            source(&format!(
                "{}\npub fn f(x: [u32; 4]) -> [u32; 4] {{ x }}",
                order.map(attribute).join("\n")
            ))
            .compiler_findings()
        };
        assert!(findings(["avx2", "ssse3"]).is_empty());
        let found = findings(["ssse3", "avx2"]);
        assert!(
            matches!(&found[..], [only] if only.line == 3 && only.text.contains("never counts")),
            "{found:?}"
        );
    }
}

#[test]
fn the_features_that_count_as_testable_are_those_that_rustc_tests_for() {
    for (arch, triple) in [("x86_64", "x86_64-unknown-linux-gnu"), ("aarch64", AARCH64)] {
        if !cross::has_target(triple) {
            continue;
        }
        let oldest = RustcVersion::new(1, 89);
        let stable = Vec::from_iter(
            Feature::all(arch).filter(|it| it.is_stable_in(oldest)).map(|it| it.name),
        );
        let test = |name| {
            format!(
                "pub fn f_{}() -> bool {{ std::arch::{}!({name:?}) }}\n",
                str::replace(name, ['.', '-'], "_"),
                detection_macro(arch).unwrap()
            )
        };
        let source = Source::new(&String::from_iter(stable.iter().copied().map(test)));
        let mut rustc = Command::new(cross::program("rustc"));
        rustc.current_dir(source.path("")).args([
            "lib.rs",
            "--crate-type=lib",
            "--emit=metadata",
            "--error-format=short",
        ]);
        let errors =
            String::from_utf8(rustc.args(["--target", triple]).output().unwrap().stderr).unwrap();
        let refused =
            stable.iter().zip(1..).filter(|(_, line)| errors.contains(&format!("lib.rs:{line}:")));
        let untestable = stable.iter().filter(|name| !is_testable(arch, name, oldest));
        assert_eq!(Vec::from_iter(refused.map(|it| it.0)), Vec::from_iter(untestable), "{errors}");
    }
}

#[test]
fn the_example_is_prepared_and_agrees_with_its_fallback() {
    let example = format!("{}/examples/c-kernel", crate::support::REPOSITORY);
    succeed(Command::new(&PRODUCTS.command).args(["prepare", "--check", &example]));
    succeed(Builder::Stable.cargo(&example).args(["test", "--quiet", "--lib"]));
    if cross::can_emulate() {
        succeed(
            Builder::CrossStable
                .cargo(&example)
                .args(["test", "--quiet", "--lib", "--target", AARCH64]),
        );
    }
}
