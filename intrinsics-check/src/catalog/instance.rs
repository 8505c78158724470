//! Choosing an instance of an overloaded intrinsic to show.

use intrinsics_core::arch::is_for_scalable_vectors;
use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::overload::{instantiate, likely_instances};
use intrinsics_core::{
    Checker, Lanes, Report, Scalar, Signature, Speller, Target, Type, ValueType, Verdict, mangle,
};
use intrinsics_db::{Definition, Pattern};
use intrinsics_rules::Term;

/// After the usual count come those that an interleave by 8, 3, 5 or 7 divides.
const LANES: [u32; 5] = [4, 8, 6, 10, 14];

const ELEMENTS: [Scalar; 4] = [Scalar::Int(32), Scalar::Float, Scalar::Ptr(0), Scalar::Int(1)];

/// The choices to try for each count of lanes. Their number is exponential in that of the slots.
const MOST_CHOICES: usize = 500;

/// An instance that Rust can declare, and that compiles if trials find one.
pub(super) fn example(
    checker: &Checker,
    definition: Definition,
    target: &Target,
) -> Option<Report> {
    let plainest = plainest(checker, definition, target);
    if !checker.has_trials() {
        return plainest;
    }
    let mut likely = likely_instances(definition, target);
    likely.sort_by_key(|(_, signature)| with_stand_ins(signature).is_some());
    // It is seldom right for scalable vectors.
    let first = plainest.iter().filter(|_| !is_for_scalable_vectors(definition.name()));
    let first = first.filter_map(|it| Some((it.link_name.clone(), it.declared.clone()?)));
    let candidates =
        Vec::from_iter(first.chain(likely.into_iter().filter(|it| can_spell(&it.1, target))));
    let found = checker.first_that_compiles(&candidates, target).ok().flatten();
    let report = found.map(|(index, _)| {
        checker.check_lowered(&candidates[index].0, &candidates[index].1, target)
    });
    report.filter(|it| it.verdict == Verdict::Ok).or(plainest)
}

fn can_spell(signature: &Signature, target: &Target) -> bool {
    Speller::new(target).function("f", signature, &[], None).is_some()
}

/// With no stand-in if that can be, and scalars first.
fn plainest(checker: &Checker, definition: Definition, target: &Target) -> Option<Report> {
    let (name, pattern) = (definition.name(), definition.pattern());
    let form = if is_for_scalable_vectors(name) { Lanes::Scalable } else { Lanes::Fixed };
    let report = |(slots, signature): &(Vec<Type>, Signature)| {
        let link_name = can_spell(signature, target).then(|| mangle(name, slots))?;
        let report = checker.check_lowered(&link_name, signature, target);
        (report.verdict == Verdict::Ok).then_some(report)
    };
    LANES.into_iter().find_map(|count| {
        let choices = choices(&pattern, form(count)).into_iter();
        let valid = choices.filter_map(|slots| instantiate(&pattern, &slots).map(|it| (slots, it)));
        let (plain, bypassed): (Vec<_>, Vec<_>) =
            valid.partition(|it| with_stand_ins(&it.1).is_none());
        plain.iter().chain(&bypassed).find_map(report)
    })
}

fn choices(pattern: &Pattern, lanes: Lanes) -> Vec<Vec<Type>> {
    let types =
        [Lanes::None, lanes].map(|lanes| ELEMENTS.map(|element| ValueType { lanes, element }));
    let mut choices = vec![Vec::new()];
    for term in pattern.terms.iter().filter(|term| term.fills().is_some()) {
        let allowed = types.as_flattened().iter().filter(|ty| match term {
            Term::Any(_, constraint) => constraint.admits(**ty),
            _ => ty.element == Scalar::Ptr(0),
        });
        let longer = |slots: Vec<Type>| {
            allowed.clone().map(move |ty| [&slots[..], &[(*ty).into()]].concat())
        };
        choices = choices.into_iter().flat_map(longer).take(MOST_CHOICES).collect();
    }
    choices
}
