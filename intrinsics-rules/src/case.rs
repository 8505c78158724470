//! A set of signatures, as the list of numbers that `#[llvm_intrinsic]` writes for it.
//!
//! The first number says which kind of list it is. Each type is given by its code.

/// The parameters, then the result, each as a whole.
pub const EXACT: u64 = 0;

/// The number of results, then the results, then the parameters. A stand-in fits too.
pub const STAND_INS: u64 = 1;

/// The number of results, the number of conditions, the conditions, then the terms.
pub const PATTERN: u64 = 2;

/// The most results and parameters that an intrinsic may have together.
pub const MAX_OPERANDS: usize = 64;
