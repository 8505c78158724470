//! What AMD's intrinsics need, from clang's builtins. The back end selects many instructions on
//! processors that lack them, so it can only narrow clang's rule.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use intrinsics_core::live::Machine;
use intrinsics_db::{Definition, Table};

use super::call::{Bench, ProbedCall, machine};
use super::family::Family;
use super::rows::{NewRows, row};
use super::subtargets::Subtargets;
use crate::install::Install;

/// Every call goes through a flat pointer, which the oldest processors lack.
const FLAT_STORE: &str = "define void @f(ptr %p) {\nstore volatile i32 0, ptr %p\nret void\n}\n";

/// With the features that it has.
type AmdGpu<'a> = (Machine, &'a BTreeSet<String>);

pub(super) fn probe(
    bench: &Bench,
    family: &Family,
    subtargets: &Subtargets,
    install: &Install,
    table: Table,
    intrinsics: &[Definition],
) -> Result<NewRows> {
    let path = install.prefix.join("include/clang/Basic/BuiltinsAMDGPU.def");
    let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let builtins: BTreeMap<_, _> = text.lines().filter_map(builtin).collect();
    let records = install.records()?;
    let cpus =
        subtargets.cpus.iter().map(|(cpu, has)| (machine(family.machines[0].0, cpu, ""), has));
    let cpus: Vec<_> = cpus.filter(|(machine, _)| bench.compiles(FLAT_STORE, machine)).collect();
    let needs = intrinsics.iter().filter(|it| !it.is_overloaded()).filter_map(|&intrinsic| {
        let record = &records[intrinsic.name().replacen("llvm", "int", 1).replace('.', "_")];
        let features = builtins.get(record["ClangBuiltinName"].as_str()?)?;
        let clauses = features.split_terminator(',').filter(|it| !is_mode(it));
        let mut clauses: Vec<_> = clauses.map(str::to_owned).collect();
        if clauses.is_empty() {
            return Some((intrinsic.name().to_owned(), row([], Some("partial"))));
        }
        let call = ProbedCall::new(table, intrinsic, &[])?;
        let allowed = cpus.iter().filter(|(_, has)| {
            clauses.iter().all(|clause| clause.split('|').any(|name| has.contains(name)))
        });
        let (able, unable): (Vec<_>, Vec<_>) =
            allowed.partition(|(machine, _)| bench.settle(&call, machine).is_some());
        // The rule must hold on at least one processor that meets it.
        able.first()?;
        clauses.extend(separating_clause(&able, &unable));
        Some((intrinsic.name().to_owned(), row(clauses, Some("vendor"))))
    });
    Ok(NewRows { needs: needs.collect(), ..NewRows::default() })
}

/// The size of a wavefront is a mode, whose default is in no list of features.
fn is_mode(feature: &str) -> bool {
    feature.contains("wavefrontsize")
}

/// Features that each able processor has and each unable one lacks, if there are both kinds.
fn separating_clause(able: &[&AmdGpu<'_>], unable: &[&AmdGpu<'_>]) -> Option<String> {
    unable.first()?;
    let separates = |name: &&str| {
        able.iter().all(|(_, has)| has.contains(*name))
            && !unable.iter().any(|(_, has)| has.contains(*name))
    };
    let names =
        able.first()?.1.iter().map(String::as_str).filter(|it| !is_mode(it)).filter(separates);
    // Most only happen to come with the instruction. A generation, or else a set of instructions,
    // is the likeliest cause.
    let rank = |name: &str| (name.starts_with("gfx"), name.ends_with("-insts"));
    let best = names.clone().map(rank).max()?;
    Some(Vec::from_iter(names.filter(|it| rank(it) == best)).join("|"))
}

/// The name and the features in a line that defines a builtin.
fn builtin(line: &str) -> Option<(&str, &str)> {
    let (kind, rest) = line.split_once('(')?;
    let name = rest.split(',').next()?;
    match kind {
        "BUILTIN" => Some((name, "")),
        "TARGET_BUILTIN" => Some((name, rest.split('"').nth(5).filter(|it| !it.contains('('))?)),
        _ => None,
    }
}
