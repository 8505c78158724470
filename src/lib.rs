//! Checks declarations of LLVM intrinsics while they are compiled.
//!
//! Put [`llvm_intrinsic`] on an extern block, and derive [`LlvmType`](macro@LlvmType) for your own
//! types in it. A wrong declaration is then an error in `cargo check`, called or not:
//!
//! ```compile_fail,E0080
//! #[llvm_intrinsics::llvm_intrinsic]
//! unsafe extern "C" {
//!     #[link_name = "llvm.sqrt.f32"]
//!     fn sqrt(x: i32) -> f32;
//! }
//! ```
//!
//! On a function without a body, the attribute makes a shim, which works on stable Rust:
//!
//! ```
//! # #[cfg(all(feature = "shims", target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))] {
//! #[llvm_intrinsics::llvm_intrinsic("llvm.sqrt.bf16")]
//! fn sqrt(bits: u16) -> u16;
//!
//! assert_eq!(sqrt(0x4110), 0x4040);
//! # }
//! ```

#![no_std]
#![cfg_attr(feature = "nightly", feature(f16, f128, portable_simd))]
#![cfg_attr(has_f16b, feature(f16b))]
#![cfg_attr(
    feature = "nightly",
    cfg_attr(any(target_arch = "x86", target_arch = "x86_64"), feature(stdarch_x86_avx512_bf16)),
    cfg_attr(target_arch = "arm", feature(stdarch_arm_neon_intrinsics)),
    cfg_attr(target_arch = "hexagon", feature(stdarch_hexagon)),
    cfg_attr(target_arch = "loongarch64", feature(stdarch_loongarch)),
    cfg_attr(any(target_arch = "mips", target_arch = "mips64"), feature(stdarch_mips)),
    cfg_attr(target_arch = "nvptx64", feature(stdarch_nvptx)),
    cfg_attr(any(target_arch = "powerpc", target_arch = "powerpc64"), feature(stdarch_powerpc)),
    cfg_attr(target_arch = "s390x", feature(stdarch_s390x)),
    cfg_attr(target_arch = "wasm64", feature(simd_wasm64))
)]

mod impls;
mod layout;
mod lowering;
mod matching;
mod mismatch;
mod shim;
mod text;
mod verdict;
mod warning;

pub use intrinsics_macros::{LlvmType, llvm_intrinsic};

/// A type whose LLVM counterpart is known, so that it can appear in a checked declaration.
///
/// It is implemented for primitives, pointers, references, tuples, arrays, `MaybeUninit` and the
/// vectors of `core::arch`. For your own types, [derive it](macro@LlvmType).
///
/// ```
/// #[derive(llvm_intrinsics::LlvmType)]
/// #[repr(transparent)]
/// struct Metres(f32);
///
/// fn declarable<T: llvm_intrinsics::LlvmType>() {}
/// declarable::<(Metres, *const u8)>();
/// ```
///
/// # Safety
///
/// A shim copies a value's bytes as the implementation describes them, so the description must be
/// the type's real layout. Its format is private, so only the derive can write one.
///
/// ```compile_fail,E0200
/// struct Wide([u8; 64]);
/// impl llvm_intrinsics::LlvmType for Wide {
///     const LAYOUT: llvm_intrinsics::__private::Layout = <u8 as llvm_intrinsics::LlvmType>::LAYOUT;
/// }
/// ```
#[expect(unsafe_code, reason = "shims trust the implementations")]
#[diagnostic::on_unimplemented(
    message = "the LLVM type of `{Self}` is not known",
    note = "derive `LlvmType` for it, or take the type that it wraps; unstable types need the feature `nightly` of llvm-intrinsics"
)]
pub unsafe trait LlvmType {
    #[doc(hidden)]
    const LAYOUT: layout::Layout;
}

include!(concat!(env!("OUT_DIR"), "/with_target.rs"));

/// What the macros' expansions refer to. It may change at any time.
#[doc(hidden)]
pub mod __private {
    pub use intrinsics_macros::expand;

    pub use crate::layout::{Field, Layout, Order};
    pub use crate::lowering::{Lowered, Of, OrUnknown};
    pub use crate::shim::place;
    pub use crate::verdict::{at, conclude, judge, settle};
    pub use crate::warning::warning;

    /// `usize`, which a crate may have redefined.
    pub type Number = usize;
}
