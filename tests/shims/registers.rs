//! The registers and the state that a shim's code uses without naming them, and the data that it has.

use std::fs;
use std::process::Command;

use crate::package::{Package, assert_says, code_for};
use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{REPOSITORY, Source, has_library, skip, succeed};

const X86_64: &str = "x86_64-unknown-linux-gnu";

fn program(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/tests/shims/programs/{name}.rs")).unwrap()
}

fn run_in_debug_and_release(name: &str) {
    let source = Source::new(&program(name));
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        succeed(source.stable_rustc().args([level, "-Dwarnings", "-o", "program"]));
        succeed(&mut Command::new(source.path("program")));
    }
}

/// Whether the processor has AVX2, and tells which parts of its state are in use.
pub(crate) fn shows_upper_halves() -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[allow(unsafe_code, unused_unsafe, reason = "it is safe only in later releases")]
        // SAFETY: every x86_64 processor has `cpuid`.
        let leaf = unsafe { std::arch::x86_64::__cpuid_count(0xd, 1) };
        if leaf.eax & 4 != 0 {
            return true;
        }
    }
    skip::for_processor("it lacks AVX2, or `xgetbv` with 1 in `ecx`");
    false
}

#[test]
fn programs_give_the_right_results() {
    if has_library() {
        for name in ["sixth_operand", "crc_table", "promoted_constant"] {
            run_in_debug_and_release(name);
        }
    }
}

#[test]
fn programs_give_the_right_results_on_aarch64() {
    if !has_library() || !cross::can_emulate() {
        return;
    }
    let names = ["low_register", "promoted_constant", "crc_table", "features_left_out"];
    let module = |name| format!("mod {name} {{ {} pub fn run() {{ main() }} }}", program(name));
    let calls = names.map(|name| format!("{name}::run();")).concat();
    let main = format!("{} fn main() {{ {calls} }}", names.map(module).concat());
    let package = Package::new("");
    package.write("src/main.rs", &main);
    let package = package.prepared(&["--target", AARCH64]);
    for level in ["0", "3"] {
        let mut cargo = package.cargo_of(Builder::CrossStable, "run");
        succeed(cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", level).args(["--target", AARCH64]));
    }
}

#[test]
fn upper_halves_are_left_clean() {
    if has_library() && shows_upper_halves() {
        run_in_debug_and_release("upper_halves");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_hot_loop_clears_the_upper_halves_once() {
    if !has_library() {
        return;
    }
    let hot = r#"#[unsafe(no_mangle)] #[target_feature(enable = "avx2")]
        pub fn hot(rows: &mut [[f32; 8]]) { for row in rows { unsafe { in_scratch(row.as_mut_ptr()) } } }"#;
    let source = Source::new(&(program("upper_halves") + hot));
    let output = succeed(source.stable_rustc().args(["-O", "--crate-type=lib", "--emit=asm=-"]));
    let assembly = String::from_utf8(output.stdout).unwrap();
    let lines = Vec::from_iter(assembly.lines().map(str::trim).filter(|it| !it.starts_with('.')));
    let clearing = Vec::from_iter(lines.windows(2).filter(|pair| pair[0] == "vzeroupper"));
    assert!(!clearing.is_empty(), "{assembly}");
    assert!(clearing.iter().all(|pair| pair[1].starts_with("ret")), "{assembly}");
}

/// Whatever the number of operands, the register is a clobber or the place of an operand.
#[test]
fn a_register_that_an_instruction_insists_on_is_declared() {
    if !has_library() {
        return;
    }
    let cases = [
        ("%t = call {i64, i32} @llvm.x86.rdtscp() %r = extractvalue {i64, i32} %t, 0", "rcx"),
        (
            "%n = trunc i64 %a0 to i32 %d = trunc i64 %a1 to i32 %q = sdiv i32 %n, %d \
             %r = zext i32 %q to i64",
            "rdx",
        ),
        ("%t = cmpxchg ptr null, i64 %a0, i64 %a1 seq_cst seq_cst %r = add i64 %a0, 1", "rax"),
    ];
    for (code, register) in cases {
        let mut source = String::new();
        for count in 2..=8 {
            let list = |each: fn(usize) -> String| Vec::from_iter((0..count).map(each)).join(", ");
            let (parameters, arguments) =
                (list(|it| format!("i64 %a{it}")), list(|it| format!("a{it}: u64")));
            source += &format!(
                "#[llvm_intrinsic(ir = \"define i64 @f({parameters}) null_pointer_is_valid {{ {code} ret i64 %r }}\")]
                 unsafe fn f{count}({arguments}) -> u64;"
            );
        }
        let lock = code_for(&source, X86_64).unwrap();
        let blocks = Vec::from_iter(lock.split("::asm!(").skip(1));
        assert_eq!(blocks.len(), 7, "{lock}");
        for block in blocks {
            assert!(block.contains(&format!("({register:?})")), "{block}");
        }
    }
}

#[test]
fn the_x87_stack_is_declared_though_no_instruction_names_it() {
    if has_library() {
        let source = r#"#[llvm_intrinsic(ir = "define void @f(ptr %p) { %x = load x86_fp80, ptr %p
            %y = fneg x86_fp80 %x store x86_fp80 %y, ptr %p ret void }")] unsafe fn f(p: *mut u8);"#;
        assert_says(&code_for(source, X86_64).unwrap(), &["fchs", "out(\"st(7)\") _"]);
    }
}

#[test]
fn a_table_of_bytes_stays_data() {
    if has_library() {
        let source =
            r#"#[llvm_intrinsic("llvm.cttz.i64")] fn f<const POISON: bool>(x: u64) -> u64;"#;
        let lock = code_for(source, "riscv64gc-unknown-linux-gnu").unwrap();
        assert_says(&lock, &[".byte 0, 1, 2, 7, 3, 13,"]);
    }
}

/// LLVM prints another register for a part of `zmm16` or above, which rustc might choose.
#[test]
fn a_wide_operand_whose_low_part_is_named_has_a_fixed_register() {
    if has_library() {
        let source = r#"#[llvm_intrinsic(features = "avx512f", ir = "define i32 @f(<16 x i32> %x) {
            %r = extractelement <16 x i32> %x, i32 0 ret i32 %r }")] unsafe fn f(x: [u32; 16]) -> u32;"#;
        assert_says(&code_for(source, X86_64).unwrap(), &["%xmm0", "in(\"zmm0\")"]);
    }
}

#[test]
fn an_operand_gets_the_class_that_its_instruction_takes() {
    if has_library() {
        let source = r#"#[llvm_intrinsic(ir = "define <8 x i16> @f(<8 x i16> %a, <8 x i16> %b) {
            %r = call <8 x i16> @llvm.aarch64.neon.sqrdmulh.laneq.v8i16.v8i16(<8 x i16> %a, <8 x i16> %b, i32 1)
            ret <8 x i16> %r }")] unsafe fn f(a: [i16; 8], b: [i16; 8]) -> [i16; 8];"#;
        assert_says(&code_for(source, AARCH64).unwrap(), &["in(vreg) in0", "in(vreg_low16) in1"]);
    }
}
