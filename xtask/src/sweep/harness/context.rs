//! The registers in the `ucontext_t` that Linux gives a signal handler.

use std::ffi::CStr;
use std::slice;

pub use self::arch::*;

pub struct Register {
    pub name: String,
    /// Where its bytes are, the lowest first.
    pieces: Vec<(*mut u8, usize)>,
    /// A second copy of the first piece.
    mirror: Option<*mut u8>,
}

pub struct Context {
    raw: *mut u8,
    /// The stack pointer comes first.
    pub registers: Vec<Register>,
}

impl Register {
    fn new(name: impl Into<String>, at: *mut u8, size: usize) -> Self {
        Self { name: name.into(), pieces: vec![(at, size)], mirror: None }
    }

    pub unsafe fn get(&self) -> Vec<u8> {
        self.pieces.iter().flat_map(|&(at, size)| slice::from_raw_parts(at, size)).copied().collect()
    }

    pub unsafe fn set(&self, mut value: &[u8]) {
        self.mirror.inspect(|at| at.copy_from(value.as_ptr(), self.pieces[0].1));
        for &(at, size) in &self.pieces {
            at.copy_from(value.as_ptr(), size);
            value = &value[size..];
        }
    }
}

impl Context {
    pub unsafe fn new(raw: *mut u8) -> Self {
        Self { raw, registers: registers(raw) }
    }

    pub unsafe fn values(&self) -> Vec<Vec<u8>> {
        self.registers.iter().map(|it| it.get()).collect()
    }

    /// The text after the trap, past which the code then goes on.
    pub unsafe fn take_text(&mut self) -> Option<&'static str> {
        let counter = self.raw.add(PROGRAM_COUNTER).cast::<usize>();
        let start = *counter + TRAP_BYTES;
        (*(start as *const [u8; 2]) == *b"@@").then_some(())?;
        let text = CStr::from_ptr(start as _).to_str().ok()?;
        *counter = (start + text.len() + 1).next_multiple_of(ALIGNMENT);
        Some(&text[2..])
    }

    pub unsafe fn set_flags(&mut self, bits: u64) {
        let flags = self.raw.add(PROGRAM_COUNTER + 8).cast::<u64>();
        *flags = *flags & !ARITHMETIC_FLAGS | bits & ARITHMETIC_FLAGS;
    }
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use super::{Context, Register};

    const GENERAL: [&str; 16] = [
        "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp",
    ];
    const FIRST_GENERAL: usize = 40;
    const XSAVE_POINTER: usize = 224;
    pub const PROGRAM_COUNTER: usize = FIRST_GENERAL + 8 * GENERAL.len();
    pub const TRAP_BYTES: usize = 2;
    pub const ALIGNMENT: usize = 1;
    pub const ARITHMETIC_FLAGS: u64 = 0x8d5;
    pub const RETURN_ADDRESS: usize = 8;
    pub const ARGUMENTS: [&str; 6] = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"];

    pub fn whole_name(name: &str) -> String {
        name.trim_start_matches('%').replace("xmm", "zmm").replace("ymm", "zmm")
    }

    pub fn preserved_bytes(name: &str) -> usize {
        if ["rsp", "rbx", "rbp", "r12", "r13", "r14", "r15"].contains(&name) { 8 } else { 0 }
    }

    pub(super) unsafe fn registers(raw: *mut u8) -> Vec<Register> {
        let general = GENERAL.iter().enumerate().rev();
        let mut all = Vec::from_iter(general.map(|(index, name)| Register::new(*name, raw.add(FIRST_GENERAL + 8 * index), 8)));
        let area = *raw.add(XSAVE_POINTER).cast::<*mut u8>();
        let (present, in_use) = (*area.add(472).cast::<u64>(), area.add(512).cast::<u64>());
        // A part of the state that is not in use is zero, whatever the area holds.
        let part = |number: u32| {
            (present >> number & 1 == 1).then(|| {
                let leaf = core::arch::x86_64::__cpuid_count(0xd, number);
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
        for index in 0..16 {
            let pieces = parts.iter().flatten().map(|&(start, size)| (start.add(index * size), size)).collect();
            all.push(Register { name: format!("zmm{index}"), pieces, mirror: None });
        }
        if let (Some(vectors), Some(masks)) = (part(7), part(5)) {
            all.extend((0..16).map(|it| Register::new(format!("zmm{}", 16 + it), vectors.add(64 * it), 64)));
            all.extend((0..8).map(|it| Register::new(format!("k{it}"), masks.add(8 * it), 8)));
        }
        all
    }

    impl Context {
        pub unsafe fn has_x87_values(&self) -> bool {
            let area = *self.raw.add(XSAVE_POINTER).cast::<*mut u8>();
            *area.add(512) & 1 == 1 && *area.add(4) != 0
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use super::{Context, Register};

    const FIRST_GENERAL: usize = 184;
    const FIRST_RECORD: usize = 464;
    const NEON_RECORD: u32 = 0x4650_8001;
    const SVE_RECORD: u32 = 0x5356_4501;
    pub const PROGRAM_COUNTER: usize = FIRST_GENERAL + 8 * 32;
    pub const TRAP_BYTES: usize = 4;
    pub const ALIGNMENT: usize = 4;
    pub const ARITHMETIC_FLAGS: u64 = 0xf000_0000;
    pub const RETURN_ADDRESS: usize = 0;
    pub const ARGUMENTS: [&str; 8] = ["x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"];

    pub fn whole_name(name: &str) -> String {
        match name {
            "fp" => "x29".to_owned(),
            "lr" => "x30".to_owned(),
            _ => name.replace(['q', 'd', 's'], "v"),
        }
    }

    pub fn preserved_bytes(name: &str) -> usize {
        match (&name[..1], name[1..].parse()) {
            ("s", _) | ("x", Ok(19..=29)) | ("v", Ok(8..=15)) => 8,
            _ => 0,
        }
    }

    pub(super) unsafe fn registers(raw: *mut u8) -> Vec<Register> {
        let general = |index: usize| raw.add(FIRST_GENERAL + 8 * index);
        let mut all = vec![Register::new("sp", general(31), 8)];
        all.extend((0..31).map(|index| Register::new(format!("x{index}"), general(index), 8)));
        // Each record starts with its kind and its size, and has its registers from byte 16 on.
        let header = |record: *mut u8| *record.cast::<[u32; 2]>();
        let records = std::iter::successors(Some(raw.add(FIRST_RECORD)), |it| Some(it.add(header(*it)[1] as usize)));
        let records = records.take_while(|it| header(*it)[0] != 0);
        let find = |kind| records.clone().find(|it| header(*it)[0] == kind && header(*it)[1] > 16);
        let (neon, sve) = (find(NEON_RECORD).unwrap().add(16), find(SVE_RECORD));
        let length = sve.map_or(0, |record| usize::from(*record.add(8).cast::<u16>()));
        for index in 0..32 {
            let mut register = Register::new(format!("v{index}"), neon.add(16 * index), 16);
            register.mirror = sve.map(|record| record.add(16 + length * index));
            register.pieces.extend(register.mirror.map(|low| (low.add(16), length - 16)));
            all.push(register);
        }
        if let Some(predicates) = sve.map(|record| record.add(16 + 32 * length)) {
            all.extend((0..16).map(|it| Register::new(format!("p{it}"), predicates.add(length / 8 * it), length / 8)));
        }
        all
    }

    impl Context {
        pub unsafe fn has_x87_values(&self) -> bool {
            false
        }
    }
}
