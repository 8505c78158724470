//! The features that a function is compiled with, worked out once for all functions that are alike.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use intrinsics_core::EnabledFeatures;

use super::platforms::Platform;

#[derive(Default)]
pub(super) struct FeatureSets<'a>(RwLock<HashMap<FeatureSetKey<'a>, Arc<EnabledFeatures>>>);

/// A check has one set of flags for each triple, so the key needs none.
#[derive(PartialEq, Eq, Hash)]
struct FeatureSetKey<'a> {
    triple: &'a str,
    llvm: u32,
    added: Vec<String>,
}

impl<'a> FeatureSets<'a> {
    /// The features of a function that adds none to its build's.
    pub(super) fn of_build(&self, platform: Platform<'a>, llvm: u32) -> Arc<EnabledFeatures> {
        self.with(platform, llvm, Vec::new())
    }

    /// The features of a function that has `added` some to its build's.
    pub(super) fn with(
        &self,
        platform: Platform<'a>,
        llvm: u32,
        added: Vec<String>,
    ) -> Arc<EnabledFeatures> {
        let Platform { target, flags, .. } = platform;
        let key = FeatureSetKey { triple: target.triple(), llvm, added };
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(known);
        }
        let features = Arc::new(if key.added.is_empty() {
            EnabledFeatures::new(target, llvm, flags.cpu.as_deref(), &flags.settings())
        } else {
            self.of_build(platform, llvm).with(key.added.iter().map(String::as_str))
        });
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(&features));
        features
    }
}
