//! Primitives, pointers, tuples, arrays and wrappers.

use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit, offset_of};
use core::num::{NonZero, Saturating, Wrapping};
use core::ptr::NonNull;

use intrinsics_rules::Scalar;

use crate::LlvmType;
use crate::layout::{Field, Layout, LayoutKind, Order};

macro_rules! layouts {
    ($([$($generics:tt)*] $ty:ty => $layout:expr;)*) => {$(
        // SAFETY: each layout takes its size and its offsets from rustc.
        unsafe impl<$($generics)*> LlvmType for $ty {
            const LAYOUT: Layout = $layout;
        }
    )*};
}

layouts! {
    [] bool => Layout::integer::<Self>(true);
    [] char => Layout::integer::<Self>(false);
    [] f32 => Layout::scalar::<Self>(Scalar::Float);
    [] f64 => Layout::scalar::<Self>(Scalar::Double);
    [T: ?Sized] PhantomData<T> => <()>::LAYOUT;
    [T: LlvmType, const N: usize] [T; N] => Layout::of::<Self>(LayoutKind::Array(&T::LAYOUT, N));
    [T: LlvmType] MaybeUninit<T> => Layout::of::<Self>(LayoutKind::Uninit(&T::LAYOUT));
}

#[cfg(feature = "nightly")]
layouts! {
    [] f16 => Layout::scalar::<Self>(Scalar::Half);
    [] f128 => Layout::scalar::<Self>(Scalar::Fp128);
    [T: LlvmType + core::simd::SimdElement, const N: usize] core::simd::Simd<T, N> =>
        Layout::simd::<Self>(&[Field { offset: 0, layout: <[T; N]>::LAYOUT }], true);
}

#[cfg(has_f16b)]
layouts! {
    [] core::num::f16b => Layout::scalar::<Self>(Scalar::BFloat);
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        layouts! {
            [] $int => Layout::integer::<Self>(false);
            [] NonZero<$int> => <$int>::LAYOUT;
            [] Option<NonZero<$int>> => <$int>::LAYOUT;
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! wrappers {
    ($($wrapper:ident of $field:ty => $order:ident;)*) => {$(
        layouts! {
            [T: LlvmType] $wrapper<T> =>
                Layout::fields::<Self>(&[Field { offset: 0, layout: <$field>::LAYOUT }], Order::$order);
        }
    )*};
}
wrappers! {
    Cell of UnsafeCell<T> => Rust;
    ManuallyDrop of T => Rust;
    Saturating of T => Rust;
    UnsafeCell of T => Cell;
    Wrapping of T => Rust;
}

const THIN: Layout = Layout::scalar::<*const u8>(Scalar::Ptr(0));
const WITH_LENGTH: Layout = <(*const u8, usize)>::LAYOUT;

macro_rules! pointers {
    ($([$($generics:tt)*] $pointee:ty => $layout:expr;)*) => {$(
        layouts! {
            [$($generics)*] *const $pointee => $layout;
            [$($generics)*] *mut $pointee => $layout;
            [$($generics)*] &$pointee => $layout;
            [$($generics)*] &mut $pointee => $layout;
            [$($generics)*] NonNull<$pointee> => $layout;
            [$($generics)*] Option<&$pointee> => $layout;
            [$($generics)*] Option<&mut $pointee> => $layout;
            [$($generics)*] Option<NonNull<$pointee>> => $layout;
        }
    )*};
}

pointers! {
    [T] T => THIN;
    [T] [T] => WITH_LENGTH;
    [] str => WITH_LENGTH;
}

/// Implements the trait for tuples and function pointers of each length up to the one given.
macro_rules! by_arity {
    ([$($name:ident $index:tt)*] $($next:ident $position:tt $($rest:tt)*)?) => {
        layouts! {
            [$($name: LlvmType),*] ($($name,)*) => Layout::fields::<Self>(
                const { &[$(Field { offset: offset_of!(Self, $index), layout: $name::LAYOUT }),*] },
                Order::Tuple,
            );
        }
        by_arity!(@functions [$($name)*] fn($($name),*) -> R, unsafe fn($($name),*) -> R,
            extern "C" fn($($name),*) -> R, unsafe extern "C" fn($($name),*) -> R);
        by_arity!(@next [$($name $index)*] $($next $position $($rest)*)?);
    };
    (@next [$($done:tt)*] $next:ident $position:tt $($rest:tt)*) => {
        by_arity!([$($done)* $next $position] $($rest)*);
    };
    (@next $done:tt) => {};
    (@functions $names:tt $($function:ty),*) => { $(by_arity!(@function $names $function);)* };
    (@function [$($name:ident)*] $function:ty) => {
        layouts! {
            [R, $($name),*] $function => THIN;
            [R, $($name),*] Option<$function> => THIN;
        }
    };
}
by_arity!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
