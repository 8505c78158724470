//! Reads the foreign declarations of a Rust crate, without compiling it.
//!
//! A crate is read once, with every `cfg` kept as a symbolic [`Condition`]. Each [`Declaration`]
//! can then be resolved for any number of targets, each described by a [`Cfg`]. What can't be
//! worked out is reported as [`Unresolved`], never guessed.
//!
//! ```
//! use intrinsics_source::{Cfg, Crate, Edition, Float, Isolated, Type};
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
//! let source = Crate::read(&root, Edition::E2024, "llvm.", Arc::new(Isolated))?;
//! let mut target = Cfg::new();
//! target.set("target_arch", Some("x86_64")).close("target_arch");
//!
//! let variant = &source.declarations()[0].resolve(&target)[0];
//! assert_eq!(variant.link_name.value.as_deref(), Ok("llvm.sqrt.f32"));
//! assert_eq!(variant.signature.as_ref().unwrap().output.ty, Ok(Type::Float(Float::F32)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
mod cfg;
mod condition;
mod declaration;
mod dependencies;
mod environment;
mod error;
mod gate;
mod library;
pub mod limits;
mod macros;
mod notice;
mod read;
mod resolve;
mod source;
mod span;
mod syntax;
mod types;
mod unit;
mod unreached;
mod variant;

pub use call::{Argument, Call, Callee, Function, Inlining, Value};
pub use cfg::Cfg;
pub use condition::Condition;
pub use declaration::{Declaration, Form, IntrinsicAttribute, Level};
pub use environment::{Dependency, Edition, Environment, Isolated};
pub use error::Error;
pub use gate::Gate;
pub use notice::{Notice, NoticeKind};
pub use source::Crate;
pub use span::{SourceFile, Span};
pub use types::{Enum, Float, Integer, Metadata, Pointer, Repr, Scalable, Struct, Type, Width};
pub use variant::{LinkName, Parameter, Signature, Unresolved, UnresolvedKind, Variant};
