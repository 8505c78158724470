//! The suffixes of overloaded names.

use fastrand::Rng;
use intrinsics_core::{Lanes, Scalar, Type, ValueType, demangle, mangle};

const CASES: usize = 10_000;

fn value(rng: &mut Rng) -> ValueType {
    let named = rng.choice(Scalar::named()).unwrap().0;
    let elements = [named, Scalar::Int(rng.u32(1..300)), Scalar::Ptr(rng.u32(..300))];
    let element = rng.choice(elements).unwrap();
    let count = rng.u32(1..3000);
    let lanes = rng.choice([Lanes::None, Lanes::Fixed(count), Lanes::Scalable(count)]).unwrap();
    ValueType { lanes: if element.is_lane() { lanes } else { Lanes::None }, element }
}

fn types(rng: &mut Rng, depth: u32) -> Vec<Type> {
    (0..rng.u8(..4)).map(|_| ty(rng, depth)).collect()
}

fn ty(rng: &mut Rng, depth: u32) -> Type {
    match rng.u8(..4) {
        0 if depth > 0 => Type::Struct { fields: types(rng, depth - 1), packed: false },
        1 if depth > 0 => {
            Type::Array { length: rng.u64(..1000), element: Box::new(ty(rng, depth - 1)) }
        }
        _ => value(rng).into(),
    }
}

#[test]
fn types_are_spelt_as_llvm_spells_them() {
    for (text, suffix) in [
        ("void", ".isVoid"),
        ("i1", ".i1"),
        ("ppc_fp128", ".ppcf128"),
        ("<2 x ptr addrspace(3)>", ".v2p3"),
        ("<vscale x 8 x bfloat>", ".nxv8bf16"),
        ("[3 x half]", ".a3f16"),
        ("{ i8, { double } }", ".sl_i8sl_f64ss"),
        ("target(\"aarch64.svcount\")", ".taarch64.svcountt"),
    ] {
        let slots = vec![text.parse().unwrap()];
        assert_eq!(mangle("", &slots), suffix);
        assert_eq!(demangle(suffix), Some(slots));
    }
}

#[test]
fn a_suffix_gives_back_its_types() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASES {
        let slots = types(&mut rng, 3);
        let suffix = mangle("", &slots);
        assert_eq!(demangle(&suffix), Some(slots), "{suffix}");
    }
}

#[test]
fn garbage_is_refused_unless_it_is_canonical() {
    const PIECES: [&str; 16] = [
        ".",
        ".",
        "v",
        "nxv",
        "i",
        "p",
        "a",
        "f32",
        "sl_",
        "s",
        "0",
        "8",
        "4294967296",
        "isVoid",
        "é",
        " ",
    ];
    let mut rng = Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..CASES {
        let pieces: String = (0..rng.u8(1..7)).map(|_| rng.choice(PIECES).unwrap()).collect();
        let suffix = format!(".{pieces}");
        if let Some(slots) = demangle(&suffix) {
            assert_eq!(mangle("", &slots), suffix);
            accepted += 1;
        }
    }
    assert!((1..CASES / 2).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn near_misses_are_refused() {
    for suffix in
        ["i32", ".", ".i0", ".i032", ".v0i8", ".v4", ".v2v2i8", ".p0i8", ".sl_i8", ".f32 "]
    {
        assert_eq!(demangle(suffix), None, "{suffix}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["sl_", "a1"] {
        assert_eq!(demangle(&format!(".{}i8", opener.repeat(1_000_000))), None);
    }
}
