//! Seeded random types and instances.

use std::collections::BTreeSet;

use fastrand::Rng;
use intrinsics_core::overload::instantiate;
use intrinsics_db::{Lanes, Pattern, Scalar, Signature, Type, ValueType};
use intrinsics_rules::Term;

const ELEMENTS: [Scalar; 14] = [
    Scalar::Int(1),
    Scalar::Int(8),
    Scalar::Int(16),
    Scalar::Int(32),
    Scalar::Int(32),
    Scalar::Int(64),
    Scalar::Int(128),
    Scalar::Half,
    Scalar::BFloat,
    Scalar::Float,
    Scalar::Double,
    Scalar::Ptr(0),
    Scalar::Ptr(1),
    Scalar::Ptr(3),
];
const LANE_COUNTS: [u32; 10] = [1, 2, 2, 3, 4, 4, 8, 16, 32, UNREAL_LANES];

/// No target has this many lanes. It divides by every interleaving factor that the others miss.
pub(crate) const UNREAL_LANES: u32 = 210;

/// An instance of a pattern: its slots and its signature.
pub(crate) type Instance = (Vec<Type>, Signature);

pub(crate) struct Sampler(pub(crate) Rng);

impl Sampler {
    /// Seeded by a name, so that one intrinsic's samples don't depend on which others exist.
    pub(crate) fn for_name(name: &str, seed: u64) -> Self {
        let seed = name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(131) ^ u64::from(byte));
        Self(Rng::with_seed(seed))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    pub(crate) fn value(&mut self) -> ValueType {
        let count = self.pick(&LANE_COUNTS);
        let fixed = Lanes::Fixed(count);
        let lanes = self.pick(&[Lanes::None, Lanes::None, fixed, fixed, Lanes::Scalable(count)]);
        ValueType { lanes, element: self.pick(&ELEMENTS) }
    }

    /// A type that often shares its lanes or its element with `other`, since a rule that ties two
    /// types together would hardly ever be met by chance.
    pub(crate) fn akin(&mut self, other: Option<ValueType>) -> ValueType {
        let fresh = self.value();
        let other = other.unwrap_or(fresh);
        let lanes = self.pick(&[fresh.lanes, other.lanes, other.lanes]);
        let element = self.pick(&[fresh.element, other.element]);
        if element.is_lane() { ValueType { lanes, element } } else { fresh }
    }

    /// Up to `count` distinct instances of `pattern`.
    pub(crate) fn instances(&mut self, pattern: &Pattern, count: usize) -> Vec<Instance> {
        let count = if pattern.slots() == 0 { 1 } else { count };
        let mut seen = BTreeSet::new();
        let attempts = (0..count * 60).filter_map(|_| self.instance(pattern));
        attempts.filter(|instance| seen.insert(instance.clone())).take(count).collect()
    }

    fn instance(&mut self, pattern: &Pattern) -> Option<Instance> {
        let mut slots: Vec<Type> = Vec::new();
        for term in pattern.terms.iter().filter(|term| term.fills().is_some()) {
            let earlier = self.0.choice(&slots).and_then(Type::value);
            let allowed = |value: &ValueType| match term {
                Term::Any(_, constraint) => constraint.admits(*value),
                _ => matches!(value.element, Scalar::Ptr(_)),
            };
            slots.push((0..200).map(|_| self.akin(earlier)).find(allowed)?.into());
        }
        instantiate(pattern, &slots).map(|signature| (slots, signature))
    }
}
