//! A set of signatures as the numbers that the facade reads.

use intrinsics_core::Type;
use intrinsics_core::internal::Signatures;
use intrinsics_rules::case::{EXACT, PATTERN, STAND_INS};
use intrinsics_rules::{Operand, VOID};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// `None` for the set of all signatures, which needs no comparison.
pub(super) fn list(signatures: &Signatures) -> Option<TokenStream> {
    let numbers: Vec<_> = match signatures {
        Signatures::Exact(it) => {
            [EXACT].into_iter().chain(it.params.iter().chain([&it.result]).map(code)).collect()
        }
        Signatures::StandIns(it) => {
            let results = it.result.parts();
            let types = results.iter().chain(&it.params).map(code);
            [STAND_INS, results.len() as u64].into_iter().chain(types).collect()
        }
        Signatures::Pattern(it) => {
            let head = [PATTERN, it.results as u64, it.conditions.len() as u64];
            let conditions = it.conditions.iter().map(|condition| condition.code());
            head.into_iter()
                .chain(conditions)
                .chain(it.terms.iter().flat_map(|term| term.code()))
                .collect()
        }
        Signatures::Any => return None,
    };
    let numbers = numbers.into_iter().map(Literal::u64_suffixed);
    Some(quote!(&[#(#numbers),*]))
}

fn code(ty: &Type) -> u64 {
    match ty {
        Type::Void => VOID,
        Type::Value(value) => value.code(),
        _ => Operand::aggregate_code(ty.to_string().as_bytes()),
    }
}
