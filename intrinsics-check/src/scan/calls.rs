//! The findings about calls.

use std::collections::HashMap;
use std::rc::Rc;

use intrinsics_core::internal::{Feature, needed_features};
use intrinsics_core::{
    self as core, Argument, Checker, EnabledFeatures, Finding, Lint, Report, Target,
};
use intrinsics_source::{self as source, Call, Callee, Declaration, Function, Inlining, Value};
use rayon::prelude::*;

use super::outcome::Outcome;
use super::platforms::{Platform, Platforms};

/// Each batch works out its functions' features anew.
const CALLS_FOR_A_THREAD: usize = 1000;

const DEPEND_ON_THE_BUILD: [Lint; 3] = [Lint::WrongAbi, Lint::MissingFeature, Lint::InlineBlocked];

/// A finding about the call at an index, on one target.
pub(crate) struct CallFinding {
    pub(crate) call: usize,
    pub(crate) finding: Finding,
    pub(crate) target: Target,
    pub(crate) llvm: u32,
}

pub(super) struct Calls<'a> {
    source: &'a source::Crate,
    outcomes: &'a [Vec<Outcome>],
    platforms: &'a Platforms<'a>,
    checkers: &'a [&'a Checker],
    /// For each function, its calls of declarations.
    wrapped: &'a HashMap<usize, Vec<&'a Call>>,
    /// By target, LLVM and the features that a function adds.
    enabled: HashMap<(&'a str, u32, Vec<String>), Rc<EnabledFeatures>>,
}

