//! The registers of little-endian 64-bit PowerPC.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

const FIRST_GENERAL: usize = 232;
const LINK: usize = FIRST_GENERAL + 8 * 36;
const CONDITION: usize = FIRST_GENERAL + 8 * 38;
const FIRST_FLOAT: usize = FIRST_GENERAL + 8 * 48;
const VECTOR_POINTER: usize = FIRST_FLOAT + 8 * 33;

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: FIRST_GENERAL + 8 * 32,
    // The fields that a function need not keep, and `cr4`, which shares a byte with one of them.
    flags: (CONDITION, 0xff00_ffff),
    save_area: 32,
    arguments: &["r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10"],
    fixed: &["r2", "r13"],
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    vec![name.to_owned()]
}

pub fn preserved_bytes(name: &str) -> usize {
    match (&name[..1], name[1..].parse()) {
        ("r", Ok(1 | 2 | 13..)) | ("f", Ok(14..)) => 8,
        ("v", Ok(20..)) => 16,
        ("c", _) => 1,
        _ => 0,
    }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let mut all = ContextRegister::row("r", 32, raw.add(FIRST_GENERAL), 8);
    all.swap(0, 1);
    all.extend([ContextRegister::new("lr", raw.add(LINK), 8), ContextRegister::new("cr2 and cr3", raw.add(CONDITION + 2), 1)]);
    all.extend(ContextRegister::row("f", 32, raw.add(FIRST_FLOAT), 8));
    all.extend(ContextRegister::row("v", 32, *raw.add(VECTOR_POINTER).cast(), 16));
    all
}
