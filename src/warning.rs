//! Warnings that depend on a constant.
//!
//! Stable Rust has no way to warn from constant evaluation. So the expansion defines a struct with
//! a deprecated field for each warning that it may need, and the constant picks one of them.

/// Has the field of a warning, without its deprecation.
pub struct Silent {
    /// Nothing.
    pub declaration: (),
}

/// The `N`th type of the list `(A, (B, ()))`, counted from 1.
pub trait Nth<const N: usize> {
    /// That type.
    type Type;
}

impl<List> Nth<0> for List {
    type Type = Silent;
}

impl<First, Rest> Nth<1> for (First, Rest) {
    type Type = First;
}

macro_rules! later {
    ($($n:literal)*) => {$(
        impl<First, Rest: Nth<{ $n - 1 }>> Nth<$n> for (First, Rest) {
            type Type = Rest::Type;
        }
    )*};
}
later!(2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);

/// Only its type matters: the expansion never calls it.
pub const fn warning<const N: usize, List: Nth<N>>() -> &'static List::Type {
    unreachable!()
}
