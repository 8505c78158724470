//! What would mend a shim that is slow, or that LLVM can't compile. Each answer is one that was tried.

use crate::lock::{ShimRequest, Slow};
use intrinsics_core::needs::Feature;
use intrinsics_core::overload::likely_instances;
use intrinsics_core::prose::listed;
use intrinsics_core::{
    Attribute, Checker, Oracle, Report, RustcVersion, Scalar, Table, Type, Values,
};

use crate::generate::asm::Code;
use crate::generate::{Build, Error, Generator, Plan, Shim};

/// Each instance that fails costs a new worker.
const MOST_INSTANCES: usize = 12;

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Inline,
    Naked,
    CallsRuntime,
    Fails,
}

impl Outcome {
    fn of(code: &Code) -> Self {
        match code {
            Code::Inline(_) => Self::Inline,
            Code::Naked { template, .. } if template.callees.is_empty() => Self::Naked,
            Code::Naked { .. } => Self::CallsRuntime,
        }
    }
}

impl Generator {
    /// The features with which a shim would take a faster route, if there are any.
    #[doc(hidden)]
    pub fn slowness(&self, shim: &Shim, plan: &Plan) -> Option<Slow> {
        let (code, choices) = shim.arms.iter().max_by_key(|(code, _)| Outcome::of(code))?;
        let (Code::Naked { reason, .. }, outcome) = (code, Outcome::of(code)) else { return None };
        // A loop outweighs the call around it.
        let is_loop = plan.ir.is_some() && !shim.plan.is_known_to_return();
        // x86's instruction that rounds to `bfloat` flushes subnormals, so it is no mere speed-up.
        let has_bfloat = |ty: &Type| ty.value().is_some_and(|it| it.element == Scalar::BFloat);
        let rounds = !plan.link_name.starts_with("llvm.x86.")
            && plan.signature.result.parts().iter().any(has_bfloat);
        let enough = if is_loop || rounds { Outcome::Naked } else { Outcome::Inline };
        if outcome == enough || !shim.processor.isa.has_extensions(&shim.processor.target) {
            return None;
        }
        let features =
            self.features_against(outcome, enough, &plan.only(&choices[0]), &shim.build)?;
        let cause = match outcome {
            Outcome::Naked => format!("it is a naked function, because {reason}"),
            _ => reason.clone(),
        };
        Some(Slow { features, cause })
    }

    /// What to do about an error of the back end: a feature, a const parameter or another instance.
    #[doc(hidden)]
    pub fn advice(
        &self,
        error: &Error,
        request: &ShimRequest,
        form: &Report,
        checker: &Checker,
        build: &Build,
    ) -> Option<String> {
        if !matches!(error.placed().0, Error::Llvm(_)) {
            return None;
        }
        let plan = Plan::requested(request, form).ok()?;
        let plan = plan.only(plan.choices().ok()?.first()?);
        if self.outcome(&plan, build, &[]) != Outcome::Fails {
            return Some("narrow its `range` to the values that LLVM takes".to_owned());
        }
        // The first form of a request that compiles, with one value for each const parameter.
        let compiles = |request: &ShimRequest| {
            let forms = request.forms(checker, &build.target).ok()?;
            forms.into_iter().filter(|form| request.fits(form)).find(|form| {
                let plan = Plan::requested(request, form).ok();
                let plan = plan.and_then(|it| Some(it.only(it.choices().ok()?.first()?)));
                plan.is_some_and(|it| self.outcome(&it, build, &[]) != Outcome::Fails)
            })
        };
        let feature = || {
            let features =
                self.features_against(Outcome::Fails, Outcome::CallsRuntime, &plan, build)?;
            let quoted = listed(features.iter().map(|it| format!("`{it}`")), "and");
            Some(format!(
                "it compiles with {quoted}; add \"{}\" to its `features`",
                features.join(",")
            ))
        };
        let constant = || {
            let mut request =
                ShimRequest { parameters: request.parameters.checked_sub(1)?, ..request.clone() };
            request.constants.push((String::new(), Some(Values::from(1..=1))));
            let with = compiles(&request).filter(|_| request.ir.is_none())?;
            let is_new = |it: &usize| !plan.immediates.iter().any(|known| known.position == *it);
            let position = with.immediates().iter().map(|it| it.param).find(is_new)?;
            Some(format!(
                "its parameter {} must be a constant: make it a const parameter, with a `range`",
                position + 1
            ))
        };
        let instance = || {
            let definition = Table::nearest(form.llvm).lookup(&request.link_name)?;
            let others = likely_instances(definition, &build.target).into_iter().map(|it| it.0);
            let mut others = others.filter(|it| *it != request.link_name).take(MOST_INSTANCES);
            let works = |name: &String| {
                compiles(&ShimRequest { link_name: name.clone(), ..request.clone() }).is_some()
            };
            others.find(works).map(|name| format!("the instance `{name}` compiles"))
        };
        feature().or_else(constant).or_else(instance)
    }

