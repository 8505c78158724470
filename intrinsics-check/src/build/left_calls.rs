//! The calls in one module that a lack of features kept from being inlined.

use std::collections::{BTreeSet, HashMap};

use intrinsics_core::Target;

use super::places::Places;
use super::summary::LeftCall;
use crate::ir::{self, Loops};

/// A symbol that has one of these in it belongs to a test of the processor. The last is the
/// crate cpufeatures'.
const DETECTION: [&str; 4] = ["10std_detect", "__cpuid", "_xgetbv", "8init_get10init_inner"];

pub(super) fn find(places: &Places<'_>, target: &Target, llvm: u32) -> Vec<LeftCall> {
    let mut all = Vec::new();
    let (module, debug, mut features) = (places.module, places.debug, HashMap::new());
    let functions = module.declarations.iter().chain(&module.definitions);
    let has_features = |it: &&_| module.attribute(it, "target-features").is_some();
    let callees: HashMap<_, _> = functions.filter(has_features).map(|it| (it.name, it)).collect();
    for calls in module.calls.chunk_by(|a, b| a.0 == b.0) {
        let (definition, mut left, mut loops) = (calls[0].0, Vec::new(), None);
        let is_detection = |symbol: &str| DETECTION.iter().any(|it| symbol.contains(it));
        for (call, callee) in calls.iter().filter_map(|(_, it)| Some((it, *callees.get(it.name)?)))
        {
            let pair = [&module.definitions[definition], callee];
            let key = pair
                .map(|it| ["target-cpu", "target-features"].map(|key| module.attribute(it, key)));
            let lacking: &Vec<String> = features.entry(key).or_insert_with(|| {
                let [own, other] = pair.map(|it| ir::features_of(module, it, target, llvm));
                own.blocks_inlining(&other)
            });
            if lacking.is_empty() || is_detection(call.name) {
                continue;
            }
            let (origin, place) = (debug.origin(callee), places.of(definition, Some(call.name)));
            // One function of `core::arch` that can't inline another is not the user's to mend.
            let Some(origin) = origin.filter(|_| place.through.is_none()) else { continue };
            if origin.is_core_arch() || origin.is_shim() {
                left.push(LeftCall {
                    callee: origin.name().to_owned(),
                    features: lacking.clone(),
                    in_loop: loops
                        .get_or_insert_with(|| Loops::of(module.body(definition)))
                        .contains(call.name),
                    detectors: BTreeSet::new(),
                    frames: place.frames,
                });
            }
        }
        let tests = calls.iter().filter(|(_, it)| !left.is_empty() && is_detection(it.name));
        let frames = tests.flat_map(|(_, it)| places.of(definition, Some(it.name)).frames);
        let detectors = BTreeSet::from_iter(frames.map(|it| it.function.path));
        all.extend(left.into_iter().map(|it| LeftCall { detectors: detectors.clone(), ..it }));
    }
    all
}
