//! From a declaration to the body of its shim.

use std::collections::BTreeSet;

use intrinsics_core::lints::ShimFact;
use intrinsics_core::{Lint, Report};
use intrinsics_shim::{
    Declared, Interface, Reason, Refusal, ShimCode, ShimRequest, Supply, features_to_state,
};
use proc_macro2::TokenStream;

use super::body::ShimBody;
use super::{calls, llvm, lock, refusal, statements, whole_build};
use crate::compiler::Compiler;
use crate::declaration::NamedFunction;
use crate::detection;
use crate::invocation::Invocation;
use crate::syntax::Param;
use crate::verification::{Verification, wording};

/// Why a declaration gets no shim.
pub(crate) enum NoShim {
    Refused(Refusal),
    /// Its name is wrong, which the check of its types will say.
    WrongName,
}

impl NoShim {
    /// A body that stops the build, and leaves the function's callers without further errors.
    pub(crate) fn failing_body(
        &self,
        invocation: &Invocation<'_>,
        declaration: NamedFunction<'_>,
    ) -> ShimBody {
        let error = match self {
            Self::Refused(refusal) => refusal::error(refusal, invocation, declaration),
            Self::WrongName => TokenStream::new(),
        };
        ShimBody::unreachable(declaration, &error)
    }
}

impl<R: Into<Refusal>> From<R> for NoShim {
    fn from(refusal: R) -> Self {
        Self::Refused(refusal.into())
    }
}

/// Whether a declaration in an extern block is to be replaced by the shim that it needs.
pub(crate) fn is_enabled() -> bool {
    cfg!(feature = "shims") || lock::exists()
}

/// The ways in which this build can get a request's code.
pub(crate) fn supply(
    invocation: &Invocation<'_>,
    request: ShimRequest,
    declared: Declared,
) -> Supply {
    Supply::new(request, declared, lock::read(), whole_build::of(invocation), llvm::is_at_hand)
}

/// What a function is checked against, if its code is from another LLVM than rustc's own.
pub(crate) fn compiler_of(supply: &Supply) -> Option<&'static Compiler> {
    supply.stored_llvm().map(Compiler::of_table).or_else(llvm::named_compiler)
}

/// Makes the body, and narrows the `verification` to the types that the body is made for.
pub(crate) fn make_body(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    supply: &Supply,
) -> Result<ShimBody, NoShim> {
    let (request, declaration) = (&supply.request, verification.declaration);
    let Invocation { compiler, target, .. } = invocation;
    request.check_fallback(supply.declared)?;
    calls::check(invocation, verification, request)?;
    let sole_form = supply.sole_form(&compiler.checker, target);
    let forms = match verification.narrow_to_shim(request, sole_form) {
        Ok(forms) => forms,
        Err(_) if verification.has_cases() => return Err(NoShim::WrongName),
        Err(refusal) => return Err(refusal.into()),
    };
    let immediates = immediate_positions(invocation, declaration, supply, &forms[0])
        .inspect_err(|_| verification.immediates_do_not_match())?;
    verification.insert_immediates(&immediates);

    // In a block, the attribute reports just what the command does.
    // A version after one with `detect` is meant for lesser processors.
    let seeks_speed = declaration.is_outside_block
        && !invocation.allows(Lint::SlowShim, declaration.attributes)
        && !detection::has_version(&declaration.function.attrs);
    let code_of =
        |form| supply.code(form, |whole| llvm::code(request, form, whole, compiler, seeks_speed));
    let codes = Vec::from_iter(forms.iter().map(code_of));
    let made: Vec<&ShimCode> = codes.iter().flatten().collect();
    // A form that is refused is an error only if rustc chooses it, unless there is no other.
    if let (Err(refusal), []) = (&codes[0], &made[..]) {
        return Err(refusal.clone().into());
    }
    // It is not yet known which form rustc will choose, so the warning needs all to be slow.
    if seeks_speed
        && made.iter().all(|code| code.slow.is_some())
        && let Some(slow) = &made[0].slow
    {
        let fact = ShimFact::Slow {
            name: declaration.link_name,
            features: &slow.features,
            cause: &slow.cause,
        };
        for finding in fact.findings() {
            verification.warn(wording::whole(&finding));
        }
    }
    let needs = BTreeSet::from_iter(made.iter().flat_map(|code| code.features.clone()));
    let features = features_to_state(
        &Vec::from_iter(needs),
        &declaration.attributes.features,
        declaration.is_safe(),
        supply.whole_build()?,
        &compiler.checker,
    )?;
    let statements = statements::of(
        &forms,
        &codes,
        request.detects.then_some(&features),
        invocation,
        verification,
    )?;
    Ok(ShimBody { statements, features })
}

/// The positions of a form's immediates, if the function's parameters and `range` suit a shim of it.
fn immediate_positions(
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
    supply: &Supply,
    form: &Report,
) -> Result<Vec<usize>, Refusal> {
    let fault = |clause: &str| Reason::Fault(clause.to_owned());
    let written = &declaration.function.sig;
    let signature = form.declared.as_ref().ok_or_else(|| fault("its signature is not known"))?;
    let is_plain =
        |it: &Param| it.ty.is_some() && !it.attrs.iter().any(|it| it.path().is_ident("cfg"));
    if !written.inputs.iter().all(is_plain)
        || written.generics.type_params().next().is_some()
        || written.variadic.is_some()
    {
        return Err(
            fault("it has `self`, `...`, a type parameter or a `cfg` on a parameter").into()
        );
    }
    let interface = Interface::new(form, signature)?;
    let positions = Vec::from_iter(interface.immediates.iter().map(|(position, _)| *position));
    if let Err(reason) = supply.request.check_constants(&interface, supply.declared) {
        let Some(function) = wording::spelt(signature, written, Some(&positions), form) else {
            return Err(reason.into());
        };
        let attribute = format!("#[llvm_intrinsic({:?})]", declaration.link_name);
        return Err(
            reason.with_help(format!("write it as\n    {attribute}\n    unsafe {function}"))
        );
    }
    supply.request.check_ranges(&invocation.options.values)?;
    Ok(positions)
}
