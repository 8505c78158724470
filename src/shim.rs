//! What a shim's body calls at run time.

use core::mem::MaybeUninit;

/// Writes one member of a result.
///
/// # Safety
/// An `R` has a member of the size of `T` at `offset`.
#[inline(always)]
#[expect(unsafe_code, reason = "a shim knows its result's type only by its layout")]
pub unsafe fn place<R, T>(result: &mut MaybeUninit<R>, offset: usize, member: T) {
    // SAFETY: as the caller promises. The member may be that of a packed struct.
    unsafe { result.as_mut_ptr().byte_add(offset).cast::<T>().write_unaligned(member) }
}
