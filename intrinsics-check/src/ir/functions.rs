//! Compiling some functions of a module, as they are.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::{Checker, EnabledFeatures};

use super::text::{Module, references};

/// The text that LLVM is given for one module, in all.
const MOST_BYTES: usize = 128 << 20;

/// One try of more than this would take minutes.
const LARGEST: usize = 16 << 20;

pub(crate) struct Functions<'a> {
    pub(crate) module: &'a Module<'a>,
    pub(crate) checker: &'a Checker,
    /// For the functions that name no processor or features.
    pub(crate) defaults: &'a EnabledFeatures,
}

impl Functions<'_> {
    /// Whether each of these definitions, given in ascending order, compiles, or else LLVM's reason.
    /// One that there is no answer for is left out.
    pub(crate) fn compile(&self, functions: &[usize]) -> BTreeMap<usize, Result<(), String>> {
        let (mut known, mut groups, mut spent) = (BTreeMap::new(), vec![functions], 0);
        while !groups.is_empty() {
            let mut modules = Vec::new();
            groups.retain(|group| {
                let ir =
                    (spent < MOST_BYTES).then(|| self.only(group)).filter(|it| it.len() <= LARGEST);
                spent += ir.as_ref().map_or(MOST_BYTES, String::len);
                ir.map(|ir| modules.push(ir)).is_some()
            });
            let outcomes = self.checker.try_modules(&modules, self.defaults);
            for (group, outcome) in std::mem::take(&mut groups).into_iter().zip(outcomes) {
                match outcome {
                    // A fault outside the bodies would be laid on every function.
                    Ok(Err(_))
                        if group.len() == functions.len() && !self.compiles_without_bodies() => {}
                    Ok(Err(_)) if group.len() > 1 => {
                        groups.extend(group.chunks(group.len().div_ceil(4)))
                    }
                    Ok(outcome) => known.extend(
                        group.iter().map(|it| (*it, outcome.clone().map_err(|it| it.to_string()))),
                    ),
                    // One function on which LLVM loops takes the time of all.
                    Err(_) if group.len() > 1 => {
                        spent += MOST_BYTES / 8;
                        groups.extend(group.chunks(group.len().div_ceil(4)));
                    }
                    Err(_) => {}
                }
            }
        }
        known
    }

    fn compiles_without_bodies(&self) -> bool {
        self.checker.try_modules(&[self.only(&[])], self.defaults) == [Ok(Ok(()))]
    }

    /// The module with every other function's body emptied, which keeps all references valid, and
    /// with only the metadata that is still used.
    fn only(&self, kept: &[usize]) -> String {
        let module = self.module;
        let others = module.bodies.iter().filter(|(index, _)| kept.binary_search(index).is_err());
        let emptied = others.map(|(_, body)| (*body, "\nunreachable\n"));
        let mut cuts =
            Vec::from_iter(emptied.chain(module.metadata_runs.iter().map(|it| (*it, ""))));
        cuts.sort_by_key(|(part, _)| module.offset(part));
        let (mut ir, mut done) = (String::new(), 0);
        for (part, replacement) in cuts {
            ir.extend([
                module.text.get(done..module.offset(part)).unwrap_or_default(),
                replacement,
            ]);
            done = done.max(module.offset(part) + part.len());
        }
        ir += &module.text[done..];
        let (mut pending, mut used) = (Vec::from_iter(references(&ir)), BTreeSet::new());
        while let Some(number) = pending.pop() {
            if let Some(node) = module.node(number).filter(|_| used.insert(number)) {
                ir += &format!("\n!{number} = {node}");
                pending.extend(references(node));
            }
        }
        ir
    }
}
