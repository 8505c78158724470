//! Finds the plain intrinsics whose every call compiles, so that the tables can vouch for them.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_core::arch::is_gpu;
use intrinsics_core::immediates::immediate_values;
use intrinsics_core::live::{Live, Machine};
use intrinsics_core::needs::{WITHOUT_EVEX512, needed_features};
use intrinsics_core::{Oracle, RustcVersion, Target, architectures};
use intrinsics_db::{Scalar, Table};
use intrinsics_shim::ShimBuild;

use super::call::{Bench, ProbedCall};
use super::rows::store;

/// An immediate with more values than this is tried with so many, spread over its range.
const MOST_VALUES: usize = 16;

pub(crate) fn run(live: Live) -> Result<()> {
    let (major, bench) = (live.llvm(), Bench(live));
    let (table, mut facts) = (Table::nearest(major), BTreeSet::new());
    let targets = Vec::from_iter(
        Target::architectures().filter(|it| !is_gpu(it)).map(|it| (it, tried_targets(it))),
    );
    for intrinsic in table.intrinsics().filter(|it| !it.is_overloaded()) {
        let name = intrinsic.name();
        let Some(calls) =
            ProbedCall::new(table, intrinsic, &[]).and_then(|it| variants(&it, major))
        else {
            continue;
        };
        let compiles = |target: &Target| {
            let takes =
                |machine: Machine| calls.iter().all(|it| bench.always_compiles(&it.ir(), &machine));
            machine(name, target, major).is_some_and(takes)
        };
        let owners = targets
            .iter()
            .filter(|(arch, _)| architectures(name).is_some_and(|it| it.contains(arch)));
        let sound = Vec::from_iter(
            owners.filter(|(_, targets)| targets.iter().all(compiles)).map(|it| it.0),
        );
        facts.extend((!sound.is_empty()).then(|| (name.to_owned(), sound.join(" "))));
    }
    println!("LLVM {major}: {} intrinsics", facts.len());
    store(major, [("compiles", "", facts)])
}

/// The usual target, and one for each system that has an object format of its own.
fn tried_targets(arch: &str) -> Vec<Target> {
    let on = |os| Target::of_arch(arch).find(|it| it.cfg().any(|it| it == ("target_os", Some(os))));
    [Target::of_arch(arch).next(), on("macos"), on("windows")].into_iter().flatten().collect()
}

fn machine(name: &str, target: &Target, major: u32) -> Option<Machine> {
    let mut build = ShimBuild::new(target.clone(), RustcVersion::new(1, 95));
    build.features = needed_features(name, target, major)?;
    if major < WITHOUT_EVEX512 && build.machine().features.contains("+avx512") {
        build.features.push("evex512".to_owned());
    }
    Some(build.machine())
}

/// Calls that stand for all with their immediates in range, if those ranges are known.
fn variants(call: &ProbedCall, major: u32) -> Option<Vec<ProbedCall>> {
    let (mut least, mut greatest, mut ranges) = (call.clone(), call.clone(), Vec::new());
    for param in call.immediates.iter().map(|it| it.param) {
        let values =
            immediate_values(&call.link_name, major, param).filter(|it| it.count() <= 1 << 16)?;
        let values = Vec::from_iter(values.iter());
        (least.constants[param], greatest.constants[param]) =
            (values.first().copied(), values.last().copied());
        ranges.push((param, values));
    }
    let mut calls = vec![least.clone(), greatest];
    for (param, values) in ranges {
        for value in values.iter().step_by(values.len().div_ceil(MOST_VALUES) | 1) {
            calls.push(least.clone());
            calls.last_mut()?.constants[param] = Some(*value);
        }
    }
    // A back end may treat a constant apart where it takes any value.
    for value in [0, -1] {
        let mut call = least.clone();
        for (ty, constant) in call.signature.params.iter().zip(&mut call.constants) {
            let is_integer = [8, 16, 32, 64].iter().any(|bits| *ty == Scalar::Int(*bits).into());
            *constant = constant.or(is_integer.then_some(value));
        }
        calls.push(call);
    }
    let mut seen = BTreeSet::new();
    calls.retain(|it| seen.insert(it.constants.clone()));
    Some(calls)
}
