//! All that is known of one name.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_core::history::stem_on_record;
use intrinsics_core::immediates::immediate_values;
use intrinsics_core::lints::Advice;
use intrinsics_core::needs::{MissingFeatures, needed_features};
use intrinsics_core::prose::{replacement, runs};
use intrinsics_core::{Cast, Report, Scalar, Signature, Table, Type, architectures};
use intrinsics_db::{Definition, Upgrade};
use serde::Serialize;

use super::declaration::{AttributeForm, Declarations};
use super::lookup::Catalog;
use crate::known_names::KnownName;

/// What `show` prints. Its fields are those of the JSON.
#[derive(Serialize)]
pub struct Entry {
    /// Without a suffix.
    pub name: String,
    pub llvm: u32,
    /// `None` if this LLVM does not define the name.
    pub signature: Option<String>,
    pub overloaded: bool,
    /// The one that the name spells, or an example.
    pub instance: Option<InstanceEntry>,
    /// `None` if it is for every target.
    pub architectures: Option<&'static [&'static str]>,
    pub immediates: Vec<ImmediateEntry>,
    /// `None` if they are not on record. One may be a choice, as in `a|b`.
    pub features: Option<Vec<String>>,
    pub bypasses: BTreeSet<BypassEntry>,
    pub attributes: Vec<String>,
    pub history: Vec<SignatureInReleases>,
    /// The older forms that this LLVM rewrites.
    pub upgrades: Vec<Rewritten>,
    pub rust: Option<String>,
    /// The functions of `core::arch` and the builtins that call it.
    pub known_as: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct InstanceEntry {
    pub link_name: String,
    pub signature: String,
}

#[derive(Serialize)]
pub struct ImmediateEntry {
    /// From 1, as in diagnostics.
    pub argument: usize,
    pub values: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct BypassEntry {
    pub expected: String,
    pub stand_in: String,
}

/// The signature that a run of releases gives a name.
#[derive(Serialize)]
pub struct SignatureInReleases {
    first: u32,
    last: Option<u32>,
    pub signature: String,
    /// The same releases in words.
    #[serde(skip)]
    pub releases: String,
}

#[derive(Serialize)]
pub struct Rewritten {
    pub signature: String,
    pub replacement: String,
}

impl From<Definition> for SignatureInReleases {
    fn from(definition: Definition) -> Self {
        let releases = definition.releases();
        let signature = definition.pattern().to_string();
        Self { first: releases.first, last: releases.last, signature, releases: runs(&[releases]) }
    }
}

impl Entry {
    pub fn new(catalog: &Catalog, table: Table, link_name: &str) -> Result<Self> {
        let (name, instance) = match (stem_on_record(link_name), catalog.instance(link_name)) {
            (Some(name), Err(_)) if name == link_name || table.get(name).is_none() => (name, None),
            (name, instance) => (name.unwrap_or(link_name), Some(instance?)),
        };
        let (llvm, definition) = (catalog.checker.llvm(), table.get(name));
        let signature = instance.as_ref().and_then(|it| it.declared.as_ref());
        let properties = table.properties(name).unwrap_or_default();
        let immediate = |param| {
            let is_flag =
                signature.is_some_and(|it| it.params.get(param) == Some(&Scalar::Int(1).into()));
            let values = immediate_values(name, llvm, param).or(is_flag.then(|| (0..=1).into()));
            ImmediateEntry { argument: param + 1, values: values.map(|it| it.to_string()) }
        };
        let upgrades = Upgrade::of(name).filter(|it| it.releases.contains(table.major()));
        let current =
            instance.as_ref().and_then(|it| it.expected.as_ref()).map(Signature::to_string);
        Ok(Self {
            name: name.to_owned(),
            llvm,
            signature: definition.map(|it| it.pattern().to_string()).or(current),
            overloaded: definition.is_some_and(Definition::is_overloaded),
            instance: instance.as_ref().zip(signature).map(|(report, signature)| InstanceEntry {
                link_name: report.link_name.clone(),
                signature: signature.to_string(),
            }),
            architectures: architectures(name),
            immediates: properties.immediates.iter().map(|it| immediate(it.param)).collect(),
            features: features(catalog, table, name, link_name, instance.as_ref()),
            bypasses: signature.into_iter().flat_map(bypasses).collect(),
            attributes: properties.attributes.iter().map(ToString::to_string).collect(),
            history: Definition::history(name).map(SignatureInReleases::from).collect(),
            upgrades: upgrades
                .map(|it| Rewritten {
                    signature: it.old.to_string(),
                    replacement: match &instance {
                        Some(report) => Advice::new(&it.rewrite, report).to_string(),
                        None => replacement(&it.rewrite),
                    },
                })
                .collect(),
            rust: instance.as_ref().and_then(|it| rust(catalog, it)),
            known_as: KnownName::all()
                .filter(|known| known.link_names().any(|it| it == link_name))
                .map(|it| it.name)
                .collect(),
        })
    }
}

/// A trial speaks for the one instance, and the tables for what all instances share.
fn features(
    catalog: &Catalog,
    table: Table,
    name: &str,
    link_name: &str,
    instance: Option<&Report>,
) -> Option<Vec<String>> {
    let recorded = on_record(
        catalog,
        table,
        instance.filter(|_| name != link_name).map_or(name, |it| &it.link_name),
    );
    let is_open = recorded.is_none() || table.get(name).is_some_and(Definition::is_overloaded);
    let Some(Ok(MissingFeatures { mut features, cpus, ptx })) =
        instance.filter(|_| is_open).and_then(|it| catalog.tried(it))
    else {
        return recorded;
    };
    features.extend((!cpus.is_empty()).then(|| cpus.join("|")));
    features.extend(ptx.map(|version| format!("ptx{version}+")));
    Some(if features.is_empty() { recorded.unwrap_or_default() } else { features })
}

/// On a CPU, what the target lacks, in rustc's spelling. Otherwise all that LLVM asks for.
fn on_record(catalog: &Catalog, table: Table, name: &str) -> Option<Vec<String>> {
    let target = catalog.targets_of(name).into_iter().next();
    let lacking = target.and_then(|target| needed_features(name, &target, table.major()));
    lacking.filter(|it| !it.is_empty()).or_else(|| {
        Some(
            intrinsics_db::required_features(table, name)?
                .clauses()
                .map(|it| Vec::from_iter(it).join("|"))
                .collect(),
        )
    })
}

fn bypasses(signature: &Signature) -> impl Iterator<Item = BypassEntry> {
    let values = signature.params.iter().chain(signature.result.parts()).filter_map(Type::value);
    values.filter_map(|expected| {
        let (stand_in, _) = Cast::stand_in(expected)?;
        Some(BypassEntry { expected: expected.to_string(), stand_in: stand_in.to_string() })
    })
}

fn rust(catalog: &Catalog, instance: &Report) -> Option<String> {
    let needs_shim = instance.declared.iter().flat_map(bypasses).next().is_some();
    let mut declarations = Declarations::new(
        catalog,
        if needs_shim { AttributeForm::Block } else { AttributeForm::None },
    );
    declarations.add(catalog, instance).ok()?;
    declarations.finish()
}
