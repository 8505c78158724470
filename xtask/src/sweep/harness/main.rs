//! The program that `cargo xtask run-shims` builds for Linux, with its shims in `watched.rs`.
//!
//! It prints a line for each shim, which starts with `agrees`, `varies`, `faults` or `differs`.

#![no_std]
#![no_main]

#[macro_use]
extern crate alloc;
#[cfg(has_std)]
extern crate std;

mod arch;
mod arguments;
mod context;
#[cfg(not(has_std))]
mod runtime;
mod slots;
mod state;
mod verdict;
mod watch;

use core::fmt;

use Entry::*;
use arguments::LaneKind::{self, *};
use slots::{put, take};
use verdict::{CallResult, verdict};

struct HarnessCase {
    /// Whether it is an instruction that waits, and so may run out of time.
    may_wait: bool,
    /// Generic intrinsics give poison for some arguments, so they get only small positive ones.
    is_generic: bool,
    params: &'static [LaneKind],
    /// For each parameter, the one whose value it has. That is itself, or an earlier one.
    sources: &'static [usize],
    direct: Entry,
    /// The ways to call the shim.
    routes: &'static [Entry],
}

/// A function that takes the slots of the arguments and of the results. A text names its build.
#[derive(Clone, Copy)]
enum Entry {
    Direct(unsafe extern "C" fn(*mut u8, *mut u8)),
    Watched(unsafe fn(*mut u8, *mut u8)),
    Inlined(&'static str, unsafe fn(*mut u8, *mut u8)),
    /// From a function without AVX, for a shim that has no wide vector in its signature.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    ThroughPointer(&'static str, unsafe fn(*mut u8, *mut u8)),
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Direct(_) => write!(f, "directly"),
            Watched(_) => write!(f, "among the traps"),
            Inlined(build, _) => write!(f, "inlined in a {build} build"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ThroughPointer(build, _) => write!(f, "through a pointer in a {build} build"),
        }
    }
}

unsafe extern "C" {
    fn _exit(status: i32) -> !;
    fn mmap(at: usize, size: usize, access: i32, flags: i32, file: i32, offset: isize) -> *mut CallResult;
    fn sched_getcpu() -> i32;
    fn sched_setaffinity(process: i32, size: usize, set: *const usize) -> i32;
    fn setrlimit(resource: i32, limits: *const [usize; 2]) -> i32;
    fn write(file: i32, bytes: *const u8, size: usize) -> isize;
}

unsafe fn print(file: i32, line: &str) {
    write(file, format!("{line}\n").as_ptr(), line.len() + 1);
}

/// Direct calls need this, and Rust's runtime lacks it. The result is the low half of its register.
#[unsafe(no_mangle)]
extern "C" fn __truncsfbf2(value: f32) -> FloatRegister {
    let (high, low) = (value.to_bits() >> 16, value.to_bits() & 0xffff);
    let rounds_up = low > 0x8000 || low == 0x8000 && high % 2 == 1;
    let bits = if value.is_nan() { high | 0x40 } else { high + u32::from(rounds_up) };
    // RISC-V wants the other bits set.
    unsafe { core::mem::transmute_copy(&[bits | 0xffff_0000; 4]) }
}

/// 32-bit x86 returns a `bfloat` where it returns a vector.
#[cfg(target_arch = "x86")]
type FloatRegister = core::arch::x86::__m128;
#[cfg(not(target_arch = "x86"))]
type FloatRegister = f32;

include!("watched.rs");

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn fill(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.next().to_le_bytes()[..chunk.len()]);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    const READ_AND_WRITE: i32 = 3;
    const SHARED_AND_ANONYMOUS: i32 = 0x21;
    const CORE_FILES: i32 = 4;
    unsafe {
        // Some intrinsics give the number of the processor.
        let (mut processors, own) = ([0; 64], sched_getcpu() as usize);
        processors[own / usize::BITS as usize] = 1 << (own % usize::BITS as usize);
        sched_setaffinity(0, size_of_val(&processors), processors.as_ptr());
        setrlimit(CORE_FILES, &[0, 0]);
        let shared = mmap(0, size_of::<CallResult>(), READ_AND_WRITE, SHARED_AND_ANONYMOUS, -1, 0);
        CASES.iter().for_each(|case| print(1, &verdict(shared, case)));
    }
    0
}
