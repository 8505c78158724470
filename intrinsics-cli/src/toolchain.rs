//! The active rustc, which is run only when something must be asked of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use intrinsics_core::{RustcVersion, Target};
use serde_json::Value;

use crate::args::BuildArgs;

/// What `rustc -vV` tells.
#[derive(Debug)]
pub(crate) struct Toolchain {
    pub(crate) version: RustcVersion,
    /// `None` if it has another backend.
    llvm_major: Option<u32>,
    pub(crate) host: String,
    sysroot: OnceLock<Result<PathBuf>>,
}

impl Toolchain {
    /// `$RUSTC`, or else the `rustc` that the current folder selects.
    pub(crate) fn active() -> Result<&'static Self> {
        static ACTIVE: OnceLock<Result<Toolchain>> = OnceLock::new();
        cached(&ACTIVE, || Self::parse(&output(rustc().arg("-vV"))?))
    }

    pub(crate) fn llvm(&self) -> Result<u32> {
        self.llvm_major.context("the active rustc has no LLVM; choose one with `--llvm`")
    }

    pub(crate) fn sysroot(&self) -> Result<&Path> {
        let ask = || Ok(output(rustc().arg("--print=sysroot"))?.trim_end().into());
        cached(&self.sysroot, ask).map(PathBuf::as_path)
    }

    fn parse(text: &str) -> Result<Self> {
        let field = |name| {
            let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
            value.with_context(|| format!("`rustc -vV` printed no `{name}`"))
        };
        Ok(Self {
            version: field("release")?.parse().context("`rustc -vV` printed a strange release")?,
            llvm_major: field("LLVM version").ok().and_then(|v| v.split('.').next()?.parse().ok()),
            host: field("host")?.to_owned(),
            sysroot: OnceLock::new(),
        })
    }
}

/// The target for a value of `--target`: a triple, `host-tuple`, or a JSON specification.
///
/// rustc is asked only about what is not built in.
pub(crate) fn target(value: &str) -> Result<Target> {
    let value = if value == "host-tuple" { &Toolchain::active()?.host } else { value };
    if let Some(target) = Target::builtin(value) {
        return Ok(target);
    }
    let path = Path::new(value);
    if let Some(stem) = path.file_stem().filter(|_| value.ends_with(".json")) {
        return describe(&stem.to_string_lossy(), value)
            .with_context(|| format!("could not read the target specification `{value}`"));
    }
    describe(value, value).or_else(|_| {
        if let Some(usual) = Target::of_arch(value).next() {
            bail!("`{value}` is an architecture, not a target; did you mean `{usual}`?");
        }
        let listed = output(rustc().arg("--print=target-list"))
            .with_context(|| format!("could not look up the target `{value}`"))?;
        match near_names(value, listed.lines()).as_slice() {
            [] => bail!("unknown target `{value}`; `rustc --print target-list` shows them all"),
            near => bail!("unknown target `{value}`; did you mean `{}`?", near.join("` or `")),
        }
    })
}

pub(crate) fn targets(values: &[String]) -> Result<Vec<Target>> {
    values.iter().map(|value| target(value)).collect()
}

/// The target of a command that takes only one: the host, unless the flags name another.
pub(crate) fn sole_target(build: &BuildArgs) -> Result<Target> {
    match &build.targets[..] {
        [] => target("host-tuple"),
        [only] => target(only),
        _ => bail!("this command takes only one `--target`"),
    }
}

fn describe(triple: &str, value: &str) -> Result<Target> {
    // Specifications are unstable, and so are options that a crate with intrinsics may test.
    let print = |what| {
        let args = ["-Zunstable-options", "--print", what, "--target", value];
        output(rustc().env("RUSTC_BOOTSTRAP", "1").args(args))
    };
    let spec: Value = serde_json::from_str(&print("target-spec-json")?)?;
    let fact = |key: &str| {
        spec.get(key).map(|fact| fact.as_str().map_or_else(|| fact.to_string(), str::to_owned))
    };
    Ok(Target::from_spec(triple, fact, &print("cfg")?)?)
}

/// The names that are a few slips away, or else those that have all of `wanted`'s parts.
fn near_names<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut near: Vec<_> = known.map(|name| (strsim::osa_distance(wanted, name), name)).collect();
    near.retain(|&(slips, name)| slips <= 2 || wanted.split('-').all(|part| name.contains(part)));
    near.sort_unstable();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

fn rustc() -> Command {
    let program = std::env::var_os("RUSTC").filter(|program| !program.is_empty());
    Command::new(program.unwrap_or_else(|| OsString::from("rustc")))
}

pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("could not run `{program}`"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program}` failed: {}", errors.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn cached<T>(cell: &OnceLock<Result<T>>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(compute).as_ref().map_err(|error| anyhow!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_nightly_version() {
        let text = "host: a-b-c\nrelease: 1.97.0-nightly\nLLVM version: 22.1.4\n";
        let toolchain = Toolchain::parse(text).unwrap();
        assert_eq!(toolchain.version, RustcVersion::new(1, 97));
        assert_eq!(toolchain.llvm_major, Some(22));
        assert!(Toolchain::parse("cargo 1.95.0").is_err());
    }

    #[test]
    fn asks_the_active_rustc() {
        let toolchain = Toolchain::active().unwrap();
        assert!(toolchain.sysroot().unwrap().is_dir());
        assert_eq!(target("host-tuple").unwrap().triple(), toolchain.host);
    }

    #[test]
    fn reads_a_specification_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("board.json");
        let args =
            ["-Zunstable-options", "--print=target-spec-json", "--target=thumbv7m-none-eabi"];
        let spec = output(rustc().env("RUSTC_BOOTSTRAP", "1").args(args)).unwrap();
        std::fs::write(&file, spec).unwrap();
        let board = target(file.to_str().unwrap()).unwrap();
        assert_eq!((board.triple(), board.arch(), board.c_enum_min_bits()), ("board", "arm", 8));
        assert!(board.cfg().any(|option| option == ("target_os", Some("none"))));

        std::fs::write(&file, "{}").unwrap();
        assert!(target(file.to_str().unwrap()).unwrap_err().to_string().contains("board.json"));
    }

    #[test]
    fn suggests_near_triples() {
        for wrong in ["x86_64-unknwon-linux-gnu", "x86_64-linux-gnu", "x86_64"] {
            let message = target(wrong).unwrap_err().to_string();
            assert!(message.contains("did you mean `x86_64-unknown-linux-gnu`"), "{message}");
        }
    }
}
