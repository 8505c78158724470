//! From a plan to a shim, for every value of its immediates.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::ir_function::IrCall;
use intrinsics_core::live::{Live, Trials};
use intrinsics_core::needs::Feature;
use intrinsics_core::{Oracle, Properties};
use intrinsics_ir::LlvmMessage;

use crate::generate::asm::{Batches, Code, PlanCompiler};
use crate::generate::fewest::fewest;
use crate::generate::optimiser::weaker;
use crate::generate::processor::Processor;
use crate::refusal::{Reason, Refusal};

use crate::generate::{AssemblyShim, Plan, ShimBuild};

type Made = Result<Arc<AssemblyShim>, Refusal>;

/// Makes shims, and remembers them.
pub struct Generator {
    live: Live,
    /// Started when a shim fails that may lack features.
    trials: OnceLock<Trials>,
    shims: Mutex<HashMap<(Plan, ShimBuild), Made>>,
    /// Most shims of a crate share their build.
    processors: Mutex<HashMap<ShimBuild, Processor>>,
}

impl Generator {
    /// A generator that compiles with this LLVM.
    pub fn new(live: Live) -> Self {
        Self {
            live,
            trials: OnceLock::new(),
            shims: Mutex::default(),
            processors: Mutex::default(),
        }
    }

    /// The LLVM that it compiles with.
    pub fn live(&self) -> &Live {
        &self.live
    }

    /// The shim of a plan whose immediates all have their values.
    pub fn shim(&self, plan: &Plan, build: &ShimBuild) -> Result<Arc<AssemblyShim>, Refusal> {
        self.shim_without_line(plan, build).map_err(|refusal| {
            if refusal.line.is_some() || plan.ir.is_none() {
                return refusal;
            }
            let line = self.generate(plan, build, true).err().and_then(|it| it.line);
            Refusal { line, ..refusal }
        })
    }

    /// The same, but it spends no compilations on the line of IR that is to blame for a refusal.
    pub(super) fn shim_without_line(&self, plan: &Plan, build: &ShimBuild) -> Made {
        let mut shims = self.shims.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (plan.clone(), build.clone());
        if let Some(known) = shims.get(&key) {
            return known.clone();
        }
        let shim = self.generate_with_what_it_lacks(plan, build).map(Arc::new);
        if !matches!(shim, Err(Refusal { reason: Reason::NoLlvm(_), .. })) {
            shims.insert(key, shim.clone());
        }
        shim
    }

    /// Where features are inferred, LLVM knows more of them than the tables do.
    fn generate_with_what_it_lacks(
        &self,
        plan: &Plan,
        build: &ShimBuild,
    ) -> Result<AssemblyShim, Refusal> {
        let mut build = build.clone();
        loop {
            let error = match self.generate(plan, &build, false) {
                Ok(shim) => return Ok(shim),
                Err(error) => error,
            };
            let mut lacking = self.lacking(plan, &build, &error.reason);
            lacking.retain(|feature| !build.features.contains(feature));
            if lacking.is_empty() {
                return Err(error);
            }
            build.features.extend(lacking);
            build = ShimBuild {
                infers_features: build.infers_features,
                ..build.for_plan(plan, self.live.llvm())?
            };
        }
    }

    /// The features that a build may get, and for want of which a plan may have failed with `reason`.
    fn lacking(&self, plan: &Plan, build: &ShimBuild, reason: &Reason) -> Vec<String> {
        if !matches!(reason, Reason::Lacks(_) | Reason::Llvm(_)) {
            return Vec::new();
        }
        let compiles_with = |more: &[&str]| {
            let mut build = build.clone();
            build.features.extend(more.iter().map(|it| (*it).to_owned()));
            self.generate(plan, &build, false).is_ok()
        };
        let mut spare = Vec::from_iter(build.spare.iter().map(String::as_str));
        spare.sort_by_key(|name| {
            Feature::named(build.target.arch(), name).map_or(usize::MAX, |it| it.implied().count())
        });
        if !spare.is_empty() && compiles_with(&spare) {
            return fewest(&spare, compiles_with).into_iter().map(str::to_owned).collect();
        }
        match reason {
            _ if !build.infers_features => Vec::new(),
            Reason::Lacks(feature) => vec![feature.clone()],
            _ => self.lacking_by_trials(plan, build),
        }
    }

