//! What is known of a call on each target and LLVM that it is checked for.
//!
//! A call is judged only on what is certain, and is otherwise unchecked:
//!
//! - An argument is a constant if it is a literal, a const, a const parameter, a constant expression,
//!   or an immutable local that is bound to one. A local that may be borrowed or captured is not known.
//!   Nor are `if`, `&&` and `||` outside `const { }`, since a debug build doesn't fold them.
//! - A const parameter is tried with the values that its function's compile-time assertions allow. A
//!   run-time `assert!` is no bound.
//! - A caller's features are the target's, the processor's, those of the flags, its own, those that a
//!   `cfg` or a `compile_error!` insists on, and all that these imply. A function with
//!   `#[inline(always)]`, or under an unknown attribute, may be given more.
//! - Build scripts, procedural macros and their libraries are checked for the host. Once a target is
//!   named, cargo gives them none of its flags.
//! - `if cfg!(..)` counts as `#[cfg(..)]`. A call in a branch that another constant may rule out is
//!   unchecked.
//! - Calls of shims are not counted, because the attribute compiles them itself.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use intrinsics_core::arch::build_mode;
use intrinsics_core::needs::{Feature, needed_features};
use intrinsics_core::{Argument, Call, EnabledFeatures, Report, Target};
use intrinsics_source::{
    ArgumentValue, CalledItem, Cfg, CrateSource, Declaration, Inlining, SourceFunction, WrittenCall,
};

use super::callees::Callees;
use super::feature_sets::FeatureSets;
use super::outcome::Outcome;
use super::platforms::{Platform, Platforms};
use crate::project::Crate;

/// A call on one target, for one LLVM.
pub(super) struct TargetedCall<'a> {
    pub(super) target: &'a Target,
    pub(super) llvm: u32,
    pub(super) kind: CallKind<'a>,
}

pub(super) enum CallKind<'a> {
    Direct(Box<DirectCall<'a>>),
    Indirect(IndirectCall<'a>),
    /// A call of an intrinsic that can't be judged.
    Doubtful {
        name: &'a str,
        reason: String,
    },
}

/// A call of the intrinsic itself.
pub(super) struct DirectCall<'a> {
    pub(super) report: Cow<'a, Report>,
    /// The arguments for each choice of the caller's const parameters.
    pub(super) argument_lists: Vec<ArgumentList>,
    /// A feature that the build lacks, and without which the call is not compiled.
    pub(super) gating_feature: Option<String>,
    /// `None` if the caller is certain to have all of `caller_features`.
    pub(super) assumed: Option<AssumedFeatures>,
    caller: &'a SourceFunction,
    caller_features: Arc<EnabledFeatures>,
    abi: Option<&'a str>,
}

/// A call of a wrapper or a shim, which should be inlined.
pub(super) struct IndirectCall<'a> {
    report: &'a Report,
    caller_features: Arc<EnabledFeatures>,
    callee: &'a str,
    callee_features: Arc<EnabledFeatures>,
}

/// The features that the source mentions for a call, but that it may be compiled without.
pub(super) struct AssumedFeatures {
    pub(super) names: Vec<String>,
    /// The caller's features without them.
    certain: Arc<EnabledFeatures>,
}

/// The arguments for one choice of the caller's const parameters.
pub(super) struct ArgumentList {
    /// The name and value of each const parameter.
    pub(super) parameters: Vec<(String, i128)>,
    arguments: Vec<Argument>,
}

