//! The target features that a function of a module is compiled with.

use intrinsics_core::toolchain::Flags;
use intrinsics_core::{EnabledFeatures, Target};
use intrinsics_ir::{IrModule, ModuleFunction};

/// A function's `target-cpu` and `target-features`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct FeatureAttributes<'a> {
    pub(crate) cpu: Option<&'a str>,
    pub(crate) features: Option<&'a str>,
}

impl<'a> FeatureAttributes<'a> {
    pub(crate) fn of(module: &IrModule<'a>, function: &ModuleFunction<'a>) -> Self {
        let value = |name| module.attribute(function, name)?.value;
        Self { cpu: value("target-cpu"), features: value("target-features") }
    }

    /// The features that these attributes turn on or off, such as `+avx2` and `-sse`.
    pub(crate) fn settings(self) -> impl Iterator<Item = &'a str> {
        self.features.unwrap_or_default().split(',')
    }

    /// What a function with these attributes is compiled with. The flags win over the attributes.
    pub(crate) fn enabled(self, target: &Target, llvm: u32, flags: &Flags) -> EnabledFeatures {
        let mut all = Flags { cpu: self.cpu.map(str::to_owned), ..Flags::default() };
        all.add_features(self.settings());
        all.extend(flags);
        EnabledFeatures::new(target, llvm, all.cpu.as_deref(), &all.settings())
    }
}
