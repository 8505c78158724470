//! `LlvmType` for the types of `core`.

#![expect(unsafe_code, reason = "`LlvmType` is an unsafe trait")]

mod arch;
mod basic;
