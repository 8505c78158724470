//! What is known of a call on each target and LLVM that it is checked for.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use intrinsics_core::arch::build_mode;
use intrinsics_core::needs::{Feature, needed_features};
use intrinsics_core::{self as core, Argument, EnabledFeatures, Report, Target};
use intrinsics_source::{
    self as source, ArgumentValue, CalledItem, Declaration, Inlining, SourceFunction, WrittenCall,
};

use super::outcome::Outcome;
use super::platforms::{Platform, Platforms};

/// A call on one target, for one LLVM.
pub(super) struct Site<'a> {
    pub(super) target: &'a Target,
    pub(super) llvm: u32,
    pub(super) what: Use<'a>,
}

pub(super) enum Use<'a> {
    /// It calls the intrinsic itself.
    Direct {
        report: Box<Cow<'a, Report>>,
        caller: Arc<EnabledFeatures>,
        function: &'a SourceFunction,
        abi: Option<&'a str>,
        instances: Vec<Instance>,
        /// A feature that the build lacks, and without which the call is not compiled.
        awaited: Option<String>,
        /// `None` if all of `caller` is certain.
        assumed: Option<Assumed>,
    },
    /// It calls a wrapper or a shim, which should be inlined.
    Through {
        report: &'a Report,
        caller: Arc<EnabledFeatures>,
        name: &'a str,
        callee: Arc<EnabledFeatures>,
    },
    /// It can't be judged.
    Unknown { name: &'a str, reason: String },
}

/// The features that the source mentions for a call, but that it may be compiled without.
pub(super) struct Assumed {
    pub(super) names: Vec<String>,
    /// The caller's features without them.
    certain: Arc<EnabledFeatures>,
}

/// The arguments for one choice of the caller's const parameters.
pub(super) struct Instance {
    pub(super) parameters: Vec<(String, i128)>,
    arguments: Vec<Argument>,
}

impl Site<'_> {
    /// The link name, if it is known.
    pub(super) fn name(&self) -> &str {
        match &self.what {
            Use::Direct { report, .. } => &report.link_name,
            Use::Through { name, .. } | Use::Unknown { name, .. } => name,
        }
    }

    /// What the checker is asked: one call for each instance, and as many again without the
    /// assumed features.
    pub(super) fn calls(&self) -> Vec<(&Report, core::Call<'_>)> {
        match &self.what {
            Use::Direct { report, caller, function, abi, instances, assumed, .. } => {
                let callers = [caller].into_iter().chain(assumed.as_ref().map(|it| &it.certain));
                let pairs = callers.flat_map(|caller| instances.iter().map(move |it| (caller, it)));
                let calls = pairs.map(|(caller, instance)| {
                    let call = core::Call::new(&instance.arguments)
                        .caller(caller)
                        .always_inlined(function.inlining == Inlining::Always)
                        .with_unknown_features(function.has_unknown_attribute);
                    (&***report, abi.map_or(call, |abi| call.abi(abi)))
                });
                calls.collect()
            }
            Use::Through { report, caller, name, callee } => {
                vec![(report, core::Call::default().caller(caller).through(name, callee))]
            }
            Use::Unknown { .. } => Vec::new(),
        }
    }
}

/// A target, an LLVM and the features that a function adds.
type Build<'a> = (&'a str, u32, Vec<String>);

pub(super) struct Sites<'a> {
    source: &'a source::CrateSource,
    outcomes: &'a [Vec<Outcome>],
    platforms: &'a Platforms<'a>,
    /// For each function, its calls of declarations.
    wrapped: HashMap<usize, Vec<&'a WrittenCall>>,
    enabled: RwLock<HashMap<Build<'a>, Arc<EnabledFeatures>>>,
}

impl<'a> Sites<'a> {
    pub(super) fn new(
        source: &'a source::CrateSource,
        outcomes: &'a [Vec<Outcome>],
        platforms: &'a Platforms<'a>,
    ) -> Self {
        let mut wrapped = HashMap::<_, Vec<_>>::new();
        for call in source.calls().iter().filter(|call| declaration_of(call).is_some()) {
            wrapped.entry(call.caller).or_default().push(call);
        }
        Self { source, outcomes, platforms, wrapped, enabled: RwLock::default() }
    }

