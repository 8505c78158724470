//! The processors that a program is tried on.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::needs::{Feature, llvm_names};
use intrinsics_core::prose::listed;
use intrinsics_core::{EnabledFeatures, Target};
use intrinsics_db::BackEnd;

use super::feature_bits::cpuid_features;
use super::processors::Processors;

/// Features, in rustc's spelling where it has one.
pub(super) type Features = BTreeSet<&'static str>;

/// The architectures whose tests of the processor are understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    X86,
    Aarch64,
}

/// The oldest processors that a program must run on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Floor {
    /// LLVM's names for them, if the user has given any.
    pub(crate) named: Vec<String>,
    /// The build's `target-cpu`, which every supported processor must match too.
    pub(crate) built_for: String,
    /// The build's `target-features`, with whether each is on.
    pub(crate) settings: Vec<(String, bool)>,
}

/// Every supported processor that LLVM knows, and invented ones that each lack one feature.
pub(super) struct Fleet {
    pub(super) family: Family,
    /// Each feature, with itself and all that it implies.
    implied: BTreeMap<&'static str, Features>,
    members: Vec<Member>,
    /// The members that have each feature.
    owners: BTreeMap<&'static str, Processors>,
    /// Each member that is some others' twin, and those others.
    twins: Vec<(usize, Processors)>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) origin: Origin,
    pub(super) features: Features,
    /// A member that is like this one, and has more features.
    pub(super) twin: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// A processor that LLVM knows by this name.
    Real(&'static str),
    /// Such a processor, without one feature and what depends on that.
    Reduced {
        processor: &'static str,
        without: &'static str,
    },
    Invented,
}

impl Family {
    pub(crate) fn of(target: &Target) -> Option<Self> {
        match target.arch() {
            "x86" | "x86_64" => Some(Self::X86),
            "aarch64" => Some(Self::Aarch64),
            _ => None,
        }
    }

    /// The family in which LLVM has a processor of this name.
    pub(crate) fn of_processor(name: &str) -> Option<Self> {
        let families = [Self::X86, Self::Aarch64];
        families.into_iter().find(|it| name != "generic" && it.back_end().cpu(name).is_some())
    }

    fn back_end(self) -> BackEnd {
        let name = match self {
            Self::X86 => "x86",
            Self::Aarch64 => "aarch64",
        };
        BackEnd::of(name).expect("the tables have both back ends")
    }

    /// Processors of several ages. Each lacks features that a program may test for first, so its
    /// reduced copies reach the code that the program falls back on.
    fn generations(self) -> &'static [&'static str] {
        match self {
            Self::X86 => &[
                "haswell",
                "sandybridge",
                "westmere",
                "penryn",
                "znver3",
                "skylake-avx512",
                "icelake-server",
            ],
            Self::Aarch64 => &["cortex-a72", "neoverse-n1", "neoverse-v1", "apple-m1"],
        }
    }
}

impl Floor {
    fn processors(&self) -> &[String] {
        if self.named.is_empty() { std::slice::from_ref(&self.built_for) } else { &self.named }
    }

    /// Whether the tables say which features the build's processor has. A newer LLVM has further ones.
    pub(crate) fn is_known(&self) -> bool {
        self.built_for == "generic" || Family::of_processor(&self.built_for).is_some()
    }

    /// Words for a supported processor, such as `x86-64 with avx2`.
    pub(crate) fn describe(&self, target: &Target, llvm: u32) -> String {
        let describe = |processor: &String| {
            let name = if processor == "generic" { target.arch() } else { processor };
            match &self.lacking_in(processor, target, llvm)[..] {
                [] => name.to_owned(),
                added => format!("{name} with {}", listed(added, "and")),
            }
        };
        listed(self.processors().iter().map(describe), "or")
    }
    /// The fewest features that the build has, and this processor lacks.
    pub(crate) fn lacking_in(&self, processor: &str, target: &Target, llvm: u32) -> Vec<String> {
        let Some(family) = Family::of(target) else { return Vec::new() };
        let fleet = Fleet::empty(family, target);
        let defaults = fleet.enabled_by(&EnabledFeatures::new(target, llvm, None, &[]));
        let has = &fleet.of_processor(processor, target) | &defaults;
        fleet.fewest(&(&self.of_build(&fleet, target, llvm) - &has))
    }

    fn of_build(&self, fleet: &Fleet, target: &Target, llvm: u32) -> Features {
        let settings = Vec::from_iter(self.settings.iter().map(|(name, on)| (name.as_str(), *on)));
        let enabled = EnabledFeatures::new(target, llvm, Some(&self.built_for), &settings);
        fleet.enabled_by(&enabled)
    }
}

