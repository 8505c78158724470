//! Gives each use its verdict and its place, from the runs.

use std::collections::BTreeMap;

use intrinsics_core::RustcVersion;
use intrinsics_core::needs::Feature;

use super::code::{Site, Step};
use super::feature_bits::cpuid_test;
use super::fleet::{Family, Features, Origin};
use super::processors::Processors;
use super::solver::{Run, UsePlace};
use super::std_cache::StdCache;
use super::uses::{Crash, FeatureUse, PassedTest, UseVerdict};
use super::way::{Waypoint, way_to};
use super::world::World;
use crate::ir::SourceFrame;

/// A finding marks no more tests than this.
const MOST_TESTS: usize = 3;

const ESCAPES: &str = "its address is kept where the check can't follow it";
const UNKNOWN_INSTRUCTION: &str = "the check doesn't know this piece of assembly";
const UNKNOWN_TEST: &str = "the standard library has no test for one of these features";
const LOST: &str = "a test may guard it, but the check can't follow its result or its caller";

pub(super) struct Judge<'j, 'r, 'a> {
    pub(super) world: &'r World<'r, 'a>,
    pub(super) first: &'j Run<'r, 'a>,
    /// It is only made if the first has an unfit processor at some use.
    pub(super) second: Option<&'j Run<'r, 'a>>,
    pub(super) cache: Option<&'j StdCache>,
    /// Why nothing can be proved, if that is so.
    pub(super) obstacle: Option<&'j str>,
}

/// What a use runs.
pub(super) struct UsedCode {
    name: String,
    /// The features that the code around it lacks. It is `None` if they are not known.
    needs: Option<Features>,
    /// The processors that can run the code around it, and can't run this.
    pub(super) unfit: Processors,
}

impl UsedCode {
    /// `None` if it needs nothing more, or is the standard library's own business.
    pub(super) fn at(world: &World<'_, '_>, place: UsePlace) -> Option<Self> {
        let (name, features) = match place {
            UsePlace::Call(_, callee) | UsePlace::Anywhere(callee) => {
                let source = world.program.source_of(callee);
                if source.as_ref().is_some_and(|it| it.is_standard() && !it.is_core_arch()) {
                    return None;
                }
                let symbol = world.program.definition(callee)?.1.name;
                (
                    source.as_ref().map_or(symbol, |it| it.name()).to_owned(),
                    Some(world.demand(callee)?.features.clone()),
                )
            }
            UsePlace::Instruction(site @ Site { at, step }) => {
                let function = world.function(at.function)?;
                let Step::Instruction(need) = &function.code.blocks[at.block].steps[step] else {
                    return None;
                };
                let innermost = world.frames(site).into_iter().next().map(|frame| frame.function);
                if innermost.is_some_and(|it| it.is_standard() && !it.is_core_arch()) {
                    return None;
                }
                let are_known =
                    |names: &&Vec<&str>| names.iter().all(|it| world.fleet.owners_of(it).is_some());
                (
                    need.mnemonic.clone(),
                    need.features.as_ref().filter(are_known).map(|it| it.iter().copied().collect()),
                )
            }
        };
        let around = site_of(place).and_then(|site| world.demand(site.at.function));
        let around = around.map_or(Processors::ALL, |it| it.fit);
        let Some(features) = features else {
            return Some(Self { name, needs: None, unfit: around });
        };
        let needs = &features - &world.fleet.common_to(around);
        let unfit = around - world.fleet.fit_for(&needs);
        (!needs.is_empty()).then_some(Self { name, needs: Some(needs), unfit })
    }
}

fn site_of(place: UsePlace) -> Option<Site> {
    match place {
        UsePlace::Call(site, _) | UsePlace::Instruction(site) => Some(site),
        UsePlace::Anywhere(_) => None,
    }
}

