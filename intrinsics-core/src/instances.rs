//! The instances of an overloaded intrinsic that are worth trying.

use std::collections::HashSet;

use intrinsics_db::{Definition, Lanes, Pattern, Scalar, Signature, Type, ValueType};
use intrinsics_rules::{Class, Constraint, Form, Term};

use crate::Target;
use crate::arch::is_for_scalable_vectors;
use crate::mangle;
use crate::overload::instantiate;

const ELEMENTS: [Scalar; 8] = [
    Scalar::Int(32),
    Scalar::Float,
    Scalar::Int(8),
    Scalar::Int(16),
    Scalar::Int(64),
    Scalar::Double,
    Scalar::Half,
    Scalar::BFloat,
];

/// How many slots may depart how far from their first choice, in all.
const MOST_DEPARTURE: usize = 4;

/// The choices that are kept for each main type. There are exponentially many.
const MOST_CHOICES: usize = 40;

/// Instances as link names and signatures, the likeliest to compile first.
///
/// Each has a main type that fills a register. Its other slots have types that go with that one,
/// such as integers with the same lanes.
pub fn likely(definition: Definition, target: &Target) -> Vec<(String, Signature)> {
    let (name, pattern) = (definition.name(), definition.pattern());
    let (mut seen, mut ranked) = (HashSet::new(), Vec::new());
    for (rank, main) in main_types(name, target) {
        for (departure, slots) in choices(&pattern, &companions(main, target)) {
            let instance = instantiate(&pattern, &slots);
            ranked.extend(instance.map(|it| (rank + 3 * departure, mangle(name, &slots), it)));
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.retain(|(_, link_name, _)| seen.insert(link_name.clone()));
    ranked.into_iter().map(|(_, link_name, signature)| (link_name, signature)).collect()
}

/// Each with its rank.
fn main_types(name: &str, target: &Target) -> Vec<(usize, ValueType)> {
    let is_scalable = is_for_scalable_vectors(name);
    let form = if is_scalable { Lanes::Scalable } else { Lanes::Fixed };
    let is_for_vectors = is_scalable || [".neon.", ".mve."].iter().any(|it| name.contains(it));
    let (scalar, vector) = if is_for_vectors { (6, 0) } else { (0, 1) };
    let widths = match target.arch() {
        "hexagon" => [1024, 512, 2048],
        _ => [128, 64, 256],
    };
    let mut types = Vec::new();
    for (index, element) in ELEMENTS.into_iter().enumerate() {
        types.push((index + scalar, ValueType::scalar(element)));
        for (step, width) in widths.into_iter().enumerate() {
            let lanes = form(width / element.bits().unwrap_or(width));
            types.push((index + vector + 6 * step, ValueType { lanes, element }));
        }
    }
    // An interleave by 3, 5 or 7 divides none of the above.
    types.extend(
        [6, 10, 14].map(|count| (20, ValueType { lanes: form(count), element: ELEMENTS[0] })),
    );
    types
}

/// The types that go with `main`, the likeliest first.
fn companions(main: ValueType, target: &Target) -> Vec<ValueType> {
    let (lanes, bits) = (main.lanes, main.element.bits().unwrap_or_default());
    let with = |element| ValueType { lanes, element };
    // As many more lanes as fill the same register.
    let packed = |element: Scalar| {
        let count = |lanes: u32| (lanes * bits / element.bits().unwrap_or(bits)).max(1);
        let lanes = match lanes {
            Lanes::Fixed(lanes) => Lanes::Fixed(count(lanes)),
            Lanes::Scalable(lanes) => Lanes::Scalable(count(lanes)),
            other => other,
        };
        ValueType { lanes, element }
    };
    let (half, float) = match (main.element.is_float(), bits) {
        (true, 64) => (Scalar::Float, Scalar::Double),
        (true, _) => (Scalar::Half, Scalar::Float),
        (false, 64) => (Scalar::Int(32), Scalar::Double),
        (false, _) => (Scalar::Int((bits / 2).max(8)), Scalar::Float),
    };
    let word = ValueType::scalar(Scalar::Int(target.pointer_width()));
    let mut types = vec![
        main,
        word,
        with(Scalar::Int(bits)),
        with(half),
        packed(half),
        packed(Scalar::Int(8)),
        ValueType::scalar(main.element),
        with(float),
        ValueType::scalar(Scalar::Int(32)),
        with(Scalar::Int(1)),
        ValueType::scalar(Scalar::Ptr(0)),
        with(Scalar::Ptr(0)),
    ];
    let mut seen = HashSet::new();
    types.retain(|it| seen.insert(*it));
    types
}

/// Ways to fill the slots, each with how far it departs from every slot's first choice.
fn choices(pattern: &Pattern, types: &[ValueType]) -> Vec<(usize, Vec<Type>)> {
    let mut choices = vec![(0, Vec::new())];
    for term in pattern.terms.iter().filter(|term| term.fills().is_some()) {
        let allowed = types.iter().filter(|ty| match term {
            Term::Any(_, constraint) => constraint.admits(**ty) && suits(*constraint, **ty),
            _ => ty.element == Scalar::Ptr(0) && ty.is_vector(),
        });
        let longer = |(departure, slots): (usize, Vec<Type>)| {
            let extend = move |(rank, ty): (usize, &ValueType)| {
                (departure + rank.min(1) + rank / 4, [&slots[..], &[(*ty).into()]].concat())
            };
            allowed.clone().enumerate().map(extend)
        };
        choices =
            choices.into_iter().flat_map(longer).filter(|it| it.0 <= MOST_DEPARTURE).collect();
        choices.sort_by_key(|(departure, _)| *departure);
        choices.truncate(MOST_CHOICES);
    }
    choices
}

/// Leaves out what a slot admits but is not meant for. A back end may compile that by accident.
fn suits(constraint: Constraint, ty: ValueType) -> bool {
    // Beside scalable vectors, a slot for any integer holds their length.
    let is_length = (constraint.form, constraint.class) == (Form::Either, Class::Int);
    let is_pointer = matches!(ty.element, Scalar::Ptr(_));
    (constraint.class == Class::Ptr || !is_pointer)
        && !(is_length && matches!(ty.lanes, Lanes::Scalable(_)))
}
