//! The findings about calls.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use intrinsics_core::internal::{self as core, Argument, Capabilities, Feature};
use intrinsics_core::{Finding, Lint, Report, Target, Verdict};
use intrinsics_source::{self as source, Call, Callee, Declaration, Function, Inlining, Value};
use rayon::prelude::*;

use super::Outcome;
use super::platforms::{Platform, Platforms};
use crate::toolchain;

/// Each batch works out its functions' capabilities anew.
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
    /// For each function, its calls of declarations.
    wrapped: &'a HashMap<usize, Vec<&'a Call>>,
    /// By target, LLVM and the features that a function adds.
    capabilities: HashMap<(&'a str, u32, Vec<String>), Rc<Capabilities>>,
}

impl<'a> Calls<'a> {
    pub(super) fn check(
        source: &'a source::Crate,
        outcomes: &'a [Vec<Outcome>],
        platforms: &'a Platforms<'a>,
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
            wrapped: &wrapped,
            capabilities: HashMap::new(),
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
                        let moved = (report.target != *platform.target)
                            .then(|| report.clone().on(platform.target));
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
            // Code with no `cfg` is seldom meant for every architecture, nor are its flags.
            let mut doubtful = Vec::from(DEPEND_ON_THE_BUILD);
            // It is compiled with its user's flags, which may choose another length of vector.
            let is_built_elsewhere = self.caller(call).inlining == Inlining::Always;
            doubtful.retain(|&lint| count(lint) < checked.len() || is_built_elsewhere);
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
        toolchain::learn_features(target, features());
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
        // Where its `cfg` allows a feature, the author has seen to it.
        let assumed =
            call.condition.values_of("target_feature").into_iter().filter(|name| {
                call.condition.may_hold(cfg.clone().set("target_feature", Some(name)))
            });
        let own = function
            .features(cfg)
            .map(str::to_owned)
            .chain(assumed)
            .chain(call.tested_features.iter().cloned());
        let caller = self.capabilities(platform, report.llvm, own.collect());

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
                toolchain::learn_features(
                    platform.target,
                    given.iter().flatten().map(String::as_str),
                );
                let needed =
                    || core::needed_features(&report.link_name, platform.target, report.llvm);
                (declaration.name(), given.or_else(needed).unwrap_or_default())
            }
            _ => return self.direct(call, declaration, report, cfg, &caller),
        };
        if !function.should_inline_its_callees() || call.is_guarded {
            return Vec::new();
        }
        let callee = self.capabilities(platform, report.llvm, features);
        Vec::from_iter(core::inline_blocked(name, &report.link_name, &callee, &caller))
    }

    fn direct(
        &self,
        call: &Call,
        declaration: &Declaration,
        report: &Report,
        cfg: &source::Cfg,
        caller: &Capabilities,
    ) -> Vec<Finding> {
        let is_cast = match &report.verdict {
            Verdict::Ok | Verdict::NoncanonicalName { .. } | Verdict::Deprecated(_) => true,
            Verdict::Bypass(bypass) => bypass.caster.is_some(),
            _ => return Vec::new(),
        };
        let is_aligned =
            report.declared.as_ref().is_some_and(|it| it.params.len() == call.arguments.len());
        let immediates =
            report.immediates().into_iter().filter(|_| is_aligned).filter_map(|immediate| {
                let argument = match self.source.value(call, immediate.param, cfg) {
                    Value::RunTime => Argument::RunTime,
                    Value::Known(value) => Argument::Constant(value),
                    Value::Unknown => return None,
                };
                core::bad_immediate(report, immediate.param, argument)
            });
        let is_current = !matches!(report.verdict, Verdict::Deprecated(_));
        let missing = (self.caller(call).has_all_its_features() && is_current)
            .then(|| core::missing_feature(report, caller))
            .flatten();
        let abi = declaration.abi().filter(|_| is_cast && !self.caller(call).has_unknown_attribute);
        immediates
            .chain(missing)
            .chain(abi.and_then(|abi| core::wrong_abi(report, abi, caller)))
            .collect()
    }

    fn capabilities(
        &mut self,
        platform: Platform<'a>,
        llvm: u32,
        features: Vec<String>,
    ) -> Rc<Capabilities> {
        let Platform { target, flags, .. } = platform;
        let make = |(_, _, features): &(_, _, Vec<String>)| {
            Capabilities::new(target, llvm, flags.cpu.as_deref(), &flags.settings())
                .with(features.iter().map(String::as_str))
                .into()
        };
        self.capabilities.entry((target.triple(), llvm, features)).or_insert_with_key(make).clone()
    }
}

fn is_host(target: &Target) -> bool {
    static HOST: LazyLock<Option<Target>> =
        LazyLock::new(|| Target::builtin(&toolchain::active().ok()?.host));
    HOST.as_ref().is_some_and(|host| host.arch() == target.arch())
}

fn declaration_of(call: &Call) -> Option<usize> {
    match call.callee {
        Callee::Declaration(index) => Some(index),
        Callee::Wrapper(_) => None,
    }
}
