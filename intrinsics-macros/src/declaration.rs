//! One declaration, as the user wrote it.

use intrinsics_core::Target;
use intrinsics_core::attribute::AttributeOptions;
use intrinsics_core::forms::Width;
use intrinsics_shim::ShimRequest;
use proc_macro2::{Ident, Span};
use quote::format_ident;

use crate::attributes::Attributes;
use crate::guess;
use crate::syntax::{Function, Param};

/// A function with one of its link names.
#[derive(Clone, Copy)]
pub(crate) struct NamedFunction<'a> {
    pub(crate) function: &'a Function,
    pub(crate) attributes: &'a Attributes,
    pub(crate) link_name: &'a str,
    pub(crate) name_span: Span,
    /// Whether it stands outside an extern block. It may have a fallback.
    pub(crate) is_outside_block: bool,
}

impl NamedFunction<'_> {
    pub(crate) fn request(&self, options: &AttributeOptions) -> ShimRequest {
        let written = &self.function.sig;
        let constants = written.generics.const_params().map(|it| it.ident.to_string());
        let features = &self.attributes.features;
        ShimRequest::new(self.link_name, written.inputs.len(), constants, options, features)
    }

    /// What the names of its types tell. In a block, no vector stands for a mask.
    pub(crate) fn widths(&self, target: &Target) -> Vec<Width> {
        if self.is_outside_block {
            guess::widths(&self.function.sig, target)
        } else {
            Width::IN_BLOCK.to_vec()
        }
    }

    /// Whether safe code may call it.
    pub(crate) fn is_safe(&self) -> bool {
        let signature = &self.function.sig;
        if self.is_outside_block { !signature.has("unsafe") } else { signature.has("safe") }
    }

    /// A name for each parameter: its own, if it has one.
    pub(crate) fn parameter_names(&self) -> Vec<Ident> {
        let name = |(index, input): (usize, &Param)| {
            input.name().unwrap_or_else(|| format_ident!("arg{index}"))
        };
        self.function.sig.inputs.iter().enumerate().map(name).collect()
    }
}
