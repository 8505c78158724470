//! The constant that checks one declaration, once rustc knows its types.

mod encoding;
mod wording;

use intrinsics_core::internal::{Case, Signatures};
use intrinsics_core::{Finding, Level, Lint, Place, Verdict};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::attributes::Attributes;
use crate::guess;
use crate::invocation::Invocation;
use crate::types::Position;

pub(crate) struct Verification<'a> {
    invocation: &'a Invocation<'a>,
    attributes: &'a Attributes,
    function: &'a syn::Signature,
    link_name: &'a str,
    name_span: Span,
    positions: Vec<Position<'a>>,
    /// The last fits anything.
    cases: Vec<Case>,
}

/// Gives checks the names that they use, out of the user's sight.
pub(crate) fn scope(
    invocation: &Invocation<'_>,
    attributes: &Attributes,
    checks: &TokenStream,
) -> TokenStream {
    let facade = &invocation.facade;
    let allow = attributes.allows_deprecated.then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        const _: () = {
            use #facade::__private::{self as __llvm, OrUnknown as _};
            #checks
        };
    }
}

/// An item that always warns.
pub(crate) fn warn(message: &str, span: Span) -> TokenStream {
    let usage = quote_spanned!(span=> finding.declaration);
    let finding = quote_spanned!(span=> finding);
    quote! {
        const _: () = {
            struct _Finding { #[deprecated(note = #message)] declaration: () }
            const fn _warn(#finding: _Finding) { #usage }
        };
    }
}

impl<'a> Verification<'a> {
    pub(crate) fn new(
        invocation: &'a Invocation<'a>,
        attributes: &'a Attributes,
        function: &'a syn::Signature,
        link_name: &'a str,
        name_span: Span,
    ) -> Self {
        let (positions, variadic) = (Position::all(function), function.variadic.is_some());
        let guess = guess::signature(&positions, variadic, &invocation.target);
        let mut cases =
            invocation.compiler.checker.cases(link_name, guess.as_ref(), &invocation.target);
        cases.retain(|case| match &case.signatures {
            Signatures::Exact(it) | Signatures::StandIns(it) => it.variadic == variadic,
            Signatures::Pattern(pattern) => pattern.variadic == variadic,
            Signatures::Any => true,
        });
        Self { invocation, attributes, function, link_name, name_span, positions, cases }
    }

    pub(crate) fn check(&self) -> TokenStream {
        let mut warnings = Vec::new();
        let (mut lists, mut arms) = (Vec::new(), Vec::new());
        for (index, case) in self.cases.iter().enumerate() {
            let index = Literal::usize_unsuffixed(index);
            lists.extend(encoding::list(&case.signatures));
            arms.extend(self.consequence(case, &mut warnings).map(|it| quote!(#index => #it,)));
        }
        let types = self
            .positions
            .iter()
            .map(|Position { gate, tokens, .. }| quote!(#gate __llvm::Of::<#tokens>::LOWERED));
        let warning_number = quote! {{
            let __declared = &[#(#types),*];
            match __llvm::first_match(__declared, &[#(#lists),*]) { #(#arms)* _ => 0 }
        }};
        let allow = self.attributes.allows_deprecated.then(|| quote!(#[allow(deprecated)]));
        if warnings.is_empty() {
            return quote!(#allow const _: u8 = #warning_number;);
        }
        let names: Vec<_> =
            (1..=warnings.len()).map(|number| format_ident!("_Finding{number}")).collect();
        let list = names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));
        let usage = quote_spanned!(self.name_span=> __llvm::warning::<#warning_number, #list>().declaration);
        quote! {
            #allow
            const _: () = {
                #(struct #names { #[deprecated(note = #warnings)] declaration: () })*
                if false { #usage }
            };
        }
    }

    fn level(&self, lint: Lint) -> Level {
        if self.invocation.options.allow.contains(&lint) || self.attributes.allow.contains(&lint) {
            Level::Allow
        } else if lint == Lint::UnknownIntrinsic && self.invocation.compiler.may_lack_names() {
            Level::Warn
        } else {
            lint.level()
        }
    }

    /// An expression that fails, or gives the number of a warning; `None` if nothing is to happen.
    fn consequence(&self, case: &Case, warnings: &mut Vec<String>) -> Option<TokenStream> {
        let mut findings = case.report.findings();
        findings.retain(|finding| self.level(finding.lint) != Level::Allow);
        if let Verdict::SignatureMismatch(mismatch) = &case.report.verdict {
            return Some(self.mismatch(case, mismatch.fitting.as_ref(), findings.first()));
        }
        let first = findings.first()?;
        let message = findings.iter().map(wording::whole).collect::<Vec<_>>().join("\n");
        if self.level(first.lint) == Level::Deny {
            let failure = self.call_at(first.labels[0].0, "__llvm::fail", &quote!(#message));
            return Some(quote!({ #failure; 0 }));
        }
        if !warnings.contains(&message) {
            warnings.push(message.clone());
        }
        let number = Literal::usize_unsuffixed(warnings.iter().position(|it| *it == message)? + 1);
        Some(quote!(#number))
    }

    fn mismatch(
        &self,
        case: &Case,
        fitting: Option<&intrinsics_core::Signature>,
        finding: Option<&Finding>,
    ) -> TokenStream {
        let headline = finding.map(wording::headline).unwrap_or_default();
        let notes =
            finding.map(|it| wording::mismatch_notes(it, &case.report, fitting, self.function));
        let notes = notes.unwrap_or_default();
        let is_lenient = self.level(Lint::UnresolvedDeclaration) == Level::Allow;
        let unknown =
            if is_lenient { String::new() } else { wording::unknown_type(self.link_name) };
        let fitting = fitting.and_then(|it| encoding::list(&Signatures::StandIns(it.clone())));
        let fitting = fitting.unwrap_or_else(|| quote!(&[]));
        let positions = self.positions.iter().map(|position| {
            let (gate, call) =
                (&position.gate, position.call("__llvm::Mismatch::at", &quote!(__mismatch)));
            quote!(#gate #call;)
        });
        let name = self.call_at(Place::Params, "__llvm::Mismatch::at_name", &quote!(__mismatch));
        quote! {{
            let __mismatch = &mut __llvm::Mismatch::new(__declared, #fitting, [#headline, #notes, #unknown]);
            #(#positions)*
            #name;
            0
        }}
    }

    fn call_at(&self, place: Place, callee: &str, arguments: &TokenStream) -> TokenStream {
        let position = match place {
            Place::Param(index) => self.positions.get(index),
            Place::Result => self.positions.last(),
            _ => None,
        };
        let span = if place == Place::Params { self.function.ident.span() } else { self.name_span };
        position.map_or_else(
            || crate::types::call((span, span), callee, arguments),
            |position| position.call(callee, arguments),
        )
    }
}