impl TargetedCall<'_> {
    /// The name of what is called: the link name of a direct call if it is known, and else the Rust name.
    pub(super) fn name(&self) -> &str {
        match &self.kind {
            CallKind::Direct(direct) => &direct.report.link_name,
            CallKind::Indirect(indirect) => indirect.callee,
            CallKind::Doubtful { name, .. } => name,
        }
    }

    /// What the checker is asked. A direct call has a question for each list of arguments. If it has
    /// assumed features, the same questions follow again with only the certain features.
    pub(super) fn questions(&self) -> Vec<(&Report, Call<'_>)> {
        match &self.kind {
            CallKind::Direct(direct) => {
                let mut questions = direct.questions(&direct.caller_features);
                if let Some(assumed) = &direct.assumed {
                    questions.extend(direct.questions(&assumed.certain));
                }
                questions
            }
            CallKind::Indirect(IndirectCall {
                report,
                caller_features,
                callee,
                callee_features,
            }) => {
                let call = Call::default().caller(caller_features).through(callee, callee_features);
                vec![(report, call)]
            }
            CallKind::Doubtful { .. } => Vec::new(),
        }
    }
}

impl DirectCall<'_> {
    /// A question for each list of arguments, from a caller with these features.
    fn questions<'q>(&'q self, features: &'q EnabledFeatures) -> Vec<(&'q Report, Call<'q>)> {
        let mut questions = Vec::new();
        for list in &self.argument_lists {
            let mut call = Call::new(&list.arguments)
                .caller(features)
                .always_inlined(self.caller.inlining == Inlining::Always)
                .with_unknown_features(self.caller.has_unknown_attribute);
            if let Some(abi) = self.abi {
                call = call.abi(abi);
            }
            questions.push((&*self.report, call));
        }
        questions
    }
}

/// Works out what the written calls of one crate are on its targets.
pub(super) struct CallSites<'a> {
    source: &'a CrateSource,
    callees: &'a Callees,
    krate: &'a Crate,
    platforms: &'a Platforms<'a>,
    /// For the index of each function, its calls of declarations.
    wrapped: HashMap<usize, Vec<&'a WrittenCall>>,
    feature_sets: FeatureSets<'a>,
}

/// A written call, with the declaration that it leads to, on one platform.
#[derive(Clone, Copy)]
struct CallContext<'a> {
    call: &'a WrittenCall,
    declaration: &'a Declaration,
    outcome: &'a Outcome,
    platform: Platform<'a>,
}

impl<'a> CallSites<'a> {
    pub(super) fn new(
        source: &'a CrateSource,
        callees: &'a Callees,
        platforms: &'a Platforms<'a>,
        krate: &'a Crate,
    ) -> Self {
        let mut wrapped = HashMap::<_, Vec<_>>::new();
        for call in source.calls().iter().filter(|call| calls_a_declaration(call)) {
            wrapped.entry(call.caller).or_default().push(call);
        }
        Self { source, callees, krate, platforms, wrapped, feature_sets: FeatureSets::default() }
    }

    /// The call on each target that compiles it. If the reader is not sure that this is a call of the declaration,
    /// `doubt` says why.
    pub(super) fn of(&self, call: &'a WrittenCall, doubt: Option<&str>) -> Vec<TargetedCall<'a>> {
        // The calls of declarations that it leads to: itself, or those in the wrapper.
        let inner_calls = match call.callee {
            CalledItem::Wrapper(function) => &self.wrapped[&function],
            _ => std::slice::from_ref(&call),
        };
        let mut sites = Vec::<TargetedCall<'a>>::new();
        for inner in inner_calls {
            let Some((declaration, outcomes)) = self.callees.get(self.source, inner.callee) else {
                continue;
            };
            for outcome in outcomes.iter().filter(|outcome| !outcome.is_call_in_ir) {
                for platform in outcome.targets.iter().filter_map(|it| self.platforms.get(it)) {
                    let (target, llvm) = (platform.target, outcome.llvm);
                    // A call of a wrapper is judged once, however many intrinsics the wrapper calls.
                    let is_already_listed = !calls_a_declaration(call)
                        && sites.iter().any(|site| site.target == target && site.llvm == llvm);
                    if !is_already_listed
                        && inner.condition.may_hold(platform.cfg)
                        && self.is_compiled(call, platform)
                        && let Some(kind) =
                            self.kind(CallContext { call, declaration, outcome, platform }, doubt)
                    {
                        sites.push(TargetedCall { target, llvm, kind });
                    }
                }
            }
        }
        sites
    }

    pub(super) fn caller(&self, call: &WrittenCall) -> &'a SourceFunction {
        &self.source.functions()[call.caller]
    }

