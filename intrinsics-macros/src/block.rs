//! The attribute on an extern block.

use intrinsics_core::Lint;
use intrinsics_core::attribute::{LINK_PREFIX, may_start_with};
use intrinsics_shim::Declared;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, LitStr, Result};

use crate::attributes::{Attributes, gate};
use crate::declaration::NamedFunction;
use crate::includes::Includes;
use crate::invocation::Invocation;
use crate::shim::{self, ShimBody, record};
use crate::strings::{Evaluated, Unknown};
use crate::syntax::{ExternBlock, ForeignItem, Function};
use crate::verification::{Checks, Verification};

struct Block<'a> {
    invocation: &'a Invocation<'a>,
    includes: &'a Includes,
    checks: Checks,
    /// The functions that replace declarations.
    shims: TokenStream,
}

pub(crate) fn expand(
    invocation: &Invocation<'_>,
    includes: &Includes,
    item: TokenStream,
) -> Result<TokenStream> {
    if let Some(option) = &invocation.options.for_functions {
        return Err(Error::new(
            option.span(),
            format!("`{option}` is for a function outside a block"),
        ));
    }
    let mut parsed: ExternBlock = syn::parse2(item.clone())?;
    let mut block =
        Block { invocation, includes, checks: Checks::default(), shims: TokenStream::new() };
    if let Some(warning) = invocation.compiler.take_warning() {
        block.checks.warn(
            None,
            warning.to_owned(),
            parsed.abi.as_ref().map_or_else(|| parsed.keywords.span(), LitStr::span),
        );
    }
    for item in &mut parsed.items {
        match syn::parse2(item.clone())? {
            ForeignItem::Function(function) => {
                if let Some(gate) = block.declaration(&function)? {
                    *item = quote!(#gate #item);
                }
            }
            ForeignItem::Macro(attrs, path) => {
                let attributes = Attributes::read(&attrs);
                let reason = "a macro inside the block can't be expanded from here; \
                              have it write a block of its own, with the attribute";
                block.unresolved(&attributes, &attributes.cfg, reason, path.span());
            }
            ForeignItem::Other => {}
        }
    }
    let (rustc, mut is_changed) = (invocation.compiler.rustc, !block.shims.is_empty());
    if let Some(abi) = parsed.abi.as_mut().filter(|abi| rustc.lacks_abi(&abi.value())) {
        (*abi, is_changed) = (LitStr::new(rustc.intrinsic_abi(), abi.span()), true);
    }
    let checks = block.checks.into_item(&invocation.facade, &Attributes::read(&parsed.attrs));
    let shims = block.shims;
    Ok(if is_changed { quote!(#parsed #shims #checks) } else { quote!(#item #checks) })
}

impl Block<'_> {
    /// Gives the `cfg` that removes it where a shim takes its place, if one does.
    fn declaration(&mut self, function: &Function) -> Result<Option<TokenStream>> {
        let attributes = Attributes::read(&function.attrs);
        let mut replaced = Vec::new();
        for (predicates, value) in attributes.link_names() {
            let name = Evaluated::new(value, self.includes);
            if let Some(guard) = name.as_ref().ok().and_then(|it| it.guard(value)) {
                self.checks.add_item(gate(&predicates), &guard);
            }
            match name.map(|it| it.text) {
                Ok(name) if name.starts_with(LINK_PREFIX) => {
                    let declaration = NamedFunction {
                        function,
                        attributes: &attributes,
                        link_name: &name,
                        name_span: value.span(),
                        is_outside_block: false,
                    };
                    let gate = gate(&predicates);
                    if let Some(body) = self.check(declaration, gate.clone())? {
                        let shim = body.function(declaration, None, &TokenStream::new(), None);
                        self.shims.extend(quote!(#gate #shim));
                        replaced.push(quote!(all(#(#predicates),*)));
                    }
                }
                Err(Unknown { start, reason }) if may_start_with(&start, false, LINK_PREFIX) => {
                    self.unresolved(&attributes, &predicates, &reason.to_string(), value.span());
                }
                _ => {}
            }
        }
        Ok((!replaced.is_empty()).then(|| quote!(#[cfg(not(any(#(#replaced),*)))])))
    }

    /// Adds the declaration's check, and gives the body of the shim that replaces it, if one does.
    fn check(
        &mut self,
        declaration: NamedFunction<'_>,
        gate: Option<TokenStream>,
    ) -> Result<Option<ShimBody>> {
        let invocation = self.invocation;

        // Another rustc or target may need a shim where this one does not, so all are noted.
        if record::is_on() && !invocation.allows(Lint::UnsupportedBypass, declaration.attributes) {
            self.shims.extend(record::dependency());
            return record::note(invocation, Declared::InCheckedBlock, declaration);
        }
        let mut verification = Verification::new(invocation, declaration);
        let mut body = None;
        if verification.needs_shim() && shim::is_enabled() {
            self.shims.extend(shim::dependency());
            let request = declaration.request(&invocation.options.values);
            let supply = shim::supply(invocation, request, Declared::InCheckedBlock);
            let made = shim::make_body(invocation, &mut verification, &supply);
            body = Some(made.unwrap_or_else(|cause| cause.failing_body(invocation, declaration)));
        }
        verification.add_to(&mut self.checks, gate);
        Ok(body)
    }

    fn unresolved(
        &mut self,
        attributes: &Attributes,
        predicates: &[TokenStream],
        reason: &str,
        span: Span,
    ) {
        let lint = Lint::UnresolvedDeclaration;
        if !self.invocation.allows(lint, attributes) {
            let message =
                format!("[{lint}] what may be an `llvm.*` declaration is not checked: {reason}");
            self.checks.warn(gate(predicates), message, span);
        }
    }
}
