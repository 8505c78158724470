//! What LLVM's back ends ask of a call, as `cargo xtask needs` found it in one release.

use crate::sheet::{Row, Sheet, field, sheet};
use crate::{Table, Values};

static NEEDS: Sheet = sheet!("needs");
static IMMEDIATES: Sheet = sheet!("immediates");

/// The features without which an intrinsic can't be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs(&'static str);

impl Needs {
    /// One feature of each clause is needed. The first is the one to suggest. A name such as
    /// `sm_80+` stands for every feature with that stem and at least that number.
    pub fn clauses(self) -> impl Iterator<Item = impl Iterator<Item = &'static str> + Clone> {
        let clauses = self.0.split(' ').filter(|word| !word.starts_with(['-', '(']));
        clauses.map(|clause| clause.split('|'))
    }

    /// Whether some instances of the intrinsic may need more.
    pub fn is_partial(self) -> bool {
        self.0.ends_with("(partial)")
    }

    /// Whether this is the vendor's rule, from clang, which LLVM may not enforce.
    pub fn is_vendors(self) -> bool {
        self.0.ends_with("(vendor)")
    }
}

impl Table {
    /// What the intrinsic of exactly this name needs, if that is known.
    #[doc(hidden)]
    pub fn needs(self, name: &str) -> Option<Needs> {
        self.probed(&NEEDS, name).next().map(|row| Needs(row.value))
    }

    /// The values that the verifier or the back end takes for an immediate, if they are known.
    #[doc(hidden)]
    pub fn probed_values(self, name: &str, param: usize) -> Option<Values> {
        let mut rows = self.probed(&IMMEDIATES, name).filter_map(|row| row.value.split_once(": "));
        rows.find(|(position, _)| position.parse() == Ok(param)).map(|(_, values)| field(values))
    }

    /// The rows from any release that defines the intrinsic as this one does.
    fn probed(self, sheet: &Sheet, name: &str) -> impl Iterator<Item = Row> + use<> {
        let releases = self.get(name).map(|definition| definition.releases());
        let is_alike = move |row: &Row| releases.is_some_and(|it| it.contains(row.releases.first));
        sheet.rows_of(name).filter(is_alike)
    }
}
