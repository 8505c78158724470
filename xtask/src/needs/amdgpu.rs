//! What AMD's intrinsics need, from clang's builtins. The back end is no judge: it selects many
//! instructions on processors that lack them.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use intrinsics_db::{Definition, Table};

use super::call::{Bench, Call, machine};
use super::subtargets::Subtargets;
use super::{Family, Found, row};
use crate::install::Install;

pub(super) fn probe(
    bench: &Bench,
    family: &Family,
    subtargets: &Subtargets,
    install: &Install,
    table: Table,
    intrinsics: &[Definition],
) -> Result<Found> {
    let path = install.prefix.join("include/clang/Basic/BuiltinsAMDGPU.def");
    let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let builtins: BTreeMap<_, _> = text.lines().filter_map(builtin).collect();
    let records = install.records()?;
    let needs = intrinsics.iter().filter(|it| !it.is_overloaded()).filter_map(|&intrinsic| {
        let record = &records[intrinsic.name().replacen("llvm", "int", 1).replace('.', "_")];
        let features = builtins.get(record["ClangBuiltinName"].as_str()?)?;
        // The size of a wavefront is a mode, whose default is in no list of features.
        let clauses = features.split_terminator(',').filter(|it| !it.contains("wavefrontsize"));
        let clauses: Vec<_> = clauses.map(str::to_owned).collect();
        if clauses.is_empty() {
            return Some((intrinsic.name().to_owned(), row([], Some("partial"))));
        }
        // The rule must hold on at least one processor that meets it.
        let call = Call::new(table, intrinsic, &[])?;
        let mut able = subtargets.cpus.iter().filter(|(_, has)| {
            clauses.iter().all(|clause| clause.split('|').any(|name| has.contains(name)))
        });
        let (cpu, _) = able.next()?;
        bench.settle(&call, &machine(family.machines[0].0, cpu, ""))?;
        Some((intrinsic.name().to_owned(), row(clauses, Some("vendor"))))
    });
    Ok(Found { needs: needs.collect(), ..Found::default() })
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
