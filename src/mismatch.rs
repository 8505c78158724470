//! The message for a declaration that fits no case.

use intrinsics_rules::{Operand, VOID};

use crate::lowering::{Lowered, Member};
use crate::matching::{Word, number, stands_in};
use crate::text::ConstText;

/// Writes the message, and gives the position that it belongs at. `None` if it is allowed.
pub(crate) const fn describe(
    message: &mut ConstText,
    declared: &[&Lowered],
    fitting: &[Word],
    [headline, notes, unknown]: [&str; 3],
) -> Option<usize> {
    let mut position = 0;
    while position < declared.len() && !declared[position].is_unknown() {
        position += 1;
    }
    let is_known = position == declared.len();
    let opening = if is_known { headline } else { unknown };
    if opening.is_empty() {
        return None;
    }
    message.push(opening);
    if is_known {
        if let [results, codes @ ..] = fitting {
            let (results, params) = codes.split_at(number(results) as usize);
            position = write_faults(message, declared, results, params);
        }
        write_signature(message.push("\ndeclared `"), declared);
        message.push("`").push(notes);
    }
    Some(position)
}

/// Writes a line for each fault, and gives the position of the first type that has one.
const fn write_faults(
    message: &mut ConstText,
    declared: &[&Lowered],
    results: &[Word],
    mut expected: &[Word],
) -> usize {
    let [params @ .., result] = declared else { return 0 };
    let (mut first, mut count, mut index) = (declared.len(), 0, 0);
    while index < params.len() {
        count += (params[index].code != VOID) as usize;
        index += 1;
    }
    let has_arity = count == expected.len();
    if !has_arity {
        message
            .push("\nparameters: expected ")
            .number(expected.len())
            .push(", found ")
            .number(count);
    }
    index = 0;
    while has_arity && index < params.len() {
        if params[index].code != VOID {
            let (code, rest) = expected.split_at(1);
            if !stands_in(&[params[index]], 1, code) {
                write_fault(message.push("\nparameter ").number(index + 1), code, params[index]);
                first = if index < first { index } else { first };
            }
            expected = rest;
        }
        index += 1;
    }
    if !stands_in(&[*result], results.len(), results) {
        write_fault(message.push("\nresult"), results, result);
        first = if has_arity && params.len() < first { params.len() } else { first };
    }
    first
}

const fn write_fault(message: &mut ConstText, expected: &[Word], found: &Lowered) {
    match expected {
        [] => _ = message.push(": expected `void`"),
        [code] => match Operand::from_code(number(code)) {
            Operand::Value(value) => _ = message.push(": expected `").value(value).push("`"),
            Operand::Aggregate(_) => _ = message.push(": expected another aggregate"),
        },
        _ => _ = message.push(": expected another struct"),
    }
    found.member.write(message.push(", found `"));
    message.push("`");
    if let Some(members) = found.member.members() {
        let mut rest = members.as_slice();
        while let [member, later @ ..] = rest {
            rest = later;
            if matches!(member, Member::Filler(..)) {
                message.push(" (rustc makes padding a member; `#[repr(C, packed)]` has none)");
                break;
            }
        }
    }
}

const fn write_signature(message: &mut ConstText, declared: &[&Lowered]) {
    let [params @ .., result] = declared else { return };
    result.member.write(message);
    let (mut rest, mut separator) = (params, "");
    message.push(" (");
    while let [param, later @ ..] = rest {
        if param.code != VOID {
            param.member.write(message.push(separator));
            separator = ", ";
        }
        rest = later;
    }
    message.push(")");
}
