//! The intrinsics of each LLVM release.

use crate::sheet::{Sheet, SheetRow, field, sheet};
use crate::{NEWEST, OLDEST, OLDEST_DECLARING, Pattern, Properties, Releases};

static SIGNATURES: Sheet = sheet!("signatures");
static PROPERTIES: Sheet = sheet!("properties");

/// An intrinsic, as a run of releases defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition(SheetRow);

impl Definition {
    /// The definitions that exactly this name has had, oldest first.
    pub fn history(name: &str) -> impl Iterator<Item = Self> + use<> {
        SIGNATURES.rows_of(name).map(Self)
    }

    /// Every definition on record, by name and then by age.
    pub fn all() -> impl Iterator<Item = Self> {
        SIGNATURES.rows().map(Self)
    }

    /// The name, without the suffix that an overloaded intrinsic takes.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The releases that define it this way.
    pub fn releases(self) -> Releases {
        self.0.releases
    }

    /// The signatures that it accepts.
    pub fn pattern(self) -> Pattern {
        field(self.0.value)
    }

    /// Whether the caller chooses some of its types.
    pub fn is_overloaded(self) -> bool {
        self.0.value.contains(':')
    }
}

/// The intrinsics of one LLVM major. It is embedded, and costs nothing to open.
///
/// ```
/// use intrinsics_db::Table;
///
/// assert_eq!(Table::of(5), None);
/// assert_eq!(Table::nearest(5).major(), 19);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    major: u32,
}

impl Table {
    /// The table of this major, if there is one.
    pub fn of(major: u32) -> Option<Self> {
        (OLDEST..=NEWEST).contains(&major).then_some(Self { major })
    }

    /// The table of this major, or else of the nearest one that has a table.
    pub fn nearest(major: u32) -> Self {
        Self { major: major.clamp(OLDEST, NEWEST) }
    }

    /// As [`Table::nearest`], but back to LLVM 7. Before 19, a table has what it takes to check a
    /// declaration, and no [properties](Table::properties).
    ///
    /// ```
    /// let table = intrinsics_db::Table::declaring(7);
    /// assert!(table.get("llvm.nvvm.barrier0").is_some() && table.get("llvm.abs").is_none());
    /// ```
    pub fn declaring(major: u32) -> Self {
        Self { major: major.clamp(OLDEST_DECLARING, NEWEST) }
    }

    /// The LLVM major.
    pub fn major(self) -> u32 {
        self.major
    }

    /// Every intrinsic, sorted by name.
    pub fn intrinsics(self) -> impl Iterator<Item = Definition> {
        Definition::all().filter(move |definition| definition.releases().contains(self.major))
    }

    /// The intrinsic of exactly this name.
    pub fn get(self, name: &str) -> Option<Definition> {
        Definition::history(name).find(|definition| definition.releases().contains(self.major))
    }

    /// The intrinsic that LLVM takes a link name for: the one of that name, or an overloaded one
    /// that it extends by any dotted suffix.
    pub fn lookup(self, link_name: &str) -> Option<Definition> {
        let found = stems(link_name).find_map(|stem| self.get(stem))?;
        let Some(suffix) = link_name[found.name().len()..].strip_prefix('.') else {
            return Some(found);
        };
        // LLVM narrows its search one dotted part at a time and never backs up. So a suffix that
        // starts like the rest of a longer name leads it past the overloaded one.
        let start = &link_name[..found.name().len() + 1 + suffix.find('.').unwrap_or(suffix.len())];
        let misleads =
            |row: SheetRow| row.name.starts_with(start) && row.releases.contains(self.major);
        let mut longer = SIGNATURES.rows_extending(found.name());
        (found.is_overloaded() && !longer.any(misleads)).then_some(found)
    }

    /// The attributes and immediates of the intrinsic of exactly this name.
    pub fn properties(self, name: &str) -> Option<Properties> {
        let row = PROPERTIES.rows_of(name).find(|row| row.releases.contains(self.major))?;
        Some(field(row.value))
    }
}

/// A link name, and then what is left of it as each dotted part is taken off its end.
pub fn stems(link_name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(link_name), |name| name.rsplit_once('.').map(|(stem, _)| stem))
}
