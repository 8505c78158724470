//! Reads the foreign declarations of a Rust crate, without compiling it.
