//! The findings in one module of IR.

use std::collections::{HashMap, HashSet};

use intrinsics_core::arch::is_available;
use intrinsics_core::lints::ModuleFact;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Caster, Checker, Finding, Level, Lint, Place, Report, Target, Verdict};
use intrinsics_ir::{LlvmMessage, UnresolvedIrType};

use super::calls::CallJudge;
use super::index::{ModuleIndex, UnreadCode, UsedIntrinsic};
use crate::diagnostic::Content;

/// A module, and what it is judged against.
#[derive(Clone, Copy)]
pub(crate) struct ModuleJudge<'j, 'a> {
    pub(crate) index: &'j ModuleIndex<'a>,
    pub(crate) target: Option<&'j Target>,
    pub(crate) checker: &'j Checker,
    pub(crate) flags: &'j Flags,
    /// Whether rustc's back end has compiled the module.
    pub(crate) is_built: bool,
}

#[derive(Default)]
pub(crate) struct JudgedModule<'a> {
    pub(crate) findings: Vec<ModuleFinding<'a>>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
    /// For each of the index's `intrinsic_calls`, whether it could not be checked.
    pub(crate) are_unchecked: Vec<bool>,
    /// The functions that were seen to compile. Only those in doubt are tried.
    pub(crate) compiled: HashSet<usize>,
}

pub(crate) struct ModuleFinding<'a> {
    /// Each label is at a piece of the module's text.
    pub(crate) content: Content<&'a str>,
    pub(crate) subject: FindingSubject<'a>,
}

/// What a finding in a module is about.
#[derive(Clone, Copy)]
pub(crate) enum FindingSubject<'a> {
    /// The intrinsic with this name, as it is declared.
    Intrinsic(&'a str),
    /// The call at this index of `intrinsic_calls`.
    Call(usize),
    /// The kernel with this name.
    Kernel(&'a str),
    /// The body of the function at this index.
    Body(usize),
    /// The module as a whole.
    Module,
}

impl<'a> ModuleJudge<'_, 'a> {
    /// `complaint` is what LLVM's parser or verifier has against the module.
    pub(crate) fn judge(self, complaint: Option<&LlvmMessage>) -> JudgedModule<'a> {
        let mut judged = JudgedModule::default();
        let reports = self.judge_declarations(&mut judged);
        self.judge_calls(&reports, &mut judged);
        self.judge_kernels(&mut judged);
        for bitcast in &self.index.space_bitcasts {
            judged.add_at(&ModuleFact::AddressSpaceBitcast, bitcast, FindingSubject::Module);
        }
        // LLVM names only its first fault, and a denied finding has most likely reported that.
        let is_explained = judged.findings.iter().any(|it| it.content.level() == Some(Level::Deny));
        if !is_explained && let Some(complaint) = complaint {
            let (part, cause) = locate_complaint(self.index.module.text, complaint);
            judged.add_at(
                &ModuleFact::Rejected { llvm: self.checker.llvm(), reason: cause },
                part,
                FindingSubject::Module,
            );
        }
        for unread in &self.index.unread {
            self.report_unread(unread, &mut judged);
        }
        judged
    }

    /// Gives the report on each intrinsic, by its name.
    fn judge_declarations(self, judged: &mut JudgedModule<'a>) -> HashMap<&'a str, Report> {
        let mut reports = HashMap::new();
        for intrinsic in &self.index.intrinsics {
            let report = self.report(intrinsic);
            for finding in report.findings() {
                let subject = FindingSubject::Intrinsic(intrinsic.name);
                judged.add(finding, intrinsic.name, &intrinsic.params, subject);
            }
            judged.declarations += 1;
            judged.unresolved += usize::from(matches!(report.verdict, Verdict::Unresolved { .. }));
            judged.targets.push(report.target.clone());
            reports.insert(intrinsic.name, report);
        }
        reports
    }

    fn report(self, intrinsic: &UsedIntrinsic<'a>) -> Report {
        let name = intrinsic.name;
        let target = self.target.cloned().unwrap_or_else(|| any_target_for(name));
        let mut report = match self.index.module.signature(&intrinsic.ty) {
            Ok(signature) => self.checker.check_lowered(name, &signature, &target),
            Err(error) => {
                self.checker.check_name(name, &unresolved_reason(intrinsic, error), &target)
            }
        };
        // rustc casts stand-ins before it emits IR, so nothing will cast those that are left here.
        if let Verdict::Bypass(bypass) = &mut report.verdict {
            bypass.caster.take_if(|caster| *caster == Caster::Rustc);
        }
        report
    }

    fn judge_calls(self, reports: &HashMap<&'a str, Report>, judged: &mut JudgedModule<'a>) {
        let Self { index, target, checker, flags, is_built } = self;
        let calls = CallJudge { index, reports, target, checker, flags, is_built }.judge();
        judged.compiled = calls.compiled;
        for (position, findings) in calls.findings.into_iter().enumerate() {
            let call = &index.intrinsic_calls[position];
            judged.are_unchecked.push(findings.iter().any(|it| it.lint == Lint::UncheckedCall));
            for finding in findings {
                judged.add(
                    finding,
                    call.name,
                    &call.argument_texts,
                    FindingSubject::Call(position),
                );
            }
        }
    }

    /// Reports each kernel that has an alias, and each call of a kernel.
    fn judge_kernels(self, judged: &mut JudgedModule<'a>) {
        let (module, kernels) = (&self.index.module, self.index.kernels());
        for alias in &module.globals {
            if let Some(kernel) = alias.aliasee().filter(|name| kernels.contains(name)) {
                let fact = ModuleFact::KernelAlias { alias: alias.name, kernel };
                judged.add_at(&fact, alias.name, FindingSubject::Kernel(kernel));
            }
        }
        for call in self.index.calls.iter().filter(|call| kernels.contains(call.callee)) {
            let caller = module.functions[call.site.function].name;
            let fact = ModuleFact::KernelCall { caller, kernel: call.callee };
            judged.add_at(&fact, call.callee, FindingSubject::Kernel(call.callee));
        }
    }

    fn report_unread(self, unread: &UnreadCode<'a>, judged: &mut JudgedModule<'a>) {
        let UnreadCode { function, syntax } = unread;
        let name = function.map(|index| self.index.module.functions[index].name);
        let first_line = syntax.text.lines().next().unwrap_or(syntax.text);
        let subject = function.map_or(FindingSubject::Module, FindingSubject::Body);
        let fact = ModuleFact::Unread { function: name, reason: &syntax.to_string() };
        judged.add_at(&fact, first_line, subject);
    }
}

