//! One declaration, as the user wrote it.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::{FnArg, ForeignItemFn, Pat};

use crate::attributes::Attributes;

/// A function with one of its link names.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub(crate) function: &'a ForeignItemFn,
    pub(crate) attributes: &'a Attributes,
    pub(crate) link_name: &'a str,
    pub(crate) name_span: Span,
    pub(crate) is_bodiless: bool,
}

impl Declaration<'_> {
    /// A name for each parameter: its own, if it has one.
    pub(crate) fn parameter_names(&self) -> Vec<Ident> {
        let name = |(index, input): (usize, &FnArg)| match input {
            FnArg::Typed(syn::PatType { pat, .. }) => match &**pat {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("arg{index}"),
            },
            FnArg::Receiver(receiver) => receiver.self_token.into(),
        };
        self.function.sig.inputs.iter().enumerate().map(name).collect()
    }
}
