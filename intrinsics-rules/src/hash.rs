//! The hash for values that outlive a process, or that a constant computes.

/// The 64-bit FNV-1a hash of some bytes. It is the same on every host and in every release of Rust.
///
/// `Intrinsics.lock` holds such hashes, so the function must never change.
///
/// ```
/// use intrinsics_rules::StableHash;
///
/// assert_eq!(StableHash::of(b"a").value(), 0xaf63_dc4c_8601_ec8c);
/// assert_eq!(StableHash::of(b"foo").followed_by(b"bar").value(), 0x8594_4171_f739_67e8);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct StableHash(u64);

impl StableHash {
    /// The hash of no bytes.
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    /// The hash of `bytes`.
    pub const fn of(bytes: &[u8]) -> Self {
        Self::EMPTY.followed_by(bytes)
    }

    /// The hash of the bytes so far, and then of `bytes`.
    pub const fn followed_by(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            bytes = rest;
        }
        self
    }

    /// The hash as a number.
    pub const fn value(self) -> u64 {
        self.0
    }
}
