//! The item that holds all checks of one invocation.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use crate::attributes::{Attributes, gate};
use crate::stability;
use crate::types::Position;

#[derive(Default)]
pub(crate) struct Checks {
    /// The constant that holds each type's lowering, by the text of its definition.
    types: HashMap<String, Ident>,
    /// Those constants, and the checks that can only pass or fail.
    constants: TokenStream,
    /// Those that may warn, each as a read of its field.
    reads: TokenStream,
    read_count: usize,
    /// The fields of each struct of findings. The facade's `warning` explains them.
    fields: Vec<TokenStream>,
    /// Statements of the item itself.
    statements: TokenStream,
}

impl Checks {
    /// A constant for the lowering of a type in a declaration that has the attributes `around`. Naming
    /// a type is the dearest part of a check, so declarations share these.
    pub(super) fn lowered(
        &mut self,
        position: &Position<'_>,
        around: &TokenStream,
        is_outside_block: bool,
    ) -> Ident {
        let Position { tokens, predicates, .. } = position;
        let lowering = crate::types::lowering(is_outside_block);
        let own = gate(predicates);
        let mut key = quote!(#around; #own #tokens).to_string();
        // It names another crate in each macro that writes it.
        if key.contains("$crate") {
            key += &self.types.len().to_string();
        }
        let name = format_ident!("__TYPE{}", self.types.len());
        let define = || {
            let head = quote!(const #name: &__llvm::Lowered);
            self.constants.extend(quote!(#around #own #head = __llvm::Of::<#tokens>::#lowering;));
            if own.is_some() {
                // A parameter that is configured out is like one without a size.
                let otherwise = quote!(#[cfg(not(all(#(#predicates),*)))]);
                self.constants
                    .extend(quote!(#around #otherwise #head = __llvm::Of::<()>::LOWERED;));
            }
            name
        };
        self.types.entry(key).or_insert_with(define).clone()
    }

    /// A variable for the lowering of a function's type. Each constant costs rustc a body of its own,
    /// so a check that is alone and can't warn has none.
    pub(super) fn local(&mut self, Position { tokens, .. }: &Position<'_>) -> Ident {
        let name = format_ident!("__type{}", self.types.len());
        let mut key = tokens.to_string();
        if key.contains("$crate") {
            key += &self.types.len().to_string();
        }
        let define = || {
            self.statements.extend(quote!(let #name = __llvm::Of::<#tokens>::PORTABLE;));
            name
        };
        self.types.entry(key).or_insert_with(define).clone()
    }

    /// `number` uses such variables, and can only pass or fail.
    pub(super) fn add_local(&mut self, number: &TokenStream) {
        self.statements.extend(quote!(#number;));
    }

    /// `number` is a constant expression that fails, or picks one of the warnings, counted from 1.
    pub(super) fn add(
        &mut self,
        attributes: TokenStream,
        number: TokenStream,
        warnings: Vec<String>,
        span: Span,
    ) {
        if warnings.is_empty() {
            return self.constants.extend(quote!(#attributes const _: __llvm::Number = #number;));
        }
        self.read_count += 1;
        let field = format_ident!("declaration{}", self.read_count, span = span);
        self.fields.resize_with(self.fields.len().max(warnings.len() + 1), TokenStream::new);
        self.fields[0].extend(quote!(#field: (),));
        for (fields, warning) in self.fields[1..].iter_mut().zip(warnings) {
            // `staged_api` needs a release of Rust that has passed.
            fields.extend(quote!(#[deprecated(since = "1.0.0", note = #warning)] #field: (),));
        }
        let read = quote_spanned!(span=> __llvm::warning::<{ #number }, _Findings>().#field);
        self.reads.extend(quote!(#attributes let () = #read;));
    }

    pub(crate) fn warn(&mut self, gate: Option<TokenStream>, message: String, span: Span) {
        self.add(quote!(#gate), quote!(1), vec![message], span);
    }

    pub(crate) fn add_item(&mut self, gate: Option<TokenStream>, item: &TokenStream) {
        self.constants.extend(quote!(#gate #item));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.constants.is_empty() && self.reads.is_empty() && self.statements.is_empty()
    }

    pub(crate) fn into_item(self, facade: &TokenTree, around: &Attributes) -> TokenStream {
        let Self { constants, reads, fields, statements, .. } = self;
        let names: Vec<_> =
            (0..fields.len()).map(|index| format_ident!("_Findings{index}")).collect();
        let list = names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));
        let warnings = (!fields.is_empty()).then(|| {
            let stability = stability::of_deprecated();
            quote! {
                #(#stability struct #names { #fields })*
                type _Findings = #list;
                fn _warn() { #reads }
            }
        });
        let allow = &around.rustc_allows;
        quote! {
            #allow
            const _: () = {
                use #facade::__private::{self as __llvm, OrUnknown as _};
                #constants
                #warnings
                #statements
            };
        }
    }
}
