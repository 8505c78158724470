//! `Serialize` for reports and their parts. Types, signatures and targets become their text.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::prose::replacement;
use crate::{Finding, Level, Lint, Place, Report, Signature, Verdict};

fn text(signature: &Option<Signature>) -> Option<String> {
    signature.as_ref().map(Signature::to_string)
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(8))?;
        map.serialize_entry("link_name", &self.link_name)?;
        map.serialize_entry("target", self.target.triple())?;
        map.serialize_entry("llvm", &self.llvm)?;
        map.serialize_entry("rustc", &self.rustc.to_string())?;
        map.serialize_entry("declared", &text(&self.declared))?;
        map.serialize_entry("expected", &text(&self.expected))?;
        map.serialize_entry("verdict", &self.verdict)?;
        map.serialize_entry("findings", &self.findings())?;
        map.end()
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(if *self == Self::Ok { 1 } else { 2 }))?;
        map.serialize_entry("name", self.name())?;
        match self {
            Self::Ok => Ok(()),
            Self::Unresolved { reason, .. } => map.serialize_entry("reason", reason),
            Self::WrongArch { architectures } => {
                map.serialize_entry("architectures", architectures)
            }
            Self::Bypass(bypass) => map.serialize_entry("is_cast", &bypass.caster.is_some()),
            Self::NoncanonicalName { canonical } => map.serialize_entry("canonical", canonical),
            Self::Deprecated(it) => map.serialize_entry("replacement", &replacement(&it.rewrite)),
            Self::SignatureMismatch(it) => map.serialize_entry("fitting", &text(&it.fitting)),
            Self::Unknown { near, .. } => map.serialize_entry("near", near),
        }?;
        map.end()
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(5))?;
        map.serialize_entry("lint", &self.lint)?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("labels", &self.labels)?;
        map.serialize_entry("notes", &self.notes)?;
        map.serialize_entry("helps", &self.helps)?;
        map.end()
    }
}

macro_rules! as_text {
    ($($name:ty),*) => {
        $(impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        })*
    };
}

as_text!(Lint, Level, Place);
