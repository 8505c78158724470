//! The statements of a shim, from the toolchain's LLVM.

use intrinsics_core::Report;
use intrinsics_core::internal::{Feature, Flags, Route, is_gpu};
use intrinsics_shim::{Build, Error, Generator, LINKED_SYMBOLS, Plan};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, Index, Type};

use super::llvm::{GENERATOR, named_compiler};
use crate::compiler::TOOLCHAIN;
use crate::declaration::Declaration;
use crate::invocation::Invocation;
use crate::types;
use crate::verification::{Verification, wording};

/// Gives the statements, and the target features that they need.
pub(super) fn generate(
    invocation: &Invocation<'_>,
    verification: &mut Verification<'_>,
    report: &Report,
) -> Result<(TokenStream, Vec<String>), String> {
    let declaration = verification.declaration;
    let plan = plan(invocation, verification, report).inspect_err(|_| verification.skip_check())?;
    let names = declaration.function.sig.generics.const_params().map(|it| it.ident.to_string());
    let constants: Vec<_> = names.collect();
    let explain = |error| match error {
        Error::NoValues(index) => {
            format!("{error}\nhelp: add `range({} = 0..=..)` to the attribute", constants[index])
        }
        _ if error.may_lack_features() => {
            format!("{error}\nhelp: name the target features that it needs in `features = \"..\"`")
        }
        error => error.to_string(),
    };
    let llvm = named_compiler().map_or(report.llvm, |it| it.checker.llvm());
    let build = build(invocation, declaration);
    // What cargo lists is on already, so it matters only if the table lacks it.
    let unlisted =
        build.enabled.iter().filter(|it| Feature::named(build.target.arch(), it).is_none());
    TOOLCHAIN
        .learn_features(&build.target, build.features.iter().chain(unlisted).map(String::as_str));
    let build = build.for_plan(&plan, llvm).map_err(explain)?;
    let (code, features) = if Route::of(&build.target) == Some(Route::Bitcode) {
        let code = plan.linked_body(&constants).map_err(explain)?;
        expect_linked(&plan)?;
        (Ok(code), Vec::new())
    } else {
        let shim = generator(&plan)?.shim(&plan, &build).map_err(explain)?;
        (shim.body(&constants), shim.features.clone())
    };
    let rust = |text: Result<String, Error>| {
        text.map_err(explain)?.parse::<TokenStream>().map_err(|it| it.to_string())
    };
    let storage =
        plan.params.iter().map(|part| rust(part.storage())).collect::<Result<Vec<_>, _>>()?;
    let names = declaration.parameter_names();
    // The check skips a parameter without a size, such as `()`, but a shim can't.
    if names.len() > storage.len() {
        return Err(format!("it takes {} parameters", storage.len()));
    }
    let arguments = storage.iter().enumerate().map(|(index, ty)| {
        let argument = format_ident!("a{index}");
        // The check reports a missing parameter.
        let value = names.get(index).map_or_else(|| quote!(&()), |name| quote!(&#name));
        quote!(let #argument: #ty = ::core::mem::transmute_copy(#value);)
    });
    let (code, result) = (rust(code)?, result(invocation, verification, &plan));
    let statements = quote!(unsafe { #(#arguments)* let results = { #code }; #result });
    Ok((statements, features))
}

fn build(invocation: &Invocation<'_>, declaration: Declaration<'_>) -> Build {
    let (mut flags, target) = (Flags::default(), invocation.target.clone());
    // Cargo's list has what a processor implies, but not the unstable features, which are a GPU's.
    flags.read(invocation.flags.split('\x1f').filter(|_| is_gpu(target.arch())));
    let listed = invocation.cfg.lines().filter_map(|line| line.strip_prefix("target_feature="));
    let listed =
        listed.map(|it| it.trim_matches('"')).filter(|it| !["", "crt-static"].contains(it));
    Build {
        target,
        rustc: invocation.compiler.rustc,
        enabled: listed.map(str::to_owned).chain(flags.turned(true)).collect(),
        disabled: flags.turned(false),
        cpu: flags.cpu,
        features: [&invocation.options.values.features[..], &declaration.attributes.features]
            .concat(),
    }
}

fn generator(plan: &Plan) -> Result<&'static Generator, String> {
    GENERATOR.as_ref().map_err(|cause| {
        let command = format!("cargo intrinsics shim {} --emit rust", plan.link_name);
        format!(
            "{cause}\nhelp: where there is a libLLVM, `{command}` writes one that builds anywhere"
        )
    })
}

/// Without this check, a missing shim would be an undefined symbol that only the driver reports.
fn expect_linked(plan: &Plan) -> Result<(), String> {
    let Some(list) = std::env::var_os(LINKED_SYMBOLS) else {
        return Err("on a GPU, the build script links it\n\
                    help: add `intrinsics-build` to `[build-dependencies]`, and to `build.rs`:\n    \
                    fn main() { intrinsics_build::link_shims(); }".to_owned());
    };
    let symbols = std::fs::read_to_string(list).map_err(|error| error.to_string())?;
    if symbols.lines().any(|symbol| symbol == plan.linked_symbol()) {
        return Ok(());
    }
    Err("the build script did not find this declaration, which another crate's macro may hide\n\
         help: name this crate's root in `intrinsics_build::link_shims_of`"
        .to_owned())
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
    for (name, values) in &invocation.options.values.ranges {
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
