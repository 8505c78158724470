//! An installed LLVM: its headers, its `llvm-tblgen` and its shared library.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use intrinsics_core::live::{Live, toolchain_library};

use crate::opt::Opt;

#[derive(clap::Args)]
pub(crate) struct Install {
    /// The folder that holds LLVM's `include` and `lib`
    pub(crate) prefix: PathBuf,
    /// The llvm-tblgen to use, if not the one in the prefix
    #[arg(long, value_name = "FILE")]
    tblgen: Option<PathBuf>,
}

impl Install {
    /// The full version, such as `22.1.2`, and the major.
    pub(crate) fn version(&self) -> Result<(String, u32)> {
        let path = self.prefix.join("include/llvm/Config/llvm-config.h");
        let header = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let part = |name: &str| -> Result<u32> {
            let define = format!("#define LLVM_VERSION_{name} ");
            let value = header.lines().find_map(|line| line.strip_prefix(&define));
            Ok(value.with_context(|| format!("{} lacks {define}", path.display()))?.parse()?)
        };
        let major = part("MAJOR")?;
        Ok((format!("{major}.{}.{}", part("MINOR")?, part("PATCH")?), major))
    }

    /// The records of `Intrinsics.td`.
    pub(crate) fn records(&self) -> Result<serde_json::Value> {
        let tblgen = self.tblgen.clone().unwrap_or_else(|| self.prefix.join("bin/llvm-tblgen"));
        let include = self.prefix.join("include");
        let output = Command::new(&tblgen)
            .args(["--dump-json", "-I"])
            .args([&include, &include.join("llvm/IR/Intrinsics.td")])
            .output()
            .with_context(|| format!("can't run {}", tblgen.display()))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub(crate) fn library(&self) -> Result<PathBuf> {
        toolchain_library(&std::path::absolute(&self.prefix)?)
            .with_context(|| format!("no shared libLLVM in {}/lib", self.prefix.display()))
    }

    pub(crate) fn opt(&self) -> Result<Opt> {
        let program = self.prefix.join("bin/opt");
        ensure!(program.exists(), "there is no {}", program.display());
        Ok(Opt::new(program, self.version()?.1))
    }

    pub(crate) fn live(&self) -> Result<Live> {
        Ok(Live::start(&self.library()?, env::current_exe()?)?)
    }
}
