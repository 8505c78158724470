//! The calls in one module that a lack of features kept from being inlined.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use intrinsics_core::Target;
use intrinsics_core::toolchain::Flags;
use intrinsics_ir::ModuleFunction;

use super::summary::LeftCall;
use super::trace::SourceTracer;
use crate::ir::{FeatureAttributes, FramedFunction, NamedCall};

/// A symbol that has one of these in it belongs to a test of the processor. The last is from the
/// crate cpufeatures.
const DETECTION: [&str; 4] = ["10std_detect", "__cpuid", "_xgetbv", "8init_get10init_inner"];

pub(super) fn find(tracer: &SourceTracer<'_, '_>, target: &Target, llvm: u32) -> Vec<LeftCall> {
    let module = &tracer.index.module;
    let has_features = |it: &&_| FeatureAttributes::of(module, it).features.is_some();
    let callees = module.functions.iter().filter(has_features).map(|it| (it.name, it)).collect();
    let mut finder = LeftCallFinder { tracer, target, llvm, callees, lacking: HashMap::new() };
    let by_caller = tracer.index.calls.chunk_by(|a, b| a.site.function == b.site.function);
    by_caller.flat_map(|calls| finder.left_among(calls)).collect()
}

fn is_detection(symbol: &str) -> bool {
    DETECTION.iter().any(|part| symbol.contains(part))
}

struct LeftCallFinder<'f, 'a> {
    tracer: &'f SourceTracer<'f, 'a>,
    target: &'f Target,
    llvm: u32,
    /// The functions that have `target-features`, by their names.
    callees: HashMap<&'a str, &'f ModuleFunction<'a>>,
    /// What [`Self::lacking_features`] gave for the attributes of a caller and a callee.
    lacking: HashMap<[FeatureAttributes<'a>; 2], Vec<String>>,
}

impl<'a> LeftCallFinder<'_, 'a> {
    /// `calls` are all the calls of one function.
    fn left_among(&mut self, calls: &[NamedCall<'a>]) -> Vec<LeftCall> {
        let tracer = self.tracer;
        let module = &tracer.index.module;
        let caller = &module.functions[calls[0].site.function];
        let body = LazyCell::new(|| caller.body());
        let detectors = LazyCell::new(|| detectors(tracer, calls));
        let mut left = Vec::new();
        for call in calls {
            let Some(&callee) = self.callees.get(call.callee) else { continue };
            let features = self.lacking_features(caller, callee);
            if features.is_empty() || is_detection(call.callee) {
                continue;
            }
            let Some(written) = FramedFunction::of(module, callee) else { continue };
            if !written.is_core_arch() && !written.is_shim() {
                continue;
            }
            let trace = tracer.trace_site(call.site);
            // One function of `core::arch` that can't inline another is not the user's to mend.
            if trace.through.is_none() {
                left.push(LeftCall {
                    callee: written.name().to_owned(),
                    features: features.to_vec(),
                    in_loop: body.is_in_loop(call.site.block),
                    detectors: detectors.clone(),
                    frames: trace.frames,
                });
            }
        }
        left
    }

    /// The features for whose lack LLVM doesn't inline the callee into the caller.
    fn lacking_features(
        &mut self,
        caller: &ModuleFunction<'a>,
        callee: &ModuleFunction<'a>,
    ) -> &[String] {
        let pair = [caller, callee].map(|it| FeatureAttributes::of(&self.tracer.index.module, it));
        self.lacking.entry(pair).or_insert_with(|| {
            let [caller, callee] =
                pair.map(|it| it.enabled(self.target, self.llvm, &Flags::default()));
            caller.blocks_inlining(&callee)
        })
    }
}

/// The paths of the source functions from which one of these calls tests the processor.
fn detectors<'a>(tracer: &SourceTracer<'_, 'a>, calls: &[NamedCall<'a>]) -> BTreeSet<Vec<String>> {
    let tests = calls.iter().filter(|call| is_detection(call.callee));
    let frames = tests.flat_map(|test| tracer.trace_site(test.site).frames);
    frames.map(|frame| frame.function.path).collect()
}
