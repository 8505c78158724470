//! Raises what x86's back end asks for to what the processor does: the CPUID bits of the emitted
//! instructions, and clang's rule for the builtin.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, ensure};
use intrinsics_core::live::Output;
use intrinsics_db::Table;

use super::call::{Bench, ProbedCall, machine};
use super::cpuid;
use super::family::Family;
use super::rows::{NewRows, row};
use super::subtargets::{SubtargetNames, Subtargets};
use crate::install::Install;
use crate::requirement;

/// The clauses of a row, each with the feature to suggest first.
type OrderedClauses = Vec<Vec<String>>;

pub(super) struct Raiser<'a> {
    pub(super) bench: &'a Bench,
    pub(super) family: &'a Family,
    pub(super) subtargets: &'a Subtargets,
    pub(super) table: Table,
}

impl Raiser<'_> {
    pub(super) fn raise(&self, install: &Install, found: &mut NewRows) -> Result<()> {
        let (rules, mut rows) = (clang_rules(install)?, BTreeMap::from_iter(found.needs.clone()));
        let unprobed = rules.keys().filter(|name| !rows.contains_key(*name));
        let names: Vec<_> = rows.keys().chain(unprobed).cloned().collect();
        for name in names {
            // An overloaded intrinsic's own row is only what all its instances share.
            let Some(call) = ProbedCall::named(self.table, &name) else { continue };
            let words = rows.get(&name).into_iter().flat_map(|it| it.split(' '));
            let words = words.filter(|word| !word.starts_with(['-', '(']));
            let probed: OrderedClauses =
                words.map(|it| it.split('|').map(str::to_owned).collect()).collect();
            let mut clauses = probed.clone();
            // What LLVM can't compile in a plain call has only clang's rule.
            let is_probed = rows.contains_key(&name);
            while let Some(clause) = self.unmet_bit(&call, &clauses)?.filter(|_| is_probed) {
                self.add(&mut clauses, clause);
            }
            for clause in rules.get(&name).into_iter().flatten() {
                self.add(&mut clauses, clause.iter().cloned().collect());
            }
            if clauses != probed {
                clauses.sort();
                rows.insert(name, row(clauses.iter().map(|it| it.join("|")), Some("vendor")));
            }
        }
        found.needs = rows.into_iter().collect();
        Ok(())
    }

    /// A clause that rules out one way of meeting `clauses`, under which the code needs more.
    fn unmet_bit(
        &self,
        call: &ProbedCall,
        clauses: &OrderedClauses,
    ) -> Result<Option<Vec<String>>> {
        let (triple, cpu) = self.family.machines[0];
        let mut choices = vec![Vec::new()];
        for clause in clauses {
            let longer = |choice: &Vec<_>| {
                Vec::from_iter(clause.iter().map(|it| [&choice[..], &[it]].concat()))
            };
            choices = choices.iter().flat_map(longer).collect();
        }
        for choice in choices {
            let flags: Vec<_> = choice.iter().map(|name| format!("+{name}")).collect();
            let machine = machine(triple, cpu, &flags.join(","));
            let settled = self.bench.settle(call, &machine);
            let Some(object) =
                settled.and_then(|it| self.bench.output(&it.ir(), &machine, Output::Object))
            else {
                continue;
            };
            let implied = choice.iter().flat_map(|name| &self.subtargets.features[*name]);
            let enabled: SubtargetNames =
                implied.chain(&self.subtargets.cpus[cpu]).cloned().collect();
            // LLVM splits `crc32` off SSE4.2, whose bit it has.
            let has = |bit: &String| {
                enabled.contains(bit) || bit == "sse4.2" && enabled.contains("crc32")
            };
            if let Some(bit) = cpuid::features(&object)?.into_iter().find(|bit| !has(bit)) {
                ensure!(self.subtargets.features.contains_key(&bit), "LLVM has no feature `{bit}`");
                let unchosen = clauses.iter().flatten().filter(|it| !enabled.contains(*it));
                return Ok(Some([bit].into_iter().chain(unchosen.cloned()).collect()));
            }
        }
        Ok(None)
    }

    /// Adds a clause unless it follows from another, and drops those that follow from it.
    fn add(&self, clauses: &mut OrderedClauses, new: Vec<String>) {
        let entails = |strong: &[String], weak: &[String]| self.subtargets.entails(strong, weak);
        if !clauses.iter().any(|old| entails(old, &new)) {
            clauses.retain(|old| !entails(&new, old));
            clauses.push(new);
        }
    }
}

/// clang's rule for each intrinsic that is one of its builtins.
fn clang_rules(install: &Install) -> Result<BTreeMap<String, requirement::Clauses>> {
    let mut builtins = BTreeMap::new();
    for file in ["BuiltinsX86.inc", "BuiltinsX86_64.inc"] {
        let path = install.prefix.join("include/clang/Basic").join(file);
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        // Each record has offsets into a table of strings, and the strings in comments.
        for record in text.lines().filter(|line| line.contains("Builtin::Info{")) {
            let strings: Vec<_> =
                record.split("/* ").filter_map(|it| Some(it.split_once(" */")?.0)).collect();
            if let [name, _, _, features] = strings[..] {
                builtins.insert(format!("__builtin_ia32_{name}"), requirement::parse(features)?);
            }
        }
    }
    let records = install.records()?;
    let named =
        records.as_object().into_iter().flatten().filter(|(name, _)| name.starts_with("int_x86_"));
    let rules: BTreeMap<_, _> = named
        .filter_map(|(name, record)| {
            let rule = builtins.get(record["ClangBuiltinName"].as_str()?)?;
            Some((name.replacen("int", "llvm", 1).replace('_', "."), rule.clone()))
        })
        .collect();
    ensure!(
        rules.values().flatten().any(|it| *it == BTreeSet::from(["avx2".to_owned()])),
        "clang's builtins are not understood"
    );
    Ok(rules)
}
