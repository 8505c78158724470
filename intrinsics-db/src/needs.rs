//! What LLVM's back ends ask of a call, as `cargo xtask needs` found it in one release, and as
//! the definitions themselves say from LLVM 23 on.

use crate::sheet::{Sheet, SheetRow, field, sheet};
use crate::{NEWEST, Table, Values};

static NEEDS: Sheet = sheet!("needs");
static TARGET_FEATURES: Sheet = sheet!("target_features");
static COMPILES: Sheet = sheet!("compiles");
static IMMEDIATES: Sheet = sheet!("immediates");

/// The features without which an intrinsic can't be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequiredFeatures {
    /// The clauses that probing found, between spaces. A word in brackets is a remark, and `-` means none.
    probed: &'static str,
    /// The clauses in the intrinsic's own definition.
    defined: &'static str,
}

impl RequiredFeatures {
    /// One feature of each clause is needed. The first is the one to suggest. A name such as
    /// `sm_80+` stands for every feature with that stem and at least that number.
    pub fn clauses(self) -> impl Iterator<Item = impl Iterator<Item = &'static str> + Clone> {
        let defined = self
            .defined
            .split(' ')
            .filter(move |it| !self.probed.split(' ').any(|other| other == *it));
        let words = self.probed.split(' ').chain(defined);
        let clauses = words.filter(|word| !word.is_empty() && !word.starts_with(['-', '(']));
        clauses.map(|clause| clause.split('|'))
    }

    /// Whether some instances of the intrinsic may need more.
    pub fn is_partial(self) -> bool {
        self.probed.contains("(partial)")
    }

    /// Whether it has a rule of the vendor's, from clang or from CPUID, which LLVM may not enforce.
    pub fn is_vendors(self) -> bool {
        self.probed.contains("(vendor)")
    }
}

/// What the intrinsic or the instance of this name needs, if that is known.
pub fn required_features(table: Table, link_name: &str) -> Option<RequiredFeatures> {
    let name = table.lookup(link_name)?.name();
    let probed =
        [link_name, name].iter().find_map(|row| probed_rows(table, &NEEDS, name, row).next());
    let defined = TARGET_FEATURES.rows_of(name).find(|row| row.releases.contains(table.major()));
    if probed.is_none() && defined.is_none() {
        return None;
    }
    let clauses = |row: Option<SheetRow>| row.map_or("", |row| row.value);
    Some(RequiredFeatures { probed: clauses(probed), defined: clauses(defined) })
}

/// The values that the verifier or the back end takes for an immediate, if they are known.
pub fn probed_values(table: Table, name: &str, param: usize) -> Option<Values> {
    let mut rows =
        probed_rows(table, &IMMEDIATES, name, name).filter_map(|row| row.value.split_once(": "));
    rows.find(|(position, _)| position.parse() == Ok(param)).map(|(_, values)| field(values))
}

/// The architectures on which this release compiles every call of a plain intrinsic that has the
/// features it needs and its immediates in range.
pub fn compiles_on(major: u32, name: &str) -> impl Iterator<Item = &'static str> {
    // An open range of releases says nothing of one that is newer than the tables.
    let rows =
        COMPILES.rows_of(name).filter(move |row| major <= NEWEST && row.releases.contains(major));
    rows.flat_map(|row| row.value.split(' '))
}

/// The rows of `key`, from any release that defines the intrinsic `name` as this one does.
fn probed_rows(
    table: Table,
    sheet: &Sheet,
    name: &str,
    key: &str,
) -> impl Iterator<Item = SheetRow> + use<> {
    let releases = table.get(name).map(|definition| definition.releases());
    let is_alike = move |row: &SheetRow| releases.is_some_and(|it| it.contains(row.releases.first));
    sheet.rows_of(key).filter(is_alike)
}
