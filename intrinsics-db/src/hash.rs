//! The hash that the build script and the lookup must agree on.

/// The bucket at which the search for `name` starts, in an index of a power of two of them.
pub(crate) fn first_bucket(name: &str, buckets: usize) -> usize {
    let mut hash = 0_u64;
    for chunk in name.as_bytes().chunks(8) {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        hash =
            (hash.rotate_left(29) ^ u64::from_le_bytes(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    (hash >> 40) as usize & (buckets - 1)
}
