//! Comparing a declaration's types with the cases that the attribute wrote for its link name.

use intrinsics_rules::case::{EXACT, MAX_OPERANDS, PATTERN, STAND_INS};
use intrinsics_rules::{Cast, Condition, Operand, Slots, Term, VOID};

use crate::lowering::{Lowered, Member};

/// The index of the first case that fits the parameters and, last, the result; or else the number
/// of cases.
pub const fn first_match(declared: &[&Lowered], cases: &[&[u64]]) -> usize {
    let mut index = 0;
    while index < cases.len() {
        let fits = match cases[index] {
            [EXACT, codes @ ..] => is_exactly(declared, codes),
            [STAND_INS, results, codes @ ..] => stands_in(declared, *results as usize, codes),
            [PATTERN, results, conditions, rest @ ..] => {
                let (conditions, terms) = rest.split_at(*conditions as usize);
                is_instance(declared, *results as usize, conditions, terms.as_chunks().0)
            }
            _ => false,
        };
        if fits {
            break;
        }
        index += 1;
    }
    index
}

const fn is_exactly(mut declared: &[&Lowered], mut codes: &[u64]) -> bool {
    loop {
        match (declared, codes) {
            ([ty, later @ ..], [code, rest @ ..]) if ty.code == *code => {
                (declared, codes) = (later, rest)
            }
            // rustc drops a parameter that has no size.
            ([Lowered { code: VOID, .. }, later @ ..], _) if !later.is_empty() => declared = later,
            _ => return declared.is_empty() && codes.is_empty(),
        }
    }
}

const fn stands_in(declared: &[&Lowered], results: usize, codes: &[u64]) -> bool {
    match Operands::of(declared, results) {
        Some(operands) => all_fit(operands.as_slice(), codes),
        None => false,
    }
}

pub(crate) const fn all_fit(mut declared: &[Operand], mut codes: &[u64]) -> bool {
    while let ([operand, later @ ..], [code, rest @ ..]) = (declared, codes) {
        let fits = match (*operand, Operand::from_code(*code)) {
            (Operand::Value(ours), Operand::Value(theirs)) => {
                ours.equals(theirs) || Cast::between(ours, theirs).is_some()
            }
            (Operand::Aggregate(ours), _) => ours == *code,
            _ => false,
        };
        if !fits {
            return false;
        }
        (declared, codes) = (later, rest);
    }
    declared.is_empty() && codes.is_empty()
}

const fn is_instance(
    declared: &[&Lowered],
    results: usize,
    mut conditions: &[u64],
    codes: &[[u64; 2]],
) -> bool {
    let Some(operands) = Operands::of(declared, results) else { return false };
    let (mut terms, mut count) = ([Term::Same(0); MAX_OPERANDS], 0);
    while count < codes.len() {
        terms[count] = Term::from_code(codes[count]);
        count += 1;
    }
    let (terms, operands) = (terms.split_at(count).0, operands.as_slice());
    let slots = Slots::read(terms, operands);
    while let [condition, rest @ ..] = conditions {
        if !Condition::from_code(*condition).holds(&slots) {
            return false;
        }
        conditions = rest;
    }
    Slots::matches(terms, operands)
}

/// A signature in the order of a pattern: the results, then the parameters.
pub(crate) struct Operands {
    items: [Operand; MAX_OPERANDS],
    count: usize,
}

impl Operands {
    /// `None` if the result does not have that many parts, or a type is unknown.
    pub(crate) const fn of(declared: &[&Lowered], results: usize) -> Option<Self> {
        let [params @ .., result] = declared else { return None };
        let mut operands = Self { items: [Operand::Aggregate(VOID); MAX_OPERANDS], count: 0 };
        match (results, result.member.members()) {
            _ if result.is_unknown() => return None,
            (0, _) if result.code == VOID => {}
            (1, _) => operands.push(result.code),
            (2.., Some(members)) if members.as_slice().len() == results => {
                let mut rest = members.as_slice();
                while let [member, later @ ..] = rest {
                    operands.push(Member::code(member));
                    rest = later;
                }
            }
            _ => return None,
        }
        let mut rest = params;
        while let [param, later @ ..] = rest {
            if param.is_unknown() {
                return None;
            } else if param.code != VOID {
                operands.push(param.code);
            }
            rest = later;
        }
        Some(operands)
    }

    /// No intrinsic has as many as fit, so a list that is cut short still matches none.
    const fn push(&mut self, code: u64) {
        if self.count < MAX_OPERANDS {
            self.items[self.count] = Operand::from_code(code);
            self.count += 1;
        }
    }

    pub(crate) const fn as_slice(&self) -> &[Operand] {
        self.items.split_at(self.count).0
    }
}
