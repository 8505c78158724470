//! Access to the output of `llvm-tblgen --dump-json`.

use anyhow::{Context, Result};
use serde_json::Value;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    all: &'a Value,
    fields: &'a Value,
}

impl<'a> Record<'a> {
    pub(super) fn instances(all: &'a Value, class: &str) -> impl Iterator<Item = Self> + use<'a> {
        let names = all["!instanceof"][class].as_array().into_iter().flatten();
        names.filter_map(Value::as_str).map(move |name| Self { all, fields: &all[name] })
    }

    /// Every record of `class` in the same dump.
    pub(super) fn all_of_class(self, class: &str) -> impl Iterator<Item = Self> + use<'a> {
        Self::instances(self.all, class)
    }

    pub(super) fn name(self) -> &'a str {
        self.text("!name")
    }

    /// The most derived class.
    pub(super) fn class(self) -> &'a str {
        let classes = self.fields["!superclasses"].as_array();
        classes.and_then(|classes| classes.last()?.as_str()).unwrap_or_default()
    }

    pub(super) fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub(super) fn number<T: TryFrom<i64>>(self, field: &str) -> Result<T> {
        let number = self.fields[field].as_i64().and_then(|number| number.try_into().ok());
        number.with_context(|| format!("`{}` has no number `{field}`", self.name()))
    }

    pub(super) fn numbers(self, field: &str) -> Vec<i64> {
        self.fields[field].as_array().into_iter().flatten().filter_map(Value::as_i64).collect()
    }

    /// The first field, whatever its name, that is a list of pairs of numbers and is not empty.
    pub(super) fn pairs(self) -> Vec<[i64; 2]> {
        let fields = self.fields.as_object().into_iter().flatten();
        let mut lists =
            fields.filter_map(|(_, value)| serde_json::from_value::<Vec<_>>(value.clone()).ok());
        lists.find(|pairs| !pairs.is_empty()).unwrap_or_default()
    }

    pub(super) fn record(self, field: &str) -> Option<Self> {
        self.referred(&self.fields[field])
    }

    pub(super) fn records(self, field: &str) -> impl Iterator<Item = Self> + use<'a> {
        let references = self.fields[field].as_array().into_iter().flatten();
        references.filter_map(move |reference| self.referred(reference))
    }

    fn referred(self, reference: &Value) -> Option<Self> {
        Some(Self { all: self.all, fields: &self.all[reference["def"].as_str()?] })
    }
}
