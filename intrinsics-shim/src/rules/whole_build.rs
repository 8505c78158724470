//! What a whole build lets the code of a shim assume, and what it forbids.

use std::collections::BTreeSet;

use intrinsics_core::needs::Feature;
use intrinsics_core::needs::{has_feature, is_of_some_processor, rustc_name};
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{EnabledFeatures, RustcVersion, Target};

const FEATURE: &str = "target_feature";

/// These stand among the target features, but a shim's code does not follow them.
const NOT_FOLLOWED: [&str; 4] = ["", "crt-static", "outline-atomics", "thumb-mode"];

/// A target, with the processor and the features that a build's flags give it.
#[derive(Clone, Debug)]
pub struct WholeBuild {
    /// The target.
    pub target: Target,
    /// The processor of the flags, if it lacks something that the target's own has.
    pub lesser_cpu: Option<String>,
    /// The features that cargo lists, and the restrictions that the flags add.
    pub enabled: Vec<String>,
    /// The features that the flags turn off.
    pub disabled: Vec<String>,
    /// The `cfg` options, as `key=value`. The unstable target features are among them.
    options: BTreeSet<String>,
    pub(crate) flags: Flags,
}

impl WholeBuild {
    /// A build without flags.
    pub fn plain(target: Target) -> Self {
        let listed = Vec::from_iter(own_features(&target));
        Self::new(target.clone(), RustcVersion::new(1, u32::MAX), &listed, Flags::default())
    }

    /// `listed` are the features that cargo lists. On a stable `rustc`, those are the stable ones.
    pub fn new(target: Target, rustc: RustcVersion, listed: &[&str], flags: Flags) -> Self {
        let arch = target.arch();
        let is_stable =
            |name: &str| Feature::named(arch, name).is_some_and(|it| it.is_stable_in(rustc));
        let turned = |is_on: bool| {
            let mut names = flags.turned(is_on);
            names.retain(|name| is_followed(name) && has_feature(arch, name));
            names
        };
        let disabled = turned(false);
        let mut enabled = Vec::from_iter(listed.iter().map(|name| (*name).to_owned()));
        enabled.extend(turned(true).into_iter().filter(|name| is_restriction(arch, name)));

        let lacks_own = own_features(&target).any(|it| is_stable(it) && !listed.contains(&it));
        let lesser_cpu = flags.cpu.clone().filter(|cpu| lacks_own && cpu != "native");
        let holds = |&(key, value): &(&str, &str)| {
            key != FEATURE || !is_stable(value) && !disabled.iter().any(|name| name == value)
        };
        let unlisted = target.cfg().filter_map(|(key, value)| Some((key, value?))).filter(holds);
        let options = unlisted.chain(listed.iter().map(|name| (FEATURE, *name)));
        let options = options.map(|(key, value)| format!("{key}={value}")).collect();
        Self { target, lesser_cpu, enabled, disabled, options, flags }
    }

    /// Whether a `cfg` option is set.
    pub(crate) fn is_set(&self, key: &str, value: &str) -> bool {
        self.options.contains(&format!("{key}={value}"))
    }

    /// Whether it has just its target's own features, for which `Intrinsics.lock` is made.
    pub(crate) fn is_baseline(&self) -> bool {
        let is_own = |name: &String| self.target.has_option(FEATURE, name);
        !self.may_lack_own_features() && self.enabled.iter().all(is_own)
    }

    /// All that a function with no features of its own is compiled with.
    pub(crate) fn features(&self, llvm: u32) -> EnabledFeatures {
        let listed = self.enabled.iter().map(|name| (name.as_str(), true));
        let settings = Vec::from_iter(self.flags.settings().into_iter().chain(listed));
        EnabledFeatures::new(&self.target, llvm, self.flags.cpu.as_deref(), &settings)
    }

    fn may_lack_own_features(&self) -> bool {
        self.lesser_cpu.is_some() || !self.disabled.is_empty()
    }

    /// Whether it has every feature that code for a target may use.
    pub(crate) fn has_features_of(&self, other: &Target) -> bool {
        other.triple() == self.target.triple() && !self.may_lack_own_features()
            || own_features(other).all(|name| self.is_set(FEATURE, name))
    }

    /// Whether it forbids something that code for another target may do.
    pub(crate) fn forbids_code_of(&self, other: &Target, accesses_memory: bool) -> bool {
        let arch = self.target.arch();
        let mut names = Vec::from_iter(specified(&self.target));
        names.extend(self.flags.settings().into_iter().filter(|it| it.1).map(|it| it.0));
        names.into_iter().any(|name| {
            !specified(other).any(|it| it == name)
                && !restrictions_of_every_shim(arch).contains(&name)
                && (accesses_memory || name != "strict-align")
                && is_followed(name)
                && has_feature(arch, name)
                && is_restriction(arch, name)
        })
    }
}

/// What all shims of an architecture are compiled with, so that they suit each of its targets.
pub(crate) fn restrictions_of_every_shim(arch: &str) -> &'static [&'static str] {
    match arch {
        "aarch64" => &["reserve-x18"],
        // `r9` is the base of the data in position-independent firmware.
        "arm" => &["strict-align", "reserve-r9"],
        _ => &[],
    }
}

/// A feature is taken to forbid something, as `strict-align` does, unless it is known only to add: rustc
/// has a name for it, or some processor has it.
fn is_restriction(arch: &str, name: &str) -> bool {
    let is_of_rustc = Feature::named(arch, name).or(Feature::named(arch, rustc_name(arch, name)));
    is_of_rustc.is_none() && !is_of_some_processor(arch, name)
}

fn is_followed(name: &str) -> bool {
    !NOT_FOLLOWED.contains(&name)
}

/// The features in a target's `cfg`.
fn own_features(target: &Target) -> impl Iterator<Item = &str> {
    let features = target.cfg().filter(|(key, _)| *key == FEATURE);
    features.filter_map(|(_, name)| name).filter(|name| is_followed(name))
}

/// The features that a target's specification turns on.
fn specified(target: &Target) -> impl Iterator<Item = &str> {
    target.llvm_features().split(',').filter_map(|setting| setting.strip_prefix('+'))
}
