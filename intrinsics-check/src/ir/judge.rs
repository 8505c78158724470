//! The findings in one module of IR.

use std::collections::{HashMap, HashSet};

use intrinsics_core::arch::is_available;
use intrinsics_core::lints::{
    address_space_bitcast, aliased_kernel, called_kernel, rejected_module,
};
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Finding, Level, Lint, Place, Report, Target, Verdict};

use super::calls::Calls;
use super::text::{Function, Module};

#[derive(Default)]
pub(crate) struct Judged<'a> {
    pub(crate) findings: Vec<Found<'a>>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
    /// For each call of an intrinsic, by its place in the module.
    pub(crate) are_unchecked: Vec<(usize, bool)>,
    /// The definitions that were seen to compile. Only those in doubt are tried.
    pub(crate) compiled: HashSet<usize>,
}

pub(crate) struct Found<'a> {
    pub(crate) finding: Finding,
    /// A piece of the module's text for each of its labels.
    pub(crate) parts: Vec<&'a str>,
    pub(crate) subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// The function of this name.
    Function(&'a str),
    /// The call at this place in the module.
    Call(usize),
    Text,
}

/// `complaint` is what LLVM's parser or verifier has to say.
pub(crate) fn judge<'a>(
    module: &'a Module<'a>,
    target: Option<&'a Target>,
    checker: &'a Checker,
    flags: &'a Flags,
    complaint: &str,
) -> Judged<'a> {
    let mut run = Run { module, target, checker, flags, judged: Judged::default() };
    run.intrinsics();
    run.kernels();
    run.validity(complaint);
    run.judged
}

struct Run<'a> {
    module: &'a Module<'a>,
    target: Option<&'a Target>,
    checker: &'a Checker,
    flags: &'a Flags,
    judged: Judged<'a>,
}

impl<'a> Run<'a> {
    fn intrinsics(&mut self) {
        let Self { module, target, checker, flags, .. } = *self;
        let mut reports = HashMap::new();
        // IR may call an intrinsic without declaring it.
        for function in module.declarations.iter().chain(module.calls.iter().map(|(_, call)| call))
        {
            if function.name.starts_with("llvm.") && !reports.contains_key(function.name) {
                let (report, subject) = (self.judge(function), Subject::Function(function.name));
                report.findings().into_iter().for_each(|it| self.add(it, function, subject));
                reports.insert(function.name, report);
            }
        }
        self.judged.declarations = reports.len();
        self.judged.unresolved =
            reports.values().filter(|it| matches!(it.verdict, Verdict::Unresolved { .. })).count();
        self.judged.targets = reports.values().map(|report| report.target.clone()).collect();
        let (calls, compiled) = Calls { module, target, checker, flags }.check(&reports);
        self.judged.compiled = compiled;
        for (index, findings) in calls {
            let is_unchecked = findings.iter().any(|it| it.lint == Lint::UncheckedCall);
            self.judged.are_unchecked.push((index, is_unchecked));
            findings
                .into_iter()
                .for_each(|it| self.add(it, &module.calls[index].1, Subject::Call(index)));
        }
    }

    fn judge(&self, function: &Function<'_>) -> Report {
        let own = || Target::all().find(|target| is_available(function.name, target.arch()));
        let target = self.target.cloned().or_else(own).or_else(|| Target::all().next());
        let target = target.expect("there are built-in targets");
        let mut report = match self.module.signature(function) {
            Ok(signature) => self.checker.check_lowered(function.name, &signature, &target),
            Err(reason) => self.checker.check_name(function.name, &reason, &target),
        };
        // rustc casts stand-ins before it emits IR, so nothing will cast those that are left here.
        if let Verdict::Bypass(bypass) = &mut report.verdict {
            bypass.caster.take_if(|caster| *caster == intrinsics_core::Caster::Rustc);
        }
        report
    }

    fn kernels(&mut self) {
        let module = self.module;
        for (alias, kernel) in
            module.aliases.iter().filter(|(_, aliasee)| module.is_kernel(aliasee))
        {
            self.add_at(aliased_kernel(alias, kernel), alias, Subject::Function(kernel));
        }
        for (caller, call) in module.calls.iter().filter(|(_, call)| module.is_kernel(call.name)) {
            self.add_at(
                called_kernel(module.definitions[*caller].name, call.name),
                call.name,
                Subject::Function(call.name),
            );
        }
    }

    fn validity(&mut self, complaint: &str) {
        for bitcast in &self.module.space_bitcasts {
            self.add_at(address_space_bitcast(), bitcast, Subject::Text);
        }
        // LLVM names only its first fault, and a denied finding has most likely reported that.
        let is_explained = |it: &Found<'_>| it.finding.lint.level() == Level::Deny;
        let Some(first) =
            complaint.lines().next().filter(|_| !self.judged.findings.iter().any(is_explained))
        else {
            return;
        };
        let located = first.split_once("input:").and_then(|(_, rest)| {
            let line = rest.split(':').next()?.parse::<usize>().ok()?;
            Some((
                self.module.text.lines().nth(line.checked_sub(1)?)?.trim(),
                rest.split_once("error: ")?.1,
            ))
        });
        let quoted = || {
            complaint
                .lines()
                .skip(1)
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .find_map(|it| self.module.text.matches(it).next())
        };
        let (at, cause) =
            located.unwrap_or_else(|| (quoted().unwrap_or(&self.module.text[..0]), first));
        self.add_at(rejected_module(self.checker.llvm(), cause), at, Subject::Text);
    }

    fn add(&mut self, finding: Finding, function: &Function<'a>, subject: Subject<'a>) {
        let part = |(place, _): &(Place, String)| match place {
            Place::Param(index) => function.params.get(*index).copied().unwrap_or(function.name),
            _ => function.name,
        };
        let parts = finding.labels.iter().map(part).collect();
        self.judged.findings.push(Found { finding, parts, subject });
    }

    fn add_at(&mut self, finding: Finding, text: &'a str, subject: Subject<'a>) {
        self.judged.findings.push(Found { finding, parts: vec![text], subject });
    }
}
