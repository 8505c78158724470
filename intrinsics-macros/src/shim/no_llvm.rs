//! What takes the place of `llvm.rs` without the feature `shims`.

use intrinsics_core::Report;
use intrinsics_shim::{Reason, Refusal, ShimCode, ShimRequest, WholeBuild};

use crate::compiler::Compiler;

pub(super) fn is_at_hand() -> bool {
    false
}

pub(super) fn named_compiler() -> Option<&'static Compiler> {
    None
}

pub(super) fn code(
    _: &ShimRequest,
    _: &Report,
    _: &WholeBuild,
    _: &Compiler,
    _seeks_speed: bool,
) -> Result<ShimCode, Refusal> {
    Err(Reason::NoLlvm("the feature `shims` of llvm-intrinsics is off".to_owned()).into())
}
