//! Making the shims of one architecture, each with one choice of immediates.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_available;
use intrinsics_core::live::{Live, Output};
use intrinsics_core::{Checker, Oracle, RustcVersion, Signature, Table, Target, architectures};
use intrinsics_db::{Definition, Values};
use intrinsics_llvm::CompileJob;
use intrinsics_shim::{Declared, Generator, Plan, Reason, ShimBuild, ShimModule, shim_route};

use super::architecture::{self, Architecture};
use crate::rustc::{rustc_command, toolchain};

/// One of these suits nearly every immediate whose values are not known.
const GUESSES: [i64; 4] = [1, 4, 0, 8];

pub(super) struct Maker {
    pub(super) generator: Arc<Generator>,
    pub(super) target: Target,
    pub(super) arch: &'static Architecture,
    pub(super) table: Table,
    pub(super) rustc: RustcVersion,
}

/// A plan that LLVM compiles in a plain call.
pub(super) struct Selected {
    pub(super) plan: Plan,
    pub(super) build: ShimBuild,
    /// The one value of each immediate.
    pub(super) choice: Vec<i64>,
}

impl Maker {
    /// `name` is an architecture or a target.
    pub(super) fn new(library: &Path, name: &str) -> Result<Self> {
        let live = Live::start(library, std::env::current_exe()?)?;
        let target = Target::of_arch(name).next().or_else(|| Target::builtin(name));
        let target = target.context("no such architecture or target")?;
        let arch = architecture::ALL.iter().find(|it| it.name == target.arch());
        let arch = arch.context("the architecture has no shims in assembly")?;
        let table = Table::nearest(live.llvm());
        Ok(Self {
            generator: Arc::new(Generator::new(live)),
            target,
            arch,
            table,
            rustc: toolchain()?.version,
        })
    }

    /// The architecture's own intrinsics.
    pub(super) fn own(&self) -> impl Iterator<Item = Definition> {
        let is_ours =
            |name| architectures(name).is_some() && is_available(name, self.target.arch());
        self.table.intrinsics().filter(move |it| is_ours(it.name()))
    }

    /// The architecture's own intrinsics that are not overloaded.
    pub(super) fn plain(&self) -> impl Iterator<Item = Definition> {
        self.own().filter(|it| !it.is_overloaded())
    }

    /// The value of `CARGO_TARGET_<TRIPLE>_<KEY>`.
    pub(super) fn cargo_setting(&self, key: &str) -> Option<String> {
        let triple = self.target.triple().replace(['-', '.'], "_").to_uppercase();
        std::env::var(format!("CARGO_TARGET_{triple}_{key}")).ok()
    }

    /// rustc for the target, with the flags that cargo would give it.
    pub(super) fn rustc_command(&self) -> Command {
        let mut rustc = rustc_command();
        rustc.args(["--edition=2024", "--target", self.target.triple()]);
        rustc.args(self.cargo_setting("RUSTFLAGS").unwrap_or_default().split_whitespace());
        rustc.args(self.cargo_setting("LINKER").map(|linker| format!("-Clinker={linker}")));
        rustc
    }

    /// `None` if Rust's types don't carry it.
    pub(super) fn plan(&self, name: &str) -> Result<Option<(Plan, Signature)>, Reason> {
        let report = Checker::new(self.table, self.rustc).check_name(name, "", &self.target);
        let Some(signature) = &report.expected else { return Ok(None) };
        match Plan::new(&report, signature) {
            Ok(plan) if shim_route(&report, Declared::OutsideBlock, &self.target).is_some() => {
                Ok(Some((plan, signature.clone())))
            }
            Ok(_) | Err(Reason::Uncarried(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn build(&self, cpu: Option<&str>, features: Vec<String>) -> ShimBuild {
        ShimBuild {
            cpu: cpu.map(str::to_owned),
            features,
            ..ShimBuild::new(self.target.clone(), self.rustc)
        }
    }

    /// Like [`Maker::select`], but then tries once more with a const parameter for the last integer.
    pub(super) fn select_with_constant(
        &self,
        plan: &Plan,
        builds: &[ShimBuild],
    ) -> Option<Selected> {
        let with_constant = || {
            let checker = Checker::new(self.table, self.rustc);
            let arity = (plan.params.len().checked_sub(1)?, plan.immediates.len() + 1);
            let forms = checker.shim_forms(&plan.link_name, &self.target).ok()?;
            let form = forms.iter().find_map(|form| form.with_arity(arity))?;
            let mut plan = Plan::new(&form, form.declared.as_ref()?).ok()?;
            for immediate in &mut plan.immediates {
                immediate.values.get_or_insert(Values::from(0..=1));
            }
            Some(plan)
        };
        self.select(plan, builds).or_else(|| self.select(&with_constant()?, builds))
    }

    /// The plan with the first of the builds, and a choice of immediates, that LLVM can compile.
    pub(super) fn select(&self, plan: &Plan, builds: &[ShimBuild]) -> Option<Selected> {
        let guesses = if plan.immediates.is_empty() { &GUESSES[..1] } else { &GUESSES };
        for (build, guess) in
            builds.iter().flat_map(|build| guesses.iter().map(move |it| (build, *it)))
        {
            let mut plan = plan.clone();
            let mut choice = Vec::new();
            for (immediate, index) in plan.immediates.iter_mut().zip(0..) {
                // Tiles are given by immediates, and must differ.
                let guess =
                    guess + if plan.link_name.starts_with("llvm.x86.t") { index } else { 0 };
                // qemu takes Arm's coprocessors 1 and 2 for an FPA, and leaves the results unwritten.
                let is_coprocessor = index == 0
                    && ["llvm.arm.mrc", "llvm.arm.mrrc"]
                        .iter()
                        .any(|it| plan.link_name.starts_with(it));
                let guess = if is_coprocessor { 4 } else { guess };
                let known = immediate.values.as_ref().filter(|it| !it.contains(guess.into()));
                choice.push(known.and_then(|it| it.iter().next()).unwrap_or(guess));
                immediate.values = Some(Values::from_iter(choice.last().copied()));
            }
            let machine = build.machine();
            let ir = ShimModule::of_instance(&plan, "probe", &choice, build);
            // LLVM fails on many instances of an overloaded intrinsic. It may hang on any call.
            let is_overloaded = self.table.get(&plan.link_name).is_none();
            let live = self.generator.live();
            let compiles = match is_overloaded {
                true => matches!(
                    live.compiler().try_compile(CompileJob::new(&ir, &machine, Output::Assembly)),
                    Ok(Ok(_))
                ),
                false => matches!(live.compile(&ir, &machine, Output::Assembly), Ok(Ok(_))),
            };
            if compiles {
                return Some(Selected { plan, build: build.clone(), choice });
            }
        }
        None
    }
}

impl Selected {
    /// The path of the shim's function, if that is called `name`.
    pub(super) fn instance(&self, name: &str) -> String {
        let constants = self.plan.immediates.iter().zip(&self.choice).map(|(immediate, value)| {
            if immediate.bits == 1 { (*value != 0).to_string() } else { value.to_string() }
        });
        format!("{name}::<{}>", Vec::from_iter(constants).join(", "))
    }
}
