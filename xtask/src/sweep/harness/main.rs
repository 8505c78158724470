//! The program that `cargo xtask run-shims` builds for Linux, with its shims in `cases.rs`.
//!
//! Each call runs in a process of its own, since it may fault or change the processor's state. It
//! prints a line for each shim, which starts with `agrees`, `varies`, `faults` or `differs`.

#![no_std]
#![no_main]

#[macro_use]
extern crate alloc;
#[cfg(has_std)]
extern crate std;

mod arch;
mod context;
#[cfg(not(has_std))]
mod runtime;
mod watch;

use alloc::borrow::ToOwned;
use alloc::string::String;

use Lanes::*;

const SLOT: usize = 128;
const SLOTS: usize = 16;

/// What the pointers among the arguments point into the middle of.
#[repr(align(4096))]
struct Memory([u8; 1 << 16]);
static mut MEMORY: Memory = Memory([0; 1 << 16]);

struct Case {
    name: &'static str,
    /// Generic intrinsics give poison for some arguments, so they get only small positive ones.
    is_generic: bool,
    params: &'static [Lanes],
    shim: unsafe fn(*const u8, *mut u8),
    direct: unsafe extern "C" fn(*const u8, *mut u8),
}

#[derive(Clone, Copy)]
enum Lanes {
    Pointers,
    Bits,
    Bool,
    /// Of this many bytes.
    Integers(usize),
    /// With this many bits of exponent and of fraction.
    Floats(u32, u32),
}

/// What a call's process leaves for its parent.
#[derive(Clone, PartialEq)]
#[repr(C, align(64))]
struct CallResult {
    results: [u8; SLOT * SLOTS],
    memory: u64,
    is_finished: bool,
    /// Whether it ran out of time, as an instruction that waits may.
    is_late: bool,
    /// A promise that the code broke, as text.
    broken: [u8; 64],
}

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: *mut i32, options: i32) -> i32;
    fn alarm(seconds: u32) -> u32;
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

unsafe fn take<T>(slots: *const u8, slot: usize) -> T {
    slots.add(slot * SLOT).cast::<T>().read_unaligned()
}

unsafe fn put<T>(slots: *mut u8, slot: usize, value: T) {
    slots.add(slot * SLOT).cast::<T>().write_unaligned(value)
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

include!("cases.rs");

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

/// The first two rounds have small integers, which stay inside the memory as indices. The first has
/// zeros there, which every instruction that loads a state accepts.
unsafe fn arguments(case: &Case, round: u64) -> [u8; SLOT * SLOTS] {
    let (mut random, mut slots) = (Random(round), [0; SLOT * SLOTS]);
    let memory = &mut (*&raw mut MEMORY).0;
    if round > 0 {
        random.fill(memory);
    }
    for (index, (slot, lanes)) in slots.chunks_mut(SLOT).zip(case.params).enumerate() {
        let size = match *lanes {
            Pointers => size_of::<usize>(),
            Bits | Bool => 1,
            Integers(bytes) => bytes,
            Floats(exponent, fraction) => (1 + exponent + fraction) as usize / 8,
        };
        for lane in slot.chunks_mut(size) {
            let bits = u128::from(random.next()) << 64 | u128::from(random.next());
            let value = match *lanes {
                Pointers => memory.as_ptr() as u128 + (memory.len() / 4 + 4096 * (index % 8)) as u128,
                Bool => bits & 1,
                Integers(_) if case.is_generic => 1 + bits % 7,
                Integers(_) if round < 2 => ((bits % 64) as i128 - 32) as u128,
                Bits | Integers(_) => bits,
                // No NaN, whose payload may depend on the order of the operands.
                Floats(exponent, fraction) => {
                    let power = (1 << (exponent - 1)) - 3 + (bits >> 120) % 8;
                    (bits >> 119 & 1) << (exponent + fraction) | power << fraction | bits % (1 << fraction)
                }
            };
            lane.copy_from_slice(&value.to_le_bytes()[..size]);
            if cfg!(target_endian = "big") {
                lane.reverse();
            }
        }
    }
    slots
}

/// What the results hold before a call.
fn unwritten(sentinels: u64) -> u8 {
    if sentinels == 3 { 0xff } else { 0 }
}

/// `sentinels` seeds what every register and the stack hold besides the arguments.
unsafe fn call(shared: *mut CallResult, case: &Case, round: u64, sentinels: u64, is_shim: bool) -> CallResult {
    shared.write_bytes(0, 1);
    (*shared).results.fill(unwritten(sentinels));
    let process = fork();
    assert!(process >= 0, "can't start a process");
    if process == 0 {
        alarm(3);
        let slots = arguments(case, round);
        watch::start(sentinels, &raw mut (*shared).broken);
        let (from, to) = (slots.as_ptr(), (&raw mut (*shared).results).cast());
        if is_shim { (case.shim)(from, to) } else { (case.direct)(from, to) }
        let words = (*&raw const MEMORY).0.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it));
        (*shared).memory = words.fold(0, |hash, word| Random(hash ^ word).next());
        (*shared).is_finished = true;
        _exit(0);
    }
    const ALARM: i32 = 14;
    let mut status = 0;
    waitpid(process, &mut status, 0);
    CallResult { is_late: status == ALARM, ..(*shared).clone() }
}

unsafe fn verdict(shared: *mut CallResult, case: &Case) -> String {
    let (mut has_run, mut varies, mut difference) = (false, false, None);
    for round in 0..4 {
        let direct = call(shared, case, round, 1, false);
        if direct.is_late {
            break;
        } else if !direct.is_finished {
            continue;
        }
        let (mut shim, mut again) = (call(shared, case, round, 2, true), call(shared, case, round, 3, false));
        if shim.is_late && case.name.contains("wait") {
            continue;
        }
        let broken = String::from_utf8_lossy(&shim.broken).trim_end_matches('\0').to_owned();
        if !shim.is_finished || !broken.is_empty() {
            return format!("differs {}: {}", case.name, if shim.is_finished { &broken } else { "it faults" });
        }
        // LLVM leaves lanes of some results undefined, such as all but the first of a sum.
        for at in 0..SLOT * SLOTS {
            if (direct.results[at], again.results[at]) == (unwritten(1), unwritten(3)) {
                varies |= shim.results[at] != unwritten(2);
                (shim.results[at], again.results[at]) = (direct.results[at], direct.results[at]);
            }
        }
        let values = |it: &CallResult| (it.results, it.memory);
        has_run = true;
        varies |= values(&direct) != values(&again);
        if values(&direct) != values(&shim) {
            let (expected, found) = (&direct.results[..16], &shim.results[..16]);
            difference = Some(format!("differs {}: round {round} gives {found:02x?} for {expected:02x?}", case.name));
        }
    }
    match (has_run, varies) {
        (false, _) => "faults".to_owned(),
        (_, true) => "varies".to_owned(),
        _ => difference.unwrap_or("agrees".to_owned()),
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
