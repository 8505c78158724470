//! Checking a file of IR or bitcode: what the compiler really emitted.

mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::internal::{self as core, Argument, Capabilities, Flags, is_available};
use intrinsics_core::{Finding, Level, Lint, Place, Report, Target, Verdict};
use intrinsics_source::Span;

use self::text::{Function, Module};
use crate::args::{BuildArgs, ScanArgs};
use crate::oracles::{self, Llvm};
use crate::report::shell;

/// What was found in one file.
#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) path: PathBuf,
    pub(crate) findings: Vec<Located>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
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
    args: &ScanArgs,
    targets: &[Target],
    llvms: &[Llvm],
) -> Result<Checked> {
    let unreadable = || format!("can't read {}", path.display());
    ensure!(
        targets.len() <= 1,
        "{} is for one target; give at most one `--target`",
        path.display()
    );
    let bytes = std::fs::read(path).with_context(unreadable)?;
    let mut checked = Checked { path: path.to_owned(), ..Checked::default() };
    for llvm in llvms {
        let parsed = oracles::library(&args.oracle, llvm.major())
            .and_then(|live| Ok(live.read_module(&bytes)?));
        let (text, complaint) = match (path.extension().is_some_and(|it| it == "bc"), parsed) {
            (true, Ok(Ok((text, complaints)))) => (text, complaints),
            (true, Ok(Err(reason))) => {
                return Err(anyhow!("{}", reason.trim()).context(unreadable()));
            }
            (true, Err(error)) => return Err(error.context(unreadable())),
            (false, parsed) => {
                let unverified = |error| {
                    shell::warning(&format!("{} is not verified: {error:#}", path.display()))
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
            llvm,
            build: &args.build,
            checked: &mut checked,
        };
        run.intrinsics();
        run.kernels();
        run.validity(&complaint);
    }
    Ok(checked)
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
    llvm: &'a Llvm,
    build: &'a BuildArgs,
    checked: &'a mut Checked,
}

impl Run<'_> {
    fn intrinsics(&mut self) {
        let module = self.module;
        let mut reports = HashMap::new();
        // A call may stand for its declaration.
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
        let mut callers = HashMap::new();
        for (caller, call) in &module.calls {
            let is_right =
                |it: &&Report| matches!(it.verdict, Verdict::Ok | Verdict::NoncanonicalName { .. });
            let Some(report) = reports.get(call.name).filter(is_right) else { continue };
            for immediate in report.immediates() {
                let argument = call.params.get(immediate.param).and_then(|it| argument(it));
                let finding =
                    argument.and_then(|it| core::bad_immediate(report, immediate.param, it));
                finding.into_iter().for_each(|finding| self.add(finding, call));
            }
            let caller = callers
                .entry(caller)
                .or_insert_with(|| self.capabilities(&module.definitions[*caller]));
            let missing = caller.as_ref().and_then(|caller| core::missing_feature(report, caller));
            missing.into_iter().for_each(|finding| self.add(finding, call));
        }
    }

    fn judge(&self, function: &Function<'_>) -> Report {
        let own = || Target::all().find(|target| is_available(function.name, target.arch()));
        let target = self.target.clone().or_else(own).or_else(|| Target::all().next());
        let target = target.expect("there are built-in targets");
        let mut report = match self.module.signature(function) {
            Ok(signature) => self.llvm.checker.check_lowered(function.name, &signature, &target),
            Err(reason) => self.llvm.checker.check_name(function.name, &reason, &target),
        };
        // What rustc would have cast is not cast in its output.
        if let Verdict::Bypass(bypass) = &mut report.verdict {
            bypass.caster.take_if(|caster| *caster == intrinsics_core::Caster::Rustc);
        }
        report
    }

    /// `None` unless the flags or the function name a processor, since `llc` may be told of one.
    fn capabilities(&self, function: &Function<'_>) -> Option<Capabilities> {
        let attribute = |key| self.module.attribute(function, key);
        let mut flags =
            Flags { cpu: attribute("target-cpu").map(str::to_owned), ..Flags::default() };
        flags.add_features(attribute("target-features").unwrap_or_default().split(','));
        self.build.add_to(&mut flags);
        let cpu = flags.cpu.as_deref().filter(|_| !self.module.is_always_inlined(function))?;
        Some(Capabilities::new(
            self.target.as_ref()?,
            self.llvm.major(),
            Some(cpu),
            &flags.settings(),
        ))
    }

    fn kernels(&mut self) {
        let module = self.module;
        for (alias, kernel) in
            module.aliases.iter().filter(|(_, aliasee)| module.is_kernel(aliasee))
        {
            let message = format!("`{alias}` is an alias of the kernel `{kernel}`");
            self.add_at(core::kernel_merging(message, "PTX has no alias of a kernel"), alias);
        }
        for (caller, call) in module.calls.iter().filter(|(_, call)| module.is_kernel(call.name)) {
            let message =
                format!("`{}` calls the kernel `{}`", module.definitions[*caller].name, call.name);
            self.add_at(
                core::kernel_merging(message, "only the host can start a kernel"),
                call.name,
            );
        }
    }

    /// `complaint` is what LLVM's parser or verifier has to say.
    fn validity(&mut self, complaint: &str) {
        for bitcast in &self.module.space_bitcasts {
            let message = "a `bitcast` can't change a pointer's address space".to_owned();
            self.add_at(
                Finding::new(Lint::InvalidIr, message, Place::Name, "use `addrspacecast`"),
                bitcast,
            );
        }
        // LLVM stops at the first fault, which is most likely one of those.
        let is_explained =
            |it: &Located| it.llvm == self.llvm.major() && it.finding.lint.level() == Level::Deny;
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
        let message = format!("LLVM {} rejects this module: {cause}", self.llvm.major());
        self.add_at(Finding::new(Lint::InvalidIr, message, Place::Name, ""), at);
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
            llvm: self.llvm.major(),
        });
    }

    fn add_at(&mut self, finding: Finding, text: &str) {
        let spans = vec![self.file.slice(text)];
        self.checked.findings.push(Located {
            finding,
            spans,
            target: self.target.clone(),
            llvm: self.llvm.major(),
        });
    }
}

fn argument(text: &str) -> Option<Argument> {
    match text.rsplit(' ').next()? {
        value if value.starts_with('%') => Some(Argument::RunTime),
        "true" => Some(Argument::Constant(1)),
        value => value.parse().ok().map(Argument::Constant),
    }
}
