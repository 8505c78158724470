//! The crates of a package: those that its manifest lists, and those that cargo finds by itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::manifest::{Manifest, PackageTable, TargetTable};
use super::{Edition, identifier, wildcard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CrateKind {
    Lib,
    /// A library of procedural macros.
    Macro,
    Bin,
    Example,
    Test,
    Bench,
}

impl CrateKind {
    /// What rustc makes of it.
    pub(crate) fn crate_type(self) -> &'static str {
        if matches!(self, Self::Lib | Self::Macro) { self.name() } else { "bin" }
    }

    /// The word for it in cargo's JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Macro => "proc-macro",
            Self::Bin => "bin",
            Self::Example => "example",
            Self::Test => "test",
            Self::Bench => "bench",
        }
    }
}

#[derive(Debug)]
pub(super) struct CrateTarget {
    pub(super) name: String,
    pub(super) kind: CrateKind,
    pub(super) root: PathBuf,
    pub(super) edition: Edition,
    pub(super) required_features: Vec<String>,
}

pub(super) fn discover(
    manifest: &Manifest,
    package: &PackageTable,
    edition: Edition,
) -> Result<Vec<CrateTarget>> {
    let base = &manifest.folder;
    let switch = |key: &str| package.fields.get(key).and_then(|value| value.as_bool());
    let target = |kind, name: &str, root: PathBuf, table: &TargetTable| CrateTarget {
        name: name.to_owned(),
        kind,
        root: root.canonicalize().unwrap_or(root),
        edition: table.edition.unwrap_or(edition),
        required_features: table.required_features.clone(),
    };
    let unlisted = TargetTable::default();
    let mut targets = Vec::new();

    let usual_root = base.join("src/lib.rs");
    let is_found = switch("autolib") != Some(false) && usual_root.is_file();
    if let Some(table) = manifest.lib.as_ref().or(is_found.then_some(&unlisted)) {
        let kind = if table.proc_macro { CrateKind::Macro } else { CrateKind::Lib };
        let name = identifier(table.name.as_ref().unwrap_or(&package.name));
        let root = table.path.as_ref().map_or(usual_root, |path| base.join(path));
        targets.push(target(kind, &name, root, table));
    }

    for (kind, tables, folder, auto_key) in [
        (CrateKind::Bin, &manifest.bin, "src/bin", "autobins"),
        (CrateKind::Example, &manifest.example, "examples", "autoexamples"),
        (CrateKind::Test, &manifest.test, "tests", "autotests"),
        (CrateKind::Bench, &manifest.bench, "benches", "autobenches"),
    ] {
        let mut found = roots_in(&base.join(folder));
        let main = base.join("src/main.rs");
        if kind == CrateKind::Bin && main.is_file() {
            found.insert(0, (package.name.clone(), main));
        }
        for table in tables {
            let name = table.name.as_ref();
            let name = name.with_context(|| format!("a `[[{}]]` has no `name`", kind.name()))?;
            let by_name =
                found.iter().find(|(known, _)| known == name).map(|(_, root)| root.clone());
            let root = table.path.as_ref().map(|path| base.join(path)).or(by_name);
            let root = root.unwrap_or_else(|| base.join(folder).join(format!("{name}.rs")));
            found.retain(|(known, known_root)| known != name && *known_root != root);
            targets.push(target(kind, name, root, table));
        }
        // In the 2015 edition, listing one target of a kind ends the search for others.
        if switch(auto_key).unwrap_or(edition != Edition::E2015 || tables.is_empty()) {
            targets
                .extend(found.into_iter().map(|(name, root)| target(kind, &name, root, &unlisted)));
        }
    }
    ensure!(!targets.is_empty(), "it lists no crate, and has no `src/lib.rs` or `src/main.rs`");
    Ok(targets)
}

/// Each `name.rs` and `name/main.rs` that is not hidden, with its name.
fn roots_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let named = |path: PathBuf| {
        let (name, root) = if path.is_dir() {
            (path.file_name()?, path.join("main.rs"))
        } else {
            (path.file_stem()?, path.clone())
        };
        let is_root = root.extension()? == "rs" && root.is_file();
        is_root.then_some((name.to_str()?.to_owned(), root))
    };
    wildcard::expand(folder, "[!.]*").into_iter().filter_map(named).collect()
}
