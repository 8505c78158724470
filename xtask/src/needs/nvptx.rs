//! Finds the SM levels and the least PTX version that compile a call.

use anyhow::{Context, Result};
use intrinsics_core::live::Output;
use intrinsics_db::{Definition, Scalar, Table, Type};

use super::call::{Bench, EMPTY, ProbedCall, machine};
use super::family::Family;
use super::rows::{NewRows, row};
use super::subtargets::Subtargets;

struct Gpu {
    name: String,
    level: u32,
    /// The version that it gets if none is asked for.
    ptx: u32,
}

impl Gpu {
    /// What a level with a suffix adds is not handed on to later ones.
    fn is_plain(&self) -> bool {
        self.name.ends_with(|it: char| it.is_ascii_digit())
    }
}

struct Prober<'a> {
    bench: &'a Bench,
    triple: &'a str,
    gpus: Vec<Gpu>,
    versions: Vec<u32>,
}

/// Also adds each GPU's default PTX version to its features.
pub(super) fn probe(
    bench: &Bench,
    family: &Family,
    subtargets: &mut Subtargets,
    table: Table,
    intrinsics: &[Definition],
) -> Result<NewRows> {
    let triple = family.machines[0].0;
    let number = |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "").parse::<u32>();
    let mut gpus = Vec::new();
    for (name, features) in &mut subtargets.cpus {
        let code = bench.output(EMPTY, &machine(triple, name, ""), Output::Assembly);
        let code = String::from_utf8(code.context("LLVM has no NVPTX back end")?)?;
        let version = code.lines().find(|line| line.starts_with(".version"));
        let ptx = number(version.context("PTX without a version")?)?;
        features.insert(format!("ptx{ptx}"));
        gpus.push(Gpu { name: name.clone(), level: number(name)?, ptx });
    }
    gpus.sort_by_key(|gpu| gpu.level);
    let versions = subtargets.features.keys().filter_map(|it| it.strip_prefix("ptx")?.parse().ok());
    let mut versions: Vec<_> = versions.collect();
    versions.sort_unstable();
    let prober = Prober { bench, triple, gpus, versions };
    let needs = intrinsics.iter().filter_map(|&intrinsic| {
        // Only an intrinsic that is overloaded on nothing but pointers needs the same throughout.
        let slots = vec![Type::from(Scalar::Ptr(0)); intrinsic.pattern().slots()];
        let call = ProbedCall::new(table, intrinsic, &slots)?;
        let needs = call.guesses().iter().find_map(|call| prober.needs(&call.ir()))?;
        Some((intrinsic.name().to_owned(), needs))
    });
    Ok(NewRows { needs: needs.collect(), ..NewRows::default() })
}

impl Prober<'_> {
    fn needs(&self, ir: &str) -> Option<String> {
        let compiles = |gpu: &Gpu, ptx: u32| {
            self.bench.compiles(ir, &machine(self.triple, &gpu.name, &format!("+ptx{ptx}")))
        };
        let (oldest, newest) = (self.gpus.first()?, *self.versions.last()?);
        if compiles(oldest, oldest.ptx) {
            return Some(row([], None));
        }
        let plain: Vec<_> = self.gpus.iter().filter(|gpu| gpu.is_plain()).collect();
        let from = if compiles(plain.last()?, newest) {
            Some(plain[plain.partition_point(|gpu| !compiles(gpu, newest))])
        } else {
            None
        };
        // A major version of PTX can withdraw a level, as 9.0 did with `sm_101a`.
        let majors = self.versions.chunk_by(|a, b| a / 10 == b / 10).filter_map(<[_]>::last);
        let ever_compiles =
            |gpu: &&Gpu| majors.clone().rev().any(|&ptx| ptx >= gpu.ptx && compiles(gpu, ptx));
        let mut others: Vec<_> = (self.gpus.iter())
            .filter(|gpu| !gpu.is_plain() && from.is_none_or(|from| gpu.level < from.level))
            .filter(ever_compiles)
            .collect();
        // A plain level may have had it before it was withdrawn.
        if from.is_none() && !others.is_empty() {
            let least = others[0].level;
            let later = plain.iter().filter(|gpu| gpu.level >= least);
            others.extend(later.filter(|gpu| compiles(gpu, newest)));
        }
        let first = others.iter().copied().chain(from).min_by_key(|gpu| gpu.ptx)?;
        let levels = others.iter().map(|gpu| gpu.name.clone());
        let levels: Vec<_> = levels.chain(from.map(|gpu| format!("{}+", gpu.name))).collect();
        let ptx = (!compiles(first, first.ptx)).then(|| {
            let later: Vec<_> = self.versions.iter().filter(|it| **it > first.ptx).collect();
            let least = later.get(later.partition_point(|it| !compiles(first, **it)));
            format!("ptx{}+", least.map_or(newest, |it| **it))
        });
        Some(row([levels.join("|")].into_iter().chain(ptx), None))
    }
}
