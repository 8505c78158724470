//! What would mend a shim that is slow, or that LLVM can't compile. Each answer is one that was tried.

use std::sync::Arc;

use crate::code::Slow;
use crate::remedy::Remedy;
use crate::request::ShimRequest;
use intrinsics_core::instances;
use intrinsics_core::needs::Feature;

use intrinsics_core::{
    Attribute, Checker, Oracle, Report, RustcVersion, Scalar, Table, Type, Values,
};

use crate::generate::asm::Code;
use crate::generate::fewest::fewest;
use crate::generate::lanes;

use crate::generate::{AssemblyShim, Generator, Plan, ShimBuild};

/// Each instance that fails costs a new worker.
const MOST_INSTANCES: usize = 12;

/// How good a shim is, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Inline,
    Naked,
    CallsRuntime,
    Fails,
}

impl Grade {
    fn of(code: &Code) -> Self {
        match code {
            Code::Inline(_) => Self::Inline,
            Code::Naked { template, .. } if template.callees.is_empty() => Self::Naked,
            Code::Naked { .. } => Self::CallsRuntime,
        }
    }
}

impl Generator {
    /// The features with which a shim would be much faster, if there are any.
    pub(crate) fn slowness(&self, shim: &AssemblyShim, plan: &Plan) -> Option<Slow> {
        if !shim.processor.isa.has_extensions(&shim.processor.target) {
            return None;
        }
        self.slow_route(shim, plan).or_else(|| self.slow_lanes(shim, plan))
    }

    /// The features with which a shim that works lane by lane would have far fewer instructions.
    fn slow_lanes(&self, shim: &AssemblyShim, plan: &Plan) -> Option<Slow> {
        let (code, choices) = shim.arms.first()?;
        let plan = plan.only(&choices[0]);

        if plan.rounds_to_bfloat()
            || !lanes::repeats_for_each(code, &plan, &choices[0], shim.processor.isa.inline()?)
        {
            return None;
        }
        let is_enough = |more: &[&str]| {
            self.with_features(&plan, &shim.build, more)
                .is_some_and(|it| lanes::is_far_shorter(&it.arms[0].0, code))
        };
        let (stable, _) = modest_first(shim.build.target.arch());
        let features = is_enough(&stable).then(|| fewest(&stable, is_enough))?;
        let cause = "its code works on one lane at a time".to_owned();
        Some(Slow { features: features.into_iter().map(str::to_owned).collect(), cause })
    }

    /// The features with which a shim would take a faster route.
    fn slow_route(&self, shim: &AssemblyShim, plan: &Plan) -> Option<Slow> {
        let (code, choices) = shim.arms.iter().max_by_key(|(code, _)| Grade::of(code))?;
        let (Code::Naked { reason, .. }, grade) = (code, Grade::of(code)) else { return None };
        // A loop outweighs the call around it.
        let is_loop = plan.ir.is_some() && !shim.plan.is_known_to_return();
        let enough = if is_loop || plan.rounds_to_bfloat() { Grade::Naked } else { Grade::Inline };
        if grade == enough {
            return None;
        }
        let features =
            self.features_against(grade, enough, &plan.only(&choices[0]), &shim.build)?;
        let cause = match grade {
            Grade::Naked => format!("it is a naked function, because {reason}"),
            _ => reason.clone(),
        };
        Some(Slow { features, cause })
    }

    /// What would mend a plan on which the back end fails: fewer values, a feature, a const parameter or
    /// another instance.
    pub(crate) fn remedy(
        &self,
        request: &ShimRequest,
        plan: &Plan,
        checker: &Checker,
        build: &ShimBuild,
    ) -> Option<Remedy> {
        let plan = plan.with_first_choice()?;
        if self.grade(&plan, build, &[]) != Grade::Fails {
            return Some(Remedy::NarrowValues);
        }
        if let Some(features) =
            self.features_against(Grade::Fails, Grade::CallsRuntime, &plan, build)
        {
            return Some(Remedy::AddFeatures(features));
        }
        if let Some(position) = self.missing_constant(request, &plan, checker, build) {
            return Some(Remedy::MakeConstant(position));
        }
        self.other_instance(request, checker, build).map(Remedy::UseInstance)
    }

