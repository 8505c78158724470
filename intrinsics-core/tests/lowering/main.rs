//! Compares the lowering and the embedded targets with what rustc does.
//!
//! `LOWERING_CASES` sets the number of generated types for each target.

mod errors;
mod generator;
mod rustc;
mod source;

use fastrand::Rng;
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
    let compile =
        |types| rustc::declarations(&source::write(types, &target, caller_attribute), &target);
    let declared = match compile(types) {
        Ok(declared) => declared,
        Err(errors) if compile(&[probe]).is_err() => {
            assert!(!table_is_from_this_rustc(), "{triple}: {errors}");
            return eprintln!("skipped {triple}: this rustc can't compile the simplest case");
        }
        Err(errors) => panic!("{triple}: {errors}"),
    };
    assert!(!types.is_empty() && declared.len() == types.len(), "{triple}: cases went missing");
    for (index, ty) in types.iter().enumerate() {
        let ours = RustSignature::new([ty.clone(), IntType::U8.into()], ty.clone()).lower(&target);
        let ours = ours.map(|lowered| lowered.signature.to_string());
        assert_eq!(ours, Ok(declared[&index].to_string()), "{triple}: {ty:?}");
    }
    eprintln!("{triple}: {} types agree", types.len());
}

fn table_is_from_this_rustc() -> bool {
    let heading = include_str!("../../targets.tsv").lines().next().unwrap();
    heading.ends_with(rustc::run(&["--version"]).unwrap().trim())
}

#[test]
fn generated_types_lower_as_in_rustc() {
    let count = std::env::var("LOWERING_CASES").map_or(60, |count| count.parse().unwrap());
    let mut generator = Generator(Rng::with_seed(1));
    for triple in TRIPLES {
        let types: Vec<_> = (0..count).map(|_| generator.any()).collect();
        compare(triple, RustType::NonZero(IntType::U8), &types, "");
    }
}

#[test]
fn scalable_vectors_lower_as_in_rustc() {
    let mut generator = Generator(Rng::with_seed(1));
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
        return eprintln!("skipped: the targets were generated from another rustc");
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
