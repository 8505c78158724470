//! The statements of a shim, from the toolchain's LLVM.

use std::sync::LazyLock;

use intrinsics_core::Report;
use intrinsics_shim::{Build, Error, Generator, Plan};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, Index, Type};

use super::{Body, parameters};
use crate::invocation::Invocation;
use crate::verification::{Declaration, Verification, wording};
use crate::{compiler, types};

/// Kept for as long as rustc runs, since starting the worker costs as much as five shims.
static GENERATOR: LazyLock<Result<Generator, String>> =
    LazyLock::new(|| compiler::start_live().map(Generator::new));

pub(super) fn generate(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    report: &Report,
) -> Result<Body, String> {
    let declaration = verification.declaration;
    let plan = plan(invocation, verification, report).inspect_err(|_| verification.abandon())?;
    let names = declaration.function.sig.generics.const_params().map(|it| it.ident.to_string());
    let constants: Vec<_> = names.collect();
    let build = Build {
        target: invocation.target.clone(),
        rustc: invocation.compiler.rustc,
        cpu: None,
        enabled: invocation
            .enabled
            .split_terminator(',')
            .filter(|it| *it != "crt-static")
            .map(str::to_owned)
            .collect(),
        features: [&invocation.options.features[..], &declaration.attributes.features].concat(),
    };
    let generator = GENERATOR.as_ref().map_err(|cause| {
        format!(
            "{cause}\nhelp: where there is a libLLVM, `cargo intrinsics shim {} --emit rust` writes \
             one that builds anywhere",
            plan.link_name
        )
    })?;
    let explain = |error| match error {
        Error::NoValues(index) => {
            format!("{error}\nhelp: add `range({} = 0..=..)` to the attribute", constants[index])
        }
        _ if error.may_lack_features() => {
            format!("{error}\nhelp: name the target features that it needs in `features = \"..\"`")
        }
        error => error.to_string(),
    };
    let build = build.for_intrinsic(&plan.link_name, report.llvm).map_err(explain)?;
    let shim = generator.shim(&plan, &build).map_err(explain)?;
    let rust = |text: Result<String, Error>| {
        text.map_err(explain)?.parse::<TokenStream>().map_err(|it| it.to_string())
    };
    let storage =
        plan.params.iter().map(|part| rust(part.storage())).collect::<Result<Vec<_>, _>>()?;
    let names = parameters(&declaration.function.sig);
    // A check passes over a parameter without a size, but here each has its place.
    if names.len() > storage.len() {
        return Err(format!("it takes {} parameters", storage.len()));
    }
    let arguments = storage.iter().enumerate().map(|(index, ty)| {
        let argument = format_ident!("a{index}");
        // If there is none, the check says so.
        let value = names.get(index).map_or_else(|| quote!(&()), |name| quote!(&#name));
        quote!(let #argument: #ty = ::core::mem::transmute_copy(#value);)
    });
    let (code, result) = (rust(shim.body(&constants))?, result(invocation, verification, &plan));
    let statements = quote!(unsafe { #(#arguments)* let results = { #code }; #result });
    Ok(Body { statements, features: shim.features.clone() })
}

/// The plan, if the function has a const parameter for each of its immediates.
fn plan(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    report: &Report,
) -> Result<Plan, String> {
    let Declaration { function, is_bodiless, link_name, .. } = verification.declaration;
    let (signature, written) =
        (report.declared.as_ref().ok_or("its signature is not known")?, &function.sig);
    let is_plain = |input: &FnArg| matches!(input, FnArg::Typed(it) if !it.attrs.iter().any(|it| it.path().is_ident("cfg")));
    if !written.inputs.iter().all(is_plain)
        || written.generics.type_params().next().is_some()
        || written.variadic.is_some()
    {
        return Err("it has `self`, `...`, a type parameter or a `cfg` on a parameter".to_owned());
    }
    let mut plan = Plan::new(report, signature).map_err(|error| error.to_string())?;
    let constants: Vec<_> = written.generics.const_params().map(|it| &it.ident).collect();
    let positions: Vec<_> = plan.immediates.iter().map(|immediate| immediate.position).collect();
    if constants.len() != positions.len() {
        let form = wording::spelt(signature, written, Some(&positions), report).unwrap_or_default();
        let need = if is_bodiless { "needs" } else { "needs the form without a body, with" };
        return Err(format!(
            "it {need} a const parameter for each immediate, of which it has {}\n\
             help: write it as\n    #[llvm_intrinsic({link_name:?})]\n    unsafe {form}",
            positions.len()
        ));
    }
    for (name, values) in &invocation.options.ranges {
        let index = constants.iter().position(|constant| *constant == name);
        plan.immediates
            [index.ok_or_else(|| format!("`{name}` in `range` is not a const parameter"))?]
        .values = Some(values.clone());
    }
    verification.insert_immediates(positions.into_iter());
    Ok(plan)
}

/// Builds the user's type from `results`. The check has made sure of its layout.
fn result(
    invocation: &Invocation<'_>,
    verification: &Verification<'_>,
    plan: &Plan,
) -> TokenStream {
    let (facade, lowering) =
        (&invocation.facade, types::lowering(verification.declaration.is_bodiless));
    let Some(position) = verification.positions.last() else { return TokenStream::new() };
    if position.ty.is_some_and(|ty| matches!(types::peeled(ty), Type::Never(_))) {
        return quote!(::core::unreachable!());
    }
    let ty = &position.tokens;
    let members = (0..plan.results.len()).map(Index::from).map(|index| {
        let offset = quote!(const { #facade::__private::Of::<#ty>::#lowering.offset(#index) });
        quote!(#facade::__private::place(&mut result, #offset, results.#index);)
    });
    quote! {
        use #facade::__private::OrUnknown as _;
        let mut result = ::core::mem::MaybeUninit::uninit();
        #(#members)*
        result.assume_init()
    }
}
