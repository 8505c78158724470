//! Describing a package that cargo refuses, such as one of `rust-src`, as cargo would have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_toml::{OptionalFile, Product};
use intrinsics_core::prose::Visible;
use percent_encoding::{AsciiSet, CONTROLS};
use serde_json::{Map, Value, json};

use super::package::{
    CrateKind, CrateTarget, DependencyEntry, DependencyKind, MANIFEST, Package, identifier,
};
use crate::paths;

pub(super) type Manifest = cargo_toml::Manifest<Value>;

/// The manifest in a folder as it is written, with nothing inherited or inferred.
pub(super) fn read(folder: &Path) -> Result<Manifest> {
    let path = folder.join(MANIFEST);
    let bytes =
        std::fs::read(&path).with_context(|| format!("could not read `{}`", path.visible()))?;
    Manifest::from_slice_with_metadata(&bytes)
        .with_context(|| format!("could not parse `{}`", path.visible()))
}

/// The package in `folder`, which inherits from the workspace in `root`.
pub(super) fn package(folder: &Path, root: &Path, workspace: &Manifest) -> Result<Package> {
    let manifest = read(folder)?;
    describe(manifest, folder, root, workspace)
        .with_context(|| format!("could not use `{}`", folder.join(MANIFEST).visible()))
}

fn describe(
    mut manifest: Manifest,
    folder: &Path,
    root: &Path,
    workspace: &Manifest,
) -> Result<Package> {
    let manifest_path = folder.join(MANIFEST);
    manifest.complete_from_path_and_workspace(&manifest_path, Some((workspace, root)))?;
    let package = manifest.package.as_ref().context("it has no `[package]`")?;
    let version = package.version().to_string();
    let dependencies = dependencies(&manifest, folder);
    let targets = targets(&manifest, folder);
    ensure!(!targets.is_empty(), "it lists no crate, and has no `src/lib.rs` or `src/main.rs`");
    let fields = [
        ("authors", json!(package.authors())),
        ("description", json!(package.description())),
        ("homepage", json!(package.homepage())),
        ("license", json!(package.license())),
        ("license_file", json!(package.license_file())),
        ("readme", json!(package.readme().as_path())),
        ("repository", json!(package.repository())),
        ("rust_version", json!(package.rust_version())),
    ];
    Ok(Package {
        name: package.name.clone(),
        id: id(folder, &package.name, &version),
        version,
        manifest_path,
        metadata: package.metadata.clone().unwrap_or_default(),
        targets,
        features: with_implicit(&manifest.features, &dependencies),
        dependencies,
        fields: Map::from_iter(fields.map(|(key, value)| (key.to_owned(), value))),
    })
}

/// The crates of a completed manifest, in the order in which cargo lists them.
fn targets(manifest: &Manifest, folder: &Path) -> Vec<CrateTarget> {
    let package = manifest.package();
    let target = |kind, product: &Product| {
        let name = product.name.as_ref().unwrap_or(&package.name);
        let is_library = matches!(kind, CrateKind::Lib | CrateKind::Macro);
        CrateTarget {
            name: if is_library { identifier(name) } else { name.clone() },
            kind,
            src_path: folder.join(product.path.as_deref().unwrap_or("src/main.rs")),
            edition: (product.edition.unwrap_or(package.edition()) as u16).to_string(),
            required_features: product.required_features.clone(),
            test: product.test && !matches!(kind, CrateKind::Example | CrateKind::Bench),
        }
    };
    let library = manifest
        .lib
        .iter()
        .map(|it| target(if it.proc_macro { CrateKind::Macro } else { CrateKind::Lib }, it));
    let mut targets = Vec::from_iter(library);
    for (kind, products) in [
        (CrateKind::Bin, &manifest.bin),
        (CrateKind::Example, &manifest.example),
        (CrateKind::Test, &manifest.test),
        (CrateKind::Bench, &manifest.bench),
    ] {
        targets.extend(products.iter().map(|product| target(kind, product)));
    }
    let script = match &package.build {
        Some(OptionalFile::Path(path)) => Some(folder.join(path)),
        Some(OptionalFile::Flag(false)) => None,
        _ => Some(folder.join("build.rs")).filter(|path| path.is_file()),
    };
    targets.extend(script.map(|src_path| CrateTarget {
        name: "build-script-build".to_owned(),
        src_path,
        test: false,
        edition: (package.edition() as u16).to_string(),
        ..target(CrateKind::BuildScript, &Product::default())
    }));
    targets
}

fn dependencies(manifest: &Manifest, folder: &Path) -> Vec<DependencyEntry> {
    let everywhere =
        (None, [&manifest.dependencies, &manifest.dev_dependencies, &manifest.build_dependencies]);
    let specific = manifest.target.iter().map(|(cfg, it)| {
        (Some(cfg), [&it.dependencies, &it.dev_dependencies, &it.build_dependencies])
    });
    let mut all = Vec::new();
    for (target, tables) in [everywhere].into_iter().chain(specific) {
        for (table, kind) in
            tables.into_iter().zip([None, Some(DependencyKind::Dev), Some(DependencyKind::Build)])
        {
            all.extend(table.iter().map(|(key, entry)| DependencyEntry {
                name: entry.package().unwrap_or(key).to_owned(),
                rename: entry.package().map(|_| key.clone()),
                kind,
                target: target.cloned(),
                path: entry.detail().and_then(|it| Some(folder.join(it.path.as_ref()?))),
                optional: entry.optional(),
                uses_default_features: entry.detail().is_none_or(|it| it.default_features),
                features: entry.req_features().to_vec(),
            }));
        }
    }
    all
}

/// Adds a feature for each optional dependency that is never named as `dep:key`.
fn with_implicit(
    declared: &BTreeMap<String, Vec<String>>,
    dependencies: &[DependencyEntry],
) -> BTreeMap<String, Vec<String>> {
    let named: BTreeSet<_> =
        declared.values().flatten().filter_map(|item| item.strip_prefix("dep:")).collect();
    let implicit =
        dependencies.iter().filter(|entry| entry.optional && !named.contains(entry.key()));
    implicit.map(|entry| (entry.key().to_owned(), Vec::new())).chain(declared.clone()).collect()
}

/// The id that cargo gives a package that it finds by its path.
fn id(folder: &Path, name: &str, version: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'#')
        .add(b'%')
        .add(b'<')
        .add(b'>')
        .add(b'?')
        .add(b'\\')
        .add(b'`')
        .add(b'{')
        .add(b'}');
    let url = format!("path+{}", paths::url(folder, ESCAPED));
    if folder.ends_with(name) {
        format!("{url}#{version}")
    } else {
        format!("{url}#{name}@{version}")
    }
}
