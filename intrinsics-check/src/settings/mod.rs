//! `[package.metadata.intrinsics]` and its twin in the workspace.

pub(crate) mod backends;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::prose::Visible;
use intrinsics_core::{Level, Signature, Target};
use intrinsics_db::BackEnd;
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
    /// The oldest processors that it must run on, for any architectures.
    pub(crate) min_cpu: Vec<String>,
    /// The intrinsics that its back end adds to LLVM's.
    pub(crate) extra: BTreeMap<String, Signature>,
    /// The entries of `types`, by name.
    types: BTreeMap<String, TypeMapping>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct SettingsTable {
    targets: Option<Vec<String>>,
    llvm: Option<Majors>,
    min_cpu: Option<ProcessorNames>,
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
#[serde(untagged, expecting = "`min-cpu` is a processor such as \"x86-64-v2\", or a list of them")]
enum ProcessorNames {
    One(String),
    Several(Vec<String>),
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
        let SettingsTable { targets, llvm, min_cpu, lints, types, backend, extra } =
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
        if let Some(names) = min_cpu {
            self.min_cpu = match names {
                ProcessorNames::One(name) => vec![name],
                ProcessorNames::Several(names) => names,
            };
            check_min_cpu(&self.min_cpu).context("`min-cpu`")?;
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

/// Fails unless LLVM knows each name as a processor of x86 or of aarch64.
pub(crate) fn check_min_cpu(names: &[String]) -> Result<()> {
    let back_ends = ["x86", "aarch64"].into_iter().filter_map(BackEnd::of);
    let known = Vec::from_iter(back_ends.flat_map(BackEnd::cpus).filter(|name| *name != "generic"));
    for name in names {
        ensure!(
            known.contains(&name.as_str()),
            "`{}` is not a processor of x86 or aarch64 that the tables have\n\
             help: `rustc --print target-cpus` lists processors, such as `x86-64-v2` and `neoverse-n1`",
            name.visible()
        );
    }
    Ok(())
}
