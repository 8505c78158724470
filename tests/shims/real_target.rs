//! A shim is made for the layout, the features and the runtime of the target that is being built.

use crate::package::{Package, assert_says, code_for};
use crate::soundness::emit;
use crate::support::{Source, has_library, succeed};

const FIELD: &str = r#"#[llvm_intrinsic(ir = r"LAYOUT define i32 @f(ptr %p, i32 %i) {
    %q = getelementptr { i32, i64 }, ptr %p, i32 %i, i32 1
    %r = load i32, ptr %q
    ret i32 %r
}")] unsafe fn f(p: *const u8, i: u32) -> u32;"#;

/// A function from a `double` to a `double`, whose `code` computes `%r` from `%x`.
fn of_double(code: &str) -> String {
    format!(
        "#[llvm_intrinsic(ir = \"define double @f(double %x) {{ {code} ret double %r }}\")]
         unsafe fn f(x: f64) -> f64;"
    )
}

#[test]
fn a_struct_has_the_layout_of_the_target() {
    if !has_library() {
        return;
    }
    let source = FIELD.replace("LAYOUT", "");
    for (triple, field) in [
        ("i686-unknown-linux-gnu", "movl 4("),
        ("i686-pc-windows-msvc", "movl 8("),
        ("i686-pc-windows-gnu", "movl 8("),
    ] {
        assert_says(&code_for(&source, triple).unwrap(), &[field]);
    }
}

#[test]
fn ir_for_another_layout_is_refused_where_that_shows() {
    if has_library() {
        let stated = FIELD.replace("r\"LAYOUT", r#""target datalayout = \"e-p:32:32-i64:64\"\n"#);
        assert!(code_for(&stated, "i686-pc-windows-msvc").is_ok());
        let error = code_for(&stated, "i686-unknown-linux-gnu").unwrap_err();
        assert_says(&error, &["`target datalayout`", "the alignment of `i64`", "line 1"]);
        assert!(code_for(&stated.replace("i64 }", "i16 }"), "x86_64-unknown-linux-gnu").is_ok());
    }
}

#[test]
fn code_calls_only_what_the_runtime_has() {
    if !has_library() {
        return;
    }
    let turn = of_double(
        "%s = call double @llvm.sin.f64(double %x) %c = call double @llvm.cos.f64(double %x)
         %r = fadd double %s, %c",
    );
    let quad = of_double(
        "%w = fpext double %x to fp128 %s = call fp128 @llvm.sin.f128(fp128 %w)
         %r = fptrunc fp128 %s to double",
    );
    let power = of_double("%r = call double @llvm.exp10.f64(double %x)");
    let counted = r#"#[llvm_intrinsic(ir = "define i32 @f(ptr %p) {
        %r = atomicrmw add ptr %p, i32 1 seq_cst ret i32 %r }")] unsafe fn f(p: *mut u32) -> u32;"#;
    let scaled = r#"#[llvm_intrinsic("llvm.ldexp.f32.i32")] unsafe fn f(x: f32, by: i32) -> f32;"#;
    let (linux, macos, windows) =
        ("aarch64-unknown-linux-gnu", "aarch64-apple-darwin", "aarch64-pc-windows-msvc");
    for (source, triple, expected) in [
        (&*turn, linux, Ok("bl sincos")),
        (&turn, macos, Ok("bl _cos")),
        (&turn, windows, Ok("bl cos")),
        (&turn, "x86_64-apple-darwin", Ok("callq _cos")),
        (&turn, "armv7a-none-eabihf", Ok("bl cos")),
        (&turn, "thumbv7em-none-eabihf", Ok("bl __aeabi_dadd")),
        (counted, "thumbv8m.base-none-eabi", Err("which Rust's runtime lacks")),
        (&quad, linux, Ok("bl sinl")),
        (&quad, macos, Err("a shim can't reach")),
        (&quad, windows, Err("a shim can't reach")),
        (&quad, "armv7-unknown-linux-gnueabihf", Err("a shim can't reach")),
        (&power, linux, Ok("bl exp10")),
        (&power, macos, Err("exp10")),
        (scaled, linux, Ok("bl ldexpf")),
        (scaled, windows, Err("`ldexpf`")),
    ] {
        match (code_for(source, triple), expected) {
            (Ok(text), Ok(part)) | (Err(text), Err(part)) => assert_says(&text, &[part]),
            (made, _) => panic!("{triple}: {source}: {made:?}"),
        }
    }
}

