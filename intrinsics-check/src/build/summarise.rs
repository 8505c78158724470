//! Boiling one module of a build down to its summary.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_gpu;
use intrinsics_core::lints::BuildFact;
use intrinsics_core::prose::Visible;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, EnabledFeatures, Level, Lint, Target};
use intrinsics_ir::{IrInstruction, IrType, NodeRef, Opcode, unescape};

use super::artifact::Artifact;
use super::left_calls;
use super::summary::{BuildFinding, ModuleSummary};
use super::trace::{SourceTrace, SourceTracer};
use crate::diagnostic::Content;
use crate::ir::{
    FeatureAttributes, FindingSubject, FunctionOutcome, ModuleFinding, ModuleIndex, ModuleJudge,
    compile_functions, emits_code,
};

pub(super) fn module(artifact: &Artifact, checker: &Checker) -> Result<ModuleSummary> {
    let path = &artifact.module;
    let bytes = fs::read(path).with_context(|| {
        format!("can't read {}; remove the folder `intrinsics` that holds it", path.visible())
    })?;
    Ok(summary_of(&String::from_utf8_lossy(&bytes), &artifact.target, checker))
}

fn summary_of(text: &str, target: &Target, checker: &Checker) -> ModuleSummary {
    let index = &ModuleIndex::read(text);
    let flags = &Flags::default();
    let judged = ModuleJudge { index, target: Some(target), checker, flags }.judge(None);
    let mut summary = ModuleSummary {
        functions: index.module.functions.iter().filter(|it| it.is_definition()).count(),
        is_unoptimised: index.module.has_unoptimised_unit(),
        declarations: judged.declarations,
        unresolved: judged.unresolved,
        unchecked_calls: index.unread.len(),
        ..ModuleSummary::default()
    };
    for (call, &is_unchecked) in index.intrinsic_calls.iter().zip(&judged.are_unchecked) {
        if is_unchecked {
            summary.unchecked_calls += 1;
        } else if emits_code(call.name) {
            summary.checked_calls += 1;
        }
    }
    let tracer = &SourceTracer::new(index);
    if !summary.is_unoptimised {
        summary.left_calls = left_calls::find(tracer, target, checker.llvm());
    }
    let mut summariser = Summariser { index, tracer, summary, at_fault: HashSet::new() };
    for finding in judged.findings {
        summariser.add_finding(finding, &judged.compiled);
    }
    if !is_gpu(target.arch()) {
        summariser.add_failing_functions(target, checker);
    }
    summariser.add_reached_intrinsics();
    summariser.add_reached_assembly();
    summariser.summary
}

struct Summariser<'s, 'a> {
    index: &'s ModuleIndex<'a>,
    tracer: &'s SourceTracer<'s, 'a>,
    summary: ModuleSummary,
    /// The functions of which a finding already says that they can't be compiled.
    at_fault: HashSet<usize>,
}

