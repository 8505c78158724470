//! The registers of x86 and x86_64. `raw` is Linux's `ucontext_t`, and offsets are in bytes.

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
    pub const FP_STATE_POINTER: usize = 96;
    pub const XSAVE_IN_FP_STATE: usize = 112;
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
    pub const FP_STATE_POINTER: usize = 224;
    pub const XSAVE_IN_FP_STATE: usize = 0;
    pub const VECTORS: usize = 16;
    pub const ARGUMENTS: &[&str] = &["rdi", "rsi", "rdx", "rcx", "r8", "r9"];
    pub const PRESERVED: &[&str] = &["rsp", "rbx", "rbp", "r12", "r13", "r14", "r15"];
}

pub use mode::__cpuid_count;
use mode::*;

const WORD: usize = size_of::<usize>();
/// OF, SF, ZF, AF, PF and CF.
const ARITHMETIC_FLAGS: usize = 0x8d5;
const UD2_BYTES: usize = 2;

// Offsets in the area that XSAVE writes. The two masks have a bit for each component.
const X87_TAGS: usize = 4;
const XMM_REGISTERS: u32 = 160;
const SAVED_MASK: usize = 472;
const IN_USE_MASK: usize = 512;

// The numbers of XSAVE's components.
const X87: u32 = 0;
const XMM: u32 = 1;
const YMM_UPPER_HALVES: u32 = 2;
const MASK_REGISTERS: u32 = 5;
const ZMM_UPPER_HALVES: u32 = 6;
const ZMM_16_TO_31: u32 = 7;

pub const LAYOUT: ContextLayout = ContextLayout {
    counter: COUNTER,
    trap_bytes: UD2_BYTES,
    alignment: 1,
    flags: (FLAGS, ARITHMETIC_FLAGS),
    return_address: WORD,
    arguments: ARGUMENTS,
    ..ContextLayout::USUAL
};

/// The whole registers that a name is part of. On x86 that is always one: `rax` for `%eax`.
pub fn whole_names(name: &str) -> Vec<String> {
    let name = name.trim_start_matches('%');
    match GENERAL.iter().find(|whole| is_part_of(name, whole)) {
        Some(whole) => vec![String::from(*whole)],
        None => vec![name.replace("xmm", "zmm").replace("ymm", "zmm")],
    }
}

/// Whether `name` is a part of a general register, as `eax`, `ah`, `sil` and `r8d` are.
fn is_part_of(name: &str, whole: &str) -> bool {
    // Without its first letter, `r8` is a number and `rax` or `eax` is the name of its low 16 bits.
    let parts = match &whole[1..] {
        number if number.parse::<u8>().is_ok() => ["d", "w", "b", "l"].map(|size| format!("{whole}{size}")).to_vec(),
        low => match low.strip_suffix('x') {
            Some(letter) => vec![format!("e{low}"), low.into(), format!("{letter}l"), format!("{letter}h")],
            None => vec![format!("e{low}"), low.into(), format!("{low}l")],
        },
    };
    parts.iter().any(|part| part == name)
}

/// How many bytes of a register the C calling convention has a callee preserve.
pub fn preserved_bytes(name: &str) -> usize {
    if PRESERVED.contains(&name) { WORD } else { 0 }
}

unsafe fn xsave_area(raw: *mut u8) -> *mut u8 {
    (*raw.add(FP_STATE_POINTER).cast::<*mut u8>()).add(XSAVE_IN_FP_STATE)
}

/// Where a component of the XSAVE area starts, if it was saved.
///
/// A component that is not in use means zeros, whatever the area holds. This writes those zeros and marks
/// it as in use, so that its bytes can be read and changed.
unsafe fn component(area: *mut u8, number: u32) -> Option<*mut u8> {
    let (saved, in_use) = (*area.add(SAVED_MASK).cast::<u64>(), area.add(IN_USE_MASK).cast::<u64>());
    if saved >> number & 1 == 0 {
        return None;
    }
    // CPUID's leaf 0xd has the offset and the size of each component after the first two.
    let leaf = __cpuid_count(0xd, number);
    let (offset, size) = if number == XMM { (XMM_REGISTERS, 16 * 16) } else { (leaf.ebx, leaf.eax) };
    let start = area.add(offset as usize);
    if *in_use >> number & 1 == 0 {
        start.write_bytes(0, size as usize);
        *in_use |= 1 << number;
    }
    Some(start)
}

/// Where each general, vector and mask register is. The stack pointer comes first.
pub unsafe fn registers(raw: *mut u8) -> Vec<ContextRegister> {
    let mut all = Vec::new();
    for (index, name) in GENERAL.iter().enumerate() {
        all.push(ContextRegister::new(*name, raw.add(FIRST_GENERAL + WORD * index), WORD));
    }
    all.sort_by_key(|it| !it.name.ends_with("sp"));

    // Each of the first vector registers is spread over three components.
    let area = xsave_area(raw);
    let bytes_in_component = [(XMM, 16), (YMM_UPPER_HALVES, 16), (ZMM_UPPER_HALVES, 32)];
    let parts = bytes_in_component.map(|(number, size)| Some((component(area, number)?, size)));
    for index in 0..VECTORS {
        let pieces = parts.iter().flatten().map(|&(start, size)| (start.add(index * size), size)).collect();
        all.push(ContextRegister { name: format!("zmm{index}"), pieces, mirror: None });
    }
    if let (Some(vectors), Some(masks)) = (component(area, ZMM_16_TO_31), component(area, MASK_REGISTERS)) {
        if cfg!(target_arch = "x86_64") {
            all.extend((0..16).map(|it| ContextRegister::new(format!("zmm{}", 16 + it), vectors.add(64 * it), 64)));
        }
        all.extend((0..8).map(|it| ContextRegister::new(format!("k{it}"), masks.add(8 * it), 8)));
    }
    all
}

impl Context {
    /// Whether the x87 stack holds anything. The tags have a bit for each register that does.
    pub unsafe fn has_x87_values(&self) -> bool {
        let area = xsave_area(self.raw);
        *area.add(IN_USE_MASK) >> X87 & 1 == 1 && *area.add(X87_TAGS) != 0
    }
}
