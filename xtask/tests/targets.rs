//! Shims on every built-in target: where their conditions hold, and that rustc assembles them there.

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::Arc;

use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::live::Live;
use intrinsics_core::toolchain::Toolchain;
use intrinsics_core::{Checker, Oracle, Table, Target};
use intrinsics_shim::{AssemblyShim, Generator, Plan, ShimBuild};
use intrinsics_shim::{Route, ShimRequest, assembly_since};

/// What these shims need of `core`. They are only assembled.
const CORE: &str = r#"
    #![feature(auto_traits, decl_macro, lang_items, no_core, rustc_attrs)]
    #![no_core] #![rustc_coherence_is_core] #![allow(warnings)]
    extern crate self as core;
    #[lang = "pointee_sized"] pub trait PointeeSized {}
    #[lang = "meta_sized"] pub trait MetaSized: PointeeSized {}
    #[lang = "sized"] pub trait Sized: MetaSized {}
    #[lang = "legacy_receiver"] trait Receiver {}
    impl<T> Receiver for &mut T {}
    #[lang = "freeze"] unsafe auto trait Freeze {}
    #[lang = "unpin"] auto trait Unpin {}
    #[lang = "unsafe_unpin"] unsafe auto trait UnsafeUnpin {}
    #[lang = "copy"] pub trait Copy {}
    impl Copy for i32 {} impl Copy for u32 {} impl Copy for u64 {} impl Copy for f32 {}
    impl<T> Copy for *mut T {}
    #[lang = "drop_in_place"] unsafe fn drop_in_place<T>(_: *mut T) {}
    impl<T> *const T { pub fn cast_mut(self) -> *mut T { self as _ } }
    impl<T> *mut T { pub fn cast<U>(self) -> *mut U { self as _ } }
    pub mod arch {
        #[rustc_builtin_macro] pub macro asm() {}
        #[rustc_builtin_macro] pub macro naked_asm() {}
    }
    pub mod mem {
        pub struct MaybeUninit<T>(T);
        impl<T> MaybeUninit<T> {
            #[inline(never)] pub fn uninit() -> Self { loop {} }
            pub fn as_mut_ptr(&mut self) -> *mut T { &raw mut self.0 }
            pub fn assume_init(self) -> T { self.0 }
        }
    }
"#;

fn generator() -> Option<Generator> {
    Some(Generator::new(Live::start(&library::find()?, env!("CARGO_BIN_EXE_xtask")).unwrap()))
}

/// `name` may be followed by a colon and a feature.
fn shim(generator: &Generator, name: &str, target: &Target) -> Arc<AssemblyShim> {
    let (name, feature) = name.split_once(':').map_or((name, None), |it| (it.0, Some(it.1)));
    let (llvm, rustc) = (generator.live().llvm(), assembly_since(target.arch()).unwrap());
    let report = Checker::new(Table::nearest(llvm), rustc).check_name(name, "", target);
    let plan = Plan::new(&report, report.expected.as_ref().unwrap()).unwrap();
    let features = Vec::from_iter(feature.map(str::to_owned));
    let build = ShimBuild { features, ..ShimBuild::new(target.clone(), rustc) }
        .for_plan(&plan, llvm)
        .unwrap();
    generator.shim(&plan, &build).unwrap_or_else(|error| panic!("{name} on {target}: {error}"))
}

fn holds(conditions: &str, target: &Target) -> bool {
    conditions["all(".len()..conditions.len() - 1].split(", ").all(|condition| {
        let negated = condition.strip_prefix("not(").map(|it| it.trim_end_matches(')'));
        let (key, value) = negated.unwrap_or(condition).split_once(" = ").unwrap();
        target.cfg().any(|it| it == (key, Some(value.trim_matches('"')))) == negated.is_none()
    })
}

/// One target for each way in which rustc sets up LLVM, outside x86_64 and aarch64.
fn distinct_targets() -> impl Iterator<Item = Target> {
    let mut seen = BTreeSet::new();
    Target::all().filter(move |it| {
        let version = it.llvm_triple().split('-').next().unwrap();
        let abi = it.cfg().find(|option| option.0 == "target_abi");
        Route::of(it) == Some(Route::Assembly)
            && !["x86_64", "aarch64"].contains(&it.arch())
            && seen.insert(format!(
                "{version} {} {} {abi:?} {}",
                it.cpu(),
                it.llvm_features(),
                it.data_layout()
            ))
    })
}

#[test]
fn conditions_hold_on_their_own_target_and_on_none_without_shims() {
    let Some(generator) = generator() else { return };
    let without = Vec::from_iter(Target::all().filter(|it| Route::of(it).is_none()));
    for target in distinct_targets() {
        let conditions = shim(&generator, "llvm.bswap.i32", &target).conditions();
        assert!(holds(&conditions, &target), "{target}: {conditions}");
        let wrong = without.iter().find(|it| holds(&conditions, it));
        assert_eq!(wrong, None, "{target}: {conditions}");
    }
}

