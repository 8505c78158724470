//! The registers of IBM Z. A function keeps no more of a vector register than its `f` part.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

const FIRST_GENERAL: usize = 56;
const FIRST_FLOAT: usize = 256;

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: 48,
    // The counter is already past the illegal instruction.
    trap_bytes: 0,
    flags: (40, 0x3000_0000_0000),
    save_area: 160,
    arguments: &["r2", "r3", "r4", "r5", "r6"],
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    vec![name.to_owned()]
}

pub fn preserved_bytes(name: &str) -> usize {
    if matches!((&name[..1], name[1..].parse()), ("r", Ok(6..=13 | 15)) | ("f", Ok(8..))) { 8 } else { 0 }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let mut all = ContextRegister::row("r", 16, raw.add(FIRST_GENERAL), 8);
    all.swap(0, 15);
    all.extend(ContextRegister::row("f", 16, raw.add(FIRST_FLOAT), 8));
    all
}
