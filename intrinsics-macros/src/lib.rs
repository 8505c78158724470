//! The procedural macros of `llvm-intrinsics`, which re-exports them.

mod attributes;
mod block;
mod choice;
mod compiler;
mod declaration;
mod derive;
mod detection;
mod expansion;
mod function;
mod guess;
mod includes;
mod invocation;
mod ir;
mod options;
mod shim;
mod stability;
mod strings;
mod subject;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod verification;

use proc_macro::TokenStream;

/// Checks every `llvm.*` declaration of an extern block against the compiling rustc's LLVM.
///
/// ```ignore (needs a nightly compiler)
/// #[llvm_intrinsic]
/// unsafe extern "llvm-intrinsic" {
///     #[link_name = "llvm.x86.sse.min.ps"]
///     fn minps(a: __m128, b: __m128) -> __m128;
/// }
/// ```
///
/// A declaration with a stand-in that rustc does not cast is replaced by a shim. On a function
/// without a body, the attribute always makes one, and needs no feature gate:
///
/// ```ignore (needs x86_64)
/// #[llvm_intrinsic("llvm.x86.avx512.fpclass.ps.512", features = "avx512dq", range(CLASS = 0..=255))]
/// pub unsafe fn classify<const CLASS: i32>(a: __m512) -> u16;
/// ```
///
/// A body, if the function has one, runs wherever no shim can: under Miri, or on an architecture
/// that lacks the intrinsic. With the `Intrinsics.lock` that `cargo intrinsics prepare` writes, shims
/// need no LLVM.
///
/// | Option | Meaning |
/// |---|---|
/// | `allow(lint, ...)` | Silences these lints, such as `deprecated_intrinsic` |
/// | `features = "a,b"` | The target features that the intrinsics need |
/// | `range(NAME = values)` | The values of a const parameter, such as `4 \| 8..=11` |
/// | `ir = "define ..."` | A function of LLVM's IR, in place of an intrinsic's name |
/// | `crate = path` | Where `llvm_intrinsics` is, if it was renamed |
#[proc_macro_attribute]
pub fn llvm_intrinsic(options: TokenStream, item: TokenStream) -> TokenStream {
    expansion::relay(options.into(), item.into()).into()
}

/// Implements `LlvmType` for a type whose layout is defined.
///
/// That is a struct with `repr(simd)`, `repr(transparent)`, `repr(C)` or `repr(packed)`, or an enum
/// with an integer or `C` representation and no fields. If `llvm_intrinsics` was renamed, add
/// `#[llvm_type(crate = path)]`. The trait of the same name has an example.
#[proc_macro_derive(LlvmType, attributes(llvm_type))]
pub fn derive_llvm_type(item: TokenStream) -> TokenStream {
    let derived = syn::parse(item).and_then(|input| derive::llvm_type(&input));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The second stage of [`llvm_intrinsic`], once the facade has added the target.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    expansion::expand(input.into(), compiler::Compiler::active()).into()
}
