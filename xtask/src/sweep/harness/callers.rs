//! The crates `debug` and `release`, which call the shims in `called.rs` with no traps around them.

#![no_std]
#![feature(repr_simd)]

mod slots;

use slots::{put, take};

/// A value that LLVM keeps in a vector register, on any architecture that has one.
#[derive(Clone, Copy)]
#[repr(simd)]
struct Vector<const WORDS: usize>([u64; WORDS]);

include!("called.rs");
