//! The attribute on an extern block.

use intrinsics_core::Lint;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{ForeignItem, ForeignItemFn, ItemForeignMod, Result};

use crate::attributes::{self, Attributes};
use crate::invocation::Invocation;
use crate::link_name;
use crate::verification::{self, Verification};

pub(crate) fn expand(invocation: &Invocation<'_>, item: TokenStream) -> Result<TokenStream> {
    let block: ItemForeignMod = syn::parse2(item.clone())?;
    let mut checks = TokenStream::new();
    if let Some(warning) = invocation.compiler.take_warning() {
        checks.extend(verification::warn(warning, block.abi.span()));
    }
    for item in &block.items {
        checks.extend(match item {
            ForeignItem::Fn(function) => declaration(invocation, function),
            ForeignItem::Macro(call) => {
                let attributes = Attributes::read(&call.attrs);
                let reason = "a macro inside the block can't be expanded from here; \
                              have it write a block of its own, with the attribute";
                let (gate, span) = (attributes.gate(), call.mac.path.span());
                unresolved(invocation, &attributes, gate, reason, span)
            }
            _ => continue,
        });
    }
    let checks = verification::scope(invocation, &Attributes::read(&block.attrs), &checks);
    Ok(quote!(#item #checks))
}

fn declaration(invocation: &Invocation<'_>, function: &ForeignItemFn) -> TokenStream {
    let attributes = Attributes::read(&function.attrs);
    let check = |(predicates, value): (Vec<_>, &syn::Expr)| {
        let gate = attributes::gate(&predicates);
        match link_name::value(value) {
            Ok(name) if name.starts_with("llvm.") => {
                let verification =
                    Verification::new(invocation, &attributes, &function.sig, &name, value.span());
                let check = verification.check();
                quote!(#gate #check)
            }
            Err((start, reason)) if start.starts_with("llvm.") || "llvm.".starts_with(&start) => {
                unresolved(invocation, &attributes, gate, &reason, value.span())
            }
            _ => TokenStream::new(),
        }
    };
    attributes.link_names().map(check).collect()
}

fn unresolved(
    invocation: &Invocation<'_>,
    attributes: &Attributes,
    gate: Option<TokenStream>,
    reason: &str,
    span: Span,
) -> TokenStream {
    let lint = Lint::UnresolvedDeclaration;
    if invocation.options.allow.contains(&lint) || attributes.allow.contains(&lint) {
        return TokenStream::new();
    }
    let message = format!("[{lint}] what may be an `llvm.*` declaration is not checked: {reason}");
    let warning = verification::warn(&message, span);
    quote!(#gate #warning)
}
