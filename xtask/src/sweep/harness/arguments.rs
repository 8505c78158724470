//! The arguments of a call, and the memory that they point into.

use crate::slots::{LIVE_SLOTS, SLOT, SLOTS, AlignedSlots};
use crate::{HarnessCase, Random};
use LaneKind::*;

/// What the pointers among the arguments point into the middle of.
#[repr(align(4096))]
struct Memory([u8; 1 << 16]);
static mut MEMORY: Memory = Memory([0; 1 << 16]);

#[derive(Clone, Copy)]
pub enum LaneKind {
    Pointers,
    Bits,
    Bool,
    /// Of this many bytes.
    Integers(usize),
    /// With this many bits of exponent and of fraction.
    Floats(u32, u32),
}

/// The first two rounds have small integers, which stay inside the memory as indices. The first has
/// zeros there, which every instruction that loads a state accepts.
pub unsafe fn arguments(case: &HarnessCase, round: u64) -> AlignedSlots<{ SLOTS + LIVE_SLOTS }> {
    let (mut random, mut slots) = (Random(round), [[0; SLOT]; SLOTS + LIVE_SLOTS]);
    let memory = &mut (*&raw mut MEMORY).0;
    if round > 0 {
        random.fill(memory);
    }
    for (index, (slot, lanes)) in slots.iter_mut().zip(case.params).enumerate() {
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
    for (slot, source) in case.sources.iter().enumerate() {
        slots[slot] = slots[*source];
    }
    random.fill(slots[SLOTS..].as_flattened_mut());
    AlignedSlots(slots)
}

pub unsafe fn hash_of_memory() -> u64 {
    let words = (*&raw const MEMORY).0.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it));
    words.fold(0, |hash, word| Random(hash ^ word).next())
}
