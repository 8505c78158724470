//! Where a name is in the index of a table. The build script and the lookup must agree on it.

use intrinsics_rules::StableHash;

/// The bucket at which the search for `name` starts, in an index of a power of two of them.
pub(crate) fn first_bucket(name: &str, buckets: usize) -> usize {
    StableHash::of(name.as_bytes()).value() as usize & (buckets - 1)
}
