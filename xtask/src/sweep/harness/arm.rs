//! The registers of 32-bit Arm.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

const FIRST_GENERAL: usize = 32;
const FIRST_VECTOR: usize = 240;

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: FIRST_GENERAL + 4 * 15,
    trap_bytes: if cfg!(target_feature = "thumb-mode") { 2 } else { 4 },
    flags: (FIRST_GENERAL + 4 * 16, 0xf000_0000),
    arguments: &["r0", "r1", "r2", "r3"],
    ..ContextLayout::USUAL
};

/// Each half of a `d` register is watched by itself.
pub fn whole_names(name: &str) -> Vec<String> {
    let halves = |first: u8, count: u8| (first..first + count).map(|it| format!("s{it}")).collect();
    match (&name[..1], name[1..].parse::<u8>()) {
        ("d", Ok(number)) => halves(2 * number, 2),
        ("q", Ok(number)) => halves(4 * number, 4),
        _ if name == "lr" => vec!["r14".to_owned()],
        _ => vec![name.to_owned()],
    }
}

pub fn preserved_bytes(name: &str) -> usize {
    if matches!((&name[..1], name[1..].parse()), ("r", Ok(4..=11 | 13)) | ("s", Ok(16..=31))) { 4 } else { 0 }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let mut all = ContextRegister::row("r", 15, raw.add(FIRST_GENERAL), 4);
    all.swap(0, 13);
    all.extend(ContextRegister::row("s", 64, raw.add(FIRST_VECTOR), 4));
    all
}