    /// Whether a platform compiles the call. Unless the user named the target, a caller with a feature
    /// that the architecture lacks is taken to be meant for another.
    fn is_compiled(&self, call: &WrittenCall, Platform { target, cfg, .. }: Platform<'_>) -> bool {
        if !call.condition.may_hold(cfg) {
            return false;
        }
        let features = || self.caller(call).features(cfg);
        // `Feature::named` must know the features that only a newer rustc has.
        self.platforms.session.learn_features(target, features());
        self.platforms.are_explicit()
            || features().all(|name| Feature::named(target.arch(), name).is_some())
    }

    /// `None` if there is nothing to check.
    fn kind(&self, context: CallContext<'a>, doubt: Option<&str>) -> Option<CallKind<'a>> {
        let CallContext { call, declaration, outcome, .. } = context;
        if calls_a_declaration(call) && !outcome.has_shim(declaration) {
            return Some(match (&outcome.report, doubt) {
                (Ok(report), None) => CallKind::Direct(Box::new(self.direct(context, report))),
                (report, doubt) => CallKind::Doubtful {
                    name: report.as_ref().map_or(declaration.name(), |report| &report.link_name),
                    reason: doubt.unwrap_or("its link name is not known").to_owned(),
                },
            });
        }
        // Only inlining is left to check. A call after a test of the processor is meant to stay a call.
        if doubt.is_some() || call.is_guarded || !self.caller(call).should_inline_its_callees() {
            return None;
        }
        Some(CallKind::Indirect(self.indirect(context, outcome.report.as_ref().ok()?)))
    }

    fn direct(&self, context: CallContext<'a>, report: &'a Report) -> DirectCall<'a> {
        let CallContext { call, declaration, outcome, platform } = context;
        let tested = tested_features(call, platform.cfg);
        let caller_features = self.caller_features(context, report, &tested);
        let assumed = self.assumed_features(context, report, &tested);
        let build_lacks =
            |name: &String| !self.feature_sets.of_build(platform, outcome.llvm).has(name);
        let gating_feature = tested.into_iter().rfind(build_lacks);
        // An outcome has one report for all its targets.
        let mut report = Cow::Borrowed(report);
        if report.target != *platform.target {
            report.to_mut().target = platform.target.clone();
        }
        DirectCall {
            report,
            argument_lists: self.argument_lists(call, platform),
            gating_feature,
            assumed,
            caller: self.caller(call),
            caller_features,
            abi: declaration.abi(),
        }
    }