impl Fleet {
    pub(super) fn new(family: Family, target: &Target, floor: &Floor, llvm: u32) -> Self {
        let mut fleet = Self::empty(family, target);
        let of_build = floor.of_build(&fleet, target, llvm);
        let least = |name: &String| fleet.closure(&(&fleet.of_processor(name, target) | &of_build));
        let floors = Vec::from_iter(floor.processors().iter().map(least));
        let mut members = fleet.candidates(target, &floors);

        // A twin has every feature of its member, so it is supported if the member is.
        let is_supported = |it: &Member| floors.iter().any(|least| least.is_subset(&it.features));
        let mut indices = BTreeMap::new();
        for index in 0..members.len() {
            if is_supported(&members[index]) && !indices.contains_key(&members[index].features) {
                members[index].twin =
                    indices.get(&members[members[index].twin].features).map_or(0, |it| *it);
                indices.insert(members[index].features.clone(), fleet.members.len());
                fleet.members.push(members[index].clone());
            }
        }
        fleet.fill();
        fleet
    }

    /// A fleet whose members are all alike.
    pub(super) fn uniform(family: Family, target: &Target) -> Self {
        let mut fleet = Self::empty(family, target);
        fleet.members.push(fleet.fullest());
        fleet.fill();
        fleet
    }

    fn empty(family: Family, target: &Target) -> Self {
        let (back_end, arch) = (family.back_end(), target.arch());
        // The versions of Arm's architecture only stand for other features.
        let is_version = |name: &str| name.starts_with("v8") || name.starts_with("v9");
        let is_of_hardware = |name: &&str| {
            !is_version(name)
                && *name != "outline-atomics"
                && llvm_names(arch, name).iter().all(|it| !back_end.is_mode(it))
        };
        let mut names =
            Features::from_iter(Feature::all(arch).map(|it| it.name).filter(is_of_hardware));
        if family == Family::X86 {
            names.extend(cpuid_features());
        }
        let in_llvm = Vec::from_iter(names.iter().map(|&name| (name, llvm_names(arch, name))));
        let mut implied = BTreeMap::new();
        for (name, own) in &in_llvm {
            let closure =
                Features::from_iter(own.iter().filter_map(|it| back_end.feature(it)).flatten());
            let is_implied =
                |(_, other): &&(_, Vec<_>)| other.first().is_some_and(|it| closure.contains(it));
            let mut all = Features::from_iter(in_llvm.iter().filter(is_implied).map(|it| it.0));
            all.extend(Feature::named(arch, name).into_iter().flat_map(Feature::implied));
            all.insert(name);
            // No system can turn AVX on without `xsave`.
            if all.contains("avx") {
                all.insert("xsave");
            }
            implied.insert(*name, &all & &names);
        }
        Self { family, implied, members: Vec::new(), owners: BTreeMap::new(), twins: Vec::new() }
    }

    fn fullest(&self) -> Member {
        Member { origin: Origin::Invented, features: self.names().collect(), twin: 0 }
    }

    /// The members to choose from, the most telling first. Each one's twin comes before it.
    fn candidates(&self, target: &Target, floors: &[Features]) -> Vec<Member> {
        let back_end = self.family.back_end();
        let real = |name| Member {
            origin: Origin::Real(name),
            features: self.of_processor(name, target),
            twin: 0,
        };
        let generations = self.family.generations();
        let mut members = vec![self.fullest()];
        members.extend(generations.iter().map(|name| real(name)));
        let bases = members.len();
        // Of several names for one processor, the first is kept.
        let mut names = Vec::from_iter(back_end.cpus().filter(|name| is_real(name, target)));
        names.sort_by_key(|name| (emulated(name).is_none(), name.contains(['_', '-'])));
        members.extend(names.into_iter().map(real));

        let invented = |features| Member { origin: Origin::Invented, features, twin: 0 };
        members.extend(floors.iter().cloned().map(invented));
        for twin in (1..bases).chain([0]) {
            let Member { origin, features, .. } = members[twin].clone();
            for &without in &features {
                let kept = features.iter().filter(|it| !self.implied[*it].contains(without));
                let origin = match origin {
                    Origin::Real(processor) => Origin::Reduced { processor, without },
                    _ => Origin::Invented,
                };
                members.push(Member { origin, features: kept.copied().collect(), twin });
            }
        }
        for floor in floors {
            members.extend(self.implied.values().map(|more| invented(floor | more)));
        }
        members
    }

    /// Brings the members to their fixed number, and indexes them.
    fn fill(&mut self) {
        self.members.resize(Processors::COUNT, self.fullest());
        let members = &self.members;
        let owners = |name| (name, Processors::with(|it| members[it].features.contains(name)));
        self.owners = self.implied.keys().copied().map(owners).collect();
        let twins = BTreeSet::from_iter(members.iter().map(|member| member.twin));
        let with_others = |twin| (twin, Processors::with(|it| members[it].twin == twin));
        self.twins = twins.into_iter().map(with_others).collect();
    }

