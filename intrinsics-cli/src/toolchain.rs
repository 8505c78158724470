//! The active rustc, which is run only when something must be asked of it.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use intrinsics_core::Target;
use intrinsics_core::internal::{Feature, ToolError, Toolchain, output};
use serde_json::Value;

use crate::args::BuildArgs;

/// `$RUSTC`, or else the `rustc` that the current folder selects.
pub(crate) fn active() -> Result<&'static Toolchain> {
    static ACTIVE: LazyLock<Result<Toolchain, ToolError>> =
        LazyLock::new(Toolchain::from_environment);
    Ok(ACTIVE.as_ref().map_err(Clone::clone)?)
}

/// The major of the active rustc's LLVM.
pub(crate) fn llvm() -> Result<u32> {
    active()?.llvm.context("the active rustc has no LLVM; choose one with `--llvm`")
}

/// Has the active rustc explain the features that the tables lack for a target.
pub(crate) fn learn_features<'a>(target: &Target, names: impl IntoIterator<Item = &'a str>) {
    let mut names =
        names.into_iter().filter(|name| Feature::named(target.arch(), name).is_none()).peekable();
    if let Some(Ok(toolchain)) = names.peek().map(|_| active()) {
        toolchain.learn_features(target, names);
    }
}

/// The target for a value of `--target`: a triple, `host-tuple`, or a JSON specification.
///
/// rustc is asked only about what is not built in.
pub(crate) fn target(value: &str) -> Result<Target> {
    let value = if value == "host-tuple" { &active()?.host } else { value };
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
        let listed = output(active()?.command().arg("--print=target-list"))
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
    let print = |what| anyhow::Ok(active()?.print(what, value)?);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asks_the_active_rustc() {
        assert_eq!(target("host-tuple").unwrap().triple(), active().unwrap().host);
    }

    #[test]
    fn reads_a_specification_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("board.json");
        let spec = active().unwrap().print("target-spec-json", "thumbv7m-none-eabi").unwrap();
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
