//! The attribute on an extern block.

use intrinsics_core::Lint;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{ForeignItem, ForeignItemFn, ItemForeignMod, Result};

use crate::attributes::{Attributes, gate};
use crate::invocation::Invocation;
use crate::link_name;
use crate::verification::{Checks, Verification};

struct Block<'a> {
    invocation: &'a Invocation<'a>,
    checks: Checks,
}

pub(crate) fn expand(invocation: &Invocation<'_>, item: TokenStream) -> Result<TokenStream> {
    let parsed: ItemForeignMod = syn::parse2(item.clone())?;
    let mut block = Block { invocation, checks: Checks::default() };
    if let Some(warning) = invocation.compiler.take_warning() {
        block.checks.warn(None, warning.to_owned(), parsed.abi.span());
    }
    for item in &parsed.items {
        match item {
            ForeignItem::Fn(function) => block.declaration(function),
            ForeignItem::Macro(call) => {
                let attributes = Attributes::read(&call.attrs);
                let reason = "a macro inside the block can't be expanded from here; \
                              have it write a block of its own, with the attribute";
                block.unresolved(&attributes, &attributes.cfg, reason, call.mac.path.span());
            }
            _ => {}
        }
    }
    let checks = block.checks.into_item(&invocation.facade, &Attributes::read(&parsed.attrs));
    Ok(quote!(#item #checks))
}

impl Block<'_> {
    fn declaration(&mut self, function: &ForeignItemFn) {
        let attributes = Attributes::read(&function.attrs);
        for (predicates, value) in attributes.link_names() {
            match link_name::value(value) {
                Ok(name) if name.starts_with("llvm.") => {
                    Verification::new(
                        self.invocation,
                        &attributes,
                        &function.sig,
                        &name,
                        value.span(),
                    )
                    .add_to(&mut self.checks, gate(&predicates));
                }
                Err((start, reason))
                    if start.starts_with("llvm.") || "llvm.".starts_with(&start) =>
                {
                    self.unresolved(&attributes, &predicates, &reason, value.span());
                }
                _ => {}
            }
        }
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