impl Judge<'_, '_, '_> {
    /// Each use once, with the worst verdict of its copies.
    pub(super) fn uses(&self, places: &BTreeMap<UsePlace, Processors>) -> Vec<FeatureUse> {
        let mut distinct = BTreeMap::<_, FeatureUse>::new();
        for found in places.iter().filter_map(|(&place, &reaching)| self.judge(place, reaching)) {
            let key = (found.frames.first().cloned(), found.name.clone());
            if distinct.get(&key).is_none_or(|kept| kept.verdict < found.verdict) {
                distinct.insert(key, found);
            }
        }
        distinct.into_values().collect()
    }

    fn judge(&self, place: UsePlace, reaching: Processors) -> Option<FeatureUse> {
        let UsedCode { name, needs, unfit } = UsedCode::at(self.world, place)?;
        let certain = self.certain_at(place, reaching) & unfit;
        let unproved = |reason: &str| UseVerdict::Unproved { reason: reason.to_owned() };
        let verdict = match (&needs, site_of(place)) {
            _ if self.obstacle.is_some() => unproved(self.obstacle.unwrap_or_default()),
            (None, _) => unproved(UNKNOWN_INSTRUCTION),
            _ if (reaching & unfit).is_empty() => UseVerdict::Guarded,
            (_, None) => unproved(ESCAPES),
            _ if certain.is_empty() => unproved(LOST),
            (Some(needs), _) if needs.iter().any(|it| self.has_unknown_test(it)) => {
                unproved(UNKNOWN_TEST)
            }
            (Some(needs), Some(site)) => {
                UseVerdict::Undetected(self.crash(site, needs, certain, reaching & unfit))
            }
        };
        let witness =
            [certain, reaching & unfit, reaching].into_iter().find_map(|set| set.iter().next())?;
        let (function, mut frames) = match place {
            UsePlace::Call(site, _) | UsePlace::Instruction(site) => {
                let is_fault = matches!(verdict, UseVerdict::Undetected(_));
                (site.at.function, self.frames(site, witness, is_fault))
            }
            UsePlace::Anywhere(function) => (function, Vec::new()),
        };
        if let (UsePlace::Call(_, callee) | UsePlace::Anywhere(callee), []) = (place, &frames[..]) {
            frames = own_frames(self.world.program.frames(callee, None));
        }
        let needs = needs.map(|it| self.world.fleet.fewest(&it)).unwrap_or_default();
        Some(FeatureUse {
            module: self.world.program.definition(function)?.0,
            frames,
            name,
            needs,
            verdict,
        })
    }

    /// The processors that certainly get to a use. The second run only shows that nothing in doubt
    /// tells a processor from its twin. So that twin must get there too, or be unable to.
    fn certain_at(&self, place: UsePlace, reaching: Processors) -> Processors {
        let followed =
            self.second.and_then(|run| run.uses.get(&place)).copied().unwrap_or_default()
                & reaching;
        followed - self.world.fleet.with_twin_in(reaching - followed)
    }

    /// Whether the program may test for a feature with a bit of the cache that was not learnt.
    fn has_unknown_test(&self, feature: &str) -> bool {
        let is_of_rust = Feature::named(self.world.program.target.arch(), feature).is_some();
        is_of_rust && self.cache.is_some_and(|cache| !cache.has(feature))
    }

    /// The frames of a step. Those of the calls that lead to it follow for a fault, and for code of the
    /// standard library.
    fn frames(&self, site: Site, witness: usize, is_fault: bool) -> Vec<SourceFrame> {
        let mut frames = own_frames(self.world.frames(site));
        if is_fault || frames.is_empty() {
            for waypoint in self.way(site, witness) {
                if let Waypoint::Call(call) = waypoint {
                    frames.extend(own_frames(self.world.frames(call)));
                }
            }
        }
        frames
    }

    fn way(&self, site: Site, witness: usize) -> Vec<Waypoint> {
        let is_there = |run: &&Run<'_, '_>| {
            run.frame_of(site.at.function).is_some_and(|it| it.reach[site.at.block].has(witness))
        };
        way_to(self.first, self.second.filter(is_there).unwrap_or(self.first), site, witness)
    }

    /// `certain` has the processors that get to `site` without all that it `needs`, and `possible` those
    /// that may.
    fn crash(
        &self,
        site: Site,
        needs: &Features,
        certain: Processors,
        possible: Processors,
    ) -> Crash {
        let (fleet, target) = (self.world.fleet, self.world.program.target);
        // Nothing on the way tells a processor that gets there from its twin.
        let twins = Vec::from_iter(certain.iter().map(|index| fleet.member(index).twin));
        let hit = certain | possible & Processors::with(|index| twins.contains(&index));
        let mut members = Vec::from_iter(hit.iter().map(|index| (index, fleet.member(index))));
        // A newer processor has more features.
        members.sort_by_key(|(_, it)| {
            (!matches!(it.origin, Origin::Real(_)), usize::MAX - it.features.len())
        });
        let newest = members[0].1;
        let witness = members.iter().map(|it| it.0).find(|&it| certain.has(it)).unwrap_or_default();
        let lacking = fleet.fewest(&(needs - &newest.features));
        // qemu runs only the programs of Linux by themselves.
        let is_linux = target.has_option("target_os", "linux");
        let emulated = members
            .iter()
            .find_map(|(_, member)| member.emulated(fleet.family, needs))
            .filter(|_| is_linux);
        let qemu = if target.arch() == "x86" { "i386" } else { target.arch() };
        let missing = fleet.fewest(&(needs - &fleet.common_to(hit)));
        Crash {
            tests: self.tests_before(site, witness, needs),
            tests_to_add: missing.iter().filter_map(|feature| self.test_for(feature)).collect(),
            processor: if let Origin::Real(name) = newest.origin {
                Some((name.to_owned(), lacking))
            } else {
                None
            },
            is_only_virtual: !possible
                .iter()
                .any(|it| matches!(fleet.member(it).origin, Origin::Real(_))),
            emulator: emulated.map(|cpu| format!("qemu-{qemu} -cpu {cpu}")),
            missing,
        }
    }

    /// The tests that a processor passes on its way. Of those that have no bearing on `needs`, only the
    /// last is given, and only if there is no other.
    fn tests_before(&self, site: Site, witness: usize, needs: &Features) -> Vec<PassedTest> {
        let (fleet, mut tests, mut unrelated) = (self.world.fleet, Vec::new(), None);
        for waypoint in self.way(site, witness) {
            let Waypoint::Branch { site, reaching, taking } = waypoint else { continue };
            let tested = &fleet.common_to(taking) - &fleet.common_to(reaching);
            let test = || PassedTest {
                frames: own_frames(self.world.frames(site)),
                features: fleet.fewest(&tested),
            };
            if !tested.is_disjoint(needs) {
                tests.push(test());
            } else if !tested.is_empty() {
                unrelated.get_or_insert_with(test);
            }
        }
        tests.truncate(MOST_TESTS);
        if tests.is_empty() { Vec::from_iter(unrelated) } else { tests }
    }

    fn test_for(&self, feature: &str) -> Option<String> {
        let family = self.world.fleet.family;
        let named = Feature::named(self.world.program.target.arch(), feature);
        let with_macro = named.map(|_| format!("{}!({feature:?})", family.detection_macro()));
        // The macro lacks some of x86's unstable features.
        let is_stable = named.is_some_and(|it| it.is_stable_in(RustcVersion::new(1, u32::MAX)));
        if is_stable || family != Family::X86 { with_macro } else { cpuid_test(feature) }
    }
}

fn own_frames(mut frames: Vec<SourceFrame>) -> Vec<SourceFrame> {
    frames.retain(|frame| !frame.function.is_standard() && !frame.function.is_shim());
    frames
}
