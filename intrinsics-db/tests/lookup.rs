//! From a link name to an intrinsic.

use intrinsics_db::{Definition, NEWEST, OLDEST, Table};

fn resolved(link_name: &str) -> Option<&'static str> {
    Table::of(22).unwrap().lookup(link_name).map(Definition::name)
}

#[test]
fn an_overloaded_name_takes_any_dotted_suffix() {
    for link_name in ["llvm.sqrt", "llvm.sqrt.f32", "llvm.sqrt.v4f32.p0", "llvm.sqrt.garbage"] {
        assert_eq!(resolved(link_name), Some("llvm.sqrt"), "{link_name}");
    }
    assert_eq!(resolved("llvm.sqrtf32"), None);
}

#[test]
fn a_plain_name_takes_no_suffix() {
    assert_eq!(resolved("llvm.x86.rdtsc"), Some("llvm.x86.rdtsc"));
    assert_eq!(resolved("llvm.x86.rdtsc.i64"), None);
}

#[test]
fn the_longest_name_wins() {
    assert_eq!(resolved("llvm.memcpy.p0.p0.i64"), Some("llvm.memcpy"));
    assert_eq!(resolved("llvm.memcpy.inline.p0.p0.i64"), Some("llvm.memcpy.inline"));
}

#[test]
fn a_suffix_that_starts_like_a_longer_name_finds_nothing() {
    assert_eq!(resolved("llvm.memcpy.element.p0"), None);
}

#[test]
fn every_intrinsic_is_found_by_its_own_name() {
    let table = Table::of(NEWEST).unwrap();
    assert!(table.intrinsics().count() > 10_000);
    for definition in table.intrinsics() {
        assert_eq!(table.lookup(definition.name()), Some(definition));
    }
}

#[test]
fn odd_names_find_nothing() {
    for link_name in ["", ".", "name", "llvm", "llvm.", "sqrt.f32", "llvm.sqrt\t5-", "llvm.é"] {
        assert_eq!(resolved(link_name), None, "{link_name:?}");
    }
}

#[test]
fn each_release_has_its_own_definition() {
    let pattern = |major| {
        Table::of(major).unwrap().get("llvm.x86.avx512.vpdpbusd.128").unwrap().pattern().to_string()
    };
    assert_eq!(pattern(21), "<4 x i32> (<4 x i32>, <4 x i32>, <4 x i32>)");
    assert_eq!(pattern(22), "<4 x i32> (<4 x i32>, <16 x i8>, <16 x i8>)");
}

#[test]
fn a_retired_name_is_only_in_the_history() {
    assert_eq!(resolved("llvm.x86.sse2.padds.b"), None);
    let history = Definition::history("llvm.x86.sse2.padds.b");
    assert_eq!(history.map(|it| it.releases().to_string()).collect::<Vec<_>>(), ["5-7"]);
}

#[test]
fn other_majors_have_only_a_nearest_table() {
    for (major, nearest) in [(OLDEST - 1, OLDEST), (NEWEST + 1, NEWEST)] {
        assert_eq!(Table::of(major), None);
        assert_eq!(Table::nearest(major).major(), nearest);
    }
}
