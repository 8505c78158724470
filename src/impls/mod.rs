//! `LlvmType` for the types of `core`.

mod arch;
mod basic;