impl<'a> JudgedModule<'a> {
    /// Adds a finding on a declaration or a call. Each label goes to its parameter, or to the name.
    fn add(
        &mut self,
        finding: Finding,
        name: &'a str,
        params: &[&'a str],
        subject: FindingSubject<'a>,
    ) {
        let content = Content::new(finding, |place| match place {
            Place::Param(index) => params.get(index).copied().unwrap_or(name),
            _ => name,
        });
        self.findings.push(ModuleFinding { content, subject });
    }

    /// Adds what the lints say of a fact, at this part of the module's text.
    fn add_at(&mut self, fact: &ModuleFact<'_>, part: &'a str, subject: FindingSubject<'a>) {
        for finding in fact.findings() {
            self.findings.push(ModuleFinding { content: Content::at(finding, part), subject });
        }
    }
}

/// A target for a module that names none: one that has the intrinsic, if any does.
fn any_target_for(intrinsic: &str) -> Target {
    let own = Target::all().find(|target| is_available(intrinsic, target.arch()));
    own.or_else(|| Target::all().next()).expect("there are built-in targets")
}

fn unresolved_reason(intrinsic: &UsedIntrinsic<'_>, error: UnresolvedIrType) -> String {
    if let UnresolvedIrType::Param(index) = error
        && let Some(param) = intrinsic.params.get(index)
    {
        return format!("the type in `{param}` is not understood");
    }
    error.to_string()
}

/// The piece of a module that LLVM complains of, and what is wrong with it.
fn locate_complaint<'a, 'c>(text: &'a str, complaint: &'c LlvmMessage) -> (&'a str, &'c str) {
    if let Some((number, cause)) = complaint.parser_error()
        && let Some(line) = text.lines().nth(number.saturating_sub(1))
    {
        return (line.trim(), cause);
    }
    // The verifier prints the values that it is about, which may be spelt as the module has them.
    let (cause, values) = complaint.first_complaint();
    let mut values = values.map(str::trim).filter(|value| !value.is_empty());
    let quoted = values.find_map(|value| text.matches(value).next());
    (quoted.unwrap_or(&text[..0]), cause)
}