impl<'a> Calls<'a> {
    pub(super) fn check(
        source: &'a source::Crate,
        outcomes: &'a [Vec<Outcome>],
        platforms: &'a Platforms<'a>,
        checkers: &'a [&'a Checker],
    ) -> Vec<CallFinding> {
        let mut wrapped = HashMap::<_, Vec<_>>::new();
        for call in
            source.calls().iter().filter(|call| matches!(call.callee, Callee::Declaration(_)))
        {
            wrapped.entry(call.caller).or_default().push(call);
        }
        let start = || Calls {
            source,
            outcomes,
            platforms,
            checkers,
            wrapped: &wrapped,
            enabled: HashMap::new(),
        };
        let calls = source.calls().par_iter().enumerate().with_min_len(CALLS_FOR_A_THREAD);
        calls
            .map_init(start, |calls, (index, call)| calls.one(index, call))
            .flatten_iter()
            .collect()
    }

    fn one(&mut self, index: usize, call: &'a Call) -> Vec<CallFinding> {
        let inner = match call.callee {
            Callee::Declaration(_) => vec![call],
            Callee::Wrapper(function) => self.wrapped[&function].clone(),
        };
        let (mut findings, mut checked) = (Vec::new(), Vec::new());
        for (inner, declared) in inner.into_iter().filter_map(|it| Some((it, declaration_of(it)?)))
        {
            for outcome in &self.outcomes[declared] {
                let Ok(report) = &outcome.report else { continue };
                for platform in
                    outcome.targets.iter().filter_map(|target| self.platforms.get(target))
                {
                    let key = (platform.target, outcome.llvm);
                    let is_new =
                        matches!(call.callee, Callee::Declaration(_)) || !checked.contains(&key);
                    if is_new
                        && inner.condition.may_hold(platform.cfg)
                        && self.is_compiled(call, platform)
                    {
                        checked.push(key);
                        let moved = (report.target != *platform.target).then(|| {
                            let mut report = report.clone();
                            report.target = platform.target.clone();
                            report
                        });
                        let found = self.on(
                            call,
                            &self.source.declarations()[declared],
                            outcome,
                            moved.as_ref().unwrap_or(report),
                            platform,
                        );
                        let place = |finding| CallFinding {
                            call: index,
                            finding,
                            target: platform.target.clone(),
                            llvm: outcome.llvm,
                        };
                        findings.extend(found.into_iter().map(place));
                    }
                }
            }
        }
        if !self.platforms.are_explicit() {
            let count = |lint| findings.iter().filter(|it| it.finding.lint == lint).count();
            // Code without a `cfg` is seldom meant for every architecture. So a finding that depends
            // on the build is kept only if every target has it, or if it is on the host.
            let mut doubtful = Vec::from(DEPEND_ON_THE_BUILD);
            // An `#[inline(always)]` function is compiled with its user's flags, which are unknown.
            let is_built_elsewhere = self.caller(call).inlining == Inlining::Always;
            doubtful.retain(|&lint| count(lint) < checked.len() || is_built_elsewhere);
            let is_host = |target: &Target| {
                self.platforms.session.host().is_some_and(|it| it.arch() == target.arch())
            };
            findings.retain(|it| !doubtful.contains(&it.finding.lint) || is_host(&it.target));
        }
        findings
    }

    /// A function with a feature that an architecture lacks does not compile there.
    fn is_compiled(&self, call: &Call, Platform { target, cfg, .. }: Platform<'_>) -> bool {
        if !call.condition.may_hold(cfg) {
            return false;
        }
        let features = || self.caller(call).features(cfg);
        self.platforms.session.learn_features(target, features());
        self.platforms.are_explicit()
            || features().all(|name| Feature::named(target.arch(), name).is_some())
    }

    fn caller(&self, call: &Call) -> &'a Function {
        &self.source.functions()[call.caller]
    }

    fn on(
        &mut self,
        call: &Call,
        declaration: &Declaration,
        outcome: &Outcome,
        report: &Report,
        platform: Platform<'a>,
    ) -> Vec<Finding> {
        let (function, cfg) = (self.caller(call), platform.cfg);
        // A call under `cfg(target_feature = "..")` is compiled only with that feature.
        let assumed =
            call.condition.values_of("target_feature").into_iter().filter(|name| {
                call.condition.may_hold(cfg.clone().set("target_feature", Some(name)))
            });
        let own = function
            .features(cfg)
            .map(str::to_owned)
            .chain(assumed)
            .chain(call.tested_features.iter().cloned());
        let caller = self.enabled(platform, report.llvm, own.collect());
        let Some(checker) = self.checkers.iter().find(|it| it.llvm() == report.llvm) else {
            return Vec::new();
        };

        let (name, features) = match call.callee {
            Callee::Wrapper(index) => {
                let wrapper = &self.source.functions()[index];
                (wrapper.name.text(), wrapper.features(cfg).map(str::to_owned).collect())
            }
            _ if outcome.has_shim(declaration) => {
                let given = declaration
                    .attribute()
                    .map(|it| it.features.clone())
                    .filter(|it| !it.is_empty());
                self.platforms
                    .session
                    .learn_features(platform.target, given.iter().flatten().map(String::as_str));
                let needed = || needed_features(&report.link_name, platform.target, report.llvm);
                (declaration.name(), given.or_else(needed).unwrap_or_default())
            }
            _ => {
                let arguments = self.arguments(call, report, cfg);
                let mut direct = core::Call::new(&arguments)
                    .always_inlined(function.inlining == Inlining::Always);
                // An attribute macro may enable any feature.
                if !function.has_unknown_attribute {
                    direct = direct.caller(&caller);
                }
                return checker
                    .check_call(report, &declaration.abi().map_or(direct, |abi| direct.abi(abi)));
            }
        };
        if !function.should_inline_its_callees() || call.is_guarded {
            return Vec::new();
        }
        let callee = self.enabled(platform, report.llvm, features);
        checker.check_call(report, &core::Call::default().caller(&caller).through(name, &callee))
    }

    /// Only immediates are evaluated, since a constant may take a dependency's source to be read.
    fn arguments(&self, call: &Call, report: &Report, cfg: &source::Cfg) -> Vec<Argument> {
        let mut arguments = vec![Argument::Unknown; call.arguments.len()];
        for index in
            report.immediates().iter().map(|it| it.param).filter(|it| *it < call.arguments.len())
        {
            arguments[index] = match self.source.value(call, index, cfg) {
                Value::RunTime => Argument::RunTime,
                Value::Known(value) => Argument::Constant(value),
                Value::Unknown => Argument::Unknown,
            };
        }
        arguments
    }

    fn enabled(
        &mut self,
        platform: Platform<'a>,
        llvm: u32,
        features: Vec<String>,
    ) -> Rc<EnabledFeatures> {
        let Platform { target, flags, .. } = platform;
        let make = |(_, _, features): &(_, _, Vec<String>)| {
            EnabledFeatures::new(target, llvm, flags.cpu.as_deref(), &flags.settings())
                .with(features.iter().map(String::as_str))
                .into()
        };
        self.enabled.entry((target.triple(), llvm, features)).or_insert_with_key(make).clone()
    }
}

fn declaration_of(call: &Call) -> Option<usize> {
    match call.callee {
        Callee::Declaration(index) => Some(index),
        Callee::Wrapper(_) => None,
    }
}
