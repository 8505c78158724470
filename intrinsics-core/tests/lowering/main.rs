//! Compares the lowering and the embedded targets with what rustc does.
//!
//! `LOWERING_CASES` sets the number of generated types for each target.

mod errors;
mod generator;
mod rustc;
#[path = "../../../tests/support/skip.rs"]
mod skip;
mod source;

use generator::Generator;
use intrinsics_core::{IntType, RustSignature, RustType, Target};

const TRIPLES: [&str; 14] = [
    "aarch64-unknown-linux-gnu",
    "amdgcn-amd-amdhsa",
    "armv7-unknown-linux-gnueabihf",
    "avr-none",
    "hexagon-unknown-linux-musl",
    "i686-unknown-linux-gnu",
    "m68k-unknown-linux-gnu",
    "msp430-none-elf",
    "nvptx64-nvidia-cuda",
    "powerpc64le-unknown-linux-gnu",
    "s390x-unknown-linux-gnu",
    "thumbv7em-none-eabi",
    "wasm32-unknown-unknown",
    "x86_64-unknown-linux-gnu",
];

/// Fails unless rustc lowers each type as we do. It is skipped if rustc can't compile `probe`.
fn compare(triple: &str, probe: RustType, types: &[RustType], caller_attribute: &str) {
    let target = Target::builtin(triple).unwrap();
    let is_same_rustc = table_is_from_this_rustc();
    let case = |ty: &RustType| {
        // 1.97 crashes on a call that passes a pair of scalars, though it can return one.
        let is_pair = ty.lower(&target).is_ok_and(|lowered| lowered.parts().len() == 2);
        let passed = (is_same_rustc || !is_pair).then(|| ty.clone());
        RustSignature::new(passed.into_iter().chain([IntType::U8.into()]), ty.clone())
    };
    let compile =
        |cases| rustc::declarations(&source::write(cases, &target, caller_attribute), &target);
    let cases: Vec<_> = types.iter().map(case).collect();
    let declared = match compile(&cases) {
        Ok(declared) => declared,
        Err(_) if !is_same_rustc && compile(&[case(&probe)]).is_err() => {
            return skip::say(&format!("{triple}: this rustc can't compile the simplest case"));
        }
        Err(errors) => panic!("{triple}: {errors}"),
    };
    assert!(!cases.is_empty() && declared.len() == cases.len(), "{triple}: cases went missing");
    for (index, case) in cases.iter().enumerate() {
        let ours = case.lower(&target).map(|lowered| lowered.signature.to_string());
        assert_eq!(ours, Ok(declared[&index].to_string()), "{triple}: {:?}", case.result);
    }
    eprintln!("{triple}: {} types agree", types.len());
}

fn table_is_from_this_rustc() -> bool {
    let heading = include_str!("../../targets.tsv").lines().next().unwrap();
    heading.ends_with(rustc::run(&["--version"]).unwrap().trim())
}

#[test]
fn generated_types_lower_as_in_rustc() {
    let count = std::env::var("LOWERING_CASES").map_or(100, |count| count.parse().unwrap());
    // Later compilers lack the attribute by which the cases define `NonZero`.
    let mut generator = Generator::new(table_is_from_this_rustc());
    for triple in TRIPLES {
        let types: Vec<_> = (0..count).map(|_| generator.any()).collect();
        compare(triple, RustType::Bool, &types, "");
    }
}

#[test]
fn scalable_vectors_lower_as_in_rustc() {
    let mut generator = Generator::new(false);
    let (tuples, vectors): (Vec<_>, Vec<_>) = (0..60)
        .map(|_| generator.scalable())
        .partition(|ty| matches!(ty, RustType::ScalableTuple(_)));
    for types in [vectors, tuples] {
        let attribute = r#"#[target_feature(enable = "sve")]"#;
        compare("aarch64-unknown-linux-gnu", types[0].clone(), &types, attribute);
    }
}

#[test]
fn embedded_cfg_is_what_rustc_prints() {
    if !table_is_from_this_rustc() {
        return skip::say("the targets were generated from another rustc");
    }
    for triple in TRIPLES {
        let target = Target::builtin(triple).unwrap();
        let printed = rustc::run(&["--print=cfg", "--target", triple]).unwrap();
        let ours: Vec<_> = target
            .cfg()
            .map(|(name, value)| value.map_or(name.into(), |value| format!("{name}={value:?}")))
            .filter(|option| option.starts_with("target_"))
            .collect();
        assert_eq!(ours, Vec::from_iter(printed.lines().filter(|o| o.starts_with("target_"))));
    }
}
