//! Makes a shim for every intrinsic of an architecture, and has rustc build it or runs it.

mod architecture;
mod bodies;
mod build;
mod caller;
mod case;
mod instrument;
mod maker;
mod processor;
mod program;
mod reference;
mod run;
mod subject;
mod tally;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::maker::Maker;
use crate::rustc::toolchain;

/// By how many points the share of inline shims may differ between two LLVMs.
const MOST_DIFFERENCE: f64 = 1.0;

#[derive(clap::Args)]
pub(crate) struct Architectures {
    /// Only this architecture, or this target
    #[arg(long = "arch", value_name = "ARCH", default_values = ["x86_64", "aarch64"])]
    names: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct Build {
    #[command(flatten)]
    architectures: Architectures,
    /// Also sweep with this libLLVM, and fail if the share of inline shims differs by over 1%
    #[arg(long, value_name = "LIBLLVM")]
    compare_with: Option<PathBuf>,
    #[command(flatten)]
    sample: build::Sample,
}

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    architectures: Architectures,
    #[command(flatten)]
    selection: subject::Sampling,
}

impl Build {
    pub(crate) fn run(&self) -> Result<()> {
        for arch in &self.architectures.names {
            let share = build::sweep(
                &Maker::new(&toolchain()?.llvm_search().shim_library()?, arch)?,
                &self.sample,
            )?;
            if let Some(library) = &self.compare_with {
                let other = build::sweep(&Maker::new(library, arch)?, &self.sample)?;
                ensure!(
                    (share - other).abs() <= MOST_DIFFERENCE,
                    "{share:.1}% of the shims for {arch} are inline, but {other:.1}% with the other LLVM"
                );
            }
        }
        Ok(())
    }
}

impl Run {
    pub(crate) fn run(&self) -> Result<()> {
        for arch in &self.architectures.names {
            run::sweep(&toolchain()?.llvm_search().shim_library()?, arch, &self.selection)?;
        }
        Ok(())
    }
}
