//! What AutoUpgrade makes of outdated declarations.

use std::fmt;
use std::str::FromStr;

use crate::parse::{NotationCursor, ParseError};
use crate::sheet::{Sheet, SheetRow, field, sheet};
use crate::{Pattern, Releases};

static UPGRADES: Sheet = sheet!("upgrades");

/// What a call becomes when AutoUpgrade rewrites it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Rewrite {
    /// A call to this intrinsic, with the same arguments and result.
    Renamed(String),
    /// These intrinsics (`llvm.*`) and ordinary instructions. With none, the call is dropped.
    Replaced(Vec<String>),
}

impl Rewrite {
    /// The intrinsics that the new code calls.
    pub fn intrinsics(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::Renamed(name) => std::slice::from_ref(name),
            Self::Replaced(names) => names,
        };
        names.iter().map(String::as_str).filter(|name| name.starts_with("llvm."))
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Renamed(name) => write!(f, "renamed {name}"),
            Self::Replaced(names) => {
                f.write_str("replaced")?;
                names.iter().try_for_each(|name| write!(f, " {name}"))
            }
        }
    }
}

impl FromStr for Rewrite {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut words = text.split(' ').map(str::to_owned);
        match (words.next().as_deref(), words.next()) {
            (Some("renamed"), Some(name)) => Ok(Self::Renamed(name)),
            (Some("replaced"), first) => {
                Ok(Self::Replaced(first.into_iter().chain(words).collect()))
            }
            _ => NotationCursor::whole(text, |cursor| Err(cursor.error("`renamed` or `replaced`"))),
        }
    }
}

/// An outdated name and signature that some releases accept and rewrite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upgrade {
    /// The name, without a suffix if `old` is overloaded.
    pub name: &'static str,
    /// The releases that rewrite it.
    pub releases: Releases,
    /// The signatures that it may have.
    pub old: Pattern,
    /// The result. If `old` is overloaded, its intrinsics are named without a suffix.
    pub rewrite: Rewrite,
}

impl Upgrade {
    /// The upgrades of exactly this name, in any release.
    pub fn of(name: &str) -> impl Iterator<Item = Self> + use<> {
        UPGRADES.rows_of(name).map(Self::from_row)
    }

    /// Every upgrade on record.
    pub fn all() -> impl Iterator<Item = Self> {
        UPGRADES.rows().map(Self::from_row)
    }

    fn from_row(SheetRow { name, releases, value }: SheetRow) -> Self {
        let (old, rewrite) = value.split_once('\t').unwrap_or_default();
        Self { name, releases, old: field(old), rewrite: field(rewrite) }
    }
}