    /// Tries each call of a plan as `show` does, and gives the features missing for the first that lacks any.
    fn lacking_by_trials(&self, plan: &Plan, build: &ShimBuild) -> Vec<String> {
        let (trials, llvm) = (self.trials.get_or_init(|| self.live.trials()), self.live.llvm());
        let enabled = build.enabled_features(llvm);
        let choice = plan.choices().ok().and_then(|all| all.into_iter().next()).unwrap_or_default();
        for IrCall { link_name, signature, .. } in plan.calls(&choice) {
            let instance = Vec::from_iter(signature.map(|signature| (link_name, signature)));
            match trials.first_that_compiles(&instance, &enabled, llvm) {
                Some((_, missing)) if !missing.features.is_empty() => return missing.features,
                _ => {}
            }
        }
        Vec::new()
    }

    fn processor(&self, build: &ShimBuild) -> Result<Processor, Reason> {
        let mut processors = self.processors.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = processors.get(build) {
            return Ok(known.clone());
        }
        let processor = Processor::new(build, self.live.llvm())?;
        processors.insert(build.clone(), processor.clone());
        Ok(processor)
    }

    /// `seeks_line` spends further compilations on the line of IR that is to blame for a refusal.
    fn generate(
        &self,
        plan: &Plan,
        build: &ShimBuild,
        seeks_line: bool,
    ) -> Result<AssemblyShim, Refusal> {
        let processor = self.processor(build)?;
        for carried in plan.params.iter().chain(&plan.results) {
            carried.storage()?;
        }
        let mut arms: Vec<(Code, Vec<Vec<i64>>)> = Vec::new();
        let plan = &*plan.encodable_on(&processor);
        let (all, batches) = (plan.choices()?, &Batches::default());
        let mut plan = plan.clone();
        let mut inferred: Option<Properties> = None;
        for (position, choice) in all.iter().cloned().enumerate() {
            // Each choice has a function of IR to itself, so those share no module.
            let end = if plan.ir.is_some() { position + 1 } else { all.len() };
            let (live, immediates, choices) = (&self.live, &choice, &all[position..end]);
            let compile = |plan: &Plan| {
                let compiler = PlanCompiler {
                    live,
                    processor: &processor,
                    plan,
                    immediates,
                    choices,
                    batches,
                };
                Code::new(compiler).map_err(|error| match error {
                    Reason::Llvm(cause) if !choice.is_empty() => Reason::Llvm(LlvmMessage::new(
                        &format!("{cause}, with the immediates {choice:?}"),
                    )),
                    error => error,
                })
            };
            let for_target = (&processor.native_machine, &processor.target);
            let (mut code, properties) =
                plan.compile_with(&choice, live, for_target, seeks_line, compile)?;
            inferred = match (properties, &inferred) {
                (Some(own), Some(earlier)) => Some(weaker(own, earlier)),
                (own, _) => own,
            };
            if let (Code::Inline(inline), Some(isa)) = (&mut code, processor.isa.inline()) {
                for (index, value) in choice.iter().enumerate() {
                    inline.template.abstract_over(&format!("i{index}"), *value, isa);
                }
            }
            match arms.iter_mut().find(|(known, _)| *known == code) {
                Some((_, choices)) => choices.push(choice),
                None => arms.push((code, vec![choice])),
            }
        }
        plan.properties = inferred;
        let (build, features) = (build.clone(), processor.features.clone());
        Ok(AssemblyShim { plan, build, processor, arms, features })
    }
}
