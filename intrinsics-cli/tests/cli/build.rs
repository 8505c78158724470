//! `check --build`

#[cfg(target_os = "linux")]
mod emulated;
mod folder;
mod guards;
#[cfg(target_os = "linux")]
mod help;
#[cfg(target_os = "linux")]
mod object_code;
mod own_build;
mod slowness;

use std::process::Command;

use intrinsics_check::{Check, Lint};

use crate::sandbox::{Run, Sandbox};

/// Two calls in a loop, at line 5, in a function that lacks `bmi2`.
const SLOW: &str = "use std::arch::x86_64::*;
pub unsafe fn spread(values: &[u32]) -> u32 {
    let mut total = 0;
    for value in values {
        total = _pdep_u32(total, *value) ^ _pext_u32(total, *value);
    }
    total
}
";

fn manifest(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2021'\n{more}")
}

fn package(source: &str, more: &str) -> Sandbox {
    Sandbox::new(&[("Cargo.toml", &manifest("user", more)), ("src/lib.rs", source)])
}

/// With a dependency `inner` that is no member of the workspace.
fn with_dependency(source: &str, inner: &str) -> Sandbox {
    let sandbox =
        package(source, "[dependencies]\ninner.path = 'inner'\n[workspace]\nexclude = ['inner']");
    sandbox.write("inner/Cargo.toml", manifest("inner", ""));
    sandbox.write("inner/src/lib.rs", inner);
    sandbox
}

fn command(sandbox: &Sandbox, flags: &str) -> Command {
    let mut command = sandbox.unpinned(&format!("check --build {flags}"));
    command.env_remove("CARGO_TARGET_DIR").env("RUSTC_BOOTSTRAP", "1");
    command
}

fn build(sandbox: &Sandbox, flags: &str) -> Run {
    Run::of(&mut command(sandbox, flags))
}

/// The findings in the short format, without their labels.
fn findings(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let run = build(sandbox, &format!("--message-format short {flags}"));
    assert_ne!(run.status, Some(2), "{}", run.stderr);
    let lines = run.stderr.lines().filter(|it| it.contains("[intrinsics::"));
    lines.map(|it| it.replace('\\', "/").replace("intrinsics::", "")).collect()
}

#[test]
fn the_example_is_reported_until_its_helper_has_the_feature() {
    let sources = [
        ("Cargo.toml", include_str!("../../../examples/slow-simd/Cargo.toml")),
        ("src/main.rs", include_str!("../../../examples/slow-simd/src/main.rs")),
        ("src/dot.rs", include_str!("../../../examples/slow-simd/src/dot.rs")),
    ];
    let sandbox = Sandbox::new(&sources);
    sandbox.run("check").expect(0, "whose calls only `--build` checks");
    let first = build(&sandbox, "");
    first.expect(0, "Compiling slow-simd");
    first.expect(0, "add `#[target_feature(enable = \"avx2\")]` to `energy`");

    let second = build(&sandbox, "-D warnings");
    second.expect(1, "`energy` makes");
    assert!(!second.stderr.contains("Compiling slow-simd"), "{}", second.stderr);
    assert!(!sandbox.path().join("target/release").exists());

    let mended = sources[2].1.replace(
        "pub unsafe fn energy",
        "#[target_feature(enable = \"avx2\")]\npub unsafe fn energy",
    );
    sandbox.write("src/dot.rs", mended);
    build(&sandbox, "-D warnings").expect(0, "0 errors, 0 warnings");
}

