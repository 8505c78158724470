//! Which functions of a crate the linker drops.
//!
//! A function that is inlined into every caller stays in its module if another module might call it. Only
//! the linker sees that none does.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::artifact::ModuleRole;
use super::modules::BuiltModule;

/// Stops counting the functions of each crate that nothing leads to. All that a library exports counts,
/// since any program may use it.
pub(super) fn drop_unreached(modules: &mut [BuiltModule]) {
    for of_crate in modules.chunk_by_mut(|a, b| Arc::ptr_eq(&a.artifact, &b.artifact)) {
        let call = &of_crate[0].artifact.call;
        // Some targets, such as wasm, hide what a library exports as they do the rest.
        let shows_exports = of_crate.iter().any(|module| !module.summary.exported.is_empty());
        if call.is_library() && !shows_exports {
            continue;
        }
        let (mut pending, mut edges) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for module in of_crate.iter().filter(|module| module.file.role != ModuleRole::Uncalled) {
            pending.extend(module.summary.addresses.iter().chain(&module.summary.named));
            if call.is_library() {
                pending.extend_from_slice(&module.summary.exported);
            }
            for &(alias, own) in &module.summary.aliases {
                edges.entry(alias).or_default().push(own);
            }
            for function in module.counted() {
                edges
                    .entry(function.symbol)
                    .or_default()
                    .extend(function.callees.iter().map(|it| it.0));
            }
        }
        let mut reached = HashSet::new();
        while let Some(symbol) = pending.pop() {
            if reached.insert(symbol) {
                pending.extend(edges.get(&symbol).into_iter().flatten());
            }
        }
        for module in of_crate {
            for (function, is_counted) in
                module.summary.functions.iter().zip(&mut module.are_counted)
            {
                *is_counted &= reached.contains(&function.symbol);
            }
        }
    }
}
