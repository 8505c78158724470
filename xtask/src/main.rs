//! Regenerates the embedded tables from LLVM and rustc, and compares them with both.

mod compare;
mod conditions;
mod generate;
mod install;
mod instructions;
mod names;
mod needs;
mod opt;
mod requirement;
mod rustc;
mod rustc_features;
mod sample;
mod sweep;
mod tablegen;
mod targets;
mod timeline;
mod upgrades;
mod vector_abi;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::Parser;
use intrinsics_core::live::{Live, serve_if_worker};
use intrinsics_db::OLDEST;

use crate::install::Install;
use crate::timeline::{Timeline, repository};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Put an LLVM release into the tables, or replace what they say of it, then compare the two
    AddLlvm(Install),
    /// Fail if the tables are not what this LLVM release generates, or if they disagree with it
    CheckLlvm(Install),
    /// Compare the embedded table of a libLLVM's major with that library
    Compare {
        /// [default: $INTRINSICS_LLVM_LIB, or the active toolchain's]
        library: Option<PathBuf>,
        /// How many valid and how many altered instances of each overloaded intrinsic to try
        #[arg(long, default_value_t = compare::SAMPLES)]
        samples: usize,
    },
    /// Probe an LLVM for what each intrinsic needs and which values its immediates take
    Needs(needs::NeedsOptions),
    /// Find the intrinsics whose every call a libLLVM compiles. Run it after `needs`
    Compiles {
        /// [default: $INTRINSICS_LLVM_LIB, or the active toolchain's]
        library: Option<PathBuf>,
    },
    /// Regenerate the names of intrinsics in `core::arch` and among the builtins of C
    Names(names::NamesOptions),
    /// Regenerate the features of each x86 instruction from iced-x86
    Instructions {
        /// Fail if the table is out of date, and write nothing
        #[arg(long)]
        check: bool,
    },
    /// Make a shim for every plain intrinsic of an architecture, and have rustc assemble them
    Sweep(sweep::Build),
    /// Run shims with a sentinel in every register, and compare their results with direct calls
    RunShims(sweep::Run),
    /// Regenerate the facts about targets and their features from the active rustc
    Targets {
        /// Earlier releases of rustc, the minimum among them, to learn since when a feature is stable
        #[arg(required = true)]
        older: Vec<PathBuf>,
    },
}

fn main() -> Result<()> {
    serve_if_worker();
    match Task::parse() {
        Task::AddLlvm(install) => add_llvm(&install),
        Task::CheckLlvm(install) => check_llvm(&install),
        Task::Compare { library, samples } => compare::run(&live(library)?, samples),
        Task::Compiles { library } => needs::compiles::run(live(library)?),
        Task::Instructions { check } => instructions::run(check),
        Task::Names(options) => names::run(&options),
        Task::Needs(options) => needs::run(&options),
        Task::Sweep(sweep) => sweep.run(),
        Task::RunShims(sweep) => sweep.run(),
        Task::Targets { older } => {
            let core = repository().join("intrinsics-core");
            fs::write(core.join("vector_abi.tsv"), vector_abi::generate()?)?;
            fs::write(core.join("targets.tsv"), targets::generate()?)?;
            Ok(fs::write(core.join("features.tsv"), rustc_features::generate(&older)?)?)
        }
    }
}

fn live(library: Option<PathBuf>) -> Result<Live> {
    let library = library
        .map_or_else(|| anyhow::Ok(rustc::toolchain()?.llvm_search().shim_library()?), Ok)?;
    Ok(Live::start(&library, env::current_exe()?)?)
}

fn add_llvm(install: &Install) -> Result<()> {
    let (version, major) = install.version()?;
    let mut timeline = Timeline::read()?;
    for (sheet, facts) in generate::facts(install, &timeline)? {
        println!("LLVM {version}: {} {sheet}", facts.len());
        timeline.replace(sheet, major, facts)?;
    }
    timeline.set_version(major, version);
    timeline.write()?;
    if major >= OLDEST {
        // This process still has the old tables embedded.
        let mut rebuilt = Command::new(env::var("CARGO")?);
        rebuilt.args(["xtask", "compare"]).arg(install.library()?).current_dir(repository());
        ensure!(rebuilt.status()?.success(), "the new table disagrees with its libLLVM");
    }
    Ok(())
}

fn check_llvm(install: &Install) -> Result<()> {
    let (version, major) = install.version()?;
    let timeline = Timeline::read()?;
    for (sheet, fresh) in generate::facts(install, &timeline)? {
        let stored = timeline.facts(sheet, |other| other == major);
        let stale: Vec<_> = stored.symmetric_difference(&fresh).take(10).collect();
        ensure!(stale.is_empty(), "{sheet}.tsv differs from LLVM {version}, first in {stale:#?}");
    }
    println!("LLVM {version}: the tables are up to date");
    if major >= OLDEST { compare::run(&install.live()?, compare::SAMPLES) } else { Ok(()) }
}
