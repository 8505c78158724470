//! The IR of the shims, before LLVM's verifier.

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::live::{Live, Output};
use intrinsics_core::overload::instantiate;
use intrinsics_core::{
    Checker, MergeFunctions, Oracle, RustcVersion, Scalar, Table, Target, Type, ValueType,
    architectures, mangle,
};
use intrinsics_rules::Term;
use intrinsics_shim::{ConstOperand, Generator, Plan, ShimBuild, ShimModule};

const RUSTC: RustcVersion = RustcVersion::new(1, 95);

/// The verifier has rules of its own for some immediates. One of these meets them.
const GUESSES: [i64; 8] = [0, 1, 2, 4, 8, 16, 32, 64];

fn live() -> Option<Live> {
    Some(Live::start(&library::find()?, env!("CARGO_BIN_EXE_xtask")).unwrap())
}

fn plan(name: &str, table: Table) -> Option<(Plan, ShimBuild)> {
    let arch = architectures(name)
        .map_or(Some(&"x86_64"), |owners| owners.iter().rfind(|it| **it != "arm64ec"))?;
    let target = Target::of_arch(arch).next()?;
    let report = Checker::new(table, RUSTC).check_name(name, "", &target);
    let plan = Plan::new(&report, report.expected.as_ref()?).ok()?;
    Some((plan, ShimBuild::new(target, RUSTC)))
}

fn value(immediate: &ConstOperand, guess: i64) -> i64 {
    let known = immediate.values.as_ref().filter(|it| !it.contains(guess.into()));
    known.and_then(|it| it.iter().next()).unwrap_or(guess)
}

fn module(plan: &Plan, build: &ShimBuild, guess: i64) -> String {
    let choice = Vec::from_iter(plan.immediates.iter().map(|it| value(it, guess)));
    ShimModule::of_instance(plan, "shim", &choice, build)
}

/// The name of each intrinsic that has a stand-in type, or of one such instance if it is overloaded.
fn bypasses(table: Table) -> impl Iterator<Item = String> {
    let choices = [Scalar::BFloat, Scalar::Int(32), Scalar::Ptr(0), Scalar::Int(1)]
        .map(|it| [ValueType::vector(8, it), ValueType::scalar(it)].map(Type::from));
    table.intrinsics().filter_map(move |definition| {
        let pattern = definition.pattern();
        let same = choices.as_flattened().iter().map(|ty| vec![ty.clone(); pattern.slots()]);
        let mut instances = same.filter(|slots| {
            instantiate(&pattern, slots).and_then(|it| with_stand_ins(&it)).is_some()
        });
        Some(mangle(definition.name(), &instances.next()?))
    })
}

#[test]
fn every_bypass_that_rust_can_carry_passes_the_verifier() {
    let Some(live) = live() else { return };
    let table = Table::nearest(live.llvm());
    let (mut verified, mut failures) = (0, Vec::new());
    for name in bypasses(table) {
        let Some((plan, build)) = plan(&name, table) else { continue };
        let verify = |guess| {
            live.compile(&module(&plan, &build, guess), &build.machine(), Output::Bitcode).unwrap()
        };
        if GUESSES.into_iter().any(|guess| verify(guess).is_ok()) {
            verified += 1;
            continue;
        }
        // The verifier may want something else of the call itself, such as a certain caller.
        let signature =
            Checker::new(table, RUSTC).check_name(&name, "", &build.target).expected.unwrap();
        if live.verifies(&name, &signature).unwrap() {
            failures.push(format!("{name}: {}", verify(0).unwrap_err()));
        } else {
            println!("no plain call of {name} is valid");
        }
    }
    println!("{verified} shims verified");
    assert!(failures.is_empty() && verified > 1000, "{verified} verified, and not {failures:#?}");
}

#[test]
fn every_linked_shim_with_an_address_space_passes_the_verifier() {
    let Some(live) = live() else { return };
    let table = Table::nearest(live.llvm());
    let (mut verified, mut failures) = (0, Vec::new());
    let is_for_gpu =
        |name: &str| name.starts_with("llvm.amdgcn.") || name.starts_with("llvm.nvvm.");
    for definition in table.intrinsics().filter(|it| is_for_gpu(it.name())) {
        let pattern = definition.pattern();
        let choices = [Scalar::Ptr(3), Scalar::Ptr(1), Scalar::Int(32), Scalar::Float];
        let first = |term: &Term| match term {
            Term::Any(_, it) => choices.into_iter().find(|ty| it.admits(ValueType::scalar(*ty))),
            _ => None,
        };
        let slots: Vec<_> = pattern.terms.iter().filter_map(first).map(Type::from).collect();
        let Some(signature) = instantiate(&pattern, &slots) else { continue };
        let name = mangle(definition.name(), &slots);
        let has_space = signature.to_string().contains("addrspace");
        let Some((plan, build)) = plan(&name, table).filter(|_| has_space) else { continue };
        let verify = |guess| {
            let mut plan = plan.clone();
            for immediate in &mut plan.immediates {
                immediate.values = Some([value(immediate, guess)].into_iter().collect());
            }
            let mut module = ShimModule::new(&build.target, None);
            module.add(&plan).unwrap();
            let ir = module.finish(&build.machine());
            assert!(ir.contains("addrspacecast") && !ir.contains("bitcast ptr"), "{ir}");
            live.compile(&ir, &build.machine(), Output::Bitcode).unwrap()
        };
        if GUESSES.into_iter().any(|guess| verify(guess).is_ok()) {
            verified += 1;
        } else if live.verifies(&name, &signature).unwrap() {
            failures.push(format!("{name}: {}", verify(0).unwrap_err()));
        } else {
            println!("no plain call of {name} is valid");
        }
    }
    println!("{verified} linked shims verified");
    assert!(failures.is_empty() && verified > 200, "{verified} verified, and not {failures:#?}");
}

