//! All that is known of one name.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_core::internal::{
    immediate_values, needed_features, replacement, runs, stem_on_record,
};
use intrinsics_core::{Cast, Report, Scalar, Signature, Table, Type, architectures};
use intrinsics_db::{Definition, Upgrade};
use serde::Serialize;

use super::{Attribute, Catalog, Declarations};

/// What `show` prints. Its fields are those of the JSON.
#[derive(Serialize)]
pub(crate) struct Entry {
    /// Without a suffix.
    pub(crate) name: String,
    pub(crate) llvm: u32,
    /// `None` if this LLVM does not define the name.
    pub(crate) signature: Option<String>,
    pub(crate) overloaded: bool,
    /// The one that the name spells, or an example.
    pub(crate) instance: Option<Instance>,
    /// `None` if it is for every target.
    pub(crate) architectures: Option<&'static [&'static str]>,
    pub(crate) immediates: Vec<Immediate>,
    /// `None` if they are not on record. One may be a choice, as in `a|b`.
    pub(crate) features: Option<Vec<String>>,
    pub(crate) bypasses: BTreeSet<Bypass>,
    pub(crate) attributes: Vec<String>,
    pub(crate) history: Vec<Form>,
    /// The older forms that this LLVM rewrites.
    pub(crate) upgrades: Vec<Rewritten>,
    pub(crate) rust: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Instance {
    pub(crate) link_name: String,
    pub(crate) signature: String,
}

#[derive(Serialize)]
pub(crate) struct Immediate {
    /// From 1, as in diagnostics.
    pub(crate) argument: usize,
    pub(crate) values: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Bypass {
    pub(crate) expected: String,
    pub(crate) stand_in: String,
}

/// The signature that a run of releases gives a name.
#[derive(Serialize)]
pub(crate) struct Form {
    first: u32,
    last: Option<u32>,
    pub(crate) signature: String,
    /// The same releases in words.
    #[serde(skip)]
    pub(crate) releases: String,
}

#[derive(Serialize)]
pub(crate) struct Rewritten {
    pub(crate) signature: String,
    pub(crate) replacement: String,
}

impl From<Definition> for Form {
    fn from(definition: Definition) -> Self {
        let releases = definition.releases();
        let signature = definition.pattern().to_string();
        Self { first: releases.first, last: releases.last, signature, releases: runs(&[releases]) }
    }
}

impl Entry {
    pub(crate) fn new(catalog: &Catalog, table: Table, link_name: &str) -> Result<Self> {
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
            Immediate { argument: param + 1, values: values.map(|it| it.to_string()) }
        };
        let upgrades = Upgrade::of(name).filter(|it| it.releases.contains(table.major()));
        let current =
            instance.as_ref().and_then(|it| it.expected.as_ref()).map(Signature::to_string);
        Ok(Self {
            name: name.to_owned(),
            llvm,
            signature: definition.map(|it| it.pattern().to_string()).or(current),
            overloaded: definition.is_some_and(Definition::is_overloaded),
            instance: instance.as_ref().zip(signature).map(|(report, signature)| Instance {
                link_name: report.link_name.clone(),
                signature: signature.to_string(),
            }),
            architectures: architectures(name),
            immediates: properties.immediates.iter().map(|it| immediate(it.param)).collect(),
            features: features(
                catalog,
                table,
                instance.as_ref().filter(|_| name != link_name).map_or(name, |it| &it.link_name),
            ),
            bypasses: signature.into_iter().flat_map(bypasses).collect(),
            attributes: properties.attributes.iter().map(ToString::to_string).collect(),
            history: Definition::history(name).map(Form::from).collect(),
            upgrades: upgrades
                .map(|it| Rewritten {
                    signature: it.old.to_string(),
                    replacement: replacement(&it.rewrite),
                })
                .collect(),
            rust: instance.as_ref().and_then(|it| rust(catalog, it)),
        })
    }
}

/// On a CPU, what the target lacks, in rustc's spelling. Otherwise all that LLVM asks for.
fn features(catalog: &Catalog, table: Table, name: &str) -> Option<Vec<String>> {
    let target = catalog.targets_of(name).into_iter().next();
    let lacking = target.and_then(|target| needed_features(name, &target, table.major()));
    lacking.filter(|it| !it.is_empty()).or_else(|| {
        Some(table.needs(name)?.clauses().map(|it| Vec::from_iter(it).join("|")).collect())
    })
}

fn bypasses(signature: &Signature) -> impl Iterator<Item = Bypass> {
    let values = signature.params.iter().chain(signature.result.parts()).filter_map(Type::value);
    values.filter_map(|expected| {
        let (stand_in, _) = Cast::stand_in(expected)?;
        Some(Bypass { expected: expected.to_string(), stand_in: stand_in.to_string() })
    })
}

fn rust(catalog: &Catalog, instance: &Report) -> Option<String> {
    let needs_shim = instance.declared.iter().flat_map(bypasses).next().is_some();
    let mut declarations =
        Declarations::new(catalog, if needs_shim { Attribute::Block } else { Attribute::None });
    declarations.add(catalog, instance).ok()?;
    declarations.finish()
}
