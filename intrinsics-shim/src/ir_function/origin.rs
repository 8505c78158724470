//! The processor that a module says it was compiled for.

use intrinsics_core::Target;
use intrinsics_ir::{IrModule, ModuleFunction};

use super::stated::Stated;

/// The starts of the target features that forbid something, which a build must not override.
const RESTRICTIONS: [&str; 2] = ["strict-align", "reserve-"];

/// What a module's triple and its entry's attributes say. Each part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The `target_arch` of its `target triple`.
    pub arch: Option<Stated>,
    /// `target-cpu`
    pub cpu: Option<String>,
    /// `tune-cpu`
    pub tuning: Option<String>,
    /// `target-features`: each name, and whether it is turned on.
    pub features: Vec<(String, bool)>,
}

impl Origin {
    pub(super) fn of<'a>(module: &IrModule<'a>, function: &ModuleFunction<'a>) -> Self {
        let value = |name| module.attribute(function, name)?.value;
        let settings = value("target-features").unwrap_or_default().split(',');
        let settings = settings.filter_map(|setting| setting.split_at_checked(1));
        let arch = module.triple.and_then(|triple| {
            Some(Stated {
                text: architecture(triple.value)?.to_owned(),
                line: module.line(triple.text),
            })
        });
        Self {
            arch,
            cpu: value("target-cpu").map(str::to_owned),
            tuning: value("tune-cpu").map(str::to_owned),
            features: settings.map(|(sign, name)| (name.to_owned(), sign == "+")).collect(),
        }
    }

    /// The module's architecture, if it has one and that is not `arch`.
    pub fn other_than(&self, arch: &str) -> Option<&Stated> {
        self.arch.as_ref().filter(|own| own.text != arch)
    }

    /// The features by which it forbids something, such as unaligned accesses.
    pub fn restrictions(&self) -> impl Iterator<Item = &str> {
        self.enabled().filter(|name| RESTRICTIONS.iter().any(|start| name.starts_with(start)))
    }

    /// The features that it turns on.
    pub(super) fn enabled(&self) -> impl Iterator<Item = &str> {
        self.features.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.as_str())
    }
}

/// The architecture of the Rust targets whose triples start as this one of LLVM's does.
fn architecture(triple: &str) -> Option<&'static str> {
    let (machine, _) = triple.split_once('-').unwrap_or((triple, ""));
    // Arm has more versions than Rust has targets.
    if machine.starts_with("armv") || machine.starts_with("thumb") {
        return Some("arm");
    }
    let is_alike = |target: Target| target.llvm_triple().split('-').next() == Some(machine);
    Target::architectures().find(|arch| Target::of_arch(arch).any(is_alike))
}