#[test]
fn identical_shims_are_merged_only_as_the_policy_allows() {
    let table = Table::of(22).unwrap();
    // The second is an old name of the first.
    let plans = ["llvm.nvvm.barrier.cta.sync.aligned.all", "llvm.nvvm.bar.sync"].map(|name| {
        let target = Target::of_arch("nvptx64").next().unwrap();
        let report = Checker::new(table, RUSTC).spelled_instance(name, &target).unwrap();
        Plan::new(&report, report.declared.as_ref().unwrap()).unwrap()
    });
    let (_, build) = plan("llvm.nvvm.read.ptx.sreg.tid.x", table).unwrap();
    for (policy, aliases, tail_calls) in [
        (None, 0, 0),
        (Some(MergeFunctions::Trampolines), 0, 1),
        (Some(MergeFunctions::Aliases), 1, 0),
    ] {
        let mut module = ShimModule::new(&build.target, policy);
        plans.iter().for_each(|plan| module.add(plan).unwrap());
        let ir = module.finish(&build.machine());
        let counts = (ir.matches(" alias ").count(), ir.matches("tail call").count());
        assert_eq!(counts, (aliases, tail_calls), "{ir}");
        if let Some(live) = live() {
            live.compile(&ir, &build.machine(), Output::Bitcode).unwrap().unwrap();
        }
    }
}

#[test]
fn code_is_inline_unless_it_needs_a_frame() {
    let Some(live) = live() else { return };
    let (table, generator) = (Table::nearest(live.llvm()), Generator::new(live));
    for (name, features, words) in [
        ("llvm.x86.avx512bf16.dpbf16ps.512", "avx512bf16", &["inout(zmm_reg)", "pure, nomem"][..]),
        ("llvm.x86.avx.max.ps.256", "avx", &["r0 = in(ymm_reg)", "r1 = in(ymm_reg)", "lateout"]),
        ("llvm.fabs.f32", "avx512f", &["(xmm_reg)", ".pushsection"]),
        ("llvm.umul.with.overflow.i64", "sse2", &["in(\"rax\")", "out(\"rdx\") _"]),
        ("llvm.x86.rdtsc", "sse2", &["options(nostack, att_syntax)"]),
        ("llvm.x86.avx.maskload.ps", "avx", &["pure, readonly"]),
        ("llvm.x86.avx.vzeroall", "avx", &["out(\"xmm0\") _", "out(\"xmm15\") _"]),
        ("llvm.x86.mmx.padd.b", "sse2", &["emms", "out(\"mm0\") _"]),
        ("llvm.x86.tdpbssd.internal", "amx-int8", &["naked_asm!"]),
        ("llvm.aarch64.neon.fmaxnm.v4f32", "neon", &["(vreg)"]),
        ("llvm.aarch64.neon.tbl2.v16i8", "neon", &["in(\"q"]),
    ] {
        let (plan, mut build) = plan(name, table).unwrap();
        build.features.push(features.to_owned());
        let text = generator.shim(&plan, &build).unwrap().function("f").unwrap();
        assert!(words.iter().all(|word| text.contains(word)), "{text}");
    }
}

#[test]
fn an_error_after_which_llvm_goes_on_is_a_failure() {
    for library in library::several() {
        let live = Live::start(&library, env!("CARGO_BIN_EXE_xtask")).unwrap();
        let machine = ShimBuild::new(Target::of_arch("x86_64").next().unwrap(), RUSTC).machine();
        let ir = "define void @f() { call void asm \"\", \"{xmm99}\"(i32 0)\n ret void }";
        let error = live.compile(ir, &machine, Output::Assembly).unwrap().unwrap_err();
        assert!(error.as_str().contains("allocate input reg"), "{error}");
    }
}

#[test]
fn one_of_each_kind() {
    for (kind, name) in [
        ("bfloat", "llvm.x86.avx512bf16.cvtneps2bf16.256"),
        ("mask", "llvm.x86.avx512.mask.cmp.pd.128"),
        ("tile", "llvm.x86.tdpbssd.internal"),
        ("struct", "llvm.x86.avx512.vp2intersect.d.128"),
        ("overloaded_mix", "llvm.masked.expandload.v4bf16"),
        ("address_space", "llvm.amdgcn.ds.read.tr16.b64.v4bf16"),
    ] {
        let (plan, build) = plan(name, Table::of(22).unwrap()).unwrap();
        insta::assert_snapshot!(kind, module(&plan, &build, 0));
    }
}
