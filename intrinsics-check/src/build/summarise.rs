//! Boiling one module of a build down to its summary.

use std::collections::{HashMap, HashSet};
use std::fs;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_gpu;
use intrinsics_core::prose::Visible;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Level, Lint, Target};
use intrinsics_ir::{NodeRef, unescape};

use super::artifact::{Artifact, ModuleFile, ModuleRole};
use super::function_reader::FunctionReader;
use super::inlined::InlinedFinder;
use super::kept::{KeptFunctions, exported, named};
use super::summariser::Summariser;
use super::summary::{ModuleSummary, Symbol};
use super::trace::{SourceTrace, SourceTracer};
use crate::ir::{
    FeatureAttributes, FindingSubject, ModuleFinding, ModuleIndex, ModuleJudge, emits_code,
};

pub(super) fn module(
    artifact: &Artifact,
    file: &ModuleFile,
    checker: &Checker,
) -> Result<ModuleSummary> {
    let bytes =
        fs::read(&file.path).with_context(|| format!("can't read `{}`", file.path.visible()))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(summary_of(&text, file.role, artifact.is_selected, &artifact.target, checker))
}

fn summary_of(
    text: &str,
    role: ModuleRole,
    is_selected: bool,
    target: &Target,
    checker: &Checker,
) -> ModuleSummary {
    let index = &ModuleIndex::read(text);
    let (flags, is_built) = (&Flags::default(), role == ModuleRole::Compiled);
    let judged = ModuleJudge { index, target: Some(target), checker, flags, is_built }.judge(None);
    let module = &index.module;
    let summary = ModuleSummary {
        is_unoptimised: module.has_unoptimised_unit(),
        declarations: index.intrinsics.iter().map(|it| it.name.to_owned()).collect(),
        unresolved: judged.unresolved,
        global_assembly: module
            .assembly
            .iter()
            .flat_map(|it| &it.value)
            .map(|it| unescape(it))
            .collect(),
        ..ModuleSummary::default()
    };
    let tracer = &SourceTracer::new(index);
    let mut summariser = Summariser {
        index,
        tracer,
        target,
        checker,
        role,
        summary,
        positions: HashMap::new(),
        at_fault: HashSet::new(),
    };
    summariser.add_functions(is_selected);
    summariser.count_calls(&judged.are_unchecked);
    for finding in judged.findings {
        summariser.add_finding(finding, &judged.compiled);
    }
    if !is_built && !is_gpu(target.arch()) {
        summariser.add_failing_functions();
    }
    summariser.add_reached_intrinsics();
    summariser.add_reached_assembly();
    summariser.summary
}

impl<'a> Summariser<'_, 'a> {
    fn add_functions(&mut self, is_selected: bool) {
        let module = &self.index.module;
        let mut reader =
            FunctionReader::new(self.tracer, self.target, self.checker.llvm(), is_selected);
        let mut finder = InlinedFinder::default();
        let mut kept = KeptFunctions::of(module);
        for (index, function) in
            module.functions.iter().enumerate().filter(|(_, it)| it.is_definition())
        {
            let body = function.body();
            kept.add_addresses_in(&body);
            let mut read = reader.read(index, &body);
            if is_selected || !read.left_calls.is_empty() {
                read.inlined_calls = finder.calls_in(module, &body);
            }
            self.positions.insert(index, self.summary.functions.len());
            self.summary.functions.push(read);
        }
        self.summary.inlined = finder.functions;
        self.summary.addresses = kept.addresses(module);
        self.summary.named = named(module);
        self.summary.exported = exported(module);
        for (FeatureAttributes { cpu, features }, _) in reader.feature_sets {
            self.summary.feature_sets.push((cpu.map(str::to_owned), features.map(str::to_owned)));
        }
        for alias in &module.globals {
            self.summary
                .aliases
                .extend(alias.aliasee().map(|own| (Symbol::of(alias.name), Symbol::of(own))));
        }
    }

    /// `are_unchecked` has an entry for each call of an intrinsic.
    fn count_calls(&mut self, are_unchecked: &[bool]) {
        for (call, &is_unchecked) in self.index.intrinsic_calls.iter().zip(are_unchecked) {
            if is_unchecked {
                self.function(call.site.function).unchecked_calls += 1;
            } else if emits_code(call.name) {
                self.function(call.site.function).checked_calls += 1;
            }
        }
        for unread in &self.index.unread {
            match unread.function {
                Some(function) => self.function(function).unchecked_calls += 1,
                None => self.summary.has_unread_part = true,
            }
        }
    }

    /// `compiled` has the functions that were seen to compile.
    fn add_finding(&mut self, found: ModuleFinding<'a>, compiled: &HashSet<usize>) {
        let ModuleFinding { mut content, subject } = found;
        let code = self.code_of(subject);
        // Nothing uses the declaration, so LLVM passes over it.
        if code.is_none() && matches!(subject, FindingSubject::Intrinsic(_)) {
            return;
        }
        let function = code.map(|(function, _)| function);
        let is_compiled =
            self.role == ModuleRole::Compiled || function.is_some_and(|it| compiled.contains(&it));
        let fails = content.lint().is_some_and(stops_the_compiler) && !is_compiled;
        if fails {
            self.at_fault.extend(function);
        }
        let trace = match code {
            Some((function, location)) => self.tracer.trace(function, location),
            None => SourceTrace::default(),
        };
        // What compiles in the standard library is nothing that its user could mend.
        let is_always_shown =
            matches!(content.lint(), Some(Lint::UncheckedCall | Lint::MiscompiledCall));
        if trace.is_standard && !fails && !is_always_shown {
            return;
        }
        let symbol = match subject {
            FindingSubject::Intrinsic(name) | FindingSubject::Kernel(name) => Some(name),
            FindingSubject::Call(position) => Some(self.index.intrinsic_calls[position].name),
            FindingSubject::Body(_) | FindingSubject::Module => None,
        };
        content.cause.link_name = symbol.map(str::to_owned);
        self.add_traced(content, function, fails, &trace);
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

    fn add_reached_intrinsics(&mut self) {
        let mut seen = HashSet::new();
        for call in self.index.intrinsic_calls.iter().filter(|call| emits_code(call.name)) {
            if seen.insert((call.name, call.site.function, call.site.location)) {
                let innermost = self.tracer.trace_site(call.site).frames.into_iter().next();
                let file = innermost.map(|frame| frame.function.file);
                self.function(call.site.function).intrinsics.insert((call.name.to_owned(), file));
            }
        }
    }

    fn add_reached_assembly(&mut self) {
        for &(site, template) in &self.index.assembly {
            let text = unescape(template);
            let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
            // `black_box` is assembly with no instruction.
            if !lines.is_empty() {
                let innermost = self.tracer.trace_site(site).frames.into_iter().next();
                self.function(site.function).assembly.insert((lines.join("\n"), innermost));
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

#[cfg(test)]
mod tests {
    use intrinsics_core::{RustcVersion, Table};

    use super::*;
    use crate::build::summary::BuildFinding;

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
        let target = Target::of_arch("x86_64").next().unwrap();
        let summary = summary_of(text, ModuleRole::Compiled, true, &target, &checker);
        assert_eq!(
            (summary.functions[0].checked_calls, summary.functions[0].unchecked_calls),
            (0, 1)
        );
        let [BuildFinding { content, fails_the_build, .. }] = &summary.findings[..] else {
            panic!("not one finding")
        };
        assert_eq!(
            (content.lint(), content.labels[0].place[0].line),
            (Some(Lint::UncheckedCall), 7)
        );
        assert!(!fails_the_build);
    }
}