#[test]
fn strict_alignment_is_kept_whoever_asks_for_it() {
    if !has_library() {
        return;
    }
    let source = r##"#[llvm_intrinsic(ir = r#"define i64 @f(ptr %p) ATTRIBUTE {
        %r = load i64, ptr %p, align 1 ret i64 %r }"#)] unsafe fn f(p: *const u8) -> u64;"##;
    let loads_bytes = |attribute, triple| {
        code_for(&source.replace("ATTRIBUTE", attribute), triple).unwrap().contains("ldrb")
    };
    assert!(!loads_bytes("", "aarch64-unknown-linux-gnu"));
    assert!(loads_bytes("", "aarch64-unknown-none"));
    assert!(loads_bytes(r#""target-features"="+neon,+strict-align""#, "aarch64-unknown-linux-gnu"));
}

/// LLVM's hardening against load value injection shows as a fence after each load.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_restriction_in_the_flags_reaches_the_shim() {
    if !has_library() {
        return;
    }
    let text = r#"#[llvm_intrinsic(ir = "define i64 @f(ptr %p) { %q = load ptr, ptr %p
        %r = load i64, ptr %q ret i64 %r }")] pub unsafe fn f(p: *const u8) -> u64; fn main() {}"#;
    let flag = "-Ctarget-feature=+lvi-load-hardening";
    let source = Source::new(&format!("use llvm_intrinsics::*; {text}"));
    let is_hardened = |flags: &[&str]| {
        let expanded = succeed(source.rustc().arg("-Zunpretty=expanded").args(flags)).stdout;
        String::from_utf8(expanded).unwrap().contains("lfence")
    };
    assert!(is_hardened(&[flag]) && !is_hardened(&[]));

    let package = Package::new(text).prepared(&["--target=host-tuple"]);
    let errors = package.cargo("rustc").args(["--", flag]).output().unwrap().stderr;
    assert_says(&String::from_utf8(errors).unwrap(), &["this build's flags", "`shims`"]);
}

#[test]
fn on_soft_float_x86_a_shim_states_no_feature() {
    if has_library() {
        let emit = |triple| emit(&format!("llvm.x86.sse42.crc32.32.32 --target={triple}"));
        assert!(emit("x86_64-unknown-linux-gnu").unwrap().contains("#[target_feature"));
        assert!(!emit("x86_64-unknown-none").unwrap().contains("#[target_feature"));
    }
}

#[test]
fn emitted_rust_is_kept_from_the_targets_that_forbid_its_code() {
    if !has_library() {
        return;
    }
    let is_kept_from_bare_metal = |name| {
        let shim = emit(&format!("{name} --target=aarch64-unknown-linux-gnu")).unwrap();
        shim.contains("not(target_os = \"none\")")
    };
    assert!(
        is_kept_from_bare_metal("llvm.sqrt.v16f32") && !is_kept_from_bare_metal("llvm.sqrt.f32")
    );
    let error = emit("llvm.sin.f32 --target=riscv64imac-unknown-none-elf").unwrap_err();
    assert_says(&error, &["passes floats otherwise"]);
}

#[test]
fn no_feature_is_advised_where_no_processor_has_any() {
    if has_library() {
        let source = r#"#[llvm_intrinsic(ir = "define i32 @f(i32 %a, i32 %b) {
            %r = udiv i32 %a, %b ret i32 %r }")] unsafe fn f(a: u32, b: u32) -> u32;"#;
        let lock = code_for(source, "thumbv6m-none-eabi").unwrap();
        assert!(lock.contains("__aeabi_uidiv") && !lock.contains("\nslow "), "{lock}");
    }
}
