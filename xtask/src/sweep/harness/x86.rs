//! The registers of x86 and x86_64.

use alloc::string::String;
use alloc::vec::Vec;

use crate::context::{Context, ContextLayout, ContextRegister};

#[cfg(target_arch = "x86")]
mod mode {
    pub use core::arch::x86::__cpuid_count;

    pub const GENERAL: [&str; 8] = ["edi", "esi", "ebp", "esp", "ebx", "edx", "ecx", "eax"];
    pub const FIRST_GENERAL: usize = 36;
    pub const COUNTER: usize = 76;
    pub const FLAGS: usize = 84;
    /// Where the pointer to the floating-point state is, and how far into that XSAVE's area starts.
    pub const XSAVE: (usize, usize) = (96, 112);
    pub const VECTORS: usize = 8;
    pub const ARGUMENTS: &[&str] = &[];
    pub const PRESERVED: &[&str] = &["esp", "ebx", "ebp", "esi", "edi"];
}

#[cfg(target_arch = "x86_64")]
mod mode {
    pub use core::arch::x86_64::__cpuid_count;

    pub const GENERAL: [&str; 16] = [
        "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp",
    ];
    pub const FIRST_GENERAL: usize = 40;
    pub const COUNTER: usize = 168;
    pub const FLAGS: usize = 176;
    pub const XSAVE: (usize, usize) = (224, 0);
    pub const VECTORS: usize = 16;
    pub const ARGUMENTS: &[&str] = &["rdi", "rsi", "rdx", "rcx", "r8", "r9"];
    pub const PRESERVED: &[&str] = &["rsp", "rbx", "rbp", "r12", "r13", "r14", "r15"];
}

pub use mode::__cpuid_count;
use mode::*;

const WORD: usize = size_of::<usize>();

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: COUNTER,
    trap_bytes: 2,
    alignment: 1,
    flags: (FLAGS, 0x8d5),
    return_address: WORD,
    arguments: ARGUMENTS,
    ..ContextLayout::USUAL
};

pub fn whole_names(name: &str) -> Vec<String> {
    let name = name.trim_start_matches('%');
    match GENERAL.iter().find(|whole| is_part_of(name, whole)) {
        Some(whole) => vec![String::from(*whole)],
        None => vec![name.replace("xmm", "zmm").replace("ymm", "zmm")],
    }
}

/// Whether `name` is a part of a general register, as `eax`, `ah`, `sil` and `r8d` are.
fn is_part_of(name: &str, whole: &str) -> bool {
    let parts = match &whole[1..] {
        number if number.parse::<u8>().is_ok() => ["d", "w", "b", "l"].map(|size| format!("{whole}{size}")).to_vec(),
        word => match word.strip_suffix('x') {
            Some(letter) => vec![format!("e{word}"), word.into(), format!("{letter}l"), format!("{letter}h")],
            None => vec![format!("e{word}"), word.into(), format!("{word}l")],
        },
    };
    parts.iter().any(|part| part == name)
}

pub fn preserved_bytes(name: &str) -> usize {
    if PRESERVED.contains(&name) { WORD } else { 0 }
}

unsafe fn xsave_area(raw: *mut u8) -> *mut u8 {
    (*raw.add(XSAVE.0).cast::<*mut u8>()).add(XSAVE.1)
}

pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let general = GENERAL.iter().enumerate();
    let mut all = Vec::from_iter(general.map(|(index, name)| ContextRegister::new(*name, raw.add(FIRST_GENERAL + WORD * index), WORD)));
    all.sort_by_key(|it| !it.name.ends_with("sp"));
    let area = xsave_area(raw);
    let (present, in_use) = (*area.add(472).cast::<u64>(), area.add(512).cast::<u64>());
    // A part of the state that is not in use is zero, whatever the area holds.
    let part = |number: u32| {
        (present >> number & 1 == 1).then(|| {
            let leaf = __cpuid_count(0xd, number);
            let (offset, size) = if number == 1 { (160, 256) } else { (leaf.ebx, leaf.eax) };
            let start = area.add(offset as usize);
            if *in_use >> number & 1 == 0 {
                start.write_bytes(0, size as usize);
                *in_use |= 1 << number;
            }
            start
        })
    };
    let parts = [(1, 16), (2, 16), (6, 32)].map(|(number, size)| Some((part(number)?, size)));
    for index in 0..VECTORS {
        let pieces = parts.iter().flatten().map(|&(start, size)| (start.add(index * size), size)).collect();
        all.push(ContextRegister { name: format!("zmm{index}"), pieces, mirror: None });
    }
    if let (Some(vectors), Some(masks)) = (part(7), part(5)) {
        all.extend((0..if WORD == 8 { 16 } else { 0 }).map(|it| ContextRegister::new(format!("zmm{}", 16 + it), vectors.add(64 * it), 64)));
        all.extend((0..8).map(|it| ContextRegister::new(format!("k{it}"), masks.add(8 * it), 8)));
    }
    all
}

impl Context {
    pub unsafe fn has_x87_values(&self) -> bool {
        let area = xsave_area(self.raw);
        *area.add(512) & 1 == 1 && *area.add(4) != 0
    }
}