#[test]
fn conditions_tell_conventions_and_instruction_sets_apart() {
    let Some(generator) = generator() else { return };
    let (arm, riscv) = ("armv7-unknown-linux-gnueabihf", "riscv64gc-unknown-linux-gnu");
    for (name, made_for, built_for, is_right) in [
        ("llvm.bswap.i32", arm, "armv7-unknown-freebsd", true),
        ("llvm.sin.f32", arm, "armv7-unknown-freebsd", false),
        ("llvm.bswap.i32", arm, "armv7-unknown-linux-gnueabi", false),
        ("llvm.bswap.i32", arm, "arm-unknown-linux-gnueabihf", false),
        ("llvm.bswap.i32", arm, "thumbv7neon-unknown-linux-gnueabihf", false),
        ("llvm.bswap.i32", "thumbv6-none-eabi", "thumbv7em-none-eabi", false),
        ("llvm.bswap.i32", riscv, "riscv64gc-unknown-none-elf", true),
        ("llvm.bswap.i32", riscv, "riscv64imac-unknown-none-elf", false),
        ("llvm.bswap.i32", "riscv64imac-unknown-none-elf", riscv, false),
        ("llvm.bswap.i32", "riscv64a23-unknown-linux-gnu", riscv, false),
        ("llvm.bswap.i32", "loongarch64-unknown-linux-gnu", "loongarch64-unknown-none", false),
        ("llvm.bswap.i32", "i686-unknown-linux-gnu", "i686-pc-windows-msvc", true),
        ("llvm.sin.f32", "i686-unknown-linux-gnu", "i686-pc-windows-msvc", false),
    ] {
        let [made_for, built_for] = [made_for, built_for].map(|it| Target::builtin(it).unwrap());
        let conditions = shim(&generator, name, &made_for).conditions();
        assert_eq!(holds(&conditions, &built_for), is_right, "{built_for}: {conditions}");
    }
}

/// What rustc says of these shims, each of which takes and gives only `i32`.
fn assemble(generator: &Generator, names: &[&str], target: &Target, flags: &[&str]) -> String {
    let function = |(index, name): (usize, &&str)| {
        let body = shim(generator, name, target).body(&[]).unwrap();
        format!(
            "#[unsafe(no_mangle)] pub unsafe fn f{index}(a0: i32, a1: i32) -> (i32,) {{ {body} }}\n"
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let functions: String = names.iter().enumerate().map(function).collect();
    fs::write(folder.path().join("lib.rs"), format!("{CORE}{functions}")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1").args(["--target", target.triple()]);
    rustc.args([
        "lib.rs",
        "--edition=2024",
        "--crate-type=lib",
        "--emit=obj,llvm-bc",
        "-O",
        "-Cpanic=abort",
    ]);
    String::from_utf8(rustc.args(flags).output().unwrap().stderr).unwrap()
}

#[test]
fn rustc_assembles_shims_on_every_kind_of_target() {
    let Some(generator) = generator() else { return };
    let rustc = Toolchain::from_environment().unwrap().version;
    let targets =
        Vec::from_iter(distinct_targets().filter(|it| assembly_since(it.arch()) <= Some(rustc)));
    assert!(targets.len() > 20);
    for target in targets {
        let mut names = vec!["llvm.bitreverse.i32", "llvm.sadd.sat.i32", "llvm.bswap.i32"];
        let has = |name| target.cfg().any(|it| it == ("target_feature", Some(name)));
        names.extend((has("thumb2") && has("aclass")).then_some("llvm.arm.crc32w:crc"));
        assert_eq!(assemble(&generator, &names, &target, &[]), "", "{target}");
    }
}

#[test]
fn numbers_for_one_instruction_set_do_not_assemble_in_the_other() {
    let Some(generator) = generator() else { return };
    for (triple, flag) in [
        ("armv7-unknown-linux-gnueabihf", "-Ctarget-feature=+thumb-mode"),
        ("thumbv7neon-unknown-linux-gnueabihf", "-Ctarget-feature=-thumb-mode"),
    ] {
        let errors = assemble(
            &generator,
            &["llvm.arm.crc32w:crc"],
            &Target::builtin(triple).unwrap(),
            &[flag],
        );
        assert!(errors.contains("error") && errors.contains(".inst"), "{errors}");
    }
}

/// A shim may be compiled for another triple than its target's, and LLVM then takes that one's layout.
#[test]
fn a_struct_has_the_size_that_the_layout_of_each_target_gives_it() {
    const STRUCT: &str = "{ i8, i64, i8, double, i8, ptr, i8, i128 }";
    let Some(generator) = generator() else { return };
    let mut seen = BTreeSet::new();
    let is_new = |it: &Target| seen.insert(format!("{} {}", it.arch(), it.data_layout()));
    for target in Target::all().filter(|it| Route::of(it) == Some(Route::Assembly)).filter(is_new) {
        let (llvm, rustc) = (generator.live().llvm(), assembly_since(target.arch()).unwrap());
        let build = ShimBuild::new(target.clone(), rustc);
        let code_that_steps_over = |ty: &str| {
            let ir = format!(
                "define ptr @f(ptr %p, i32 %i) {{ %q = getelementptr {ty}, ptr %p, i32 %i ret ptr %q }}"
            );
            let options = AttributeOptions { ir: Some(ir), ..AttributeOptions::default() };
            let request = ShimRequest::new("@f", 2, [], &options, &[]);
            let forms = request.forms(&Checker::new(Table::nearest(llvm), rustc), &target);
            let plan = Plan::requested(&request, &forms.unwrap()[0]).unwrap();
            generator.shim(&plan, &build).unwrap().body(&[]).unwrap()
        };
        let size = format!(
            "target datalayout = {:?}\n\
             define i32 @size() {{ ret i32 ptrtoint (ptr getelementptr ({STRUCT}, ptr null, i32 1) to i32) }}",
            target.data_layout()
        );
        let folded = generator.live().compiler().run_passes(&size, &build.machine(), "default<O1>");
        let folded = folded.unwrap().unwrap();
        let size = folded.split_once("ret i32 ").unwrap().1.lines().next().unwrap();
        let bytes = format!("[{size} x i8]");
        assert_eq!(code_that_steps_over(STRUCT), code_that_steps_over(&bytes), "{target}");
    }
}
