//! Builds the harness with some cases, and runs it.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::toolchain::output;

use super::case::SweepCase;
use super::maker::Maker;
use super::processor::RunningProcessor;

const HARNESS: [(&str, &str); 9] = [
    ("arguments.rs", include_str!("harness/arguments.rs")),
    ("callers.rs", include_str!("harness/callers.rs")),
    ("context.rs", include_str!("harness/context.rs")),
    ("main.rs", include_str!("harness/main.rs")),
    ("runtime.rs", include_str!("harness/runtime.rs")),
    ("slots.rs", include_str!("harness/slots.rs")),
    ("state.rs", include_str!("harness/state.rs")),
    ("verdict.rs", include_str!("harness/verdict.rs")),
    ("watch.rs", include_str!("harness/watch.rs")),
];

/// The crates that hold the callers, with their options. Unasked, LLVM inlines no function with target
/// features in a debug build, and no long one in a release build.
const CALLERS: [(&str, &[&str]); 2] = [
    ("release", &["-Copt-level=3", "-Cllvm-args=-inlinehint-threshold=100000"]),
    ("debug", &["-Copt-level=0", "-Cpasses=inline", "-Cllvm-args=-inline-threshold=100000"]),
];

pub(super) enum RunResult {
    Agrees,
    /// The shim keeps its promises, but the direct call has no one result.
    Varies,
    /// The direct call faults.
    Faults,
    Differs(String),
}

/// The verdict on each case, with its number.
pub(super) fn verdicts(
    maker: &Maker,
    processor: &RunningProcessor,
    cases: &[&SweepCase],
) -> Result<Vec<(usize, RunResult)>> {
    let folder = tempfile::tempdir()?;
    write_sources(folder.path(), maker, cases)?;
    let HarnessBuild::Rejected(errors) = build(folder.path(), maker)? else {
        let mut program = processor.command(&folder.path().join("main"));
        let lines = output(program.current_dir(&folder))?;
        ensure!(lines.lines().count() == cases.len(), "some shims were not reported:\n{lines}");
        let verdicts = cases.iter().zip(lines.lines());
        return verdicts.map(|(case, line)| Ok((case.number, RunResult::parse(line)?))).collect();
    };
    let parts = match cases {
        [] => bail!("the harness does not build: {errors}"),
        [only] => return Ok(vec![(only.number, RunResult::Differs(errors))]),
        _ => split(cases, &errors),
    };
    let mut all = Vec::new();
    for part in parts {
        all.extend(verdicts(maker, processor, &part)?);
    }
    Ok(all)
}

/// Each case that the errors name by itself, and then the rest. If they name none, two halves.
fn split<'a>(cases: &[&'a SweepCase], errors: &str) -> Vec<Vec<&'a SweepCase>> {
    let (named, rest): (Vec<&SweepCase>, Vec<&SweepCase>) =
        cases.iter().partition(|it| errors.contains(&format!("case{}.rs", it.number)));
    if !named.is_empty() {
        return named.into_iter().map(|it| vec![it]).chain([rest]).collect();
    }
    // The empty part fails at once if no case is to blame.
    let (first, second) = cases.split_at(cases.len() / 2);
    vec![Vec::new(), first.to_vec(), second.to_vec()]
}

fn write_sources(folder: &Path, maker: &Maker, cases: &[&SweepCase]) -> Result<()> {
    let [mut modules, mut entries, mut callers, mut objects] = [const { String::new() }; 4];
    for case in cases {
        let name = format!("case{}", case.number);
        for (kind, text) in [("watched", &case.watched), ("called", &case.callers)] {
            fs::write(folder.join(format!("{kind}_{name}.rs")), format!("use crate::*;\n{text}"))?;
        }
        fs::write(folder.join(format!("{name}.o")), &case.direct)?;
        writeln!(modules, "#[path = \"watched_{name}.rs\"] mod {name};")?;
        writeln!(callers, "#[path = \"called_{name}.rs\"] pub mod {name};")?;
        writeln!(entries, "{name}::CASE,")?;
        writeln!(objects, "{name}.o")?;
    }
    let watched = format!("{modules}const CASES: &[HarnessCase] = &[{entries}];");
    let generated = [
        ("arch.rs", maker.arch.context),
        ("watched.rs", &watched),
        ("called.rs", &callers),
        ("objects", &objects),
    ];
    for (name, text) in HARNESS.into_iter().chain(generated) {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

/// What rustc makes of the harness.
enum HarnessBuild {
    Program,
    /// Says which crate fails, and what rustc says of it.
    Rejected(String),
}

fn build(folder: &Path, maker: &Maker) -> Result<HarnessBuild> {
    let rustc = || {
        let mut rustc = maker.rustc_command();
        rustc.current_dir(folder).args(["-Cpanic=abort", "-Ccodegen-units=1", "-Awarnings"]);
        rustc
    };
    let mut harness = rustc();
    for (name, options) in CALLERS {
        let mut callers = rustc();
        callers.args(["callers.rs", "--crate-type=rlib", "--crate-name", name]).args(options);
        if let Some(errors) = errors(&mut callers)? {
            return Ok(HarnessBuild::Rejected(format!(
                "in a {name} build, rustc fails:\n{errors}"
            )));
        }
        harness.arg(format!("--extern={name}=lib{name}.rlib"));
    }
    harness.args(["main.rs", "-Copt-level=1", "-Clink-arg=@objects", "-Clink-arg=-lm"]);
    if has_std(maker)? {
        // The direct calls come after Rust's runtime in the linker's arguments, so they get C's.
        harness.args(["--cfg=has_std", "-Clink-arg=-lgcc"]);
    }
    // A direct call may need a function that the runtime lacks. It then faults.
    harness.args(["-Clink-arg=-zundefs", "-Crelro-level=off"]);
    Ok(match errors(&mut harness)? {
        Some(errors) => HarnessBuild::Rejected(format!("among the traps, rustc fails:\n{errors}")),
        None => HarnessBuild::Program,
    })
}

fn errors(rustc: &mut Command) -> Result<Option<String>> {
    let output = rustc.output().context("could not run rustc")?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()))
}

/// If not, the harness makes do with `core`, `alloc` and the C library.
fn has_std(maker: &Maker) -> Result<bool> {
    let folder = output(maker.rustc_command().arg("--print=target-libdir"))?;
    let mut files = fs::read_dir(folder.trim_end())?.flatten();
    Ok(files.any(|it| it.file_name().to_string_lossy().starts_with("libstd-")))
}

impl RunResult {
    fn parse(line: &str) -> Result<Self> {
        Ok(match line.split_once(' ').unwrap_or((line, "")) {
            ("agrees", _) => Self::Agrees,
            ("varies", _) => Self::Varies,
            ("faults", _) => Self::Faults,
            ("differs", reason) => Self::Differs(reason.to_owned()),
            _ => bail!("the harness prints `{line}`"),
        })
    }
}
