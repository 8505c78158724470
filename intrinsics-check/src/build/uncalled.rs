//! Which of a library's functions that nothing calls are checked as code of the build.
//!
//! rustc compiles an `#[inline]` function only where it is used. A second compilation keeps them all. Most
//! are helpers, which are right only once they are inlined. So only the public ones that nothing uses
//! count, with what they still call.

use std::collections::{HashMap, HashSet};

use super::artifact::ModuleRole;
use super::call_graph::{SourceKey, source_key};
use super::modules::BuiltModule;
use super::sources::Sources;
use super::summary::{CallCount, Callee, CompiledFunction};

/// Marks those functions as counted.
pub(super) fn count_public_functions(modules: &mut [BuiltModule], sources: &mut Sources) {
    for index in 0..modules.len() {
        if modules[index].file.role == ModuleRole::Uncalled {
            modules[index].are_counted = counted(&modules[index], modules, sources);
        }
    }
}

fn counted(module: &BuiltModule, all: &[BuiltModule], sources: &mut Sources) -> Vec<bool> {
    let functions = &module.summary.functions;
    let is_alike = |other: &&BuiltModule| {
        other.artifact.is_selected && other.artifact.target == module.artifact.target
    };
    let mut in_build = HashSet::new();
    for other in all.iter().filter(is_alike) {
        in_build.extend(other.counted().flat_map(|function| written_in(function, other)));
    }
    let inlined = HashSet::<_>::from_iter(module.summary.inlined.iter().map(source_key));
    let mut calls = HashMap::<_, Vec<_>>::new();
    for function in functions {
        for Callee(symbol, count) in function.callees.iter().filter(|it| it.0 != function.symbol) {
            calls.entry(*symbol).or_default().push(*count);
        }
    }
    let is_new = |function: &CompiledFunction| {
        function.source.as_ref().is_some_and(|it| !in_build.contains(&source_key(it)))
    };

    let mut pending = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        if let Some(source) = &function.source
            && is_new(function)
            && !function.shape.is_always_inlined
            && !source.is_standard()
            && !source.may_be_shared()
            && !calls.contains_key(&function.symbol)
            && !inlined.contains(&source_key(source))
            && sources.outlined(source).is_some_and(|written| written.is_public)
        {
            pending.push(index);
        }
    }
    let indices = HashMap::<_, _>::from_iter(functions.iter().map(|it| it.symbol).zip(0..));
    let mut are_counted = vec![false; functions.len()];
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut are_counted[index], true) {
            continue;
        }
        for &callee in functions[index].callees.iter().filter_map(|it| indices.get(&it.0)) {
            let function: &CompiledFunction = &functions[callee];
            // In a real build, LLVM inlines a function of any size into its only caller.
            let has_one_call = calls
                .get(&function.symbol)
                .is_some_and(|it| it.len() == 1 && it[0] != CallCount::Several);
            let is_featured =
                function.features != functions[index].features && function.left_calls.is_empty();
            if is_new(function) && (!has_one_call || is_featured || function.shape.is_never_inlined)
            {
                pending.push(callee);
            }
        }
    }
    are_counted
}

/// The functions of the source whose code is in a compiled function.
fn written_in<'a>(
    function: &'a CompiledFunction,
    module: &'a BuiltModule,
) -> impl Iterator<Item = SourceKey<'a>> {
    let inlined = function.inlined_calls.iter().map(|call| &module.summary.inlined[call.callee]);
    function.source.iter().chain(inlined).map(source_key)
}
