//! Arguments and results are passed in memory, each in a slot of its own.

/// The bytes from one slot to the next.
pub const SLOT: usize = 128;

/// How many slots there are for arguments, and for results.
pub const SLOTS: usize = 32;

/// The slots after the arguments hold the other values that a caller keeps alive.
pub const LIVE_SLOTS: usize = 64;

/// Each slot is aligned for any type.
#[derive(Clone, PartialEq)]
#[repr(C, align(128))]
pub struct AlignedSlots<const COUNT: usize>(pub [[u8; SLOT]; COUNT]);

#[inline(always)]
pub unsafe fn take<T: Copy>(slots: *const u8, slot: usize) -> T {
    *slots.wrapping_add(slot * SLOT).cast()
}

#[inline(always)]
pub unsafe fn put<T: Copy>(slots: *mut u8, slot: usize, value: T) {
    *slots.wrapping_add(slot * SLOT).cast() = value;
}
