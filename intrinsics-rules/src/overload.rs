//! Matching a signature against the terms of an intrinsic.

use crate::{Scalar, Term, ValueType};

/// The type at one position of a declared signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A scalar or a vector.
    Value(ValueType),
    /// A struct or an array. The rules only ask whether two are the same, so a number stands for it.
    Aggregate(u64),
}

impl Operand {
    const fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.equals(b),
            (Self::Aggregate(a), Self::Aggregate(b)) => a == b,
            _ => false,
        }
    }
}

/// The types chosen for the slots of an overloaded intrinsic.
///
/// ```
/// use intrinsics_rules::{Class, Constraint, Form, Operand, Scalar, Slots, Term, ValueType};
///
/// let sqrt = [Term::Any(0, Constraint { form: Form::Either, class: Class::Float }), Term::Same(0)];
/// let [float, int] = [Scalar::Float, Scalar::Int(32)].map(|s| Operand::Value(ValueType::scalar(s)));
/// assert!(Slots::matches(&sqrt, &[float, float]));
/// assert!(!Slots::matches(&sqrt, &[float, int]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Slots([Option<Operand>; Self::MAX]);

impl Slots {
    /// The most slots that an intrinsic may have. The table generator refuses more.
    pub const MAX: usize = 10;

    /// No slot is filled.
    pub const EMPTY: Self = Self([None; Self::MAX]);

    /// Takes each slot from the position that fills it, whether or not the type is allowed there.
    pub const fn read(terms: &[Term], operands: &[Operand]) -> Self {
        let mut slots = Self::EMPTY;
        let mut index = 0;
        while index < terms.len() && index < operands.len() {
            if let Some(slot) = terms[index].fills() {
                slots.fill(slot, operands[index]);
            }
            index += 1;
        }
        slots
    }

    /// Whether `operands` are an instance of `terms`.
    pub const fn matches(terms: &[Term], operands: &[Operand]) -> bool {
        if terms.len() != operands.len() {
            return false;
        }
        let slots = Self::read(terms, operands);
        let mut index = 0;
        while index < terms.len() {
            if !slots.allow(terms[index], operands[index]) {
                return false;
            }
            index += 1;
        }
        true
    }

    /// Chooses the type of a slot.
    pub const fn fill(&mut self, slot: u8, operand: Operand) {
        if (slot as usize) < Self::MAX {
            self.0[slot as usize] = Some(operand);
        }
    }

    /// The type in a slot.
    pub const fn get(&self, slot: u8) -> Option<Operand> {
        if (slot as usize) < Self::MAX { self.0[slot as usize] } else { None }
    }

    /// The type that `term` stands for with these slots, unless they break its constraint.
    pub const fn resolve(&self, term: Term) -> Option<Operand> {
        match term {
            Term::Exact(ty) => Some(Operand::Value(ty)),
            Term::Same(slot) => self.get(slot),
            Term::Any(slot, constraint) => match self.get(slot) {
                Some(Operand::Value(ty)) if !constraint.admits(ty) => None,
                Some(Operand::Aggregate(_)) if !constraint.admits_aggregates() => None,
                operand => operand,
            },
            Term::Pointers(slot, like) => match (self.get(slot), self.get(like)) {
                (Some(Operand::Value(ty)), Some(Operand::Value(like)))
                    if ty.is_vector()
                        && ty.lanes.equals(like.lanes)
                        && matches!(ty.element, Scalar::Ptr(_)) =>
                {
                    Some(Operand::Value(ty))
                }
                _ => None,
            },
            Term::Derived(slot, derivation) => {
                let source = match self.get(slot) {
                    Some(Operand::Value(ty)) => ty,
                    // To LLVM an aggregate is one more type that is not a vector.
                    Some(Operand::Aggregate(_)) => ValueType::scalar(Scalar::Token),
                    None => return None,
                };
                match derivation.apply(source) {
                    Some(ty) => Some(Operand::Value(ty)),
                    None => None,
                }
            }
        }
    }

    /// Whether `operand` is what `term` stands for with these slots.
    pub const fn allow(&self, term: Term, operand: Operand) -> bool {
        match self.resolve(term) {
            Some(expected) => expected.equals(operand),
            None => false,
        }
    }
}
