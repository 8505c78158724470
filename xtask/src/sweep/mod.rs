//! Makes a shim for every intrinsic of an architecture, and has rustc build it or runs it.

mod architecture;
mod bodies;
mod build;
mod instrument;
mod maker;
mod reference;
mod run;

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
    /// Try one in this many instances, besides the ones that are named
    #[arg(long, value_name = "N", default_value_t = 1)]
    one_in: usize,
    /// Chooses the instances, and the features for those that need none
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also try this many random functions of IR
    #[arg(long, value_name = "N", default_value_t = 0)]
    bodies: usize,
    /// An instance to try in any case, as NAME or NAME:FEATURE
    #[arg(value_name = "INSTANCE")]
    named: Vec<String>,
}

impl Build {
    pub(crate) fn run(&self) -> Result<()> {
        for arch in &self.architectures.names {
            let share =
                build::sweep(&Maker::new(&toolchain()?.shim_library()?, arch)?, &self.sample)?;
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
            let maker = Maker::new(&toolchain()?.shim_library()?, arch)?;
            run::sweep(&maker, self.one_in, self.bodies, self.seed, &self.named)?;
        }
        Ok(())
    }
}
