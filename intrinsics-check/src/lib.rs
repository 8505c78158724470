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
//!
//! The public modules exist for the command alone, and may change in any release.

// In the order in which data flows. A module imports only from those above it.
mod error;
pub mod events;

pub mod paths;
mod staged;
mod target_cache;

mod levels;
mod session;

pub mod flag_values;

mod options;

mod project;

mod crate_source;
mod known_names;
mod settings;

mod oracles;

mod generators;

mod generated;

pub mod diagnostic;

mod ir;

mod guards;

mod build;

mod scan;

mod fix;

mod baseline;

pub mod run;

mod report;

mod check;

pub mod catalog;
pub mod listing;
pub mod prepare;

#[doc(no_inline)]
pub use intrinsics_core::prose;
pub use intrinsics_core::{Level, Lint, MergeFunctions, OracleKind, RustcVersion};

pub use self::build::{Assembly, Reach};
pub use self::check::Check;
pub use self::error::Error;
pub use self::report::{Edit, Finding, Fix, Report};
