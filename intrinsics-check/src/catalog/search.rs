//! Finding intrinsics by parts of their names.

use std::collections::BTreeMap;

use intrinsics_core::history::stem_on_record;
use intrinsics_core::{Definition, Table};
use serde::Serialize;

use super::entry::SignatureInReleases;
use super::lookup::Catalog;
use crate::known_names::KnownName;

#[derive(Serialize)]
pub struct Hit {
    pub name: &'static str,
    pub llvm: u32,
    /// `None` if this LLVM does not define the name.
    pub signature: Option<String>,
    pub history: Vec<SignatureInReleases>,
    /// The functions of `core::arch` and the builtins that have the words and call it.
    pub known_as: Vec<&'static str>,
}

impl Catalog {
    /// The intrinsics of any release whose names have all the words, in any case, and then those that
    /// are known by such a name. Of each kind, those in `table` come first.
    pub fn search(&self, table: Table, words: &str) -> Vec<Hit> {
        let words = words.to_lowercase();
        let has_words = |name: &str| {
            let lower = name.to_lowercase();
            words.split_whitespace().all(|word| lower.contains(word))
        };
        let own = Definition::all().map(Definition::name).filter(|name| has_words(name));
        let mut found: BTreeMap<_, _> = own.map(|name| (name, Vec::new())).collect();
        for known in KnownName::all().filter(|it| has_words(it.name)) {
            for stem in known.link_names().filter_map(stem_on_record) {
                found.entry(stem).or_default().push(known.name);
            }
        }
        found.retain(|name, _| self.covers(name));
        let mut hits = Vec::from_iter(found.into_iter().map(|(name, mut known_as)| {
            known_as.dedup();
            Hit {
                name,
                llvm: table.major(),
                signature: table.get(name).map(|it| it.pattern().to_string()),
                history: Definition::history(name).map(SignatureInReleases::from).collect(),
                known_as,
            }
        }));
        hits.sort_by_cached_key(|it| (!has_words(it.name), it.signature.is_none()));
        hits
    }
}
