//! Has rustc assemble a shim of each of an architecture's intrinsics.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use anyhow::{Result, ensure};
use fastrand::Rng;
use intrinsics_core::needs::Feature;
use intrinsics_db::Definition;
use intrinsics_shim::{AssemblyShim, Plan, Refusal, ShimBuild};

use super::maker::{Maker, Selected};
use crate::needs::instances;
use crate::rustc::toolchain;

/// Between them, these processors have every instruction.
const X86_CPUS: [&str; 5] = ["diamondrapids", "znver5", "bdver4", "clearwaterforest", "tigerlake"];

const LEAST_PERCENT: usize = 95;

/// Which of an architecture's intrinsics get a shim made.
#[derive(clap::Args)]
pub(super) struct Sample {
    /// Also one instance of each overloaded intrinsic
    #[arg(long)]
    overloaded: bool,
    /// Try one in this many intrinsics
    #[arg(long, value_name = "N", default_value_t = 1)]
    one_in: usize,
    /// Chooses the intrinsics
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// How far an intrinsic gets towards a shim.
enum Candidate {
    Uncarried,
    Unselected,
    Refused(Refusal),
    Made(Box<Selected>, Arc<AssemblyShim>),
}

/// Gives the percentage of the shims that are inline.
pub(super) fn sweep(maker: &Maker, sample: &Sample) -> Result<f64> {
    let (llvm, mut rng) = (maker.table.major(), Rng::with_seed(sample.seed));
    let (mut carried, mut inline, mut functions, mut refusals) =
        (0, 0, Vec::new(), BTreeMap::new());
    let intrinsics = maker.own().filter(|it| sample.overloaded || !it.is_overloaded());
    let intrinsics = Vec::from_iter(intrinsics.filter(|_| rng.usize(..sample.one_in.max(1)) == 0));
    for &intrinsic in &intrinsics {
        let (name, candidate) = (intrinsic.name(), candidate(maker, intrinsic)?);
        carried += usize::from(!matches!(candidate, Candidate::Uncarried));
        match candidate {
            Candidate::Uncarried | Candidate::Unselected => {}
            Candidate::Made(selected, shim) => {
                let symbol = selected.plan.symbol(&[]);
                let instance = selected.instance(&symbol);
                let keep = format!(
                    "#[unsafe(no_mangle)] pub extern \"C\" fn use_{symbol}() -> *const () {{ {instance} as _ }}\n"
                );
                inline += usize::from(shim.is_inline());
                functions.push((name, shim.function(&symbol)? + &keep));
            }
            Candidate::Refused(error) => _ = refusals.insert(name, error.to_string()),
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
        "{} with LLVM {llvm}: {} intrinsics; {carried} that Rust's types carry; {selected} of those that \
         LLVM selects; {made} made, {inline} of them inline; {built} built, and {} too new for rustc's \
         assembler; {} refused with a reason",
        maker.target,
        intrinsics.len(),
        too_new.len(),
        refusals.len(),
    );
    ensure!(rejected.is_empty(), "rustc rejects some shims");
    // A few refusals weigh much in a sample, and many overloaded intrinsics want constants.
    let least = if sample.one_in > 1 || sample.overloaded { 50 } else { LEAST_PERCENT };
    ensure!(built > 0 && made * 100 >= selected * least, "too few shims were built");
    Ok(100.0 * inline as f64 / made as f64)
}

/// The first instance that gets a shim, or else the one that gets furthest.
fn candidate(maker: &Maker, intrinsic: Definition) -> Result<Candidate> {
    let names = if intrinsic.is_overloaded() {
        let calls = instances(maker.table, intrinsic, maker.arch.widths);
        Vec::from_iter(calls.into_iter().map(|it| it.link_name))
    } else {
        vec![intrinsic.name().to_owned()]
    };
    let mut best = Candidate::Uncarried;
    for name in names {
        match maker.plan(&name) {
            Ok(None) => {}
            Err(error) => return Ok(Candidate::Refused(error.into())),
            Ok(Some((plan, _))) => match maker.select_with_constant(&plan, &builds(maker, &plan)) {
                Some(selected) => match maker.generator.shim(&selected.plan, &selected.build) {
                    Ok(shim) => return Ok(Candidate::Made(Box::new(selected), shim)),
                    Err(error) => best = Candidate::Refused(error),
                },
                None if matches!(best, Candidate::Uncarried) => best = Candidate::Unselected,
                None => {}
            },
        }
    }
    Ok(best)
}

fn builds(maker: &Maker, plan: &Plan) -> Vec<ShimBuild> {
    let is_ordinary = |name: &&str| {
        !["apxf", "outline-atomics"].contains(name)
            && !name.starts_with("sme")
            && !name.starts_with("ssve")
    };
    let arch = maker.target.arch();
    let all: Vec<_> =
        Feature::all(arch).map(|it| it.name).filter(is_ordinary).map(str::to_owned).collect();
    let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|it| (*it).to_owned()));
    match arch {
        "x86_64" | "x86" => X86_CPUS.map(|cpu| maker.build(Some(cpu), all.clone())).into(),
        "aarch64" => {
            vec![
                maker.build(
                    None,
                    [all, owned(&["ls64", "gcs", "sme2", "rprfm", "pcdphint"])].concat(),
                ),
            ]
        }
        // LLVM selects these for any processor, or crashes, but only the M profile has them.
        "arm"
            if ["llvm.arm.mve.", "llvm.arm.cde."]
                .iter()
                .any(|it| plan.link_name.starts_with(it)) =>
        {
            let has_them = maker.target.cfg().any(|it| it == ("target_feature", Some("mclass")));
            Vec::from_iter(has_them.then(|| maker.build(None, owned(&["mve.fp", "cdecp1"]))))
        }
        // Some features of the others exclude each other, so they get the ones that are inferred.
        _ => {
            let builds = [&[], maker.arch.emulated.1].map(|names| maker.build(None, owned(names)));
            builds.iter().filter_map(|it| it.for_plan(plan, maker.table.major()).ok()).collect()
        }
    }
}

/// The functions that rustc does not compile in silence, found by halving.
fn rejected<'a>(maker: &Maker, functions: &[(&'a str, String)]) -> Result<Vec<(&'a str, String)>> {
    let folder = tempfile::tempdir()?;
    let source: String = functions.iter().map(|(_, text)| text.as_str()).collect();
    fs::write(folder.path().join("shims.rs"), format!("#![no_std]\n{source}"))?;
    let mut rustc = maker.rustc_command();
    rustc.env("RUSTC_BOOTSTRAP", "-1").current_dir(folder.path());
    // To write bitcode, LLVM reads the naked functions once more, with no target features.
    let output =
        rustc.args(["shims.rs", "--crate-type=lib", "--emit=obj,llvm-bc", "-O"]).output()?;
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
