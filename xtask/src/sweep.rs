//! Makes a shim for every plain intrinsic of x86_64 and AArch64, and has rustc assemble them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use intrinsics_core::internal::{Feature, is_available};
use intrinsics_core::live::{Live, Output, toolchain_library};
use intrinsics_core::{Checker, Oracle, RustcVersion, Table, Target, architectures};
use intrinsics_shim::{Build, Error, Generator, Plan, Values};

use crate::rustc::{rustc, rustc_command};

/// Between them, these processors have every instruction.
const X86_CPUS: [&str; 5] = ["diamondrapids", "znver5", "bdver4", "clearwaterforest", "tigerlake"];

/// One of these suits nearly every immediate whose values are not known.
const GUESSES: [i64; 4] = [1, 4, 0, 8];

const LEAST_PERCENT: usize = 95;

pub(crate) fn run() -> Result<()> {
    let sysroot = rustc(&["--print=sysroot"])?;
    let library = toolchain_library(Path::new(sysroot.trim_end())).context("no shared libLLVM")?;
    let generator = Generator::new(Live::start(&library, std::env::current_exe()?)?);
    let version = rustc(&["--version"])?.split(' ').nth(1).unwrap_or_default().parse()?;
    for arch in ["x86_64", "aarch64"] {
        let target = Target::of_arch(arch).next().context("no such architecture")?;
        Sweep { generator: &generator, builds: builds(&target, version), target, version }.run()?;
    }
    Ok(())
}

fn builds(target: &Target, rustc: RustcVersion) -> Vec<Build> {
    let build = |cpu: Option<&str>, features| Build {
        cpu: cpu.map(str::to_owned),
        features,
        ..Build::new(target.clone(), rustc)
    };
    let is_ordinary = |name: &&str| {
        !["apxf", "outline-atomics"].contains(name)
            && !name.starts_with("sme")
            && !name.starts_with("ssve")
    };
    let all: Vec<_> = Feature::all(target.arch())
        .map(|it| it.name)
        .filter(is_ordinary)
        .map(str::to_owned)
        .collect();
    match target.arch() {
        "x86_64" => X86_CPUS.map(|cpu| build(Some(cpu), all.clone())).into(),
        _ => {
            let more = ["ls64", "gcs", "sme2", "rprfm", "pcdphint"].map(str::to_owned);
            vec![build(None, [&all[..], &more].concat())]
        }
    }
}

struct Sweep<'a> {
    generator: &'a Generator,
    target: Target,
    version: RustcVersion,
    builds: Vec<Build>,
}

impl Sweep<'_> {
    fn run(&self) -> Result<()> {
        let table = Table::nearest(self.generator.live().llvm());
        let checker = Checker::new(table, self.version);
        let is_ours =
            |name| architectures(name).is_some() && is_available(name, self.target.arch());
        let names: Vec<_> =
            table.intrinsics().filter(|it| !it.is_overloaded() && is_ours(it.name())).collect();
        let (mut carried, mut inline, mut functions, mut refusals) =
            (0, 0, Vec::new(), BTreeMap::new());
        for name in names.iter().map(|it| it.name()) {
            let report = checker.check_name(name, "", &self.target);
            let plan = match Plan::new(&report, report.expected.as_ref().context("no signature")?) {
                Ok(plan) if plan.is_deliverable(&self.target) => plan,
                Ok(_) | Err(Error::Uncarried(_)) => continue,
                Err(error) => {
                    carried += 1;
                    refusals.insert(name, error.to_string());
                    continue;
                }
            };
            carried += 1;
            let Some((plan, build, choice)) = self.selectable(&plan)? else { continue };
            match self.generator.shim(&plan, build) {
                Ok(shim) => {
                    let symbol = plan.symbol(&[]);
                    let constants =
                        plan.immediates.iter().zip(choice).map(
                            |(immediate, value)| match immediate.bits {
                                1 => (value != 0).to_string(),
                                _ => value.to_string(),
                            },
                        );
                    let instance = format!("{symbol}::<{}>", Vec::from_iter(constants).join(", "));
                    let keep = format!(
                        "#[unsafe(no_mangle)] pub fn use_{symbol}() -> *const () {{ {instance} as _ }}\n"
                    );
                    inline += usize::from(shim.is_inline());
                    functions.push((name, shim.function(&symbol)? + &keep));
                }
                Err(error) => _ = refusals.insert(name, error.to_string()),
            }
        }
        let rejected = self.rejected(&functions)?;
        let (selected, built) =
            (functions.len() + refusals.len(), functions.len() - rejected.len());
        refusals.iter().for_each(|(name, reason)| println!("{name}: refused: {reason}"));
        rejected.iter().for_each(|(name, errors)| println!("{name}: rustc fails:\n{errors}"));
        println!(
            "{}: {} plain intrinsics; {carried} that Rust's types carry; {selected} of those that LLVM selects; \
             {built} built, {inline} of them inline; {} refused with a reason",
            self.target.arch(),
            names.len(),
            refusals.len(),
        );
        ensure!(rejected.is_empty(), "rustc rejects some shims");
        ensure!(built > 0 && built * 100 >= selected * LEAST_PERCENT, "too few shims were built");
        Ok(())
    }

    /// The plan with one choice of immediates, and a build, for which LLVM compiles a plain call.
    fn selectable(&self, plan: &Plan) -> Result<Option<(Plan, &Build, Vec<i64>)>> {
        let guesses = if plan.immediates.is_empty() { &GUESSES[..1] } else { &GUESSES };
        for (build, guess) in
            self.builds.iter().flat_map(|build| guesses.iter().map(move |it| (build, *it)))
        {
            let mut plan = plan.clone();
            let mut choice = Vec::new();
            for (immediate, index) in plan.immediates.iter_mut().zip(0..) {
                // Tiles are given by immediates, and must differ.
                let guess =
                    guess + if plan.link_name.starts_with("llvm.x86.t") { index } else { 0 };
                let known = immediate.values.as_ref().filter(|it| !it.contains(guess.into()));
                choice.push(known.and_then(|it| it.iter().next()).unwrap_or(guess));
                immediate.values = Some(Values::from_iter(choice.last().copied()));
            }
            let machine = build.machine();
            let ir = intrinsics_shim::module(
                &[(&plan, "probe".to_owned(), choice.clone())],
                &self.target,
                &machine,
            );
            if self.generator.live().compile(&ir, &machine, Output::Assembly)?.is_ok() {
                return Ok(Some((plan, build, choice)));
            }
        }
        Ok(None)
    }

    /// The functions that rustc does not compile, found by halving.
    fn rejected<'a>(&self, functions: &[(&'a str, String)]) -> Result<Vec<(&'a str, String)>> {
        let folder = tempfile::tempdir()?;
        let source: String = functions.iter().map(|(_, text)| text.as_str()).collect();
        fs::write(
            folder.path().join("shims.rs"),
            format!("#![no_std]\n#![deny(warnings)]\n{source}"),
        )?;
        let mut rustc = rustc_command();
        rustc
            .env("RUSTC_BOOTSTRAP", "-1")
            .current_dir(folder.path())
            .args(["--target", self.target.triple()]);
        let output = rustc
            .args(["shims.rs", "--edition=2024", "--crate-type=lib", "--emit=obj", "-O"])
            .output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(!errors.contains("can't find crate for `core`"), "{errors}");
        Ok(match functions {
            _ if output.status.success() => Vec::new(),
            [(name, _)] => vec![(name, errors.into_owned())],
            _ => {
                let (first, second) = functions.split_at(functions.len() / 2);
                [self.rejected(first)?, self.rejected(second)?].concat()
            }
        })
    }
}
