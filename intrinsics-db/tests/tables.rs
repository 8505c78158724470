//! The generated files, and the embedded tables that are made of them.

use std::collections::BTreeSet;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use intrinsics_db::{
    Definition, NEWEST, OLDEST, Pattern, Properties, Releases, Rewrite, Table, Upgrade,
};
use intrinsics_rules::Term;

const SIGNATURES: &str = include_str!("../tables/signatures.tsv");
const PROPERTIES: &str = include_str!("../tables/properties.tsv");
const UPGRADES: &str = include_str!("../tables/upgrades.tsv");

#[track_caller]
fn reprinted<T: FromStr<Err: Debug> + Display>(text: &str) -> T {
    let value: T = text.parse().unwrap_or_else(|error| panic!("`{text}`: {error:?}"));
    assert_eq!(value.to_string(), text);
    value
}

fn rows(sheet: &str) -> Vec<(&str, Releases, &str)> {
    let rows = sheet.lines().skip(1).map(|line| {
        let [name, releases, value] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            panic!("`{line}` lacks a column");
        };
        (name, reprinted(releases), value)
    });
    let rows: Vec<_> = rows.collect();
    assert!(!rows.is_empty());
    rows
}

fn tables() -> impl Iterator<Item = Table> {
    (OLDEST..=NEWEST).map(|major| Table::of(major).unwrap())
}

#[test]
fn every_row_prints_as_it_is_written() {
    for (.., value) in rows(SIGNATURES) {
        reprinted::<Pattern>(value);
    }
    for (.., value) in rows(PROPERTIES) {
        reprinted::<Properties>(value);
    }
    for (.., value) in rows(UPGRADES) {
        let (old, rewrite) = value.split_once('\t').unwrap();
        reprinted::<Pattern>(old);
        reprinted::<Rewrite>(rewrite);
    }
}

#[test]
fn rows_are_sorted_and_distinct() {
    for sheet in [SIGNATURES, PROPERTIES, UPGRADES] {
        for pair in rows(sheet).windows(2) {
            assert!(pair[0] < pair[1], "{pair:?}");
        }
    }
}

#[test]
fn a_name_has_one_meaning_in_each_release() {
    for sheet in [SIGNATURES, PROPERTIES] {
        for pair in rows(sheet).windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            assert!(pair[0].1.last.is_some_and(|last| last < pair[1].1.first), "{pair:?}");
        }
    }
}

#[test]
fn the_index_finds_every_row() {
    assert_eq!(Definition::all().count(), rows(SIGNATURES).len());
    for definition in Definition::all() {
        assert!(Definition::history(definition.name()).any(|it| it == definition));
        assert_eq!(definition.is_overloaded(), definition.pattern().slots() > 0, "{definition:?}");
    }
    assert_eq!(Upgrade::all().count(), rows(UPGRADES).len());
    for upgrade in Upgrade::all() {
        assert!(Upgrade::of(upgrade.name).any(|it| it == upgrade), "{upgrade:?}");
    }
}

#[test]
fn every_intrinsic_has_properties_that_fit_its_parameters() {
    for table in tables() {
        for definition in table.intrinsics() {
            let pattern = definition.pattern();
            for immediate in table.properties(definition.name()).unwrap().immediates {
                assert!(pattern.results + immediate.param < pattern.terms.len(), "{definition:?}");
                assert!(immediate.range.is_none_or(|range| !range.is_empty()), "{definition:?}");
            }
        }
    }
}

#[test]
fn slots_are_numbered_in_the_order_of_the_suffix() {
    for definition in Definition::all() {
        let pattern = definition.pattern();
        let filled = pattern.terms.iter().copied().filter_map(Term::fills);
        assert!(filled.map(usize::from).eq(0..pattern.slots()), "{definition:?}");
    }
}

#[test]
fn upgrades_lead_to_intrinsics_that_exist() {
    let mut missing = BTreeSet::new();
    for upgrade in Upgrade::all() {
        for table in tables().filter(|table| upgrade.releases.contains(table.major())) {
            let unknown = upgrade.rewrite.intrinsics().filter(|name| table.lookup(name).is_none());
            missing.extend(unknown.map(|name| (table.major(), upgrade.name, name.to_owned())));
        }
    }
    assert_eq!(missing, BTreeSet::new());
}
