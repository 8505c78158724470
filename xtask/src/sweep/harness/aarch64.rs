//! The registers of AArch64.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{ContextLayout, ContextRegister};

const FIRST_GENERAL: usize = 184;
const FIRST_RECORD: usize = 464;
const NEON_RECORD: u32 = 0x4650_8001;
const SVE_RECORD: u32 = 0x5356_4501;

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: FIRST_GENERAL + 8 * 32,
    flags: (FIRST_GENERAL + 8 * 33, 0xf000_0000),
    arguments: &["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"],
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    vec![match name {
        "fp" => "x29".to_owned(),
        "lr" => "x30".to_owned(),
        _ => name.replace(['z', 'q', 'd', 's', 'h', 'b'], "v").replace('w', "x"),
    }]
}

pub fn preserved_bytes(name: &str) -> usize {
    match (&name[..1], name[1..].parse()) {
        ("s", _) | ("x", Ok(19..=29)) | ("v", Ok(8..=15)) => 8,
        _ => 0,
    }
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let general = |index: usize| raw.add(FIRST_GENERAL + 8 * index);
    let mut all = vec![ContextRegister::new("sp", general(31), 8)];
    all.extend((0..31).map(|index| ContextRegister::new(format!("x{index}"), general(index), 8)));
    // Each record starts with its kind and its size, and has its registers from byte 16 on.
    let header = |record: *mut u8| *record.cast::<[u32; 2]>();
    let records = core::iter::successors(Some(raw.add(FIRST_RECORD)), |it| Some(it.add(header(*it)[1] as usize)));
    let records = records.take_while(|it| header(*it)[0] != 0);
    let find = |kind| records.clone().find(|it| header(*it)[0] == kind && header(*it)[1] > 16);
    let (neon, sve) = (find(NEON_RECORD).unwrap().add(16), find(SVE_RECORD));
    let length = sve.map_or(0, |record| usize::from(*record.add(8).cast::<u16>()));
    for index in 0..32 {
        let mut register = ContextRegister::new(format!("v{index}"), neon.add(16 * index), 16);
        register.mirror = sve.map(|record| record.add(16 + length * index));
        register.pieces.extend(register.mirror.map(|low| (low.add(16), length - 16)));
        all.push(register);
    }
    if let Some(predicates) = sve.map(|record| record.add(16 + 32 * length)) {
        all.extend((0..16).map(|it| ContextRegister::new(format!("p{it}"), predicates.add(length / 8 * it), length / 8)));
    }
    all
}
