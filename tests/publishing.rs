//! Holds the crates to what a registry needs of them, and to the order of release in CONTRIBUTING.md.

mod support;

use std::path::Path;

use serde_json::Value;
use support::{cargo, succeed};

fn published() -> Vec<Value> {
    let printed = succeed(cargo().args(["metadata", "--no-deps", "--format-version=1"])).stdout;
    let metadata: Value = serde_json::from_slice(&printed).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    packages.filter(|it| it["publish"].is_null()).cloned().collect()
}

#[test]
fn each_crate_has_its_licences_and_its_description() {
    let packages = published();
    assert!(!packages.is_empty());
    for package in packages {
        let name = &package["name"];
        for list in ["keywords", "categories"] {
            assert!((1..=5).contains(&package[list].as_array().unwrap().len()), "{name}: {list}");
        }
        assert!(package["readme"].is_string() && package["description"].is_string(), "{name}");
        assert!(package["metadata"]["docs"]["rs"].is_object(), "{name}");

        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        let has = |file: &str| folder.join(file).exists();
        assert!(has("LICENSE-MIT") && has("LICENSE-APACHE"), "{name}");
        let names_llvm = package["license"].as_str().unwrap().contains("LLVM-exception");
        assert_eq!([names_llvm, has("LICENSE-LLVM")], [has("tables"); 2], "{name}");
    }
}

#[test]
fn each_crate_is_released_after_those_that_it_depends_on() {
    let guide = include_str!("../CONTRIBUTING.md");
    let order = guide.lines().filter(|line| line.contains("cargo publish "));
    let order = Vec::from_iter(order.flat_map(|line| line.split(" -p ").skip(1)));
    let place = |name: &Value| order.iter().position(|it| name == it.trim());
    let packages = published();
    assert_eq!(order.len(), packages.len());
    for package in &packages {
        let own = place(&package["name"]).unwrap();
        // Cargo leaves a dev-dependency with no version out of the package.
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|it| it["path"].is_string() && it["req"] != "*") {
            assert!(place(&dependency["name"]).unwrap() < own, "{}", package["name"]);
        }
    }
}
