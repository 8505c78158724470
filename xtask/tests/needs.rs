//! What calls need and what blocks inlining, against LLVM's back ends and its inliner.

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

#[expect(dead_code, reason = "this test makes its calls from definitions")]
#[path = "../src/needs/call.rs"]
mod call;

use fastrand::Rng;
use intrinsics_core::immediates::immediate_values;
use intrinsics_core::live::{Live, Machine};
use intrinsics_core::needs::{Feature, MissingFeatures, is_known_feature, needed_features};
use intrinsics_core::{EnabledFeatures, Oracle, Table, Target};
use intrinsics_db::BackEnd;

use crate::call::{Bench, EMPTY, ProbedCall, machine};

/// The release that the tables were probed in.
const LLVM: u32 = 22;

fn bench() -> Option<Bench> {
    let live = Live::start(&library::find()?, env!("CARGO_BIN_EXE_xtask")).unwrap();
    if live.llvm() != LLVM {
        skip::say(&format!("this toolchain's libLLVM is not {LLVM}"));
        return None;
    }
    Some(Bench(live))
}

/// What a user chooses.
#[derive(Clone, Debug)]
struct Choice {
    target: Target,
    cpu: Option<&'static str>,
    features: Vec<String>,
}

impl Choice {
    fn of(triple: &str, cpu: Option<&'static str>, features: &[&str]) -> Self {
        let features = features.iter().map(|it| (*it).to_owned()).collect();
        Self { target: Target::builtin(triple).unwrap(), cpu, features }
    }

    fn random(rng: &mut Rng, family: &str, triple: &str) -> Self {
        let mut choice = Self::of(triple, None, &[]);
        let cpus = BackEnd::of(family).unwrap().cpus();
        let cpus: Vec<_> = cpus.filter(|it| family != "amdgcn" || it.starts_with("gfx")).collect();
        if rng.bool() || family == "amdgcn" || family == "nvvm" {
            choice.cpu = rng.choice(cpus);
        }
        let names = Feature::all(choice.target.arch()).map(|it| it.name);
        let names: Vec<_> = names.filter(|it| !it.starts_with("sm_")).collect();
        let picks = (0..rng.usize(..4)).filter_map(|_| rng.choice(&names));
        choice.features.extend(picks.map(|it| (*it).to_owned()));
        choice
    }

    fn capabilities(&self) -> EnabledFeatures {
        let settings: Vec<_> = self.features.iter().map(|it| (it.as_str(), true)).collect();
        EnabledFeatures::new(&self.target, LLVM, self.cpu, &settings)
    }

    /// What rustc would hand to LLVM.
    fn machine(&self) -> Machine {
        let mut features =
            Vec::from_iter(self.target.llvm_features().split_terminator(',').map(str::to_owned));
        for name in &self.features {
            match Feature::named(self.target.arch(), name) {
                Some(feature) => features.extend(feature.in_llvm().map(|it| format!("+{it}"))),
                None => features.push(format!("+{name}")),
            }
        }
        machine(
            self.target.llvm_triple(),
            self.cpu.unwrap_or(self.target.cpu()),
            &features.join(","),
        )
    }
}

