//! The registers of 64-bit LoongArch.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

const COUNTER: usize = 176;
const FIRST_RECORD: usize = 448;

/// The kinds of record that hold the floating-point registers, with the bytes of each register.
const RECORDS: [(u32, usize); 3] = [(0x4650_5501, 8), (0x5358_0001, 16), (0x4153_5801, 32)];

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: COUNTER,
    arguments: &["r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11"],
    fixed: &["r0", "r2", "r21"],
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    vec![name.to_owned()]
}

pub fn preserved_bytes(name: &str) -> usize {
    if matches!((&name[..1], name[1..].parse()), ("r", Ok(2 | 3 | 21..)) | ("f", Ok(24..))) { 8 } else { 0 }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let mut all = ContextRegister::row("r", 32, raw.add(COUNTER + 8), 8);
    all.swap(0, 3);
    let (_, size) = RECORDS.into_iter().find(|it| it.0 == *raw.add(FIRST_RECORD).cast()).unwrap();
    all.extend(ContextRegister::row("f", 32, raw.add(FIRST_RECORD + 16), size));
    all
}
