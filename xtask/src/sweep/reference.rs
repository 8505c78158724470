//! A function that calls an intrinsic directly, which a shim must agree with.
//!
//! It shares no code with the shims. Each value has a slot of its own, in the layout of its stand-in.

use std::fmt::Write;

use intrinsics_core::{Cast, Scalar, Signature, Type, ValueType};

use super::maker::Selected;

/// The bytes from one slot to the next, as in the harness.
const SLOT: usize = 128;

pub(super) fn declaration(name: &str, Signature { params, result, .. }: &Signature) -> String {
    let params = Vec::from_iter(params.iter().map(Type::to_string)).join(", ");
    format!("declare {result} @{name}({params})\n")
}

/// The IR of `void symbol(ptr arguments, ptr results)`, which calls `callee`. `None` for a type that
/// has no plain load.
pub(super) fn function(
    symbol: &str,
    callee: &str,
    selected: &Selected,
    signature: &Signature,
) -> Option<String> {
    let (mut body, mut arguments, mut slots) = (String::new(), Vec::new(), (0..).step_by(SLOT));
    for (index, ty) in signature.params.iter().enumerate() {
        let mut constants = selected.plan.immediates.iter().zip(&selected.choice);
        if let Some((_, value)) = constants.find(|(immediate, _)| immediate.position == Some(index))
        {
            arguments.push(format!("{ty} {value}"));
            continue;
        }
        _ = writeln!(body, "%p{index} = getelementptr i8, ptr %in, i64 {}", slots.next()?);
        _ = match packed(ty.value()?)? {
            Some((bits, wide)) => writeln!(
                body,
                "%w{index} = load i{wide}, ptr %p{index}\n%n{index} = {} i{wide} %w{index} to i{bits}\n\
                 %a{index} = bitcast i{bits} %n{index} to {ty}",
                if bits < wide { "trunc" } else { "bitcast" }
            ),
            None => writeln!(body, "%a{index} = load {ty}, ptr %p{index}, align 1"),
        };
        arguments.push(format!("{ty} %a{index}"));
    }
    let result = &signature.result;
    let assigned = if *result == Type::Void { "" } else { "%all = " };
    _ = writeln!(body, "{assigned}call {result} @{callee}({})", arguments.join(", "));
    for (index, ty) in result.parts().iter().enumerate() {
        _ = writeln!(body, "%q{index} = getelementptr i8, ptr %out, i64 {}", index * SLOT);
        _ = match ty == result {
            true => writeln!(body, "%r{index} = freeze {ty} %all"),
            false => writeln!(
                body,
                "%m{index} = extractvalue {result} %all, {index}\n%r{index} = freeze {ty} %m{index}"
            ),
        };
        _ = match packed(ty.value()?)? {
            Some((bits, wide)) => writeln!(
                body,
                "%b{index} = bitcast {ty} %r{index} to i{bits}\n%z{index} = {} i{bits} %b{index} to i{wide}\n\
                 store i{wide} %z{index}, ptr %q{index}",
                if bits < wide { "zext" } else { "bitcast" }
            ),
            None => writeln!(body, "store {ty} %r{index}, ptr %q{index}, align 1"),
        };
    }
    Some(format!("define void @{symbol}(ptr %in, ptr %out) nounwind {{\n{body}ret void\n}}\n"))
}

/// For `i1` and its vectors: their bits, and those of the integer that holds them in a slot.
fn packed(ty: ValueType) -> Option<Option<(u64, u64)>> {
    let bits = Cast::stand_in(ty).map_or(ty, |(stand_in, _)| stand_in).bits().unwrap_or(64).max(8);
    (bits <= 8 * SLOT as u64)
        .then_some((ty.element == Scalar::Int(1)).then_some((ty.bits().unwrap_or(1), bits)))
}

/// The types of the parameters that are no immediates.
pub(super) fn variables(selected: &Selected, signature: &Signature) -> Vec<ValueType> {
    let is_variable = |(index, _): &(usize, _)| {
        !selected.plan.immediates.iter().any(|it| it.position == Some(*index))
    };
    let params = signature.params.iter().enumerate().filter(is_variable);
    params.filter_map(|(_, ty)| ty.value()).collect()
}

/// The harness's `LaneKind` for a type.
pub(super) fn lanes(ty: ValueType) -> String {
    match ty.element {
        Scalar::Ptr(_) => "Pointers".to_owned(),
        Scalar::Int(1) if ty.is_vector() => "Bits".to_owned(),
        Scalar::Int(1) => "Bool".to_owned(),
        Scalar::Int(bits) => format!("Integers({})", bits / 8),
        Scalar::Half => "Floats(5, 10)".to_owned(),
        Scalar::BFloat => "Floats(8, 7)".to_owned(),
        Scalar::Float => "Floats(8, 23)".to_owned(),
        Scalar::Double => "Floats(11, 52)".to_owned(),
        _ => "Floats(15, 112)".to_owned(),
    }
}
