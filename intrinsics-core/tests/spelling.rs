//! Rust source for the types of every intrinsic.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::{Signature, Speller, Table, Target, Type, architectures};
use intrinsics_db::{NEWEST, OLDEST};

/// The types of all the intrinsics that are not overloaded, by an architecture that has them.
fn types_in_use() -> BTreeMap<&'static str, BTreeSet<Type>> {
    let mut types = BTreeMap::<_, BTreeSet<_>>::new();
    let all = (OLDEST..=NEWEST).flat_map(|major| Table::of(major).unwrap().intrinsics());
    let distinct: BTreeMap<_, _> = all.map(|it| ((it.name(), it.releases()), it)).collect();
    for definition in distinct.into_values().filter(|it| !it.is_overloaded()) {
        let Signature { result, params, .. } = definition.pattern().to_string().parse().unwrap();
        for &arch in architectures(definition.name()).unwrap_or(&["x86_64"]) {
            types.entry(arch).or_default().extend(params.iter().chain([&result]).cloned());
        }
    }
    types
}

/// The names of structs in a piece of Rust source.
fn struct_names(source: &str) -> impl Iterator<Item = &str> {
    let words = source.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))
}

fn spelt(triple: &str, ty: &str) -> Option<(String, Vec<String>)> {
    let target = Target::builtin(triple).unwrap();
    let mut speller = Speller::new(&target);
    let source = speller.spell(&ty.parse().unwrap())?;
    Some((source, speller.definitions().to_vec()))
}

#[test]
fn every_struct_is_defined_once_and_before_its_use() {
    let (mut spelt, mut total) = (0, 0);
    for (arch, types) in types_in_use() {
        let Some(target) = Target::of_arch(arch).next() else { continue };
        let mut speller = Speller::new(&target);
        let sources: Vec<_> = types.iter().filter_map(|ty| speller.spell(ty)).collect();
        let mut defined = BTreeSet::new();
        for definition in speller.definitions() {
            let mut names = struct_names(definition.split_once("] struct ").unwrap().1);
            let name = names.next().unwrap();
            assert!(names.all(|field| defined.contains(field)), "{arch}: {definition}");
            assert!(defined.insert(name), "{arch}: {name} is defined twice");
        }
        for source in &sources {
            assert!(struct_names(source).all(|name| defined.contains(name)), "{arch}: {source}");
        }
        spelt += sources.len();
        total += types.len();
    }
    assert!(spelt * 10 > total * 8, "only {spelt} of {total} types were spelt");
}

#[test]
fn stand_ins_are_spelt() {
    let source = |ty| spelt("x86_64-unknown-linux-gnu", ty).unwrap().0;
    assert_eq!(source("void"), "()");
    assert_eq!(source("bfloat"), "u16");
    assert_eq!(source("<4 x i1>"), "u8");
    assert_eq!(source("x86_amx"), "I32x256");
    assert_eq!(source("{ i8, i32 }"), "(i8, i32)");
}

#[test]
fn a_scalable_vector_gets_its_attribute() {
    let (source, definitions) = spelt("aarch64-unknown-linux-gnu", "<vscale x 4 x i32>").unwrap();
    assert_eq!(definitions, [format!("#[rustc_scalable_vector(4)] struct {source}(i32);")]);
}

#[test]
fn what_rust_cannot_reach_is_not_spelt() {
    for ty in ["metadata", "token", "ppc_fp128", "<2048 x i1>", "ptr addrspace(6)"] {
        assert_eq!(spelt("nvptx64-nvidia-cuda", ty), None, "{ty}");
    }
}
