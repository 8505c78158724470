//! The cases of a declaration, as the numbers that `#[llvm_intrinsic]` writes for the facade.
//!
//! They travel in one byte string, eight little-endian bytes each, because rustc spends far more
//! time on an expression than on a literal. A case is its kind, its consequence, two arguments of
//! that, the length of its list, and the list. A type is given by its code.

/// A kind whose list is the parameters and then the result, each as a whole.
pub const EXACT: u64 = 0;

/// A kind whose list is the number of results, the results and the parameters. Stand-ins fit too.
pub const STAND_INS: u64 = 1;

/// A kind whose list is the numbers of results and of conditions, the conditions and the terms.
pub const PATTERN: u64 = 2;

/// The kind that fits every signature. Its list is that of `STAND_INS` for a right one, or empty.
pub const ANY: u64 = 3;

/// A consequence: the warning whose number is the first argument. Number 0 is none.
pub const WARN: u64 = 0;

/// A consequence: an error, whose arguments are the number of its text and its position. The
/// positions are the parameters, the result, the function's name and the link name, from 0.
pub const FAIL: u64 = 1;

/// A consequence: an error about the declared types. The first argument is the number of the first
/// of three texts: the headline, the notes, and the message for an unknown type. An empty headline
/// or message means that the lint is allowed.
pub const MISMATCH: u64 = 2;

/// The most results and parameters that an intrinsic may have together.
pub const MAX_OPERANDS: usize = 64;

/// What a type adds to the digest of a signature. Each bit of its code changes all of the result.
pub const fn scrambled(code: u64) -> u64 {
    let code = (code ^ code >> 31).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (code ^ code >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Adds a [`scrambled`] type to the digest of the parameters and the result, which starts at 0.
///
/// Constant evaluation is slow, so the expected signature is recognised by its digest, without
/// reading the cases.
#[macro_export]
macro_rules! digest {
    ($so_far:ident, $scrambled:expr) => {{
        #[allow(clippy::manual_rotate, reason = "a call is slow in constant evaluation")]
        let rotated = $so_far << 7 | $so_far >> 57;
        rotated ^ $scrambled
    }};
}