    /// The position of a parameter with which, as a const parameter, the plan would compile.
    fn missing_constant(
        &self,
        request: &ShimRequest,
        plan: &Plan,
        checker: &Checker,
        build: &ShimBuild,
    ) -> Option<usize> {
        if request.ir.is_some() {
            return None;
        }
        let mut request =
            ShimRequest { parameters: request.parameters.checked_sub(1)?, ..request.clone() };
        request.constants.push(("N".to_owned(), Some(Values::from(1..=1))));
        let form = self.form_that_compiles(&request, checker, build)?;
        let is_new = |position: &usize| {
            !plan.immediates.iter().any(|known| known.position == Some(*position))
        };
        form.immediates().iter().map(|it| it.param).find(is_new)
    }

    /// The name of another instance of the request's intrinsic that compiles.
    fn other_instance(
        &self,
        request: &ShimRequest,
        checker: &Checker,
        build: &ShimBuild,
    ) -> Option<String> {
        let definition = Table::nearest(checker.llvm()).lookup(&request.link_name)?;
        let names = instances::likely(definition, &build.target).into_iter().map(|it| it.0);
        names.filter(|name| *name != request.link_name).take(MOST_INSTANCES).find(|name| {
            let other = ShimRequest { link_name: name.clone(), ..request.clone() };
            self.form_that_compiles(&other, checker, build).is_some()
        })
    }

    /// The first form of a request that compiles with the first value of each const parameter.
    fn form_that_compiles(
        &self,
        request: &ShimRequest,
        checker: &Checker,
        build: &ShimBuild,
    ) -> Option<Report> {
        for form in request.forms(checker, &build.target).ok()? {
            if request.fits(&form)
                && let Ok(plan) = Plan::requested(request, &form)
                && let Some(plan) = plan.with_first_choice()
                && self.grade(&plan, build, &[]) != Grade::Fails
            {
                return Some(form);
            }
        }
        None
    }

    /// How good the shim of a plan with one choice is, if the build has `more` features.
    fn grade(&self, plan: &Plan, build: &ShimBuild, more: &[&str]) -> Grade {
        self.with_features(plan, build, more).map_or(Grade::Fails, |it| Grade::of(&it.arms[0].0))
    }

    fn with_features(
        &self,
        plan: &Plan,
        build: &ShimBuild,
        more: &[&str],
    ) -> Option<Arc<AssemblyShim>> {
        let mut build = build.clone();
        build.features.extend(more.iter().map(|it| (*it).to_owned()));
        self.shim_without_line(plan, &build.for_plan(plan, self.live().llvm()).ok()?).ok()
    }

    /// Few and modest features with which a plan's grade is better than `now`. It need not beat `enough`.
    fn features_against(
        &self,
        now: Grade,
        enough: Grade,
        plan: &Plan,
        build: &ShimBuild,
    ) -> Option<Vec<String>> {
        let (stable, unstable) = modest_first(build.target.arch());
        let goal = self.grade(plan, build, &stable).max(enough);
        if goal < now {
            let needed = fewest(&stable, |features| self.grade(plan, build, features) <= goal);
            return (!needed.is_empty()).then(|| needed.into_iter().map(str::to_owned).collect());
        }
        // Unstable features may exclude each other, so each is tried alone, and only if it matters.
        let is_worth_it = now == Grade::Fails || now == Grade::CallsRuntime && stable.is_empty();
        if !is_worth_it {
            return None;
        }
        let helpful = unstable.into_iter().find(|name| self.grade(plan, build, &[name]) < now)?;
        Some(vec![helpful.to_owned()])
    }
}

/// An architecture's stable features and its unstable ones. Those that imply fewer others come first.
fn modest_first(arch: &str) -> (Vec<&'static str>, Vec<&'static str>) {
    let mut all = Vec::from_iter(Feature::all(arch));
    all.sort_by_key(|it| it.implied().count());
    let (stable, unstable) =
        all.into_iter().partition(|it| it.is_stable_in(RustcVersion::new(1, u32::MAX)));
    let names = |features: Vec<Feature>| Vec::from_iter(features.iter().map(|it| it.name));
    (names(stable), names(unstable))
}

impl Plan {
    /// x86's instruction that rounds to `bfloat` flushes subnormals, so it is no mere speed-up.
    fn rounds_to_bfloat(&self) -> bool {
        let has_bfloat = |ty: &Type| ty.value().is_some_and(|it| it.element == Scalar::BFloat);
        !self.link_name.starts_with("llvm.x86.")
            && self.signature.result.parts().iter().any(has_bfloat)
    }

    /// The plan with only the first value of each immediate.
    fn with_first_choice(&self) -> Option<Self> {
        Some(self.only(self.choices().ok()?.first()?))
    }

    /// The plan with only one choice of immediates.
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