    fn outcome(&self, plan: &Plan, build: &Build, more: &[&str]) -> Outcome {
        let mut build = build.clone();
        build.features.extend(more.iter().map(|it| (*it).to_owned()));
        let llvm = self.live().llvm();
        let shim = build.for_plan(plan, llvm).and_then(|build| self.shim(plan, &build));
        shim.map_or(Outcome::Fails, |it| Outcome::of(&it.arms[0].0))
    }

    /// Few and modest features that give a better outcome than this one. None need beat `enough`.
    fn features_against(
        &self,
        now: Outcome,
        enough: Outcome,
        plan: &Plan,
        build: &Build,
    ) -> Option<Vec<String>> {
        let mut all = Vec::from_iter(Feature::all(build.target.arch()));
        all.sort_by_key(|it| it.implied().count());
        let is_stable = |it: &&Feature| it.is_stable_in(RustcVersion::new(1, u32::MAX));
        let names = |features: Vec<&Feature>| Vec::from_iter(features.iter().map(|it| it.name));
        let (stable, unstable) = all.iter().partition(is_stable);
        let (stable, unstable) = (names(stable), names(unstable));
        let goal = self.outcome(plan, build, &stable).max(enough);
        if goal >= now {
            // Unstable features may exclude each other, so each is tried alone, and only if it matters.
            let is_worth_it =
                now == Outcome::Fails || now == Outcome::CallsRuntime && stable.is_empty();
            let helps = |name: &&str| is_worth_it && self.outcome(plan, build, &[name]) < now;
            return unstable.into_iter().find(helps).map(|name| vec![name.to_owned()]);
        }
        // The shortest start of the list that is enough ends in a feature that is needed.
        let (mut needed, mut rest) = (Vec::new(), &stable[..]);
        loop {
            let lacks = |count: &usize| {
                self.outcome(plan, build, &[&needed, &rest[..*count]].concat()) > goal
            };
            let Some(last) = Vec::from_iter(0..rest.len()).partition_point(lacks).checked_sub(1)
            else {
                return Some(needed.into_iter().map(str::to_owned).collect())
                    .filter(|it: &Vec<_>| !it.is_empty());
            };
            needed.insert(0, rest[last]);
            rest = &rest[..last];
            if self.outcome(plan, build, &needed) <= goal {
                rest = &[];
            }
        }
    }
}

impl Plan {
    /// The same for one choice of immediates.
    fn only(&self, choice: &[i64]) -> Self {
        let mut plan = self.clone();
        for (immediate, &value) in plan.immediates.iter_mut().zip(choice) {
            immediate.values = Some(Values::from(value..=value));
        }
        plan
    }

    fn is_known_to_return(&self) -> bool {
        self.properties.as_ref().is_some_and(|it| it.has(Attribute::WillReturn))
    }
}
