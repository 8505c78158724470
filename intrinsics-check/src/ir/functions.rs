//! Compiling some functions of a module, as they are.

use std::collections::HashSet;

use intrinsics_core::internal::try_modules;
use intrinsics_core::{Checker, EnabledFeatures};

use super::text::Module;

/// The text that LLVM is given for one module, in all. Each try parses all of its metadata again.
const MOST_BYTES: usize = 256 << 20;

/// One try of more than this would take minutes.
const LARGEST: usize = 32 << 20;

pub(super) struct Functions<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) text: &'a str,
    pub(super) checker: &'a Checker,
    /// For the functions that name no processor or features.
    pub(super) defaults: &'a EnabledFeatures,
}

impl Functions<'_> {
    /// Those of these definitions, given in ascending order, that are seen to compile.
    pub(super) fn that_compile(&self, functions: &[usize]) -> HashSet<usize> {
        let (mut compiled, mut groups, mut spent) = (HashSet::new(), vec![functions], 0);
        while !groups.is_empty() {
            let mut modules = Vec::new();
            groups.retain(|group| {
                let ir =
                    (spent < MOST_BYTES).then(|| self.only(group)).filter(|it| it.len() <= LARGEST);
                spent += ir.as_ref().map_or(MOST_BYTES, String::len);
                ir.map(|ir| modules.push(ir)).is_some()
            });
            let outcomes = try_modules(self.checker, &modules, self.defaults);
            for (group, outcome) in std::mem::take(&mut groups).into_iter().zip(outcomes) {
                match outcome {
                    Ok(Ok(())) => compiled.extend(group),
                    Ok(Err(_)) if group.len() > 1 => {
                        groups.extend(group.chunks(group.len().div_ceil(2)))
                    }
                    _ => {}
                }
            }
        }
        compiled
    }

    /// The module with every other function's body emptied, which keeps all references valid.
    fn only(&self, kept: &[usize]) -> String {
        let (mut ir, mut done) = (String::new(), 0);
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        for (index, body) in &self.module.bodies {
            if kept.binary_search(index).is_err() {
                ir += &self.text[done..offset(body)];
                ir += "\nunreachable\n";
                done = offset(body) + body.len();
            }
        }
        ir + &self.text[done..]
    }
}
