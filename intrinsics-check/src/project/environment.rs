//! The variables that `env!` would see if cargo built a crate.

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use super::krate::Crate;
use super::package::{CrateKind, Package, identifier};
use super::selection::Project;
use super::wildcard;

/// The keys of `[package]` that cargo passes on, as empty text if they are absent.
const PASSED_FIELDS: [&str; 8] = [
    "authors",
    "description",
    "homepage",
    "license",
    "license_file",
    "readme",
    "repository",
    "rust_version",
];

impl Project {
    /// The value of `env!(name)` in a crate. Without `--build`, `OUT_DIR` is that of an earlier build.
    pub(crate) fn env(&self, krate: &Crate, name: &str) -> Option<String> {
        let Some(package) = &krate.package else { return std::env::var(name).ok() };

        let mut built = self.built_variables.get(&package.id).into_iter().flatten();
        if let Some((_, value)) = built.find(|(key, _)| key == name) {
            return Some(value.clone());
        }
        let text = |path: &Path| path.to_str().map(str::to_owned);
        match name {
            "CARGO_CRATE_NAME" => Some(identifier(&krate.name)),
            "CARGO_BIN_NAME" => matches!(krate.kind, CrateKind::Bin | CrateKind::Example)
                .then(|| krate.name.clone()),
            "CARGO_MANIFEST_DIR" => text(package.folder()),
            "CARGO_MANIFEST_PATH" => text(&package.manifest_path),
            "OUT_DIR" => self.out_dir(krate, package),
            _ => match name.strip_prefix("CARGO_PKG_") {
                Some(key) => field(package, key),
                None => krate.configuration().variable(name),
            },
        }
    }

    fn out_dir(&self, krate: &Crate, package: &Package) -> Option<String> {
        // The user's own `OUT_DIR` is not meant for dependencies.
        let is_selected = self.crates.iter().any(|selected| selected.root == krate.root);
        if is_selected && let Some(given) = krate.configuration().variable("OUT_DIR") {
            return Some(given);
        }
        let workspace = krate.workspace();
        let folder = workspace.build_directory.as_ref().or(workspace.target_directory.as_ref())?;
        newest_output(folder, package)?.into_os_string().into_string().ok()
    }
}

/// The value of `CARGO_PKG_{key}`.
fn field(package: &Package, key: &str) -> Option<String> {
    let version = || Version::parse(&package.version).ok();
    Some(match key {
        "NAME" => package.name.clone(),
        "VERSION" => package.version.clone(),
        "VERSION_MAJOR" => version()?.major.to_string(),
        "VERSION_MINOR" => version()?.minor.to_string(),
        "VERSION_PATCH" => version()?.patch.to_string(),
        "VERSION_PRE" => version()?.pre.to_string(),
        _ => {
            let key = PASSED_FIELDS.iter().find(|field| field.to_uppercase() == key)?;
            match package.fields.get(*key) {
                Some(Value::String(text)) => text.clone(),
                Some(Value::Array(items)) => {
                    Vec::from_iter(items.iter().filter_map(Value::as_str)).join(":")
                }
                _ => String::new(),
            }
        }
    })
}

/// The `OUT_DIR` of the latest run of the package's build script, for any profile and target.
fn newest_output(build_folder: &Path, package: &Package) -> Option<PathBuf> {
    let (name, hash) = (&package.name, "?".repeat(16));
    // Cargo has two layouts. Each has a log that is written after the run, and `out` is in the folder
    // that is so many levels above the log.
    let layouts = [(format!("{name}-{hash}/output"), 1), (format!("{name}/{hash}/run/stdout"), 2)];
    let mut runs = Vec::new();
    for (log, depth) in layouts {
        for profile in ["*", "*/*"] {
            for log in wildcard::expand(build_folder, &format!("{profile}/build/{log}")) {
                if let Ok(time) = log.metadata().and_then(|it| it.modified())
                    && let Some(folder) = log.ancestors().nth(depth)
                {
                    runs.push((time, folder.join("out")));
                }
            }
        }
    }
    runs.into_iter().max().map(|(_, out)| out)
}
