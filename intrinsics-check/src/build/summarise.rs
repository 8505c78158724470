//! Reading one module of a build.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_gpu;
use intrinsics_core::lints::unsupported_function;
use intrinsics_core::prose::Visible;
use intrinsics_core::toolchain::Flags;
use intrinsics_core::{Checker, Level, Lint};

use super::artifact::Artifact;
use super::left_calls;
use super::places::{Place, Places};
use super::summary::{Fault, Summary, Words};
use crate::ir::{self, Found, Functions, Module, Subject};

pub(super) fn module(artifact: &Artifact, checker: &Checker) -> Result<Summary> {
    let path = &artifact.module;
    let bytes = fs::read(path).with_context(|| {
        format!("can't read {}; remove the folder `intrinsics` that holds it", path.visible())
    })?;
    let (text, flags) = (String::from_utf8_lossy(&bytes), Flags::default());
    let module = Module::read(&text);
    let judged = ir::judge(&module, Some(&artifact.target), checker, &flags, "");
    let unchecked_calls = judged.are_unchecked.iter().filter(|it| it.1).count();
    let counted =
        judged.are_unchecked.iter().filter(|it| ir::emits_code(module.calls[it.0].1.name));
    let summary = Summary {
        functions: module.definitions.len(),
        is_unoptimised: module.metadata_runs.iter().any(|it| it.contains("isOptimized: false")),
        declarations: judged.declarations,
        unresolved: judged.unresolved,
        checked_calls: counted.filter(|it| !it.1).count(),
        unchecked_calls,
        ..Summary::default()
    };
    let mut reader =
        Reader { artifact, checker, module: &module, places: Places::new(&module), summary };
    let at_fault = reader.add_findings(judged.findings, &judged.compiled);
    reader.add_failing_functions(&at_fault);
    if !reader.summary.is_unoptimised {
        reader.summary.left_calls =
            left_calls::find(&reader.places, &artifact.target, checker.llvm());
    }
    reader.add_reach();
    Ok(reader.summary)
}

struct Reader<'a> {
    artifact: &'a Artifact,
    checker: &'a Checker,
    module: &'a Module<'a>,
    places: Places<'a>,
    summary: Summary,
}

impl Reader<'_> {
    /// Gives the definitions that a finding says can't be compiled.
    fn add_findings(
        &mut self,
        findings: Vec<Found<'_>>,
        compiled: &HashSet<usize>,
    ) -> HashSet<usize> {
        let (module, mut at_fault) = (self.module, HashSet::new());
        for Found { finding, subject, .. } in findings {
            let (name, call) = match subject {
                Subject::Call(index) => (module.calls[index].1.name, Some(index)),
                // A declaration has no place in the debug information, so its first call stands for it.
                Subject::Function(name) => (name, self.places.calls_of(name).first().copied()),
                Subject::Text => ("", None),
            };
            let holder = call.map(|it| module.calls[it].0);
            let holder =
                holder.or_else(|| module.definitions.iter().position(|it| it.name == name));
            let place = match (call, holder) {
                (Some(call), _) => self.places.of_call(call),
                (None, Some(definition)) => self.places.of(definition, None),
                // Nothing uses the declaration, so LLVM passes over it.
                _ if name.starts_with("llvm.") => continue,
                _ => Place::default(),
            };
            let is_fatal =
                finding.lint.level() == Level::Deny || finding.lint == Lint::MissingFeature;
            let is_fatal = is_fatal && finding.lint != Lint::MiscompiledCall;
            let fails_the_build = is_fatal && holder.is_none_or(|it| !compiled.contains(&it));
            at_fault.extend(holder.filter(|_| fails_the_build));
            // What compiles in the standard library is nothing that its user could mend.
            if fails_the_build
                || !place.is_standard
                || matches!(finding.lint, Lint::UncheckedCall | Lint::MiscompiledCall)
            {
                self.add(finding.into(), name, fails_the_build, place);
            }
        }
        at_fault
    }

    /// Without vector registers, a back end may die on plain arithmetic.
    fn add_failing_functions(&mut self, at_fault: &HashSet<usize>) {
        let (Self { module, checker, .. }, target) = (&*self, &self.artifact.target);
        if is_gpu(target.arch()) {
            return;
        }
        let defaults = intrinsics_core::EnabledFeatures::new(target, checker.llvm(), None, &[]);
        let features =
            |index: usize| module.attribute(&module.definitions[index], "target-features");
        let is_unusual = !defaults.has_usual_registers();
        let is_at_risk = |index: &usize| {
            let lacks_registers = is_unusual
                || features(*index).is_some_and(|it| it.starts_with('-') || it.contains(",-"));
            lacks_registers
                && !at_fault.contains(index)
                && first_vector(module.body(*index)).is_some()
        };
        let at_risk = Vec::from_iter((0..module.definitions.len()).filter(is_at_risk));
        if at_risk.is_empty() {
            return;
        }
        let (module, outcomes) =
            (self.module, Functions { module, checker, defaults: &defaults }.compile(&at_risk));
        for index in at_risk {
            let place = self.places.of(index, first_vector(module.body(index)));
            let name = place
                .frames
                .first()
                .map_or(module.definitions[index].name, |it| it.function.name());
            match outcomes.get(&index) {
                Some(Ok(())) => {}
                Some(Err(reason)) => {
                    self.add(unsupported_function(name, reason).into(), "", true, place)
                }
                None => {
                    let reason =
                        "it has vectors on a target without registers for them, and got no trial";
                    self.summary.unchecked_calls += 1;
                    self.add(
                        intrinsics_core::lints::unchecked_call(name, reason).into(),
                        "",
                        false,
                        place,
                    );
                }
            }
        }
    }

    fn add(&mut self, mut words: Words, intrinsic: &str, fails_the_build: bool, place: Place) {
        words.notes.extend(place.through.map(|name| format!("it is reached through `{name}`")));
        let (intrinsic, frames) = (intrinsic.to_owned(), place.frames);
        self.summary.faults.push(Fault { words, intrinsic, fails_the_build, frames });
    }

    fn add_reach(&mut self) {
        let (module, mut seen) = (self.module, HashSet::new());
        for (index, (caller, call)) in module.calls.iter().enumerate() {
            let is_wanted = call.name.starts_with("llvm.") && ir::emits_code(call.name);
            if is_wanted && seen.insert((call.name, *caller, self.places.debug.location(call.name)))
            {
                let file =
                    self.places.of_call(index).frames.into_iter().next().map(|it| it.function.file);
                self.summary.intrinsics.insert((call.name.to_owned(), file));
            }
        }
        for (caller, template) in &module.assembly {
            let text = ir::unescaped(template);
            // `black_box` is assembly with no instruction.
            if let Some(first) = text.lines().map(str::trim).find(|it| !it.is_empty()) {
                let frame = self.places.of(*caller, Some(template)).frames.into_iter().next();
                self.summary.assembly.insert((first.to_owned(), frame));
            }
        }
    }
}

/// The first instruction of a body that has a vector in it, and does more than set memory aside.
fn first_vector(body: &str) -> Option<&str> {
    let has_vector = |line: &&str| {
        let mut opened =
            line.split('<').skip(1).map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
        !line.starts_with(';')
            && !line.contains("= alloca")
            && opened.any(|it| it.starts_with(" x ") || it.starts_with("vscale x "))
    };
    body.lines().find(has_vector)
}
