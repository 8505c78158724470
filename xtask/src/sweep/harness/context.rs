//! The registers in the `ucontext_t` that Linux gives a signal handler. `arch.rs` has their places.

use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::CStr;
use core::slice;

pub use crate::arch::*;

/// What a signal's context and the calling convention look like on an architecture.
pub struct ContextLayout {
    /// The offset of the program counter.
    pub counter: usize,
    /// How far past it the text of a trap starts.
    pub trap_bytes: usize,
    /// The alignment of the instruction after the text.
    pub alignment: usize,
    /// The offset of the word with the arithmetic flags, and their bits.
    pub flags: (usize, usize),
    /// The bytes that a call pushes.
    pub return_address: usize,
    /// The bytes above the stack pointer that a function may write.
    pub save_area: usize,
    pub arguments: &'static [&'static str],
    /// The registers that the C library needs intact at all times.
    pub fixed: &'static [&'static str],
}

impl ContextLayout {
    pub const USUAL: Self = Self {
        counter: 0,
        trap_bytes: 4,
        alignment: 4,
        flags: (0, 0),
        return_address: 0,
        save_area: 0,
        arguments: &[],
        fixed: &[],
    };
}

pub struct ContextRegister {
    pub name: String,
    /// Where its bytes are, the lowest first.
    pub pieces: Vec<(*mut u8, usize)>,
    /// A second copy of the first piece.
    pub mirror: Option<*mut u8>,
}

pub struct Context {
    pub raw: *mut u8,
    /// The stack pointer comes first.
    pub registers: Vec<ContextRegister>,
}

impl ContextRegister {
    pub fn new(name: impl Into<String>, at: *mut u8, size: usize) -> Self {
        Self { name: name.into(), pieces: vec![(at, size)], mirror: None }
    }

    /// Registers of one size that follow each other, named by a prefix and their number.
    pub unsafe fn row(prefix: &str, count: usize, at: *mut u8, size: usize) -> Vec<Self> {
        (0..count).map(|index| Self::new(format!("{prefix}{index}"), at.add(index * size), size)).collect()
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
        let counter = self.raw.add(LAYOUT.counter).cast::<usize>();
        let start = *counter + LAYOUT.trap_bytes;
        (*(start as *const [u8; 2]) == *b"@@").then_some(())?;
        let text = CStr::from_ptr(start as _).to_str().ok()?;
        *counter = (start + text.len() + 1).next_multiple_of(LAYOUT.alignment);
        Some(&text[2..])
    }

    pub unsafe fn set_flags(&mut self, bits: u64) {
        let (flags, mask) = (self.raw.add(LAYOUT.flags.0).cast::<usize>(), LAYOUT.flags.1);
        *flags = *flags & !mask | bits as usize & mask;
    }
}
