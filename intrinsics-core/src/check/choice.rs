//! Choosing between the embedded tables and a real libLLVM.

use super::Checker;
use super::overlays::BeforeRecords;
use crate::{Level, Lint, Oracle, OracleError, RustcVersion, Table};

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

    /// A checker for an LLVM major. `load` gives a libLLVM of that major, and is called only if needed.
    /// Beside the table of an LLVM before 19, any newer libLLVM will do.
    ///
    /// Where there is neither a table nor a libLLVM, the nearest table is a substitute, and the second
    /// value says why there is no libLLVM. With [`OracleKind::Live`] that is the error.
    pub fn choose<O: Oracle + 'static>(
        major: u32,
        rustc: RustcVersion,
        kind: OracleKind,
        load: impl FnOnce() -> Result<O, OracleError> + Send + 'static,
    ) -> Result<(Self, Option<OracleError>), OracleError> {
        let table = Table::declaring(major);
        if kind == OracleKind::Live {
            return Ok((Self::new(load()?, rustc), None));
        }
        if table.major() == major {
            let checker = Self::new(table, rustc);
            let checker = match kind {
                OracleKind::Tables => checker,
                _ if Table::of(major).is_some() => checker.with_second_opinion(|| load().ok()),
                _ => checker.with_second_opinion(move || {
                    Some(BeforeRecords { table, newer: load().ok()? })
                }),
            };
            return Ok((checker, None));
        }
        let loaded = match kind {
            OracleKind::Tables => Err(OracleError::new("`--oracle tables` forbids asking it")),
            _ => load(),
        };
        Ok(match loaded {
            Ok(live) => (Self::new(live, rustc), None),
            Err(cause) => (
                Self { is_substitute: true, ..Self::new(Table::nearest(major), rustc) },
                Some(cause),
            ),
        })
    }
}
