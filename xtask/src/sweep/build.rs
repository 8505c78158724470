//! Has rustc assemble a shim of every plain intrinsic.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use intrinsics_core::internal::Feature;
use intrinsics_shim::Build;

use super::maker::Maker;
use crate::rustc::{rustc_command, toolchain};

/// Between them, these processors have every instruction.
const X86_CPUS: [&str; 5] = ["diamondrapids", "znver5", "bdver4", "clearwaterforest", "tigerlake"];

const LEAST_PERCENT: usize = 95;

/// Gives the percentage of the shims that are inline.
pub(super) fn sweep(maker: &Maker) -> Result<f64> {
    let (builds, llvm) = (builds(maker), maker.table.major());
    let (mut carried, mut inline, mut functions, mut refusals) =
        (0, 0, Vec::new(), BTreeMap::new());
    for name in maker.plain().map(|it| it.name()) {
        let Some(planned) = maker.plan(name).transpose() else { continue };
        carried += 1;
        let selected = match planned {
            Ok((plan, _)) => maker.select(&plan, &builds)?,
            Err(error) => {
                refusals.insert(name, error.to_string());
                continue;
            }
        };
        let Some(selected) = selected else { continue };
        match maker.generator.shim(&selected.plan, &selected.build) {
            Ok(shim) => {
                let symbol = selected.plan.symbol(&[]);
                let instance = selected.instance(&symbol);
                let keep = format!(
                    "#[unsafe(no_mangle)] pub fn use_{symbol}() -> *const () {{ {instance} as _ }}\n"
                );
                inline += usize::from(shim.is_inline());
                functions.push((name, shim.function(&symbol)? + &keep));
            }
            Err(error) => _ = refusals.insert(name, error.to_string()),
        }
    }
    let (made, selected) = (functions.len(), functions.len() + refusals.len());
    // An older assembler may lack the instructions of an intrinsic that is new.
    let older = toolchain()?.llvm.filter(|own| *own < llvm).map(intrinsics_core::Table::nearest);
    let (too_new, rejected): (Vec<_>, Vec<_>) =
        rejected(maker, &functions)?.into_iter().partition(|(name, errors)| {
            older.is_some_and(|it| it.get(name).is_none()) && errors.contains("<inline asm>")
        });
    let built = made - rejected.len() - too_new.len();
    refusals.iter().for_each(|(name, reason)| println!("{name}: refused: {reason}"));
    rejected.iter().for_each(|(name, errors)| println!("{name}: rustc fails:\n{errors}"));
    println!(
        "{} with LLVM {llvm}: {} plain intrinsics; {carried} that Rust's types carry; {selected} of those that \
         LLVM selects; {made} made, {inline} of them inline; {built} built, and {} too new for rustc's \
         assembler; {} refused with a reason",
        maker.target.arch(),
        maker.plain().count(),
        too_new.len(),
        refusals.len(),
    );
    ensure!(rejected.is_empty(), "rustc rejects some shims");
    ensure!(built > 0 && made * 100 >= selected * LEAST_PERCENT, "too few shims were built");
    Ok(100.0 * inline as f64 / made as f64)
}

fn builds(maker: &Maker) -> Vec<Build> {
    let is_ordinary = |name: &&str| {
        !["apxf", "outline-atomics"].contains(name)
            && !name.starts_with("sme")
            && !name.starts_with("ssve")
    };
    let arch = maker.target.arch();
    let all: Vec<_> =
        Feature::all(arch).map(|it| it.name).filter(is_ordinary).map(str::to_owned).collect();
    match arch {
        "x86_64" => X86_CPUS.map(|cpu| maker.build(Some(cpu), all.clone())).into(),
        _ => {
            let more = ["ls64", "gcs", "sme2", "rprfm", "pcdphint"].map(str::to_owned);
            vec![maker.build(None, [&all[..], &more].concat())]
        }
    }
}

/// The functions that rustc does not compile in silence, found by halving.
fn rejected<'a>(maker: &Maker, functions: &[(&'a str, String)]) -> Result<Vec<(&'a str, String)>> {
    let folder = tempfile::tempdir()?;
    let source: String = functions.iter().map(|(_, text)| text.as_str()).collect();
    fs::write(folder.path().join("shims.rs"), format!("#![no_std]\n{source}"))?;
    let mut rustc = rustc_command();
    rustc
        .env("RUSTC_BOOTSTRAP", "-1")
        .current_dir(folder.path())
        .args(["--target", maker.target.triple()]);
    let output = rustc
        .args(["shims.rs", "--edition=2024", "--crate-type=lib", "--emit=obj", "-O"])
        .output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(!errors.contains("can't find crate for `core`"), "{errors}");
    Ok(match functions {
        // LLVM's own warnings are no lints, so `deny(warnings)` would let them pass.
        _ if output.status.success() && errors.is_empty() => Vec::new(),
        [(name, _)] => vec![(name, errors.into_owned())],
        _ => {
            let (first, second) = functions.split_at(functions.len() / 2);
            [rejected(maker, first)?, rejected(maker, second)?].concat()
        }
    })
}