    /// `doubt` says why it may not be a call that is compiled.
    pub(super) fn of(&self, call: &'a WrittenCall, doubt: Option<&str>) -> Vec<Site<'a>> {
        let inner = match call.callee {
            CalledItem::Declaration(_) => vec![call],
            CalledItem::Wrapper(function) => self.wrapped[&function].clone(),
        };
        let (mut sites, platforms) = (Vec::<Site<'a>>::new(), self.platforms);
        for (inner, declared) in inner.into_iter().filter_map(|it| Some((it, declaration_of(it)?)))
        {
            let declaration = &self.source.declarations()[declared];
            for outcome in self.outcomes[declared].iter().filter(|it| !it.is_inner) {
                for platform in outcome.targets.iter().filter_map(|it| platforms.get(it)) {
                    let (target, llvm) = (platform.target, outcome.llvm);
                    let is_new = declaration_of(call).is_some()
                        || !sites.iter().any(|it| (it.target, it.llvm) == (target, llvm));
                    if is_new
                        && inner.condition.may_hold(platform.cfg)
                        && self.is_compiled(call, platform)
                    {
                        let what = self.on(call, doubt, declaration, outcome, platform);
                        sites.extend(what.map(|what| Site { target, llvm, what }));
                    }
                }
            }
        }
        sites
    }

    /// A function with a feature that an architecture lacks does not compile there.
    fn is_compiled(&self, call: &WrittenCall, Platform { target, cfg, .. }: Platform<'_>) -> bool {
        if !call.condition.may_hold(cfg) {
            return false;
        }
        let features = || self.caller(call).features(cfg);
        self.platforms.session.learn_features(target, features());
        self.platforms.are_explicit()
            || features().all(|name| Feature::named(target.arch(), name).is_some())
    }

    fn caller(&self, call: &WrittenCall) -> &'a SourceFunction {
        &self.source.functions()[call.caller]
    }

    /// `None` if there is nothing to check.
    fn on(
        &self,
        call: &'a WrittenCall,
        doubt: Option<&str>,
        declaration: &'a Declaration,
        outcome: &'a Outcome,
        platform: Platform<'a>,
    ) -> Option<Use<'a>> {
        let (function, Platform { target, cfg, .. }) = (self.caller(call), platform);
        let is_direct = declaration_of(call).is_some() && !outcome.has_shim(declaration);
        let report = match (&outcome.report, doubt) {
            (Ok(report), None) => report,
            (report, doubt) => {
                let name = report.as_ref().map_or(declaration.name(), |it| &it.link_name);
                let reason = doubt.unwrap_or("its link name is not known").to_owned();
                return is_direct.then_some(Use::Unknown { name, reason });
            }
        };
        if !is_direct && (!function.should_inline_its_callees() || call.is_guarded) {
            return None;
        }
        let mut tested = tested_features(call, cfg);
        // Code that is compiled in its user's build is checked in the mode that it is for, just as it
        // is checked on the architecture that it is for.
        let is_any_build = function.inlining == Inlining::Always && !self.platforms.are_explicit();
        let mode = build_mode(&report.link_name).filter(|_| is_any_build);
        let own = function.features(cfg).chain(mode).map(str::to_owned).chain(tested.clone());
        let caller = self.enabled(platform, outcome.llvm, own.collect());
        let (name, features) = match call.callee {
            _ if is_direct => {
                let mut report = Cow::Borrowed(report);
                if report.target != *target {
                    report.to_mut().target = target.clone();
                }
                let instances = self.instances(call, cfg);
                let named = function.features(cfg).chain(tested.iter().map(String::as_str));
                let assumed = self.assumed(call, named, mode, platform, outcome.llvm);
                tested.retain(|name| !self.enabled(platform, outcome.llvm, Vec::new()).has(name));
                return Some(Use::Direct {
                    report: Box::new(report),
                    caller,
                    function,
                    abi: declaration.abi(),
                    instances,
                    awaited: tested.pop(),
                    assumed,
                });
            }
            CalledItem::Wrapper(index) => {
                let wrapper = &self.source.functions()[index];
                (wrapper.name.text(), wrapper.features(cfg).map(str::to_owned).collect())
            }
            CalledItem::Declaration(_) => {
                let given = declaration
                    .options(&outcome.variant.link_name)
                    .map(|it| it.features.clone())
                    .filter(|it| !it.is_empty());
                let names = given.iter().flatten().map(String::as_str);
                self.platforms.session.learn_features(target, names);
                let needed = || needed_features(&report.link_name, target, report.llvm);
                (declaration.name(), given.or_else(needed).unwrap_or_default())
            }
        };
        Some(Use::Through {
            report,
            caller,
            name,
            callee: self.enabled(platform, outcome.llvm, features),
        })
    }

