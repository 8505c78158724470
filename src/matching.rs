//! Comparing a declaration's types with one case.

use intrinsics_rules::case::{EXACT, MAX_OPERANDS, PATTERN, STAND_INS};
use intrinsics_rules::{Cast, Condition, Operand, Slots, Term, VOID};

use crate::lowering::{Lowered, Member};

/// A number of a case.
pub(crate) type Word = [u8; 8];

pub(crate) const fn number(word: &Word) -> u64 {
    u64::from_le_bytes(*word)
}

/// Whether the parameters and, last, the result fit a case of this kind.
pub(crate) const fn fits(declared: &[&Lowered], kind: u64, list: &[Word]) -> bool {
    match (kind, list) {
        (EXACT, _) => is_exactly(declared, list),
        (STAND_INS, [results, codes @ ..]) => stands_in(declared, number(results) as usize, codes),
        (PATTERN, [results, conditions, rest @ ..]) => {
            let (conditions, terms) = rest.split_at(number(conditions) as usize);
            is_instance(declared, number(results) as usize, conditions, terms.as_chunks().0)
        }
        _ => true,
    }
}

const fn is_exactly(mut declared: &[&Lowered], mut codes: &[Word]) -> bool {
    loop {
        match (declared, codes) {
            ([ty, later @ ..], [code, rest @ ..]) if ty.code == number(code) => {
                (declared, codes) = (later, rest)
            }
            // rustc drops a parameter that has no size.
            ([Lowered { code: VOID, .. }, later @ ..], _) if !later.is_empty() => declared = later,
            _ => return declared.is_empty() && codes.is_empty(),
        }
    }
}

const fn stands_in(declared: &[&Lowered], results: usize, codes: &[Word]) -> bool {
    match Operands::of(declared, results) {
        Some(operands) => all_fit(operands.as_slice(), codes),
        None => false,
    }
}

pub(crate) const fn all_fit(mut declared: &[Operand], mut codes: &[Word]) -> bool {
    while let ([operand, later @ ..], [code, rest @ ..]) = (declared, codes) {
        let fits = match (*operand, Operand::from_code(number(code))) {
            (Operand::Value(ours), Operand::Value(theirs)) => {
                ours.equals(theirs) || Cast::between(ours, theirs).is_some()
            }
            (Operand::Aggregate(ours), _) => ours == number(code),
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
    mut conditions: &[Word],
    codes: &[[Word; 2]],
) -> bool {
    let Some(operands) = Operands::of(declared, results) else { return false };
    let (mut terms, mut count) = ([Term::Same(0); MAX_OPERANDS], 0);
    while count < codes.len() {
        terms[count] = Term::from_code([number(&codes[count][0]), number(&codes[count][1])]);
        count += 1;
    }
    let (terms, operands) = (terms.split_at(count).0, operands.as_slice());
    let slots = Slots::read(terms, operands);
    while let [condition, rest @ ..] = conditions {
        if !Condition::from_code(number(condition)).holds(&slots) {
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
