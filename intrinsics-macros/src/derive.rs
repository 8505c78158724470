//! `#[derive(LlvmType)]`

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Meta, Path, Result, Token, parse_quote};

use crate::attributes::Attributes;
use crate::stability;
use crate::types::{nameable, peeled};

const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

struct Derive<'a> {
    input: &'a DeriveInput,
    facade: Path,
    /// The entries of every `repr` attribute.
    reprs: Vec<Meta>,
    scalable: Option<&'a Meta>,
}

pub(crate) fn llvm_type(input: &DeriveInput) -> Result<TokenStream> {
    let derive = Derive::new(input)?;
    let (facade, name) = (&derive.facade, &input.ident);
    let mut generics = input.generics.clone();
    let layout = match &input.data {
        Data::Struct(data) => {
            // Bounds that differ only in a lifetime are ambiguous, and a reference needs none.
            let bounded =
                data.fields.iter().filter(|it| !matches!(peeled(&it.ty), syn::Type::Reference(_)));
            if input.generics.type_params().next().is_some() {
                let bound = |ty| -> syn::WherePredicate { parse_quote!(#ty: #facade::LlvmType) };
                let bounds = bounded.map(|field| bound(nameable(&field.ty)));
                generics.make_where_clause().predicates.extend(bounds);
            }
            derive.structure(&data.fields)?
        }
        Data::Enum(data) => derive.enumeration(data)?,
        Data::Union(data) => {
            let message =
                "a union has no certain LLVM type; declare the intrinsic with the field's type";
            return Err(Error::new(data.union_token.span, message));
        }
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let allows = Attributes::read(&input.attrs).rustc_allows;
    let is_deprecated = input.attrs.iter().any(|attribute| attribute.path().is_ident("deprecated"));
    let allow_deprecated = is_deprecated.then(|| quote!(#[allow(deprecated)]));
    let stability = stability::of_type(&input.attrs);
    Ok(quote! {
        #allows #allow_deprecated #stability
        #[automatically_derived]
        unsafe impl #parameters #facade::LlvmType for #name #arguments #bounds {
            const LAYOUT: #facade::__private::Layout = #facade::__private::Layout::#layout;
        }
    })
}

impl<'a> Derive<'a> {
    fn new(input: &'a DeriveInput) -> Result<Self> {
        let facade = parse_quote!(::llvm_intrinsics);
        let mut derive = Self { input, facade, reprs: Vec::new(), scalable: None };
        for attribute in &input.attrs {
            if attribute.path().is_ident("repr") {
                derive.reprs.extend(
                    attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?,
                );
            } else if attribute.path().is_ident("rustc_scalable_vector") {
                derive.scalable = Some(&attribute.meta);
            } else if attribute.path().is_ident("llvm_type") {
                attribute.parse_nested_meta(|option| {
                    if !option.path.is_ident("crate") {
                        return Err(option.error("unknown option; expected `crate = path`"));
                    }
                    derive.facade = Path::parse_mod_style(option.value()?)?;
                    Ok(())
                })?;
            }
        }
        Ok(derive)
    }

    fn has(&self, repr: &str) -> bool {
        self.reprs.iter().any(|meta| meta.path().is_ident(repr))
    }

    fn structure(&self, fields: &Fields) -> Result<TokenStream> {
        let facade = &self.facade;
        let layout = |ty: &syn::Type| {
            let named = nameable(ty);
            quote_spanned!(ty.span()=> <#named as #facade::LlvmType>::LAYOUT)
        };
        // A vector's fields have no offsets that Rust may name.
        let is_vector = self.has("simd") || self.scalable.is_some();
        let list =
            fields.iter().zip(fields.members()).enumerate().map(|(index, (field, member))| {
                let offset = if is_vector {
                    quote!(#index)
                } else {
                    quote!(::core::mem::offset_of!(Self, #member))
                };
                let layout = layout(&field.ty);
                quote!(#facade::__private::Field { offset: #offset, layout: #layout })
            });
        let (list, is_packed) = (quote!(const { &[#(#list),*] }), self.has("packed"));
        Ok(match (self.scalable, fields.iter().next()) {
            (Some(Meta::List(count)), Some(lane)) => {
                let (count, lane) = (&count.tokens, layout(&lane.ty));
                quote!(scalable(&#lane, #count))
            }
            (Some(_), _) => quote!(scalable_tuple(#list)),
            _ if is_vector => quote!(simd::<Self>(#list, #is_packed)),
            _ if self.has("C") => quote!(fields::<Self>(#list, #facade::__private::Order::C)),
            _ if is_packed || self.has("transparent") || fields.len() <= 1 => {
                quote!(fields::<Self>(#list, #facade::__private::Order::Rust))
            }
            _ => {
                let message = "rustc may reorder the fields of this struct; add `#[repr(C)]`, \
                               or `#[repr(C, packed)]` if that leaves padding";
                return Err(Error::new(self.input.ident.span(), message));
            }
        })
    }

    fn enumeration(&self, data: &DataEnum) -> Result<TokenStream> {
        if let Some(variant) = data.variants.iter().find(|it| !matches!(it.fields, Fields::Unit)) {
            let message = "an enum with fields has no certain LLVM type; use a `#[repr(C)]` struct";
            return Err(Error::new(variant.ident.span(), message));
        }
        if self.has("align") || !self.has("C") && !INTEGERS.iter().any(|name| self.has(name)) {
            let message =
                "rustc chooses the size of this enum; give it only `#[repr(i32)]` or the like";
            return Err(Error::new(self.input.ident.span(), message));
        }
        // An enum that implements `Drop` can't be cast, so its discriminants are repeated.
        let written: Vec<_> =
            data.variants.iter().map(|it| it.discriminant.as_ref().map(|it| &it.1)).collect();
        let is_boolean = match written[..] {
            [first, second] if self.has("u8") || self.has("C") => {
                let first = first.map_or_else(|| quote!(0), |value| quote!((#value)));
                let second = second.map_or_else(|| quote!((#first + 1)), |value| quote!((#value)));
                let zero = if self.has("u8") { quote!(0_u8) } else { quote!(0_isize) };
                quote!(#zero | #first | #second == 1)
            }
            _ => quote!(false),
        };
        Ok(quote!(integer::<Self>(#is_boolean)))
    }
}
