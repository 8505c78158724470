//! Between an intrinsic's pattern and whole signatures. The rule for each position is in
//! `intrinsics-rules`.

use intrinsics_db::{Pattern, Signature, Type};
use intrinsics_rules::{Operand, Slots, Term};

/// Gives the rules a number for each distinct type that is not a scalar or a vector.
#[derive(Default)]
struct Aggregates(Vec<Type>);

impl Aggregates {
    fn operand(&mut self, ty: &Type) -> Operand {
        if let Some(value) = ty.value() {
            return Operand::Value(value);
        }
        let index = self.0.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.0.push(ty.clone());
            self.0.len() - 1
        });
        Operand::Aggregate(index as u64)
    }

    fn ty(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => value.into(),
            Operand::Aggregate(index) => self.0[index as usize].clone(),
        }
    }
}

/// The types of `signature` in the order of the pattern's terms, if it has the right outline.
fn positions<'a>(pattern: &Pattern, signature: &'a Signature) -> Option<Vec<&'a Type>> {
    let results = match (pattern.results, &signature.result) {
        (1, whole) => std::slice::from_ref(whole),
        (0, Type::Void) => &[],
        (count @ 2.., Type::Struct { fields, packed: false }) if fields.len() == count => fields,
        _ => return None,
    };
    let types: Vec<_> = results.iter().chain(&signature.params).collect();
    (types.len() == pattern.terms.len() && signature.variadic == pattern.variadic).then_some(types)
}

/// The type of each slot, if `signature` is an instance of `pattern`.
pub fn slots_of(pattern: &Pattern, signature: &Signature) -> Option<Vec<Type>> {
    let types = positions(pattern, signature)?;
    let mut aggregates = Aggregates::default();
    let operands: Vec<_> = types.iter().map(|ty| aggregates.operand(ty)).collect();
    let filling = pattern.terms.iter().zip(types).filter(|(term, _)| term.fills().is_some());
    let slots = Slots::read(&pattern.terms, &operands);
    (Slots::matches(&pattern.terms, &operands) && meets_conditions(pattern, &slots))
        .then(|| filling.map(|(_, ty)| ty.clone()).collect())
}

/// The instance of `pattern` with these types in its slots, if they are allowed.
pub fn instantiate(pattern: &Pattern, types: &[Type]) -> Option<Signature> {
    if types.len() != pattern.slots() {
        return None;
    }
    let mut aggregates = Aggregates::default();
    let mut slots = Slots::EMPTY;
    for (slot, ty) in (0..).zip(types) {
        slots.fill(slot, aggregates.operand(ty));
    }
    let resolved =
        pattern.terms.iter().map(|term| slots.resolve(*term).map(|it| aggregates.ty(it)));
    let mut results = resolved.collect::<Option<Vec<_>>>()?;
    let params = results.split_off(pattern.results);
    let signature =
        Signature { result: Type::from_results(results), params, variadic: pattern.variadic };
    let is_valid = meets_conditions(pattern, &slots) && !signature.params.contains(&Type::Void);
    is_valid.then_some(signature)
}

fn meets_conditions(pattern: &Pattern, slots: &Slots) -> bool {
    pattern.conditions.iter().all(|condition| condition.holds(slots))
}

/// The slots of the instance that a wrong declaration most likely means. Each is taken from the
/// name if that can be, and otherwise from a declared type that stands where the slot is used.
pub(crate) fn likely_slots(
    pattern: &Pattern,
    spelled: &[Type],
    declared: &Signature,
) -> Option<Vec<Type>> {
    let (results, params) = pattern.terms.split_at(pattern.results);
    let uses =
        results.iter().zip(declared.result.parts()).chain(params.iter().zip(&declared.params));
    let mut spelled: Vec<_> = spelled.iter().collect();
    let mut chosen = Vec::new();
    for term in pattern.terms.iter().filter(|term| term.fills().is_some()) {
        let allowed = |ty: &Type| match (term, ty.value()) {
            (Term::Any(_, constraint), Some(value)) => constraint.admits(value),
            (_, value) => value.is_some(),
        };
        let same = Term::Same(term.fills()?);
        let from_name =
            spelled.iter().position(|ty| allowed(ty)).map(|index| spelled.remove(index));
        let mut from_uses = uses.clone().filter(|(used, _)| **used == *term || **used == same);
        chosen.push(
            from_name.or_else(|| from_uses.find(|(_, ty)| allowed(ty)).map(|it| it.1))?.clone(),
        );
    }
    Some(chosen)
}