    fn indirect(&self, context: CallContext<'a>, report: &'a Report) -> IndirectCall<'a> {
        let CallContext { call, declaration, outcome, platform } = context;
        let caller_features =
            self.caller_features(context, report, &tested_features(call, platform.cfg));
        let (callee, features) = match call.callee {
            CalledItem::Wrapper(index) => {
                let wrapper = &self.source.functions()[index];
                (wrapper.name.text(), wrapper.features(platform.cfg).map(str::to_owned).collect())
            }
            _ => (declaration.name(), self.shim_features(context, report)),
        };
        let callee_features = self.feature_sets.with(platform, outcome.llvm, features);
        IndirectCall { report, caller_features, callee, callee_features }
    }

    /// The features that the attribute gives a shim, or else those that its intrinsic needs.
    fn shim_features(&self, context: CallContext<'a>, report: &Report) -> Vec<String> {
        let target = context.platform.target;
        match context.declaration.options(&context.outcome.variant.link_name) {
            // The function tests for them itself.
            Some(options) if options.detects => Vec::new(),
            Some(options) if !options.features.is_empty() => {
                let names = options.features.iter().map(String::as_str);
                self.platforms.session.learn_features(target, names);
                options.features.clone()
            }
            _ => needed_features(&report.link_name, target, report.llvm).unwrap_or_default(),
        }
    }

    /// The build's features, with the caller's own and those that are `tested` around the call.
    fn caller_features(
        &self,
        context: CallContext<'a>,
        report: &Report,
        tested: &[String],
    ) -> Arc<EnabledFeatures> {
        let CallContext { call, outcome, platform, .. } = context;
        let mut added = Vec::from_iter(self.caller(call).features(platform.cfg).map(str::to_owned));
        added.extend(self.intended_mode(call, report));
        added.extend_from_slice(tested);
        self.feature_sets.with(platform, outcome.llvm, added)
    }

    /// The feature that puts the processor in the mode that the intrinsic needs, as on Hexagon.
    /// A caller that is always inlined is compiled in its user's build, which is taken to have that mode.
    fn intended_mode(&self, call: &WrittenCall, report: &Report) -> Option<String> {
        if self.caller(call).inlining != Inlining::Always || self.platforms.are_explicit() {
            return None;
        }
        build_mode(&report.link_name).map(str::to_owned)
    }

    /// The caller's and the `tested` features that the call may lack, such as one from a
    /// `cfg_attr`. `None` if all are certain.
    fn assumed_features(
        &self,
        context: CallContext<'a>,
        report: &Report,
        tested: &[String],
    ) -> Option<AssumedFeatures> {
        let CallContext { call, outcome, platform, .. } = context;
        let own = self.caller(call).features(platform.cfg).map(str::to_owned);
        let (mut certain, mut names): (Vec<_>, Vec<_>) = own
            .chain(tested.iter().cloned())
            .partition(|name| self.source.is_feature_certain(call, name, platform.cfg));
        if names.is_empty() {
            return None;
        }
        certain.extend(self.intended_mode(call, report));
        let certain = self.feature_sets.with(platform, outcome.llvm, certain);
        names.retain(|name| !certain.has(name));
        names.sort_unstable();
        names.dedup();
        if names.is_empty() { None } else { Some(AssumedFeatures { names, certain }) }
    }

    fn argument_lists(&self, call: &WrittenCall, platform: Platform<'_>) -> Vec<ArgumentList> {
        let cfg = platform.cfg;
        let is_checked = || self.keeps_overflow_checks(call, platform);
        let argument = |(index, value): (usize, &ArgumentValue)| match *value {
            ArgumentValue::RunTime => Argument::RunTime,
            _ if self.source.is_overflow_checked(call, index, cfg) && is_checked() => {
                Argument::OverflowChecked
            }
            ArgumentValue::Known(value) => Argument::Constant(value),
            ArgumentValue::Unknown => Argument::Unknown,
        };
        let mut lists = Vec::new();
        for instance in self.source.instances(call, cfg) {
            let arguments = instance.arguments.iter().enumerate().map(argument).collect();
            lists.push(ArgumentList { parameters: instance.parameters, arguments });
        }
        lists
    }

    /// Whether some profile compiles the call with overflow checks, and doesn't optimise them away.
    fn keeps_overflow_checks(&self, call: &WrittenCall, platform: Platform<'_>) -> bool {
        self.krate.profiles().iter().any(|profile| {
            let mut cfg = platform.cfg.clone();
            if profile.debug_assertions {
                cfg.set("debug_assertions", None);
            } else {
                cfg.close("debug_assertions");
            }
            platform.flags.overflow_checks.unwrap_or(profile.overflow_checks)
                && !profile.is_optimised()
                && call.condition.may_hold(&cfg)
        })
    }
}

/// The features that a `cfg` around the call, or a `cfg!` in its function, asks about.
fn tested_features(call: &WrittenCall, cfg: &Cfg) -> Vec<String> {
    // A feature that the `cfg` only forbids, with `not(..)`, doesn't count.
    let allows =
        |name: &String| call.condition.may_hold(cfg.clone().set("target_feature", Some(name)));
    let by_cfg = call.condition.values_of("target_feature").into_iter().filter(allows);
    by_cfg.chain(call.tested_features.iter().cloned()).collect()
}

fn calls_a_declaration(call: &WrittenCall) -> bool {
    !matches!(call.callee, CalledItem::Wrapper(_))
}
