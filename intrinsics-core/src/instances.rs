//! Which instance of an overloaded intrinsic to take, where no user has named one.
//!
//! An *instance* has a type in each of the intrinsic's *slots*. [`likely`] gives those that may compile,
//! [`plain`] those that are easiest to read, and `varied` one for each kind of type.

use std::collections::HashSet;

use intrinsics_db::{Definition, Lanes, Pattern, Scalar, Signature, Table, Type, ValueType};
use intrinsics_rules::{Class, Form, Term};

use crate::Target;
use crate::arch::{architectures, is_for_scalable_vectors, is_gpu};
use crate::bypass::with_stand_ins;
use crate::mangle;
use crate::overload::{instantiate, slots_of};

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
        for (departure, filled) in choices(&pattern, &companions(main, target)) {
            let instance = instantiate(&pattern, &filled);
            ranked.extend(instance.map(|it| (rank + 3 * departure, mangle(name, &filled), it)));
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.retain(|(_, link_name, _)| seen.insert(link_name.clone()));
    ranked.into_iter().map(|(_, link_name, signature)| (link_name, signature)).collect()
}

/// The link names of a GPU's own intrinsics that are named like a generic one, and have its signature.
/// The shortest comes first.
pub fn gpu_counterparts(
    link_name: &str,
    signature: &Signature,
    target: &Target,
    llvm: u32,
) -> Vec<String> {
    let operation = |name: &str, position| {
        let word = name.split('.').nth(position)?;
        // These are PTX's words.
        Some(word.replace("ex2", "exp2").replace("lg2", "log2"))
    };
    if !is_gpu(target.arch()) || architectures(link_name).is_some() {
        return Vec::new();
    }
    let mut names = Vec::new();
    for own in Table::nearest(llvm).intrinsics() {
        if operation(own.name(), 2) == operation(link_name, 1)
            && architectures(own.name()).is_some_and(|all| all.contains(&target.arch()))
            && let Some(slots) = slots_of(&own.pattern(), signature)
        {
            names.push(mangle(own.name(), &slots));
        }
    }
    names.sort_by_key(String::len);
    names
}

/// Instances of the most common types: those that need no stand-in first, and scalars before vectors.
pub fn plain(definition: Definition) -> impl Iterator<Item = (String, Signature)> {
    // After the usual count come those that an interleave by 8, 3, 5 or 7 divides.
    const LANE_COUNTS: [u32; 5] = [4, 8, 6, 10, 14];
    const COMMON: [Scalar; 4] = [Scalar::Int(32), Scalar::Float, Scalar::Ptr(0), Scalar::Int(1)];
    // The ways to fill the slots are exponentially many.
    const MOST_FILLINGS: usize = 500;
    let (name, pattern) = (definition.name(), definition.pattern());
    let vector = if is_for_scalable_vectors(name) { Lanes::Scalable } else { Lanes::Fixed };
    LANE_COUNTS.into_iter().flat_map(move |count| {
        let types = [Lanes::None, vector(count)]
            .map(|lanes| COMMON.map(|element| ValueType { lanes, element }));
        let mut fillings: Vec<Vec<Type>> = vec![Vec::new()];
        for slot in slots(&pattern) {
            let allowed = types.as_flattened().iter().filter(|ty| admits(slot, **ty));
            let longer = |filled: Vec<Type>| allowed.clone().map(move |ty| extended(&filled, *ty));
            fillings = fillings.into_iter().flat_map(longer).take(MOST_FILLINGS).collect();
        }
        let instance =
            |filled: &Vec<Type>| Some((mangle(name, filled), instantiate(&pattern, filled)?));
        let mut instances = Vec::from_iter(fillings.iter().filter_map(instance));
        instances.sort_by_cached_key(|(_, signature)| with_stand_ins(signature).is_some());
        instances
    })
}

/// An instance for each of six types: a vector and a scalar of integers, of floats and of pointers. A slot
/// that does not admit that type takes the other shape of it, or else the first of the six that it admits.
pub(crate) fn varied(pattern: &Pattern) -> impl Iterator<Item = Signature> {
    let elements = [Scalar::Int(32), Scalar::Float, Scalar::Ptr(0)];
    let kinds = elements.map(|it| [ValueType::vector(4, it), ValueType::scalar(it)]);
    let count = if pattern.slots() == 0 { 1 } else { kinds.as_flattened().len() };
    (0..count).filter_map(move |index| {
        let all = kinds.as_flattened();
        let fill = |slot: &Term| {
            let mut preferred = [&all[index]].into_iter().chain(&kinds[index / 2]).chain(all);
            preferred
                .find(|ty| admits(slot, **ty) && is_meant_shape(slot, **ty))
                .map(|ty| Type::Value(*ty))
        };
        instantiate(pattern, &Vec::from_iter(slots(pattern).filter_map(fill)))
    })
}

/// The terms of a pattern that choose a type.
fn slots(pattern: &Pattern) -> impl Iterator<Item = &Term> {
    pattern.terms.iter().filter(|term| term.fills().is_some())
}

fn admits(slot: &Term, ty: ValueType) -> bool {
    match slot {
        Term::Any(_, constraint) => constraint.admits(ty),
        _ => ty.element == Scalar::Ptr(0),
    }
}

/// A slot that is not for any type of some class is for a vector of pointers.
fn is_meant_shape(slot: &Term, ty: ValueType) -> bool {
    matches!(slot, Term::Any(..)) || ty.is_vector()
}

fn extended(filled: &[Type], ty: ValueType) -> Vec<Type> {
    [filled, &[ty.into()]].concat()
}

/// The types that an instance may be built around, each with a rank. The lowest is the likeliest.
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
    for slot in slots(pattern) {
        let allowed =
            Vec::from_iter(types.iter().filter(|ty| admits(slot, **ty) && suits(slot, **ty)));
        let mut longer = Vec::new();
        for (departure, filled) in &choices {
            for (rank, ty) in allowed.iter().enumerate() {
                // Any but the first choice costs 1, and each four further ones cost 1 more.
                let departure = departure + rank.min(1) + rank / 4;
                if departure <= MOST_DEPARTURE {
                    longer.push((departure, extended(filled, **ty)));
                }
            }
        }
        choices = longer;
        choices.sort_by_key(|(departure, _)| *departure);
        choices.truncate(MOST_CHOICES);
    }
    choices
}

/// Leaves out what a slot admits but is not meant for. A back end may compile that by accident.
fn suits(slot: &Term, ty: ValueType) -> bool {
    let Term::Any(_, constraint) = slot else { return is_meant_shape(slot, ty) };
    // Beside scalable vectors, a slot for any integer holds their length.
    let is_length = (constraint.form, constraint.class) == (Form::Either, Class::Int);
    let is_pointer = matches!(ty.element, Scalar::Ptr(_));
    (constraint.class == Class::Ptr || !is_pointer)
        && !(is_length && matches!(ty.lanes, Lanes::Scalable(_)))
}
