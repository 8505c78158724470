//! Warnings that depend on a constant.
//!
//! Stable Rust has no way to warn from constant evaluation. So the expansion defines a list of
//! structs with a field for each declaration: plain in the first, and in each other deprecated with
//! one of the warnings that the declaration may need. Its constant picks the struct to read from.

/// The `N`th type of the list `(A, (B, ()))`, counted from 0.
pub trait Nth<const N: usize> {
    /// That type.
    type Type;
}

impl<First, Rest> Nth<0> for (First, Rest) {
    type Type = First;
}

macro_rules! later {
    ($($n:literal)*) => {$(
        impl<First, Rest: Nth<{ $n - 1 }>> Nth<$n> for (First, Rest) {
            type Type = Rest::Type;
        }
    )*};
}
later!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// Only its type matters: the expansion never calls it.
pub fn warning<const N: usize, List: Nth<N>>() -> &'static List::Type {
    unreachable!()
}
