//! The error for a declaration that fits no case, raised on the user's own token.

use intrinsics_rules::{Operand, VOID};

use crate::lowering::{Lowered, Member};
use crate::matching::{Operands, all_fit};
use crate::text::Text;

/// Fails the build at the caller's span.
#[track_caller]
pub const fn fail(message: &str) {
    panic!("{}", message)
}

/// A declaration that fits no case. The expansion calls [`Self::at`] once with the span of each
/// parameter's type, then of the result's, and then [`Self::at_name`]. The first at fault fails.
pub struct Mismatch {
    message: Text,
    /// How many calls come before the one that fails, unless none does.
    calls_left: Option<usize>,
}

impl Mismatch {
    /// `fitting` is a list of the kind `STAND_INS`, or empty. `words` are the message for a
    /// mismatch, its notes, and the message for an unknown type. An empty message is allowed.
    pub const fn new(declared: &[&Lowered], fitting: &[u64], words: [&str; 3]) -> Self {
        let [headline, notes, unknown] = words;
        let mut message = Text::new();
        let mut index = 0;
        while index < declared.len() {
            if declared[index].is_unknown() {
                message.push(unknown);
                return Self {
                    message,
                    calls_left: if unknown.is_empty() { None } else { Some(index) },
                };
            }
            index += 1;
        }
        if headline.is_empty() {
            return Self { message, calls_left: None };
        }
        message.push(headline);
        let mut first_fault = declared.len();
        if let [_, results, codes @ ..] = fitting {
            let (results, params) = codes.split_at(*results as usize);
            first_fault = write_faults(&mut message, declared, results, params);
        }
        write_signature(message.push("\ndeclared `"), declared);
        message.push("`").push(notes);
        Self { message, calls_left: Some(first_fault) }
    }

    /// Fails if the next type is the first at fault.
    #[track_caller]
    pub const fn at(&mut self) {
        match &mut self.calls_left {
            Some(0) => fail(self.message.as_str()),
            Some(calls) => *calls -= 1,
            None => {}
        }
    }

    /// Fails if no single type was at fault.
    #[track_caller]
    pub const fn at_name(&self) {
        if self.calls_left.is_some() {
            fail(self.message.as_str());
        }
    }
}

/// Writes a line for each fault, and gives the position of the first type that has one.
const fn write_faults(
    message: &mut Text,
    declared: &[&Lowered],
    results: &[u64],
    mut expected: &[u64],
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
            if !all_fit(&[Operand::from_code(params[index].code)], code) {
                write_fault(message.push("\nparameter ").number(index + 1), code, params[index]);
                first = if index < first { index } else { first };
            }
            expected = rest;
        }
        index += 1;
    }
    if !matches!(&Operands::of(&[*result], results.len()), Some(it) if all_fit(it.as_slice(), results))
    {
        write_fault(message.push("\nresult"), results, result);
        first = if has_arity && params.len() < first { params.len() } else { first };
    }
    first
}

const fn write_fault(message: &mut Text, expected: &[u64], found: &Lowered) {
    match expected {
        [] => _ = message.push(": expected `void`"),
        [code] => match Operand::from_code(*code) {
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

const fn write_signature(message: &mut Text, declared: &[&Lowered]) {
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
