//! Holds the crates' dependencies to the table in docs/architecture.md.

mod support;

use serde_json::Value;
use support::{cargo, succeed};

/// The words between backticks.
fn quoted(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

#[test]
fn a_crate_uses_only_those_above_it_and_nothing_that_it_must_not_know() {
    let page = include_str!("../docs/architecture.md").lines();
    let table = page.skip_while(|line| !line.contains("| Must not know |")).skip(2);
    let rows =
        table.take_while(|line| line.starts_with('|')).map(|line| Vec::from_iter(line.split('|')));
    let rows = Vec::from_iter(rows.map(|cells| (quoted(cells[1]).next().unwrap(), cells[3])));

    let printed = succeed(cargo().args(["metadata", "--no-deps", "--format-version=1"])).stdout;
    let metadata: Value = serde_json::from_slice(&printed).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let mut checked = 0;
    for package in packages.filter(|it| it["name"] != "snapshot-test") {
        let name = package["name"].as_str().unwrap();
        let row = rows
            .iter()
            .position(|(it, _)| *it == name)
            .unwrap_or_else(|| panic!("the table lacks {name}"));
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|it| it["kind"].is_null()) {
            let used = dependency["name"].as_str().unwrap();
            assert!(
                !rows[row..].iter().any(|(below, _)| *below == used),
                "{name} uses {used}, which is below it"
            );
            assert!(!quoted(rows[row].1).any(|it| it == used), "{name} must not know {used}");
        }
        checked += 1;
    }
    assert_eq!(checked, rows.len());
}
