//! Learning what the verifier asks of an overloaded intrinsic's types beyond its definition.
//!
//! Those rules exist only as C++. A condition from a small vocabulary is adopted when every sampled
//! instance that the verifier accepts meets it, and it explains some that the verifier rejects.
//! Rules outside the vocabulary (on pointer widths, address spaces, matrix shapes, or the caller)
//! are not modelled.

use anyhow::Result;
use intrinsics_core::live::Live;
use intrinsics_core::mangle;
use intrinsics_core::overload::slots_of;
use intrinsics_db::{Pattern, Signature};
use intrinsics_rules::{Class, Condition, Constraint, Form};

use crate::sample::Sampler;
use crate::tablegen::Intrinsic;

/// How many instances are tried, and how many if any of those is rejected.
const SAMPLES: usize = 16;
const SAMPLES_WHEN_REJECTED: usize = 1000;

/// With fewer accepted instances, a condition could hold of them by chance.
const LEAST_EVIDENCE: usize = 10;

pub(crate) fn learn(live: &Live, intrinsic: &Intrinsic) -> Result<Vec<Condition>> {
    if intrinsic.pattern.slots() == 0 || verify(live, intrinsic, SAMPLES)?.1.is_empty() {
        return Ok(Vec::new());
    }
    let (accepted, mut rejected) = verify(live, intrinsic, SAMPLES_WHEN_REJECTED)?;
    let mut learnt = Vec::new();
    for condition in vocabulary(intrinsic) {
        let mut pattern: Pattern = intrinsic.pattern.clone();
        pattern.conditions = vec![condition];
        let meets = |signature: &Signature| slots_of(&pattern, signature).is_some();
        if accepted.len() >= LEAST_EVIDENCE
            && accepted.iter().all(meets)
            && !rejected.iter().all(meets)
        {
            rejected.retain(meets);
            learnt.push(condition);
        }
    }
    Ok(learnt)
}

/// The sampled signatures that the verifier accepts, and those that it rejects.
fn verify(
    live: &Live,
    intrinsic: &Intrinsic,
    count: usize,
) -> Result<(Vec<Signature>, Vec<Signature>)> {
    let Intrinsic { name, pattern, .. } = intrinsic;
    let (mut accepted, mut rejected) = (Vec::new(), Vec::new());
    for (slots, signature) in Sampler::for_name(name, 0).instances(pattern, count) {
        let is_valid = live.verifies(&mangle(name, &slots), &signature)?;
        if is_valid { &mut accepted } else { &mut rejected }.push(signature);
        // Some intrinsics need a kind of caller or argument that the probe never has.
        if accepted.is_empty() && rejected.len() > count / 5 {
            break;
        }
    }
    Ok((accepted, rejected))
}

fn vocabulary(intrinsic: &Intrinsic) -> Vec<Condition> {
    let slots = intrinsic.pattern.slots() as u8;
    let classes = [Class::Int, Class::Float, Class::Ptr].map(|class| (Form::Either, class));
    let forms = [Form::Scalar, Form::Vector].map(|form| (form, Class::Any));
    let mut conditions = Vec::new();
    for slot in 0..slots {
        conditions.push(Condition::Mask(slot));
        let constraints =
            classes.iter().chain(&forms).map(|&(form, class)| Constraint { form, class });
        conditions.extend(constraints.map(|constraint| Condition::Meets(slot, constraint)));
        for other in 0..slot {
            conditions.push(Condition::SameElement(other, slot));
            // Immediates may give the shapes, and the probe's are all equal.
            if intrinsic.properties.immediates.is_empty() {
                conditions.push(Condition::SameLanes(other, slot));
            }
        }
    }
    if slots == 1 {
        conditions.push(Condition::EvenBytes(0));
    }
    conditions
}