    /// Those of the `named` features that the call may lack, if there are any.
    fn assumed<'n>(
        &self,
        call: &WrittenCall,
        named: impl Iterator<Item = &'n str>,
        mode: Option<&'n str>,
        platform: Platform<'a>,
        llvm: u32,
    ) -> Option<Assumed> {
        let (certain, mut names): (Vec<_>, Vec<_>) =
            named.partition(|name| self.source.is_feature_certain(call, name, platform.cfg));
        if names.is_empty() {
            return None;
        }
        let certain = certain.into_iter().chain(mode).map(str::to_owned).collect();
        let certain = self.enabled(platform, llvm, certain);
        names.retain(|name| !certain.has(name));
        names.sort_unstable();
        names.dedup();
        let names = Vec::from_iter(names.into_iter().map(str::to_owned));
        (!names.is_empty()).then_some(Assumed { names, certain })
    }

    fn instances(&self, call: &WrittenCall, cfg: &source::Cfg) -> Vec<Instance> {
        let argument = |(index, value): (usize, &ArgumentValue)| match *value {
            ArgumentValue::RunTime => Argument::RunTime,
            _ if self.source.is_overflow_checked(call, index, cfg) => Argument::OverflowChecked,
            ArgumentValue::Known(value) => Argument::Constant(value),
            ArgumentValue::Unknown => Argument::Unknown,
        };
        let instance = |it: source::CallInstance| Instance {
            arguments: it.arguments.iter().enumerate().map(argument).collect(),
            parameters: it.parameters,
        };
        self.source.instances(call, cfg).into_iter().map(instance).collect()
    }

    fn enabled(
        &self,
        platform: Platform<'a>,
        llvm: u32,
        features: Vec<String>,
    ) -> Arc<EnabledFeatures> {
        let Platform { target, flags, .. } = platform;
        let key = (target.triple(), llvm, features);
        if let Some(known) = self.enabled.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(known);
        }
        let made = Arc::new(match &key.2[..] {
            [] => EnabledFeatures::new(target, llvm, flags.cpu.as_deref(), &flags.settings()),
            added => {
                self.enabled(platform, llvm, Vec::new()).with(added.iter().map(String::as_str))
            }
        });
        self.enabled.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(&made));
        made
    }
}

/// The features that a `cfg` around the call, or a `cfg!` in its function, asks about.
fn tested_features(call: &WrittenCall, cfg: &source::Cfg) -> Vec<String> {
    // A call under `cfg(target_feature = "..")` is compiled only with that feature.
    let allows =
        |name: &String| call.condition.may_hold(cfg.clone().set("target_feature", Some(name)));
    let assumed = call.condition.values_of("target_feature").into_iter().filter(allows);
    assumed.chain(call.tested_features.iter().cloned()).collect()
}

fn declaration_of(call: &WrittenCall) -> Option<usize> {
    match call.callee {
        CalledItem::Declaration(index) => Some(index),
        CalledItem::Wrapper(_) => None,
    }
}
