//! Checking a file of IR or bitcode: what the compiler really emitted.

mod calls;
mod functions;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::internal::{
    Flags, address_space_bitcast, aliased_kernel, called_kernel, is_available, rejected_module,
};
use intrinsics_core::{Checker, Finding, Level, Lint, Place, Report, Target, Verdict};
use intrinsics_source::Span;

use self::calls::Calls;
use self::text::{Function, Module};
use crate::options::Options;
use crate::oracles;
use crate::session::Session;

/// What was found in one file.
#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) path: PathBuf,
    pub(crate) findings: Vec<Located>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
    /// For each call of an intrinsic, by its place in the module.
    pub(crate) are_unchecked: HashMap<usize, bool>,
}

pub(crate) struct Located {
    pub(crate) finding: Finding,
    /// One for each of its labels.
    pub(crate) spans: Vec<Span>,
    pub(crate) target: Option<Target>,
    pub(crate) llvm: u32,
}

pub(crate) fn is_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll" || extension == "bc")
}

pub(crate) fn check(
    path: &Path,
    options: &Options,
    targets: &[Target],
    checkers: &[Checker],
    session: &Session,
) -> Result<Checked> {
    let unreadable = || format!("can't read {}", path.display());
    ensure!(
        targets.len() <= 1,
        "{} is for one target; give at most one `--target`",
        path.display()
    );
    let is_bitcode = path.extension().is_some_and(|it| it == "bc");
    let bytes = std::fs::read(path).with_context(unreadable)?;
    let bytes = if is_bitcode { bytes } else { plain_text(bytes) };
    let mut checked = Checked { path: path.to_owned(), ..Checked::default() };
    let flags = options.build.flags()?;
    for checker in checkers {
        let parsed = oracles::library(&options.oracle, checker.llvm(), session)
            .and_then(|live| Ok(live.read_module(&bytes)?));
        let (text, complaint) = match (is_bitcode, parsed) {
            (true, Ok(Ok((text, complaints)))) => (text, complaints),
            (true, Ok(Err(reason))) => {
                return Err(anyhow!("{}", reason.trim()).context(unreadable()));
            }
            (true, Err(error)) => return Err(error.context(unreadable())),
            (false, parsed) => {
                let unverified = |error| {
                    session
                        .events
                        .warning(&format!("{} is not verified: {error:#}", path.display()))
                };
                let complaint = parsed
                    .map_err(unverified)
                    .ok()
                    .map(|it| it.map_or_else(|reason| reason, |it| it.1));
                (
                    String::from_utf8(bytes.clone()).with_context(unreadable)?,
                    complaint.unwrap_or_default(),
                )
            }
        };
        let file = Span::of_text(path, text)?;
        let module = Module::read(file.text());
        let target = targets.first().cloned().or_else(|| target_of(module.triple?));
        let mut run = Run {
            file: &file,
            module: &module,
            target,
            checker,
            flags: &flags,
            checked: &mut checked,
        };
        run.intrinsics();
        run.kernels();
        run.validity(&complaint);
    }
    Ok(checked)
}

/// LLVM ends a line at a lone carriage return too, but refuses a BOM. Every offset stays as it is.
fn plain_text(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes[..3].fill(b' ');
    }
    for index in 0..bytes.len() {
        if bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n') {
            bytes[index] = b'\n';
        }
    }
    bytes
}

fn target_of(triple: &str) -> Option<Target> {
    let arch = |triple: &str| triple.split('-').next().unwrap_or_default().to_owned();
    let exact = Target::all().find(|target| target.llvm_triple() == triple);
    exact.or_else(|| Target::all().find(|target| arch(target.llvm_triple()) == arch(triple)))
}

struct Run<'a> {
    file: &'a Span,
    module: &'a Module<'a>,
    target: Option<Target>,
    checker: &'a Checker,
    flags: &'a Flags,
    checked: &'a mut Checked,
}

impl Run<'_> {
    fn intrinsics(&mut self) {
        let module = self.module;
        let mut reports = HashMap::new();
        // IR may call an intrinsic without declaring it.
        for function in module.declarations.iter().chain(module.calls.iter().map(|(_, call)| call))
        {
            if function.name.starts_with("llvm.") && !reports.contains_key(function.name) {
                let report = self.judge(function);
                report.findings().into_iter().for_each(|finding| self.add(finding, function));
                reports.insert(function.name, report);
            }
        }
        self.checked.declarations = reports.len();
        self.checked.unresolved =
            reports.values().filter(|it| matches!(it.verdict, Verdict::Unresolved { .. })).count();
        self.checked.targets = reports.values().map(|report| report.target.clone()).collect();
        let calls = Calls {
            module,
            text: self.file.text(),
            target: self.target.as_ref(),
            checker: self.checker,
            flags: self.flags,
        };
        for (index, findings) in calls.check(&reports) {
            let is_unchecked = findings.iter().any(|it| it.lint == Lint::UncheckedCall);
            *self.checked.are_unchecked.entry(index).or_default() |= is_unchecked;
            findings.into_iter().for_each(|finding| self.add(finding, &module.calls[index].1));
        }
    }

    fn judge(&self, function: &Function<'_>) -> Report {
        let own = || Target::all().find(|target| is_available(function.name, target.arch()));
        let target = self.target.clone().or_else(own).or_else(|| Target::all().next());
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
            self.add_at(aliased_kernel(alias, kernel), alias);
        }
        for (caller, call) in module.calls.iter().filter(|(_, call)| module.is_kernel(call.name)) {
            self.add_at(called_kernel(module.definitions[*caller].name, call.name), call.name);
        }
    }

    /// `complaint` is what LLVM's parser or verifier has to say.
    fn validity(&mut self, complaint: &str) {
        for bitcast in &self.module.space_bitcasts {
            self.add_at(address_space_bitcast(), bitcast);
        }
        // LLVM names only its first fault, and a denied finding has most likely reported that.
        let is_explained =
            |it: &Located| it.llvm == self.checker.llvm() && it.finding.lint.level() == Level::Deny;
        let Some(first) =
            complaint.lines().next().filter(|_| !self.checked.findings.iter().any(is_explained))
        else {
            return;
        };
        let located = first.split_once("input:").and_then(|(_, rest)| {
            let line = rest.split(':').next()?.parse::<usize>().ok()?;
            Some((
                self.file.text().lines().nth(line.checked_sub(1)?)?.trim(),
                rest.split_once("error: ")?.1,
            ))
        });
        let quoted = || {
            complaint
                .lines()
                .skip(1)
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .find_map(|it| self.file.text().matches(it).next())
        };
        let (at, cause) =
            located.unwrap_or_else(|| (quoted().unwrap_or(&self.file.text()[..0]), first));
        self.add_at(rejected_module(self.checker.llvm(), cause), at);
    }

    fn add(&mut self, finding: Finding, function: &Function<'_>) {
        let part = |(place, _): &(Place, String)| match place {
            Place::Param(index) => function.params.get(*index).copied().unwrap_or(function.name),
            _ => function.name,
        };
        let spans = finding.labels.iter().map(|label| self.file.slice(part(label))).collect();
        self.checked.findings.push(Located {
            finding,
            spans,
            target: self.target.clone(),
            llvm: self.checker.llvm(),
        });
    }

    fn add_at(&mut self, finding: Finding, text: &str) {
        let spans = vec![self.file.slice(text)];
        self.checked.findings.push(Located {
            finding,
            spans,
            target: self.target.clone(),
            llvm: self.checker.llvm(),
        });
    }
}
