//! LLVM's type model, and the intrinsics of every supported LLVM release. This crate serves only the other
//! crates of llvm-intrinsics, and may change in any release.
//!
//! The facts are generated from LLVM by `cargo xtask add-llvm`, kept as text in `tables/`, and
//! read in place. Start at [`Table`].

mod back_end;
mod hash;
mod needs;
mod parse;
mod pattern;
mod properties;
mod releases;
mod sheet;
mod table;
mod types;
mod upgrade;
mod values;

pub use back_end::BackEnd;
pub use intrinsics_rules::{Lanes, Scalar, ValueType};
pub use needs::{RequiredFeatures, compiles_on, probed_values, required_features};
pub use parse::{MAX_TYPE_DEPTH, ParseError};
pub use pattern::Pattern;
pub use properties::{Attribute, Immediate, Properties};
pub use releases::{NEWEST, OLDEST, OLDEST_DECLARING, Releases};
pub use table::{Definition, Table, stems};
pub use types::{Signature, Type};
pub use upgrade::{Rewrite, Upgrade};
pub use values::{InvalidValues, Values};
