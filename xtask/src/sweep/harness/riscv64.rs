//! The registers of 64-bit RISC-V. No inline shim names a vector register, and no function keeps one.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

/// The program counter is in the place of `zero`.
const FIRST_GENERAL: usize = 176;

const NAMES: &str = "ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6 \
    ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 \
    fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11";

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: FIRST_GENERAL,
    arguments: &["a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"],
    fixed: &["gp", "tp"],
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    vec![name.to_owned()]
}

pub fn preserved_bytes(name: &str) -> usize {
    if name.trim_start_matches('f').starts_with('s') || LAYOUT.fixed.contains(&name) { 8 } else { 0 }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let places = NAMES.split(' ').zip(1..);
    let mut all = Vec::from_iter(places.map(|(name, index)| ContextRegister::new(name, raw.add(FIRST_GENERAL + 8 * index), 8)));
    all.swap(0, 1);
    all
}
