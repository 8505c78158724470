//! `[package.metadata.intrinsics]` and its twin in the workspace.

pub(crate) mod backends;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::prose::Visible;
use intrinsics_core::{Level, Signature, Target};
use intrinsics_source::TypeMapping;
use serde::Deserialize;
use serde_json::Value;

use self::backends::ExtendedLlvm;
use crate::levels::{Levels, LintSelector};
use crate::project::Crate;
use crate::session::Session;

/// What one crate's manifests say. Where both have a key, the package's wins.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) targets: Vec<Target>,
    /// The same targets, as `--target` takes them.
    pub(crate) target_values: Vec<String>,
    pub(crate) llvms: Vec<u32>,
    /// The manifest that `llvms` is from.
    pub(crate) llvms_source: Option<PathBuf>,
    pub(crate) levels: Levels,
    /// The intrinsics that its back end adds to LLVM's.
    pub(crate) extra: BTreeMap<String, Signature>,
    /// The entries of `types`, by name.
    types: BTreeMap<String, TypeMapping>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct SettingsTable {
    targets: Option<Vec<String>>,
    llvm: Option<Majors>,
    lints: BTreeMap<String, LevelName>,
    types: BTreeMap<String, String>,
    backend: Option<ExtendedLlvm>,
    extra: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`llvm` is a major such as 22, or a list of them")]
enum Majors {
    One(u32),
    Several(Vec<u32>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum LevelName {
    Allow,
    Warn,
    #[serde(alias = "forbid")]
    Deny,
}

impl Settings {
    pub(crate) fn of(krate: &Crate, session: &Session) -> Result<Self> {
        let mut settings = Self::default();
        for (manifest, table) in
            krate.package.iter().flat_map(|package| krate.workspace().settings(package))
        {
            settings.add(table, &manifest, session).with_context(|| {
                format!("could not use `metadata.intrinsics` in `{}`", manifest.visible())
            })?;
        }
        Ok(settings)
    }

    pub(crate) fn type_mappings(&self) -> Vec<TypeMapping> {
        self.types.values().cloned().collect()
    }

    /// Takes in one manifest's table, whose keys replace those that were set before.
    fn add(&mut self, table: &Value, manifest: &Path, session: &Session) -> Result<()> {
        let SettingsTable { targets, llvm, lints, types, backend, extra } =
            SettingsTable::deserialize(table)?;
        if let Some(targets) = targets {
            let value = |name: String| {
                if name.ends_with(".json") {
                    manifest.with_file_name(name).display().to_string()
                } else {
                    name
                }
            };
            self.target_values = targets.into_iter().map(value).collect();
            self.targets = session.targets(&self.target_values)?;
        }
        if let Some(majors) = llvm {
            self.llvms_source = Some(manifest.to_owned());
            self.llvms = match majors {
                Majors::One(major) => vec![major],
                Majors::Several(majors) => majors,
            };
        }
        for (name, level) in lints {
            let subject = name.parse::<LintSelector>().with_context(|| format!("`{name}`"))?;
            let level = match level {
                LevelName::Allow => Level::Allow,
                LevelName::Warn => Level::Warn,
                LevelName::Deny => Level::Deny,
            };
            self.levels.set(subject, level);
        }
        for (name, meaning) in types {
            let mapping =
                types::mapping(&name, &meaning).with_context(|| format!("the type `{name}`"))?;
            self.types.insert(name, mapping);
        }
        self.extra.extend(backend.into_iter().flat_map(ExtendedLlvm::intrinsics));
        for (name, signature) in extra {
            let about = || format!("the intrinsic `{}` in `extra`", name.visible());
            ensure!(name.starts_with(LINK_PREFIX), "{} must start with `{LINK_PREFIX}`", about());
            let signature = signature.parse().with_context(about)?;
            self.extra.insert(name, signature);
        }
        Ok(())
    }
}
