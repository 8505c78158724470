//! The features that an x86 shim is given, against the CPUID bits of its instructions.

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

#[expect(dead_code, reason = "this test has its machines from builds")]
#[path = "../src/needs/call.rs"]
mod call;
#[path = "../src/needs/cpuid.rs"]
mod cpuid;

use intrinsics_core::live::{Live, Output};
use intrinsics_core::needs::needed_features;
use intrinsics_core::overload::instantiate;
use intrinsics_core::{
    EnabledFeatures, Oracle, RustcVersion, Scalar, Table, Target, ValueType, mangle,
};
use intrinsics_shim::ShimBuild;

use crate::call::{Bench, ProbedCall};

fn target() -> Target {
    Target::builtin("x86_64-unknown-linux-gnu").unwrap()
}

#[test]
fn no_intrinsic_gets_fewer_features_than_its_instructions_need() {
    let Some(library) = library::find() else { return };
    let bench = Bench(Live::start(&library, env!("CARGO_BIN_EXE_xtask")).unwrap());
    let (llvm, mut checked, mut faults) = (bench.0.llvm(), 0, Vec::new());
    let table = Table::nearest(llvm);
    let elements =
        [Scalar::Int(8), Scalar::Int(16), Scalar::Int(32), Scalar::Float, Scalar::Double];
    let vectors =
        elements.map(|it| [2, 4, 8, 16, 32, 64].map(|lanes| ValueType::vector(lanes, it)));
    let vectors =
        vectors.as_flattened().iter().filter(|it| matches!(it.bits(), Some(128 | 256 | 512)));
    for intrinsic in table.intrinsics().filter(|it| it.name().starts_with("llvm.x86.")) {
        let pattern = intrinsic.pattern();
        let slots = vectors.clone().map(|ty| vec![(*ty).into(); pattern.slots()]);
        let valid = slots.filter(|slots| instantiate(&pattern, slots).is_some());
        let mut names: Vec<_> = valid.map(|slots| mangle(intrinsic.name(), &slots)).collect();
        names.dedup();
        for name in names.iter().filter(|name| !name.contains(".atomic.")) {
            let features = needed_features(name, &target(), llvm).unwrap_or_default();
            let capabilities = EnabledFeatures::new(&target(), llvm, None, &[])
                .with(features.iter().map(String::as_str));
            // A shim is then refused, whatever LLVM would select.
            if capabilities.missing_for(name).is_some() {
                continue;
            }
            let mut machine =
                ShimBuild { features, ..ShimBuild::new(target(), RustcVersion::new(1, 95)) }
                    .machine();
            machine.features.extend((llvm < 22).then_some(",+evex512"));
            let Some(call) = bench.settle(&ProbedCall::named(table, name).unwrap(), &machine)
            else {
                continue;
            };
            let Some(object) = bench.output(&call.ir(), &machine, Output::Object) else { continue };
            checked += 1;
            let lacking =
                cpuid::features(&object).unwrap().into_iter().filter(|it| !capabilities.has(it));
            faults.extend(lacking.map(|feature| format!("{name} lacks {feature}")));
        }
    }
    println!("{checked} intrinsics checked");
    assert!(faults.is_empty() && checked > 1400, "{checked} checked, and {faults:#?}");
}

#[test]
fn an_instance_gets_no_more_than_its_width_needs() {
    let needed = |name| needed_features(name, &target(), 22).unwrap();
    assert_eq!(needed("llvm.x86.avx512.mask.compress.v16f32"), ["avx512f"]);
    assert_eq!(needed("llvm.x86.avx512.mask.compress.v16i8"), ["avx512vbmi2", "avx512vl"]);
    assert_eq!(needed("llvm.x86.avx2.gather.d.d"), ["avx2"]);
}
