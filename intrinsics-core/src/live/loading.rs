//! Starting the libLLVM that the user chose, or else the toolchain's LLVM.

use std::path::Path;

use intrinsics_llvm::{LlvmPath, chosen_library};

use super::oracle::Live;
use crate::oracle::{Answer, Oracle};
use crate::toolchain::{ToolError, Toolchain};

/// Has `start` start an LLVM that can compile: the chosen libLLVM, or else the toolchain's libLLVM, or else
/// its `llc`. One that is not of `major` is passed over.
pub fn load_llvm<'a>(
    major: Option<u32>,
    given: Option<&Path>,
    toolchain: impl FnOnce() -> Result<&'a Toolchain, ToolError>,
    start: impl Fn(&LlvmPath) -> Answer<Live>,
) -> Answer<Live> {
    match load_chosen(major, given, &start)? {
        Some(chosen) => Ok(chosen),
        None => start(&toolchain()?.llvm_search().library_or_llc(major)?),
    }
}

/// Like [`load_llvm`], but never with `llc`, which as an oracle knows no more than the tables.
pub fn load_library<'a>(
    major: Option<u32>,
    given: Option<&Path>,
    toolchain: impl FnOnce() -> Result<&'a Toolchain, ToolError>,
    start: impl Fn(&LlvmPath) -> Answer<Live>,
) -> Answer<Live> {
    match load_chosen(major, given, &start)? {
        Some(chosen) => Ok(chosen),
        None => start(&LlvmPath::Library(toolchain()?.llvm_search().library(major)?)),
    }
}

fn load_chosen(
    major: Option<u32>,
    given: Option<&Path>,
    start: impl Fn(&LlvmPath) -> Answer<Live>,
) -> Answer<Option<Live>> {
    let Some(library) = chosen_library(given) else { return Ok(None) };
    let live = start(&LlvmPath::Library(library))?;
    Ok(major.is_none_or(|major| major == live.llvm()).then_some(live))
}