#[test]
fn each_function_gets_one_finding_through_whatever_holds_the_call() {
    let sandbox = package(
        r#"use std::arch::x86_64::*;
macro_rules! deposit { ($x:expr) => { _pdep_u32($x, 5) } }
pub unsafe fn by_macro(x: u32) -> u32 { deposit!(x) + deposit!(x + 1) }
pub fn by_closure(all: &[u32]) -> u32 { all.iter().fold(0, |a, b| unsafe { _pext_u32(a, *b) }) }
pub trait Mix { fn mix(&self) -> u32; }
impl Mix for u32 { fn mix(&self) -> u32 { unsafe { _mm_crc32_u32(*self, 1) + _bzhi_u32(*self, 3) } } }
#[inline(always)]
fn helper(x: u32) -> u32 { unsafe { _pdep_u32(x, 9) } }
pub fn outer(x: u32) -> u32 { helper(x) + helper(x * 3) }
#[cfg_attr(any(), allow(intrinsics::inline_blocked))]
pub unsafe fn allowed(x: u32) -> u32 { _pdep_u32(x, 7) + 1 }
pub fn detects(all: &mut [u32]) {
    if is_x86_feature_detected!("bmi2") { all.iter_mut().for_each(|it| *it = unsafe { _pdep_u32(*it, 3) }) }
}
pub struct Bits(pub u32);
impl std::ops::Not for Bits {
    type Output = u32;
    fn not(self) -> u32 { unsafe { _pext_u32(self.0, 11) + 1 } }
}
impl Bits {
    #[inline(always)] pub fn zero() -> u32 { 0 } // Its attribute is its own.
    pub fn low(&self) -> u32 { unsafe { _pext_u32(self.0, 13) + 1 } }
}
"#,
        "[profile.release]\nlto = true",
    );
    let run = build(&sandbox, "--message-format json -A undetected_feature");
    let said = |it: &serde_json::Value| {
        let (message, help) =
            (&it["message"], it["message"]["children"].as_array().unwrap().last().unwrap());
        let (span, texts) =
            (&message["spans"][0], [message, help].map(|it| it["message"].as_str().unwrap()));
        format!(
            "{}: {}; {}; {}",
            span["line_start"],
            texts[0],
            span["label"].as_str().unwrap(),
            texts[1]
        )
    };
    insta::assert_snapshot!(Vec::from_iter(run.json().iter().map(said)).join("\n"));
}

#[test]
fn detection_and_the_call_of_a_kernel_are_no_fault() {
    let sandbox = package(
        r#"use std::arch::x86_64::*;
#[inline]
#[target_feature(enable = "bmi2")]
unsafe fn kernel(all: &[u32]) -> u32 { all.iter().fold(0, |a, b| _pext_u32(a, *b)) }
pub fn run(all: &[u32]) -> u32 { if is_x86_feature_detected!("bmi2") { unsafe { kernel(all) } } else { 0 } }
pub fn one(x: u32) -> u32 { if is_x86_feature_detected!("bmi2") { unsafe { _pdep_u32(x, 5) } } else { x } }
pub fn twice(x: u32, y: u32) -> u32 { one(x) + one(y) }
pub unsafe fn state() -> u64 { _xgetbv(0) & 6 }
"#,
        "",
    );
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn flags_are_added_to_the_users_own() {
    let both = format!(
        "{SLOW}#[cfg(ours)] pub unsafe fn sum(x: u32) -> u32 {{ _mm_crc32_u32(x, x) + 1 }}"
    );
    let sandbox = package(&both, "");
    assert_eq!(findings(&sandbox, "--cfg ours").len(), 2);
    sandbox.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+bmi2']");
    assert_eq!(findings(&sandbox, "--cfg ours").len(), 1);
    assert_eq!(findings(&sandbox, "--cfg ours --target-feature +sse4.2"), [""; 0]);
}

#[test]
fn only_the_configuration_of_the_folder_applies() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "workspace.members = ['first']"),
        ("first/Cargo.toml", &manifest("first", "")),
        ("first/src/lib.rs", SLOW),
        ("first/.cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+bmi2']"),
    ]);
    assert_eq!(findings(&sandbox, "").len(), 1);
    assert_eq!(findings(&sandbox, "first"), [""; 0]);
}

#[test]
fn what_can_not_be_checked_is_said() {
    let sandbox = with_dependency("", SLOW);
    let unoptimised = "profile.release.package.inner.opt-level = 0";
    sandbox.write(".cargo/config.toml", unoptimised);
    build(&sandbox, "").expect(0, "not checked in crates that are not optimised: `inner`");
    build(&sandbox, "--no-deps").expect(0, "Checked nothing, as the build has no code");
}

