//! The calls of intrinsics in a module.
//!
//! A trial sees a call apart from the code that makes its arguments. Here that code is at hand, so
//! the function itself has the last word on a call whose trial fails or can't be run.

use std::collections::{BTreeSet, HashMap, HashSet};

use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Argument, Call, Checker, EnabledFeatures, Finding, Report, Target, Verdict};

use super::functions::Functions;
use super::text::{Function, Module};

/// These only tell the optimiser or a debugger something, and reach no back end.
const NO_CODE: [&str; 4] =
    ["llvm.assume", "llvm.dbg.", "llvm.experimental.noalias.", "llvm.lifetime."];

pub(super) struct Calls<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) target: Option<&'a Target>,
    pub(super) checker: &'a Checker,
    pub(super) flags: &'a Flags,
}

/// What a function says of its own features.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Attributes<'a> {
    cpu: Option<&'a str>,
    features: Option<&'a str>,
    is_always_inlined: bool,
}

/// All that a call's findings depend on. A large module has few that differ.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind<'a> {
    name: &'a str,
    caller: Attributes<'a>,
    arguments: Vec<Argument>,
    has_element_type: bool,
    is_compiled: bool,
}

impl<'a> Calls<'a> {
    /// The findings of each call of an intrinsic, with its index among the module's calls, and
    /// the definitions that were seen to compile.
    pub(super) fn check(
        &self,
        reports: &HashMap<&str, Report>,
    ) -> (Vec<(usize, Vec<Finding>)>, HashSet<usize>) {
        let module = self.module;
        let callers =
            Vec::from_iter(module.definitions.iter().map(|it| Attributes::of(module, it)));
        let own = module
            .calls
            .iter()
            .enumerate()
            .filter(|(_, (_, call))| reports.contains_key(call.name));
        let (indices, mut kinds): (Vec<_>, Vec<_>) =
            own.map(|(index, (caller, call))| (index, kind(call, callers[*caller]))).unzip();
        let mut findings = self.judge(&kinds, reports);

        let holder = |at: usize| module.calls[indices[at]].0;
        let faulty = HashSet::<_>::from_iter(
            reports.iter().filter(|it| it.1.verdict != Verdict::Ok).map(|it| *it.0),
        );
        let is_doubted = |at: &usize| !findings[*at].is_empty() || faulty.contains(kinds[*at].name);
        let doubted =
            Vec::from_iter(BTreeSet::from_iter((0..kinds.len()).filter(is_doubted).map(holder)));
        let mut compiled = HashSet::new();
        if let Some(defaults) = self.features(Attributes::default()).filter(|_| !doubted.is_empty())
        {
            let outcomes =
                Functions { module, checker: self.checker, defaults: &defaults }.compile(&doubted);
            compiled.extend(outcomes.into_iter().filter(|it| it.1.is_ok()).map(|it| it.0));
        }
        if !compiled.is_empty() {
            kinds
                .iter_mut()
                .enumerate()
                .for_each(|(at, it)| it.is_compiled |= compiled.contains(&holder(at)));
            findings = self.judge(&kinds, reports);
        }
        (indices.into_iter().zip(findings).collect(), compiled)
    }

    fn judge(&self, kinds: &[Kind<'a>], reports: &HashMap<&str, Report>) -> Vec<Vec<Finding>> {
        let (mut positions, mut distinct, mut callers) =
            (HashMap::new(), Vec::new(), HashMap::new());
        for kind in kinds {
            positions.entry(kind).or_insert_with(|| {
                callers.entry(kind.caller).or_insert_with(|| self.features(kind.caller));
                distinct.push(kind);
                distinct.len() - 1
            });
        }
        let calls = distinct.iter().map(|kind| {
            let Attributes { cpu, features, is_always_inlined } = kind.caller;
            // `llc` may be told of a processor for a function that names nothing.
            let is_open = cpu.or(features).or(self.flags.cpu.as_deref()).is_none();
            let call = Call::new(&kind.arguments)
                .always_inlined(is_always_inlined)
                .with_unknown_features(is_open);
            let call = match &callers[&kind.caller] {
                Some(caller) if kind.is_compiled => call.caller(caller).compiled(),
                Some(caller) if kind.has_element_type => {
                    call.caller(caller).untried("its function was not seen to compile")
                }
                Some(caller) => call.caller(caller),
                None => call.untried("the module names no target"),
            };
            (&reports[kind.name], call)
        });
        let findings = self.checker.check_calls(&Vec::from_iter(calls));
        kinds.iter().map(|kind| findings[positions[kind]].clone()).collect()
    }

    fn features(&self, attributes: Attributes<'_>) -> Option<EnabledFeatures> {
        Some(attributes.features(self.target?, self.checker.llvm(), self.flags))
    }
}

impl<'a> Attributes<'a> {
    fn of(module: &Module<'a>, function: &Function<'a>) -> Self {
        Self {
            cpu: module.attribute(function, "target-cpu"),
            features: module.attribute(function, "target-features"),
            is_always_inlined: module.has_attribute(function, "alwaysinline"),
        }
    }

    /// `given` wins over the attributes.
    fn features(self, target: &Target, llvm: u32, given: &Flags) -> EnabledFeatures {
        let mut flags = Flags { cpu: self.cpu.map(str::to_owned), ..Flags::default() };
        flags.add_features(self.features.unwrap_or_default().split(','));
        flags.extend(given);
        EnabledFeatures::new(target, llvm, flags.cpu.as_deref(), &flags.settings())
    }
}

/// What a function is compiled with, by its attributes.
pub(crate) fn features_of<'a>(
    module: &Module<'a>,
    function: &Function<'a>,
    target: &Target,
    llvm: u32,
) -> EnabledFeatures {
    Attributes::of(module, function).features(target, llvm, &Flags::default())
}

/// Whether an intrinsic reaches the back end.
pub(crate) fn emits_code(name: &str) -> bool {
    !NO_CODE.iter().any(|it| name.starts_with(it))
}

fn kind<'a>(call: &Function<'a>, caller: Attributes<'a>) -> Kind<'a> {
    Kind {
        name: call.name,
        caller,
        arguments: call.params.iter().map(|it| argument(it)).collect(),
        has_element_type: call.params.iter().any(|it| it.contains("elementtype(")),
        is_compiled: !emits_code(call.name),
    }
}

fn argument(text: &str) -> Argument {
    match text.rsplit(' ').next().unwrap_or_default() {
        value if value.starts_with('%') => Argument::RunTime,
        "true" => Argument::Constant(1),
        "false" => Argument::Constant(0),
        value => value.parse().map_or(Argument::Unknown, Argument::Constant),
    }
}
