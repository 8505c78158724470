//! Sets of processors.

use std::array;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Sub};

const WORDS: usize = 8;

/// Some processors of a fleet, by their indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Processors([u64; WORDS]);

impl Processors {
    /// How many processors a fleet has.
    pub(super) const COUNT: usize = WORDS * 64;
    pub(super) const NONE: Self = Self([0; WORDS]);
    pub(super) const ALL: Self = Self([u64::MAX; WORDS]);

    /// Those for whose index `is_member` holds.
    pub(super) fn with(is_member: impl Fn(usize) -> bool) -> Self {
        let mut set = Self::NONE;
        for index in (0..Self::COUNT).filter(|&index| is_member(index)) {
            set.0[index / 64] |= 1 << (index % 64);
        }
        set
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(super) fn is_all(self) -> bool {
        self.0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
    }

    pub(super) fn has(self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        (0..Self::COUNT).filter(move |&index| self.has(index))
    }

    /// Adds `more`, and gives those of them that are new.
    pub(super) fn add(&mut self, more: Self) -> Self {
        let new = more - *self;
        *self |= new;
        new
    }
}

impl BitAnd for Processors {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Processors {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Processors {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitXor for Processors {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl Sub for Processors {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
