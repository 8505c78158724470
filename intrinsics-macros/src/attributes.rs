//! The attributes of a declaration, with `cfg_attr` taken apart.
//!
//! An attribute macro on a block sees the `cfg`s of its items unevaluated, so each conclusion
//! carries the predicate under which it holds.

use intrinsics_core::Lint;
use intrinsics_core::attribute::feature_list;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Path, Token};

use crate::options;

#[derive(Default)]
pub(crate) struct Attributes {
    /// Predicates that must all hold for the item to exist.
    pub(crate) cfg: Vec<TokenStream>,
    /// Each with the predicates of the `cfg_attr`s around it.
    link_names: Vec<(Vec<TokenStream>, Expr)>,
    pub(crate) allow: Vec<Lint>,
    /// Those of `#[target_feature]`.
    pub(crate) features: Vec<String>,
    /// The user's `allow`s of rustc's own lints. The checks need them too, since they repeat the
    /// user's types and warn through `deprecated`.
    pub(crate) rustc_allows: TokenStream,
    /// Of a crate's attributes: the predicate of each `feature(staged_api)`.
    pub(crate) staged_api: Vec<TokenStream>,
}

impl Attributes {
    pub(crate) fn read(attributes: &[Attribute]) -> Self {
        let mut read = Self::default();
        for attribute in attributes {
            read.add(&attribute.meta, &[]);
        }
        read
    }

    /// What is malformed is passed over: it stays on the item, where rustc reports it.
    fn add(&mut self, meta: &Meta, around: &[TokenStream]) {
        match meta {
            Meta::NameValue(pair)
                if pair.path.get_ident().is_some_and(|it| it.unraw() == "link_name") =>
            {
                self.link_names.push((around.to_vec(), pair.value.clone()));
            }
            Meta::List(list) if list.path.is_ident("cfg") => {
                let predicate = &list.tokens;
                self.cfg.push(match around {
                    [] => quote!(all(#predicate)),
                    _ => quote!(any(not(all(#(#around),*)), #predicate)),
                });
            }
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let mut tokens = list.tokens.clone().into_iter();
                let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
                let predicate = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
                let around = [around, &[predicate]].concat();
                let inner = syn::parse::Parser::parse2(
                    Punctuated::<Meta, Token![,]>::parse_terminated,
                    tokens.collect(),
                );
                for meta in inner.iter().flatten() {
                    self.add(meta, &around);
                }
            }
            Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
                let entries = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                entries.iter().flatten().for_each(|entry| self.allow(entry.path(), around));
            }
            Meta::List(list) if list.path.is_ident("target_feature") && around.is_empty() => {
                _ = list.parse_nested_meta(|enable| {
                    let list: syn::LitStr = enable.value()?.parse()?;
                    self.features.extend(feature_list(&list.value()).unwrap_or_default());
                    Ok(())
                });
            }
            Meta::List(list) if list.path.is_ident("feature") => {
                let gates = list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
                if gates.iter().flatten().any(|it| it.is_ident("staged_api")) {
                    self.staged_api.push(quote!(all(#(#around),*)));
                }
            }
            _ => {}
        }
    }

    fn allow(&mut self, path: &Path, around: &[TokenStream]) {
        if path.segments.first().is_some_and(|tool| tool.ident == "intrinsics") {
            self.allow.extend(Lint::named(&options::path_text(path)));
        } else if !path.is_ident("reason") {
            self.rustc_allows.extend(quote!(#[cfg_attr(all(#(#around),*), allow(#path))]));
        }
    }

    /// Each link name, with the predicates under which the item exists and has it. Of several, the
    /// first counts.
    pub(crate) fn link_names(&self) -> impl Iterator<Item = (Vec<TokenStream>, &Expr)> {
        self.link_names.iter().enumerate().map(|(index, (around, value))| {
            let earlier = self.link_names[..index].iter().map(|(it, _)| quote!(not(all(#(#it),*))));
            (self.cfg.iter().chain(around).cloned().chain(earlier).collect(), value)
        })
    }
}

/// `#[cfg(..)]` for all of the predicates, unless there is none.
pub(crate) fn gate(predicates: &[TokenStream]) -> Option<TokenStream> {
    (!predicates.is_empty()).then(|| quote!(#[cfg(all(#(#predicates),*))]))
}