/// Samples the plain intrinsics of a back end.
fn agrees_with_llvm(family: &str, triple: &str) {
    let Some(bench) = bench() else { return };
    let (table, mut rng) = (Table::nearest(LLVM), Rng::with_seed(5));
    let prefix = format!("llvm.{family}.");
    let known =
        table.intrinsics().filter(|it| it.name().starts_with(&prefix) && !it.is_overloaded());
    let known: Vec<_> =
        known.filter(|it| intrinsics_db::required_features(table, it.name()).is_some()).collect();
    let (mut reports, mut faults) = (0, Vec::new());
    for _ in 0..20 {
        let choice = Choice::random(&mut rng, family, triple);
        let (capabilities, machine) = (choice.capabilities(), choice.machine());
        if !bench.compiles(EMPTY, &machine) {
            continue;
        }
        for &intrinsic in rng.choose_multiple(&known, 10) {
            let (name, call) = (intrinsic.name(), ProbedCall::new(table, intrinsic, &[]).unwrap());
            let Some(shortfall) = capabilities.missing_for(name) else { continue };
            reports += 1;
            if !intrinsics_db::required_features(table, name).unwrap().is_vendors()
                && bench.settle(&call, &machine).is_some()
            {
                faults.push(format!("{name} compiles with {choice:?}, despite {shortfall:?}"));
            }
        }
    }
    for &intrinsic in rng.choose_multiple(&known, 40) {
        let (name, mut choice) = (intrinsic.name(), Choice::of(triple, None, &[]));
        let Some(features) = needed_features(name, &choice.target, LLVM) else { continue };
        choice.features = features;
        let call = ProbedCall::new(table, intrinsic, &[]).unwrap();
        // A tile can't be loaded or stored as a plain value is.
        if call.signature.to_string().contains("x86_amx") {
            continue;
        }
        // Some are only for the other width of pointer, or for the other set of instructions.
        let targets =
            intrinsics_core::architectures(name).unwrap().iter().flat_map(|it| Target::of_arch(it));
        let others = targets.filter(|it| SIBLINGS.contains(&it.triple()));
        let compiles = |target: Target| {
            let features = needed_features(name, &target, LLVM).unwrap_or_default();
            bench.settle(&call, &Choice { target, cpu: None, features }.machine()).is_some()
        };
        if ![choice.target.clone()].into_iter().chain(others).any(compiles) {
            faults.push(format!("{name} does not compile with {choice:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(reports > 0, "nothing was reported");
}

const SIBLINGS: [&str; 2] = ["riscv32imac-unknown-none-elf", "thumbv8m.main-none-eabi"];

macro_rules! back_ends {
    ($($family:ident $triple:literal,)*) => {$(
        #[test]
        fn $family() {
            agrees_with_llvm(stringify!($family), $triple);
        }
    )*};
}

back_ends! {
    aarch64 "aarch64-unknown-linux-gnu",
    amdgcn "amdgcn-amd-amdhsa",
    arm "armv7-unknown-linux-gnueabihf",
    loongarch "loongarch64-unknown-none",
    nvvm "nvptx64-nvidia-cuda",
    ppc "powerpc64le-unknown-linux-gnu",
    riscv "riscv64gc-unknown-linux-gnu",
    s390 "s390x-unknown-linux-gnu",
    wasm "wasm32-unknown-unknown",
    x86 "x86_64-unknown-linux-gnu",
}

/// clang has one feature for all of them, though each generation adds some and drops others.
#[test]
fn matrix_instructions_pass_only_where_llvm_has_them() {
    let Some(bench) = bench() else { return };
    let table = Table::nearest(LLVM);
    let matrix = table.intrinsics().filter(|it| it.name().contains("mfma") && !it.is_overloaded());
    let matrix: Vec<_> =
        matrix.filter(|it| intrinsics_db::required_features(table, it.name()).is_some()).collect();
    assert!(!matrix.is_empty());
    for cpu in ["gfx908", "gfx90a", "gfx942", "gfx950"] {
        let choice = Choice::of("amdgcn-amd-amdhsa", Some(cpu), &[]);
        let (capabilities, machine) = (choice.capabilities(), choice.machine());
        for &intrinsic in &matrix {
            let (name, call) = (intrinsic.name(), ProbedCall::new(table, intrinsic, &[]).unwrap());
            if capabilities.missing_for(name).is_none() {
                assert!(bench.settle(&call, &machine).is_some(), "{name} on {cpu}");
            }
        }
    }
}

fn inlines(bench: &Bench, caller: &Choice, callee: &Choice) -> bool {
    let [outer, inner] = [caller, callee].map(|choice| {
        let Machine { cpu, features, .. } = choice.machine();
        format!(r#""target-cpu"="{cpu}" "target-features"="{features}""#)
    });
    let ir = format!(
        "target triple = \"{}\"
        define void @callee(ptr %p) {inner} {{ store volatile i32 1, ptr %p ret void }}
        define void @caller(ptr %p) {outer} {{ call void @callee(ptr %p) ret void }}",
        caller.target.llvm_triple()
    );
    !bench
        .0
        .compiler()
        .run_passes(&ir, &caller.machine(), "inline")
        .unwrap()
        .unwrap()
        .contains("call void")
}

#[test]
fn inlining_is_blocked_when_llvm_blocks_it() {
    let Some(bench) = bench() else { return };
    let mut rng = Rng::with_seed(5);
    let amd = ["dot1-insts", "dot2-insts", "dot7-insts", "mai-insts", "fp8-insts", "gfx9-insts"];
    for (triple, cpu) in [
        ("x86_64-unknown-linux-gnu", None),
        ("aarch64-unknown-linux-gnu", None),
        ("amdgcn-amd-amdhsa", Some("gfx906")),
        ("nvptx64-nvidia-cuda", Some("sm_70")),
    ] {
        let arch = Target::builtin(triple).unwrap().arch().to_owned();
        let mut names: Vec<_> =
            Feature::all(&arch).filter(|it| it.is_stable_in(RUSTC)).map(|it| it.name).collect();
        match arch.as_str() {
            "amdgpu" => names.extend(amd),
            "nvptx64" => names.extend(["sm_80", "sm_90", "ptx80"]),
            _ => {}
        }
        let mut blocked = 0;
        for _ in 0..60 {
            let [caller, callee] = [6, 2].map(|most| {
                let count = rng.usize(..=most);
                Choice::of(triple, cpu, &rng.choose_multiple(names.iter().copied(), count))
            });
            let blockers = caller.capabilities().blocks_inlining(&callee.capabilities());
            assert_eq!(
                blockers.is_empty(),
                inlines(&bench, &caller, &callee),
                "{caller:?} {callee:?}"
            );
            blocked += usize::from(!blockers.is_empty());
            let mended =
                Choice { features: [caller.features.clone(), blockers].concat(), ..caller };
            assert!(inlines(&bench, &mended, &callee), "{mended:?} {callee:?}");
        }
        assert_eq!(blocked == 0, arch == "nvptx64", "{triple}");
    }
}

const RUSTC: intrinsics_core::RustcVersion = intrinsics_core::RustcVersion::new(1, 95);

#[test]
fn shortfalls_name_the_remedy() {
    let lacks = |triple, cpu, features: &[&str], name| {
        let shortfall = Choice::of(triple, cpu, features).capabilities().missing_for(name);
        let MissingFeatures { features, cpus, ptx } = shortfall.unwrap_or_default();
        let ptx = ptx.map(|it| format!("ptx{it}"));
        Vec::from_iter(features.into_iter().chain(cpus.into_iter().take(1)).chain(ptx)).join(" ")
    };
    let (x86, nvptx) = ("x86_64-unknown-linux-gnu", "nvptx64-nvidia-cuda");
    assert_eq!(lacks(x86, None, &[], "llvm.x86.aesni.aesenc"), "aes");
    assert_eq!(lacks(x86, None, &[], "llvm.x86.bmi.pdep.64"), "bmi2");
    assert_eq!(lacks(x86, None, &[], "llvm.x86.rdrand.32"), "rdrand");
    assert_eq!(lacks(x86, Some("skylake"), &[], "llvm.x86.aesni.aesenc"), "");
    assert_eq!(lacks(x86, Some("native"), &[], "llvm.x86.aesni.aesenc"), "");
    assert_eq!(lacks(x86, None, &["avx512dq", "avx512vl"], "llvm.x86.avx512.fpclass.pd.128"), "");
    assert_eq!(lacks("aarch64-unknown-linux-gnu", None, &[], "llvm.aarch64.crc32cx"), "crc");
    assert_eq!(lacks("amdgcn-amd-amdhsa", Some("gfx900"), &[], "llvm.amdgcn.sdot4"), "gfx906");
    assert_eq!(lacks(nvptx, Some("sm_90"), &[], "llvm.nvvm.elect.sync"), "ptx80");
    assert_eq!(lacks(nvptx, Some("sm_90"), &["ptx80"], "llvm.nvvm.elect.sync"), "");
    assert_eq!(lacks(nvptx, None, &[], "llvm.nvvm.elect.sync"), "");
    assert_eq!(lacks(nvptx, Some("sm_70"), &["ptx70"], "llvm.nvvm.redux.sync.add"), "sm_80");
    assert_eq!(lacks(nvptx, Some("sm_61"), &[], "llvm.nvvm.shfl.sync.down.f32"), "ptx60");
    assert_ne!(lacks("powerpc64le-unknown-linux-gnu", None, &[], "llvm.ppc.cfuged"), "");
    assert_eq!(lacks(nvptx, Some("sm_101f"), &[], "llvm.nvvm.e2m3x2.to.f16x2.rn"), "");
    assert_eq!(lacks("wasm32-unknown-unknown", None, &[], "llvm.wasm.swizzle"), "simd128");
    let swizzle = "llvm.wasm.relaxed.swizzle";
    assert_eq!(lacks("wasm32-unknown-unknown", None, &["simd128"], swizzle), "relaxed-simd");
}

#[test]
fn turning_a_feature_off_takes_what_implies_it() {
    let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    let capabilities = EnabledFeatures::new(&target, LLVM, Some("haswell"), &[("avx", false)]);
    assert!(capabilities.has("sse4.2") && capabilities.has("bmi1") && !capabilities.has("avx2"));
    assert!(is_known_feature("x86_64", LLVM, "rdrnd") && !is_known_feature("x86_64", LLVM, "neon"));
}

#[test]
fn immediates_have_their_values() {
    let values = |name, param| immediate_values(name, LLVM, param).map(|it| it.to_string());
    assert_eq!(values("llvm.prefetch.p0", 2).unwrap(), "0..=3");
    assert_eq!(values("llvm.loongarch.movfcsr2gr", 0).unwrap(), "0..=3");
    assert_eq!(values("llvm.x86.avx512.add.ps.512", 2).unwrap(), "4 | 8..=11");
    assert_eq!(values("llvm.x86.avx2.gather.d.d", 4).unwrap(), "1..=2 | 4 | 8");
    assert_eq!(values("llvm.x86.aesni.aeskeygenassist", 1).unwrap(), "0..=255");
    assert_eq!(values("llvm.x86.aesni.aeskeygenassist", 0), None);
}
