//! Checks a package's declarations and calls of LLVM intrinsics, as `cargo intrinsics check` does.
//!
//! ```
//! # std::env::set_current_dir("..")?;
//! let report = intrinsics_check::Check::new("examples/faulty")
//!     .target("x86_64-unknown-linux-gnu")
//!     .llvm(22)
//!     .run()?;
//! assert!(report.has_errors());
//! insta::assert_snapshot!(report, @r#"
//! error[intrinsics::unknown_intrinsic]: LLVM 22 has no intrinsic `llvm.x86.sse42.crc23.32.32`
//!   --> src/lib.rs:15:19
//!    |
//! 15 |     #[link_name = "llvm.x86.sse42.crc23.32.32"]
//!    |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ not found
//!    |
//!    = note: on x86_64-unknown-linux-gnu
//!    = help: did you mean `llvm.x86.sse42.crc32.32.32`?
//!
//! Checked 1 declaration and 0 calls on 1 target against LLVM 22: 1 error, 0 warnings, 0 unresolved, 2 more configured out
//! "#);
//! for finding in report.findings() {
//!     println!("{}:{}: {}", finding.file().display(), finding.line(), finding.lint());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Unless it is asked to [build](Check::build), it only reads source, so one machine can check for every target. Start at
//! [`Check`]. With the feature `serde`, a [`Report`] and its parts implement `Serialize`.

// In the order in which data flows. A module imports only from those above it.
mod error;
mod events;
mod options;
mod paths;
mod staged;

mod levels;
mod session;

mod project;

mod crate_source;
mod settings;

mod oracles;

mod generators;

mod generated;

mod diagnostic;

mod ir;

mod build;

mod scan;

mod fix;

mod baseline;

mod report;

mod check;

mod catalog;
mod listing;
mod prepare;

pub use intrinsics_core::{Level, Lint, MergeFunctions, OracleKind, RustcVersion};

pub use self::build::{Assembly, Reach};
pub use self::check::Check;
pub use self::error::Error;
pub use self::report::{Edit, Finding, Fix, Report};

/// What the command needs beyond the public API. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use intrinsics_core::Values;
    pub use intrinsics_core::live::Output;
    pub use intrinsics_core::prose::{Visible, counted, listed, some_of};
    pub use intrinsics_core::toolchain::Flags;
    pub use intrinsics_source::Span;

    pub use crate::catalog::{Attribute, Catalog, Declarations, Emit, Entry, Hit, Shims};
    pub use crate::check::{run, watched};
    pub use crate::diagnostic::{Content, CrateInfo, Diagnostic, Label, Replacement, Suggestion};
    pub use crate::events::Event;

    pub use crate::levels::LintSelector;
    pub use crate::listing::{Change, Difference, Effect, Impact, OnTargets, Row, diff, list};
    pub use crate::options::signed_feature;
    pub use crate::paths::{canonical, here, relative, shown, url, with_slashes};
    pub use crate::prepare::{Staleness, prepare, stale_locks};
    pub use crate::report::{CauseRow, Folded, Human, Run};
}
