//! Writing shims for a user who keeps them in a file.

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_core::{Checker, MergeFunctions, Target};
use intrinsics_shim::{Build, Error, Generator, Module, Plan, Values, ensure_generation};

use super::lookup::spelled;
use super::names::link_names;
use crate::check::Check;
use crate::events::Events;
use crate::options::Options;
use crate::oracles;

pub struct Shims<'a> {
    pub names: &'a [String],
    /// The values of each immediate, in order.
    pub immediates: &'a [Values],
    pub emit: Emit,
    /// Whether to find out each shim's route, even if no Rust is written.
    pub shows_routes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emit {
    Rust,
    LlvmIr,
    Compiled(Output),
}

impl Shims<'_> {
    /// For the one target and the LLVM that `check` names. A name that is refused goes to `refuse`,
    /// and the others are still written. With none left, it gives nothing.
    pub fn write(
        &self,
        check: &Check,
        mut refuse: impl FnMut(anyhow::Error),
    ) -> Result<Option<Vec<u8>>> {
        let (session, Options { build, oracle, .. }) = (check.session(), &check.options);
        let (target, checker) =
            (session.sole_target(&build.targets)?, oracles::sole(oracle, &session)?);
        let (flags, events) = (build.flags()?, &session.events);
        let merging = flags.merge_functions;
        let given = Build {
            features: flags.turned(true),
            disabled: flags.turned(false),
            cpu: flags.cpu,
            ..Build::new(target, checker.rustc())
        };
        if let Some(Ok(rustc)) = given.features.first().map(|_| session.rustc()) {
            rustc.learn_features(&given.target, given.features.iter().map(String::as_str));
        }
        let mut plans = Vec::new();
        let mut add = |name: &String| {
            for name in link_names(name, std::slice::from_ref(&given.target), events)? {
                let plan = self.plan(&name, &checker, &given.target)?;
                let build = given.for_plan(&plan, checker.llvm())?;
                plans.extend(Some((plan, build)).filter(|it| !plans.contains(it)));
            }
            anyhow::Ok(())
        };
        for name in self.names {
            add(name).with_context(|| about(name)).unwrap_or_else(&mut refuse);
        }
        if plans.is_empty() {
            return Ok(None);
        }
        for (plan, _) in plans.iter().filter(|(plan, _)| plan.needs_inlining()) {
            events.warning(&format!(
                "`{}` is null unless its shim is inlined into the kernel",
                plan.link_name
            ));
        }
        let start = || oracles::library(oracle, checker.llvm(), &session);
        let started = (given.target.arch() == "amdgpu").then(start);
        // IR can be written without a libLLVM. The processor's generation is then not checked.
        if let Some(Ok(live)) = &started {
            for (plan, build) in &plans {
                ensure_generation(live, plan, build).with_context(|| about(&plan.link_name))?;
            }
        }
        // Routes are chosen while Rust is made, so `-v` makes it even if it is not written.
        if self.emit != Emit::Rust && self.shows_routes {
            _ = start().and_then(|live| rust(&plans, live, events));
        }
        let live = || started.unwrap_or_else(start);
        Ok(Some(match self.emit {
            Emit::Rust => rust(&plans, live()?, events)?.into_bytes(),
            Emit::LlvmIr => module(&plans, merging)?.into_bytes(),
            Emit::Compiled(output) => compile(&plans, merging, &live()?, output)?,
        }))
    }

    fn plan(&self, name: &str, checker: &Checker, target: &Target) -> Result<Plan> {
        let report = match checker.shim_forms(name, target) {
            Ok(mut forms) => forms.swap_remove(0),
            Err(_) => spelled(checker, name, target)?,
        };
        let mut plan =
            Plan::new(&report, report.declared.as_ref().context("it has no signature")?)?;
        let (given, needed) = (self.immediates.len(), plan.immediates.len());
        ensure!(given <= needed || self.names.len() > 1, "it has {needed} immediates, not {given}");
        for (immediate, values) in plan.immediates.iter_mut().zip(self.immediates) {
            immediate.values = Some(values.clone());
        }
        Ok(plan)
    }
}

fn about(name: &str) -> String {
    format!("`{}` can't have a shim", name.escape_debug())
}

fn explain(plan: &Plan, error: Error) -> anyhow::Error {
    let explained = match error {
        Error::NoValues(_) => anyhow!("{error}; give them with `--immediate`"),
        _ if error.may_lack_features() => {
            anyhow!("{error}; name what it needs with `--target-feature` or `--target-cpu`")
        }
        error => error.into(),
    };
    explained.context(about(&plan.link_name))
}

fn rust(plans: &[(Plan, Build)], live: Live, events: &Events) -> Result<String> {
    let generator = Generator::new(live);
    let mut text = format!("// Generated by `cargo intrinsics shim` for {}.\n", plans[0].1.target);
    for (plan, build) in plans {
        let shim = generator.shim(plan, build).map_err(|error| explain(plan, error))?;
        let route = shim
            .why_naked()
            .map_or("inline assembly".to_owned(), |it| format!("a naked function, because {it}"));
        events.detail("Route", &format!("`{}` is {route}", plan.link_name));
        if let Some(slow) = generator.slowness(&shim, plan) {
            let (cause, features) = (slow.cause, slow.features.join(",+"));
            events.warning(&format!(
                "`{}` is slow without `--target-feature +{features}`: {cause}",
                plan.link_name
            ));
        }
        text = text
            + "\n"
            + &shim.function(&plan.symbol(&[])).map_err(|error| explain(plan, error))?;
    }
    Ok(text)
}

fn module(plans: &[(Plan, Build)], merging: Option<MergeFunctions>) -> Result<String> {
    let mut module = Module::new(&plans[0].1.target, merging);
    plans
        .iter()
        .try_for_each(|(plan, _)| module.add(plan).map_err(|error| explain(plan, error)))?;
    Ok(module.finish(&machine(plans)))
}

fn compile(
    plans: &[(Plan, Build)],
    merging: Option<MergeFunctions>,
    live: &Live,
    output: Output,
) -> Result<Vec<u8>> {
    let failure = match live.compile(&module(plans, merging)?, &machine(plans), output)? {
        Ok(bytes) => return Ok(bytes),
        Err(failure) => failure,
    };
    if let [(plan, _)] = plans {
        return Err(explain(plan, Error::llvm(failure)));
    }
    // LLVM does not say which function it failed on.
    plans.chunks(1).try_for_each(|plan| compile(plan, merging, live, output).map(drop))?;
    Err(Error::llvm(failure).into())
}

/// One machine with the features of all.
fn machine(plans: &[(Plan, Build)]) -> Machine {
    let features = plans.iter().flat_map(|(_, build)| build.features.clone()).collect();
    Build { features, ..plans[0].1.clone() }.machine()
}
