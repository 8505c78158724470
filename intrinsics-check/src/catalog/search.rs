//! Finding intrinsics by parts of their names.

use intrinsics_core::{Definition, Table};
use serde::Serialize;

use super::entry::Form;
use super::lookup::Catalog;

#[derive(Serialize)]
pub struct Hit {
    pub name: &'static str,
    pub llvm: u32,
    /// `None` if this LLVM does not define the name.
    pub signature: Option<String>,
    pub history: Vec<Form>,
}

impl Catalog {
    /// The names of any release that have all the words, in any case. Those in `table` come first.
    pub fn search(&self, table: Table, words: &str) -> Vec<Hit> {
        let words = words.to_lowercase();
        let mut names: Vec<_> = Definition::all().map(Definition::name).collect();
        names.dedup();
        names.retain(|name| {
            let lower = name.to_lowercase();
            words.split_whitespace().all(|word| lower.contains(word)) && self.covers(name)
        });
        let (current, others): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|it| table.get(it).is_some());
        current
            .iter()
            .chain(&others)
            .map(|&name| Hit {
                name,
                llvm: table.major(),
                signature: table.get(name).map(|it| it.pattern().to_string()),
                history: Definition::history(name).map(Form::from).collect(),
            })
            .collect()
    }
}
