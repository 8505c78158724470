//! `cargo intrinsics shim`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::internal::Flags;
use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_core::{MergeFunctions, Target};
use intrinsics_shim::{Build, Error, Generator, Module, Plan, Values, ensure_generation};

use super::Status;
use crate::args::{BuildArgs, OracleArgs};
use crate::oracles::{self, Llvm};
use crate::report::shell;
use crate::{catalog, toolchain};

/// Write functions that call intrinsics through stand-ins
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics shim llvm.sqrt.bf16 --emit llvm-ir
  cargo intrinsics shim llvm.x86.avx512.fpclass.ps.512 --target-feature +avx512dq \\
      --immediate 0..=255 --emit rust -o src/shims.rs")]
pub(crate) struct Shim {
    /// The full name of an intrinsic, with its suffix if it is overloaded
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The values of the next immediate, such as 4 or "0..=3 | 8" (repeatable)
    #[arg(long = "immediate", value_name = "VALUES", allow_hyphen_values = true)]
    immediates: Vec<Values>,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// LLVM's textual IR
    #[default]
    LlvmIr,
    /// The same as bitcode
    LlvmBc,
    /// The same as assembly
    Asm,
    /// The same as an object file
    Obj,
    /// Stable Rust that builds with no LLVM and no macro
    Rust,
}

impl Shim {
    pub(super) fn run(&self) -> Result<Status> {
        let (target, llvm) = (toolchain::sole_target(&self.build)?, Llvm::sole(&self.oracle)?);
        let mut flags = Flags::default();
        self.build.add_to(&mut flags);
        let merging = flags.merge_functions;
        let given = Build {
            features: flags.turned(true),
            disabled: flags.turned(false),
            cpu: flags.cpu,
            ..Build::new(target, llvm.checker.rustc())
        };
        if let Some(Ok(rustc)) = given.features.first().map(|_| toolchain::active()) {
            rustc.learn_features(&given.target, given.features.iter().map(String::as_str));
        }
        let mut plans = Vec::new();
        for name in &self.names {
            let plan = self.plan(name, &llvm, &given.target).with_context(|| about(name))?;
            let build = given.for_plan(&plan, llvm.major()).with_context(|| about(name))?;
            let planned = (plan, build);
            plans.extend(Some(planned).filter(|it| !plans.contains(it)));
        }
        for (plan, _) in plans.iter().filter(|(plan, _)| plan.needs_inlining()) {
            shell::warning(&format!(
                "`{}` is null unless its shim is inlined into the kernel",
                plan.link_name
            ));
        }
        let start = || oracles::library(&self.oracle, llvm.major());
        let started = (given.target.arch() == "amdgpu").then(start);
        // Text needs no LLVM, so it goes without the trial if there is none.
        if let Some(Ok(live)) = &started {
            for (plan, build) in &plans {
                ensure_generation(live, plan, build).with_context(|| about(&plan.link_name))?;
            }
        }
        // Only `--emit rust` has a route, but one can ask which it would be.
        if self.emit != Emit::Rust && shell::is_verbose() {
            _ = start().and_then(|live| rust(&plans, live));
        }
        let live = || started.unwrap_or_else(start);
        let bytes = match self.emit {
            Emit::Rust => rust(&plans, live()?)?.into_bytes(),
            Emit::LlvmIr => module(&plans, merging)?.into_bytes(),
            Emit::LlvmBc => compile(&plans, merging, &live()?, Output::Bitcode)?,
            Emit::Asm => compile(&plans, merging, &live()?, Output::Assembly)?,
            Emit::Obj => compile(&plans, merging, &live()?, Output::Object)?,
        };
        match &self.output {
            Some(path) => std::fs::write(path, bytes)
                .with_context(|| format!("can't write `{}`", path.display()))?,
            None => shell::unless_closed(std::io::stdout().write_all(&bytes))?,
        }
        Ok(Status::Passed)
    }

    fn plan(&self, name: &str, llvm: &Llvm, target: &Target) -> Result<Plan> {
        let report = match llvm.checker.shim_forms(name, target) {
            Ok(mut forms) => forms.swap_remove(0),
            Err(_) => catalog::spelled(&llvm.checker, name, target)?,
        };
        let mut plan =
            Plan::new(&report, report.declared.as_ref().context("it has no signature")?)?;
        let (given, needed) = (self.immediates.len(), plan.immediates.len());
        ensure!(given <= needed || self.names.len() > 1, "it has {needed} immediates, not {given}");
        for (immediate, values) in plan.immediates.iter_mut().zip(&self.immediates) {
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

fn rust(plans: &[(Plan, Build)], live: Live) -> Result<String> {
    let generator = Generator::new(live);
    let mut text = format!("// Generated by `cargo intrinsics shim` for {}.\n", plans[0].1.target);
    for (plan, build) in plans {
        let shim = generator.shim(plan, build).map_err(|error| explain(plan, error))?;
        let route = shim
            .why_naked()
            .map_or("inline assembly".to_owned(), |it| format!("a naked function, because {it}"));
        shell::detail("Route", &format!("`{}` is {route}", plan.link_name));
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
        return Err(explain(plan, Error::llvm(&failure)));
    }
    // LLVM does not say which function it failed on.
    plans.chunks(1).try_for_each(|plan| compile(plan, merging, live, output).map(drop))?;
    Err(Error::llvm(&failure).into())
}

/// One machine with the features of all.
fn machine(plans: &[(Plan, Build)]) -> Machine {
    let features = plans.iter().flat_map(|(_, build)| build.features.clone()).collect();
    Build { features, ..plans[0].1.clone() }.machine()
}
