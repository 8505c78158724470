//! One declaration, as the user wrote it.

use intrinsics_core::internal::{AttributeOptions, ShimRequest};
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
    /// Whether it stands outside an extern block. It may have a fallback.
    pub(crate) is_bodiless: bool,
}

impl Declaration<'_> {
    pub(crate) fn request(&self, options: &AttributeOptions) -> ShimRequest {
        let written = &self.function.sig;
        let constants = written.generics.const_params().map(|it| it.ident.to_string());
        let features = &self.attributes.features;
        ShimRequest::new(self.link_name, written.inputs.len(), constants, options, features)
    }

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
