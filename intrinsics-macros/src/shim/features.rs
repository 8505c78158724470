//! The target features of a shim's function.

use std::collections::BTreeSet;

use intrinsics_shim::stated_features;

use super::whole_build;
use crate::declaration::Declaration;
use crate::invocation::Invocation;

/// What goes into `#[target_feature]` for code with these needs. The error is a clause.
///
/// That attribute is all that keeps safe code from running an instruction which the processor lacks.
/// So a safe function is refused if it needs a feature that the attribute can't state.
pub(super) fn stated(
    invocation: &Invocation<'_>,
    declaration: Declaration<'_>,
    needs: impl IntoIterator<Item = String>,
) -> Result<Vec<String>, String> {
    let needs = Vec::from_iter(BTreeSet::from_iter(needs));
    if needs.is_empty() {
        return Ok(needs);
    }
    let (whole, is_safe) = (whole_build::of(invocation)?, is_safe(declaration));
    let stated = stated_features(&needs, &whole.target, invocation.compiler.rustc, is_safe);
    if !is_safe || stated.len() == needs.len() {
        return Ok(stated);
    }
    let written = stated.iter().chain(&declaration.attributes.features);
    let assured =
        whole.features(invocation.compiler.checker.llvm()).with(written.map(String::as_str));
    // A file that LLVM 21 or older prepared may list `evex512`, which comes with `avx512f`.
    match needs.iter().find(|name| *name != "evex512" && !assured.has(name)) {
        None => Ok(stated),
        Some(name) => Err(format!(
            "it must be an `unsafe fn`, because `#[target_feature]` can't state `{name}` here\n\
             help: add `unsafe`, and call it only where the processor has `{name}`"
        )),
    }
}

fn is_safe(declaration: Declaration<'_>) -> bool {
    let signature = &declaration.function.sig;
    if declaration.is_bodiless { !signature.has("unsafe") } else { signature.has("safe") }
}