impl<'a> Summariser<'_, 'a> {
    /// `compiled` has the functions that were seen to compile.
    fn add_finding(&mut self, found: ModuleFinding<'a>, compiled: &HashSet<usize>) {
        let ModuleFinding { mut content, subject } = found;
        let code = self.code_of(subject);
        // Nothing uses the declaration, so LLVM passes over it.
        if code.is_none() && matches!(subject, FindingSubject::Intrinsic(_)) {
            return;
        }
        let function = code.map(|(function, _)| function);
        let is_compiled = function.is_some_and(|function| compiled.contains(&function));
        let fails_the_build = content.lint().is_some_and(stops_the_compiler) && !is_compiled;
        if fails_the_build {
            self.at_fault.extend(function);
        }
        let trace = match code {
            Some((function, location)) => self.tracer.trace(function, location),
            None => SourceTrace::default(),
        };
        // What compiles in the standard library is nothing that its user could mend.
        let is_always_shown =
            matches!(content.lint(), Some(Lint::UncheckedCall | Lint::MiscompiledCall));
        if trace.is_standard && !fails_the_build && !is_always_shown {
            return;
        }
        let symbol = match subject {
            FindingSubject::Intrinsic(name) | FindingSubject::Kernel(name) => Some(name),
            FindingSubject::Call(position) => Some(self.index.intrinsic_calls[position].name),
            FindingSubject::Body(_) | FindingSubject::Module => None,
        };
        content.cause.link_name = symbol.map(str::to_owned);
        self.add_traced(content, fails_the_build, &trace);
    }

    /// The function in which a finding stands, and the `!dbg` of its instruction if it has one.
    fn code_of(&self, subject: FindingSubject<'a>) -> Option<(usize, Option<NodeRef<'a>>)> {
        match subject {
            FindingSubject::Call(position) => {
                let site = self.index.intrinsic_calls[position].site;
                Some((site.function, site.location))
            }
            // A declaration has no place in the debug information, so its first call stands for it.
            FindingSubject::Intrinsic(name) | FindingSubject::Kernel(name) => {
                if let Some(site) = self.tracer.calls_of(name).first() {
                    return Some((site.function, site.location));
                }
                let mut functions = self.index.module.functions.iter();
                Some((functions.position(|it| it.is_definition() && it.name == name)?, None))
            }
            FindingSubject::Body(function) => Some((function, None)),
            FindingSubject::Module => None,
        }
    }

    /// Compiles each function that has vectors and may lack registers for them, since a back end
    /// can then die on plain arithmetic.
    fn add_failing_functions(&mut self, target: &Target, checker: &Checker) {
        let module = &self.index.module;
        let defaults = EnabledFeatures::new(target, checker.llvm(), None, &[]);
        let (functions, locations): (Vec<_>, Vec<_>) =
            self.functions_at_risk(&defaults).into_iter().unzip();
        let outcomes = compile_functions(module, &functions, checker, &defaults);
        for (function, location) in functions.into_iter().zip(locations) {
            let trace = self.tracer.trace(function, location);
            let symbol = module.functions[function].name;
            let name = trace.frames.first().map_or(symbol, |frame| frame.function.name());
            let (fact, fails_the_build) = match outcomes.get(&function) {
                Some(FunctionOutcome::Compiles) => continue,
                Some(FunctionOutcome::Fails { reason }) => {
                    (BuildFact::FailedVectorCode { function: name, reason: reason.as_str() }, true)
                }
                None => {
                    self.summary.unchecked_calls += 1;
                    (BuildFact::UntriedVectorCode { function: name }, false)
                }
            };
            for finding in fact.findings() {
                self.add_traced(Content::at(finding, ()), fails_the_build, &trace);
            }
        }
    }

    /// Each function that may lack vector registers, with the `!dbg` of its first use of a vector.
    fn functions_at_risk(&self, defaults: &EnabledFeatures) -> Vec<(usize, Option<NodeRef<'a>>)> {
        let module = &self.index.module;
        let target_lacks_registers = !defaults.has_usual_registers();
        let mut at_risk = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            let mut settings = FeatureAttributes::of(module, function).settings();
            let may_lack_registers =
                target_lacks_registers || settings.any(|it| it.starts_with('-'));
            if may_lack_registers
                && !self.at_fault.contains(&index)
                && let Some(first) = function.body().instructions().find(|it| uses_vectors(it))
            {
                at_risk.push((index, first.debug_node()));
            }
        }
        at_risk
    }

    /// Adds a finding at the source that its code was traced to.
    fn add_traced<P>(&mut self, content: Content<P>, fails_the_build: bool, trace: &SourceTrace) {
        let mut content = content.gathered_at(trace.frames.clone());
        if let Some(name) = &trace.through {
            content.notes.push(format!("it is reached through `{name}`"));
        }
        self.summary.findings.push(BuildFinding { content, fails_the_build });
    }

    fn add_reached_intrinsics(&mut self) {
        let mut seen = HashSet::new();
        for call in self.index.intrinsic_calls.iter().filter(|call| emits_code(call.name)) {
            if seen.insert((call.name, call.site.function, call.site.location)) {
                let innermost = self.tracer.trace_site(call.site).frames.into_iter().next();
                let file = innermost.map(|frame| frame.function.file);
                self.summary.intrinsics.insert((call.name.to_owned(), file));
            }
        }
    }

    fn add_reached_assembly(&mut self) {
        for &(site, template) in &self.index.assembly {
            let text = unescape(template);
            // `black_box` is assembly with no instruction.
            if let Some(first) = text.lines().map(str::trim).find(|line| !line.is_empty()) {
                let innermost = self.tracer.trace_site(site).frames.into_iter().next();
                self.summary.assembly.insert((first.to_owned(), innermost));
            }
        }
    }
}

/// Whether code with this lint's finding makes LLVM fail.
fn stops_the_compiler(lint: Lint) -> bool {
    match lint {
        Lint::MissingFeature => true,
        Lint::MiscompiledCall => false,
        other => other.level() == Level::Deny,
    }
}

/// Whether an instruction has a vector in it, and does more than set memory aside.
fn uses_vectors(instruction: &IrInstruction<'_>) -> bool {
    let mut has_vector = instruction.operands.own_type().is_some_and(IrType::has_vector);
    instruction.operands.for_each(&mut |ty, _| has_vector |= ty.is_some_and(IrType::has_vector));
    has_vector && instruction.opcode != Opcode::Alloca
}

#[cfg(test)]
mod tests {
    use intrinsics_core::{RustcVersion, Table};

    use super::*;

    #[test]
    fn a_function_with_unknown_syntax_is_counted_and_placed_at_its_name() {
        let text = r#"
            define void @_Zhidden() !dbg !1 {
              novelty call void @llvm.trap(), !dbg !2
              ret void
            }
            !0 = !DIFile(filename: "lib.rs", directory: "")
            !1 = distinct !DISubprogram(name: "hidden", file: !0, line: 7)
            !2 = !DILocation(line: 9, column: 5, scope: !1)"#;
        let checker = Checker::new(Table::nearest(22), RustcVersion::new(1, 95));
        let summary = summary_of(text, &Target::of_arch("x86_64").next().unwrap(), &checker);
        assert_eq!((summary.checked_calls, summary.unchecked_calls), (0, 1));
        let [BuildFinding { content, fails_the_build }] = &summary.findings[..] else {
            panic!("not one finding")
        };
        assert_eq!(
            (content.lint(), content.labels[0].place[0].line),
            (Some(Lint::UncheckedCall), 7)
        );
        assert!(!fails_the_build);
    }
}
