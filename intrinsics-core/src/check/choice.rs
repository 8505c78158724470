//! Choosing between the embedded tables and a real libLLVM.

use super::Checker;
use super::overlays::BeforeRecords;
use crate::{Level, Lint, Oracle, RustcVersion, Table};

/// Where the facts about intrinsics come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OracleKind {
    /// The tables, and libLLVM for what they don't know.
    #[default]
    Auto,
    /// Only the embedded tables.
    Tables,
    /// Only libLLVM.
    Live,
}

impl Checker {
    /// A lint's level, unless the user sets another. It is [`Lint::level`], except that an unknown
    /// name is only a warning where an older table stands in for a newer LLVM.
    pub fn level(&self, lint: Lint) -> Level {
        match lint {
            Lint::UnknownIntrinsic if self.is_substitute => Level::Warn,
            _ => lint.level(),
        }
    }
}

impl Checker {
    /// A checker for an LLVM major. `load` gives a libLLVM of that major, and is called only if needed.
    /// Beside the table of an LLVM before 19, any newer one will do.
    ///
    /// Where there is neither a table nor a libLLVM, the nearest table is a substitute, and the second
    /// value says why. With [`OracleKind::Live`] that is the error.
    pub fn choose<O: Oracle + 'static>(
        major: u32,
        rustc: RustcVersion,
        kind: OracleKind,
        load: impl FnOnce() -> Result<O, String> + Send + 'static,
    ) -> Result<(Checker, Option<String>), String> {
        let cause = match (kind, Some(Table::declaring(major)).filter(|it| it.major() == major)) {
            (OracleKind::Tables, Some(table)) => return Ok((Checker::new(table, rustc), None)),
            (OracleKind::Auto, Some(table)) if Table::of(major).is_none() => {
                let newer = move || load().ok().map(|newer| BeforeRecords { table, newer });
                return Ok((Checker::new(table, rustc).with_second_opinion(newer), None));
            }
            (OracleKind::Auto, Some(table)) => {
                return Ok((Checker::new(table, rustc).with_second_opinion(|| load().ok()), None));
            }
            (OracleKind::Live, _) => return Ok((Checker::new(load()?, rustc), None)),
            (OracleKind::Tables, None) => "`--oracle tables` forbids asking it".to_owned(),
            (OracleKind::Auto, None) => match load() {
                Ok(live) => return Ok((Checker::new(live, rustc), None)),
                Err(cause) => cause,
            },
        };
        Ok((
            Checker { is_substitute: true, ..Checker::new(Table::nearest(major), rustc) },
            Some(cause),
        ))
    }
}
