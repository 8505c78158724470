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

pub(crate) const fn stands_in(declared: &[&Lowered], results: usize, codes: &[Word]) -> bool {
    match DeclaredOperands::of(declared, results) {
        Some(operands) => operands.stand_in_for(codes),
        None => false,
    }
}

const fn is_instance(
    declared: &[&Lowered],
    results: usize,
    mut conditions: &[Word],
    codes: &[[Word; 2]],
) -> bool {
    let Some(operands) = DeclaredOperands::of(declared, results) else { return false };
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
struct DeclaredOperands {
    items: [Operand; MAX_OPERANDS],
    /// A bit for each that is a [`Member::Untyped`].
    untyped: u64,
    /// Whether they belong to a function without a body, and not to a declaration in a block.
    is_portable: bool,
    count: usize,
}

impl DeclaredOperands {
    /// `None` if the result does not have that many parts, or a type is unknown.
    const fn of(declared: &[&Lowered], results: usize) -> Option<Self> {
        let [params @ .., result] = declared else { return None };
        let mut operands = Self {
            items: [Operand::Aggregate(VOID); MAX_OPERANDS],
            untyped: 0,
            is_portable: result.is_portable,
            count: 0,
        };
        match (results, result.member.members()) {
            _ if result.is_unknown() => return None,
            (0, _) if result.code == VOID => {}
            (1, _) => operands.push(&result.member),
            (2.., Some(members)) if members.as_slice().len() == results => {
                let mut rest = members.as_slice();
                while let [member, later @ ..] = rest {
                    operands.push(member);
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
                operands.push(&param.member);
            }
            rest = later;
        }
        Some(operands)
    }

    /// No intrinsic has as many as fit, so a list that is cut short still matches none.
    const fn push(&mut self, member: &Member) {
        if self.count < MAX_OPERANDS {
            self.items[self.count] = Operand::from_code(member.code());
            self.untyped |= (matches!(member, Member::Untyped(_)) as u64) << self.count;
            self.count += 1;
        }
    }

    /// Whether each is the type of that code, or a stand-in for it.
    const fn stand_in_for(&self, codes: &[Word]) -> bool {
        let mut index = 0;
        while index < self.count && index < codes.len() {
            let fits = match (self.items[index], Operand::from_code(number(&codes[index]))) {
                (Operand::Value(ours), Operand::Value(theirs)) => {
                    ours.equals(theirs)
                        || Cast::between(ours, theirs).is_some()
                        || self.is_portable && Cast::holds_halves(ours, theirs)
                        || self.untyped >> index & 1 == 1 && Cast::is_filled_by(ours, theirs)
                }
                (Operand::Aggregate(ours), Operand::Aggregate(theirs)) => ours == theirs,
                _ => false,
            };
            if !fits {
                return false;
            }
            index += 1;
        }
        self.count == codes.len()
    }

    const fn as_slice(&self) -> &[Operand] {
        self.items.split_at(self.count).0
    }
}
