//! Depends on 37 published SIMD crates, so that `cargo intrinsics check --build` has them to check.