    fn of_processor(&self, name: &str, target: &Target) -> Features {
        let own = Features::from_iter(self.family.back_end().cpu(name).into_iter().flatten());
        let has = |feature: &&str| match *feature {
            // LLVM has no such feature. It came with Nehalem, and before that with AMD's K10.
            "rdtscp" => own.contains("sse4.2") || own.contains("sse4a"),
            _ => llvm_names(target.arch(), feature).first().is_some_and(|it| own.contains(it)),
        };
        self.closure(&self.names().filter(has).collect())
    }

    fn closure(&self, features: &Features) -> Features {
        features.iter().flat_map(|feature| &self.implied[feature]).copied().collect()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.implied.keys().copied()
    }

    pub(super) fn enabled_by(&self, enabled: &EnabledFeatures) -> Features {
        self.names().filter(|name| enabled.has(name)).collect()
    }

    /// The features that none of the others implies.
    pub(super) fn fewest(&self, features: &Features) -> Vec<String> {
        let implies = |other: &str, name: &str| self.implied[other].contains(name);
        let is_implied = |name| features.iter().any(|it| implies(it, name) && !implies(name, it));
        features.iter().filter(|name| !is_implied(name)).map(|name| (*name).to_owned()).collect()
    }

    /// The members that have a feature, if it is known.
    pub(super) fn owners_of(&self, feature: &str) -> Option<Processors> {
        self.owners.get(feature).copied()
    }

    /// The members that have all of these features.
    pub(super) fn fit_for(&self, features: &Features) -> Processors {
        features.iter().fold(Processors::ALL, |fit, feature| fit & self.owners[feature])
    }

    /// The features that all of these members have.
    pub(super) fn common_to(&self, members: Processors) -> Features {
        self.names().filter(|name| (members - self.owners[name]).is_empty()).collect()
    }

    pub(super) fn member(&self, index: usize) -> &Member {
        &self.members[index]
    }

    /// The members whose twin is in a set.
    pub(super) fn with_twin_in(&self, set: Processors) -> Processors {
        let inside = self.twins.iter().filter(|(twin, _)| set.has(*twin));
        inside.fold(Processors::NONE, |all, (_, others)| all | *others)
    }
}

impl Member {
    /// The `-cpu` of qemu that stands for this member, where code `needs` these features.
    pub(super) fn emulated(&self, family: Family, needs: &Features) -> Option<String> {
        // LLVM leaves AES out of the processors that were also sold without it. qemu has it.
        let lacks_aes =
            family == Family::X86 && needs.contains("aes") && !self.features.contains("aes");
        Some(self.emulated_model(family)? + if lacks_aes { ",-aes" } else { "" })
    }

    fn emulated_model(&self, family: Family) -> Option<String> {
        match self.origin {
            Origin::Real(name) => emulated(name).map(str::to_owned),
            Origin::Reduced { processor, without } if family == Family::X86 => {
                let flag = match without {
                    "cmpxchg16b" => "cx16",
                    "lahfsahf" => "lahf-lm",
                    "lzcnt" => "abm",
                    "sha" => "sha-ni",
                    "sse3" => "pni",
                    same => same,
                };
                Some(format!("{},-{flag}", emulated(processor)?))
            }
            _ => None,
        }
    }
}

/// Whether one of LLVM's processors is hardware that can run the target's programs.
fn is_real(name: &str, target: &Target) -> bool {
    let mut features =
        Family::of(target).and_then(|it| it.back_end().cpu(name)).into_iter().flatten();
    let is_level = ["generic", "neoverse-512tvb"].contains(&name) || name.starts_with("x86-64");
    match target.arch() {
        _ if is_level => false,
        "x86_64" => features.any(|feature| feature == "64bit"),
        "aarch64" if target.triple().ends_with("-apple-darwin") => name.starts_with("apple-m"),
        "aarch64" if target.triple().contains("-apple-") => name.starts_with("apple-"),
        _ => !name.starts_with("cortex-r"),
    }
}

/// qemu's name for one of LLVM's processors. It has no AVX-512, so those that do are left out.
fn emulated(name: &str) -> Option<&str> {
    Some(match name {
        "broadwell" => "Broadwell",
        "core2" => "Conroe",
        "haswell" => "Haswell",
        "ivybridge" => "IvyBridge",
        "nehalem" => "Nehalem",
        "penryn" => "Penryn",
        "sandybridge" => "SandyBridge",
        "skylake" => "Skylake-Client",
        "westmere" => "Westmere",
        "znver1" => "EPYC",
        "a64fx" | "cortex-a53" | "cortex-a72" | "cortex-a76" | "neoverse-n1" => name,
        _ => return None,
    })
}
