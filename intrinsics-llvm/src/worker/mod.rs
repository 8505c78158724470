//! The worker process: the only place where libLLVM is loaded.

mod api;
mod attempt;
mod codegen;
mod intrinsic;
mod lifetime;
mod module;
mod server;

pub use self::server::serve_if_worker;