#[test]
fn generated_code_keeps_its_place_and_its_entry_in_a_baseline() {
    let sandbox = package("include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));", "");
    let script = format!(
        "fn main() {{ std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\", {SLOW:?}).unwrap() }}"
    );
    sandbox.write("build.rs", script);
    let remapping = format!("--remap-path-prefix={}=/elsewhere", sandbox.path().display());
    Run::of(command(&sandbox, "").env("RUSTFLAGS", remapping)).expect(0, "made.rs:5:17");
    build(&sandbox, "--write-baseline known.json").expect(0, "Wrote");
    build(&sandbox, "--cfg other --baseline known.json").expect(0, "1 in the baseline");
}

#[test]
fn a_dependency_is_named_and_is_no_error_unless_the_build_would_fail() {
    let sandbox = with_dependency("", SLOW);
    let run = build(&sandbox, "-D warnings");
    run.expect(0, "in the dependency `inner` v1.2.3");
    run.expect(0, "0 errors, 1 warning");
    assert_eq!(findings(&sandbox, "--no-deps"), [""; 0]);

    let Some(_) = crate::library::find() else { return };
    let unselectable = r#"#![feature(link_llvm_intrinsics)]
extern "C" { #[link_name = "llvm.sponentry.p0"] fn entry() -> *const u8; }
#[no_mangle] pub unsafe fn stack() -> *const u8 { entry() }"#;
    sandbox.write("inner/src/lib.rs", unselectable);
    build(&sandbox, "").expect(1, "error[intrinsics::unsupported_call]");
}

#[test]
fn a_dependencys_helper_is_reported_where_the_user_calls_it() {
    let helper = "#[inline(always)] pub fn spread(x: u32) -> u32 { unsafe { std::arch::x86_64::_pdep_u32(x, 5) } }";
    let sandbox =
        with_dependency("pub fn twice(x: u32) -> u32 { inner::spread(inner::spread(x)) }", helper);
    let [finding] = &findings(&sandbox, "--no-deps")[..] else { panic!() };
    assert!(
        finding.starts_with("src/lib.rs:1:31: warning[inline_blocked]: `twice` makes 2 calls"),
        "{finding}"
    );
}

#[test]
fn the_compilers_values_of_const_parameters_are_checked() {
    let sandbox = package(
        r#"#![feature(link_llvm_intrinsics)]
extern "C" { #[link_name = "llvm.prefetch.p0"] fn prefetch(p: *const u8, write: i32, level: i32, data: i32); }
unsafe fn fetch<const LEVEL: i32>(p: *const u8) { prefetch(p, 0, LEVEL, 1) }
#[no_mangle] pub unsafe fn near(p: *const u8) { fetch::<3>(p) }
#[no_mangle] pub unsafe fn far(p: *const u8) { fetch::<9>(p) }
"#,
        "",
    );
    let [finding] = &findings(&sandbox, "")[..] else { panic!() };
    assert!(
        finding.starts_with("src/lib.rs:3:51: error[bad_immediate]")
            && finding.ends_with("found 9"),
        "{finding}"
    );
}

#[test]
fn a_function_that_kills_a_soft_float_back_end_is_found() {
    let Some(_) = crate::library::find() else { return };
    // LLVM loops on what `_mm_mul_epu32` is made of. No standard library is at hand for this target.
    let source = r#"#![feature(no_core, lang_items, repr_simd, intrinsics, rustc_attrs, auto_traits)]
#![no_core]
#[lang = "pointee_sized"] pub trait PointeeSized {}
#[lang = "meta_sized"] pub trait MetaSized: PointeeSized {}
#[lang = "sized"] pub trait Sized: MetaSized {} #[lang = "freeze"] unsafe auto trait Freeze {}
#[lang = "copy"] pub trait Copy {} impl Copy for u64 {} impl Copy for [u64; 2] {} impl Copy for Pair {}
#[repr(simd)] pub struct Pair([u64; 2]);
#[rustc_intrinsic] unsafe fn simd_and<T>(a: T, b: T) -> T;
#[rustc_intrinsic] unsafe fn simd_mul<T>(a: T, b: T) -> T;
#[unsafe(no_mangle)] #[target_feature(enable = "avx2")] pub unsafe fn widen(a: *mut Pair, b: *const Pair) {
    *a = simd_mul(simd_and(*a, LOW), simd_and(*b, LOW)) }
#[unsafe(no_mangle)] pub unsafe fn sound(a: *mut Pair, b: *const Pair) { *a = simd_and(*a, *b) }
const LOW: Pair = Pair([0xffff_ffff, 0xffff_ffff]);
"#;
    let sandbox = Sandbox::new(&[("lib.rs", source)]);
    let found = findings(&sandbox, "lib.rs --target x86_64-unknown-none");
    let [finding] = &found[..] else { panic!("{found:?}") };
    assert!(
        finding.starts_with("lib.rs:11:") && finding.contains("the vector code in `widen`"),
        "{finding}"
    );
}

#[test]
fn a_failed_build_shows_cargos_error() {
    let sandbox = package("pub fn f() -> u8 { 'x' }", "");
    build(&sandbox, "").expect(2, "error[E0308]: mismatched types");
    build(&sandbox, "--target avr-none --target-cpu atmega328p")
        .expect(2, "can't find crate for `std`");
    build(&sandbox, "-- --no-such-flag").expect(2, "--no-such-flag");
}

#[test]
fn a_baseline_serves_checks_with_and_without_a_build() {
    let sandbox = package(SLOW, "");
    build(&sandbox, "--write-baseline known.json").expect(0, "Wrote");
    sandbox.run("check --write-baseline known.json").expect(0, "Wrote");
    sandbox.write("src/lib.rs", format!("\n\n{SLOW}"));
    build(&sandbox, "--baseline known.json -D warnings").expect(0, "1 in the baseline");
    assert!(!sandbox.run("check --baseline known.json").stderr.contains("no longer applies"));
    sandbox.write("src/lib.rs", "");
    build(&sandbox, "--baseline known.json")
        .expect(0, "no longer applies: inline_blocked on `spread`");
}

#[test]
fn the_library_builds_and_lists_what_is_reached() {
    let inner = "#[no_mangle] pub unsafe fn idle() { std::arch::asm!(\"pause\") }";
    let sandbox = with_dependency(&SLOW.replace('\n', "\r\n"), inner);
    let report = Check::new(sandbox.path()).build(true).reach(true).run().unwrap();
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!((finding.lint(), finding.line()), (Lint::InlineBlocked, 5));
    let [inner, user] = report.reach() else { panic!("{report}") };
    assert_eq!(
        inner.to_string().replace('\\', "/"),
        "inner v1.2.3\n    asm at src/lib.rs:1: pause"
    );
    assert_eq!(user.intrinsics, ["llvm.x86.bmi.pdep.32", "llvm.x86.bmi.pext.32"]);
    let lines = build(&sandbox, "--reach --message-format json").json();
    assert_eq!((&lines[1]["reason"], &lines[1]["package"]), (&"reach".into(), &"inner".into()));
}

#[test]
fn the_table_of_causes_tells_the_findings_of_a_build_apart() {
    let mut source = r#"#![feature(link_llvm_intrinsics)]
unsafe extern "C" {
    #[link_name = "llvm.x86.bmi.pdep.32"] fn deposit(x: u32, mask: u32) -> u32;
    #[link_name = "llvm.x86.sse42.crc32.32.32"] fn checksum(crc: u32, x: u32) -> u32;
}
"#
    .to_owned();
    for (index, callee) in ["deposit"; 6].into_iter().chain(["checksum"; 4]).enumerate() {
        let mask = 0x0f0f + index;
        source += &format!(
            "#[inline(never)] pub unsafe fn f{index}(x: u32) -> u32 {{ {callee}(x, {mask}) }}\n"
        );
    }
    let sandbox = package(&source, "");
    // The second run takes the findings from the summary that the first has kept.
    for _ in 0..2 {
        let printed = build(&sandbox, "--oracle tables").stderr;
        let table = printed.lines().skip_while(|line| !line.starts_with("count")).skip(1).take(2);
        let rows = table.map(|row| Vec::from_iter(row.split_whitespace()).join(" "));
        let expected = [
            "6 error missing_feature x86.bmi.pdep.32 needs the target feature bmi2",
            "4 error missing_feature x86.sse42.crc32.32.32 needs the target feature sse4.2",
        ];
        assert_eq!(Vec::from_iter(rows), expected, "{printed}");
    }
}
