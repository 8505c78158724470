//! Reads the foreign declarations of a Rust crate, without compiling it.
//!
//! This crate serves only the other crates of llvm-intrinsics. Its API may change in any release.
//!
//! A crate is read once, with every `cfg` kept as a symbolic [`CfgCondition`]. Each [`Declaration`]
//! can then be resolved for any number of targets, each described by a [`Cfg`]. What can't be
//! worked out is reported as [`Unresolved`], never guessed.
//!
//! ```
//! use intrinsics_core::FloatType;
//! use intrinsics_source::{Cfg, CrateSource, Edition, Isolated};
//! use std::sync::Arc;
//!
//! let folder = tempfile::tempdir()?;
//! let root = folder.path().join("lib.rs");
//! std::fs::write(&root, r#"
//!     type Real = core::ffi::c_float;
//!     #[cfg(target_arch = "x86_64")]
//!     unsafe extern "C" {
//!         #[link_name = concat!("llvm.sqrt.", stringify!(f32))]
//!         fn sqrt(x: Real) -> Real;
//!     }
//! "#)?;
//!
//! let source = CrateSource::read(&root, Edition::E2024, "llvm.", Arc::new(Isolated))?;
//! let mut target = Cfg::new();
//! target.set("target_arch", Some("x86_64")).close("target_arch");
//!
//! let variant = &source.declarations()[0].resolve(&target)[0];
//! assert_eq!(variant.link_name.value.as_deref(), Ok("llvm.sqrt.f32"));
//! assert_eq!(variant.rust_signature().unwrap().result, FloatType::F32.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Data flows down this list: a module imports only from its own group and the groups above it.

// Places, errors and conditions.
mod cfg;
mod condition;
mod edition;
mod error;
mod input;
pub mod limits;
mod span;
mod unit_id;
mod unresolved;

// Tokens and their grammar.
mod syntax;

// What the caller knows about a crate.
mod environment;
mod mapping;

// Macro expansion.
mod macros;

// What is stored of a crate.
mod model;

// Name resolution.
mod names;

// Reading, which fills the model.
mod loader;
mod read;

// Types and constants on one target.
mod resolve;

// The public views.
mod declaration;
mod openness;
mod outline;
mod source;
mod unreached;
mod variant;

pub use cfg::Cfg;
pub use condition::{CfgCondition, TestedOption};
pub use declaration::Declaration;
pub use edition::Edition;
pub use environment::{Dependency, DependencyError, Environment, Isolated};
pub use error::{ReadError, TokenFault};
pub use mapping::{MappingError, TypeMapping};
pub use model::{
    ArchUse, ArgumentValue, BlindSpot, Blindness, CallInstance, CalledItem, DeclarationForm, Doubt,
    Gate, LinkName, Notice, NoticeKind, SourceFunction, WrittenArgument, WrittenCall,
};
pub use openness::{Nameable, Openness};
pub use outline::{FileOutline, OutlinedFunction};
pub use source::CrateSource;
pub use span::{SourceFile, Span};
pub use syntax::{Inlining, WrittenLevel};
pub use unresolved::{Unresolved, UnresolvedKind};
pub use variant::{Parameter, ResolvedSignature, UnresolvedSignature, Variant};
