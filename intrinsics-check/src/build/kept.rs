//! The functions of a module that may run though nothing calls them by name.

use std::collections::HashSet;

use intrinsics_ir::{FunctionBody, IrAttribute, IrModule, IrValue, Linkage};

use super::summary::Symbol;
use crate::ir::is_mangled;

/// The globals whose address a module takes.
pub(super) struct KeptFunctions<'a>(HashSet<&'a str>);

impl<'a> KeptFunctions<'a> {
    /// Starts with the addresses in the module's variables.
    pub(super) fn of(module: &IrModule<'a>) -> Self {
        let mut kept = Self(HashSet::new());
        let variables = module.globals.iter().filter(|global| global.aliasee().is_none());
        variables.flat_map(|variable| &variable.value).for_each(|value| kept.add(value));
        kept
    }

    pub(super) fn add_addresses_in(&mut self, body: &FunctionBody<'a>) {
        for instruction in body.instructions() {
            instruction.operands.for_each(&mut |ty, value| {
                // Only a callee comes without a type.
                if ty.is_some() {
                    self.add(value);
                }
            });
        }
    }

    fn add(&mut self, value: &IrValue<'a>) {
        value.walk(&mut |part| {
            if let IrValue::Global(name) = part {
                self.0.insert(name);
            }
        });
    }

    /// Those that are functions or aliases.
    pub(super) fn addresses(&self, module: &IrModule<'a>) -> Vec<Symbol> {
        function_names(module).filter(|name| self.0.contains(name)).map(Symbol::of).collect()
    }
}

/// The functions with a name that code in other languages can write.
pub(super) fn named(module: &IrModule<'_>) -> Vec<Symbol> {
    // The standard library calls the allocator and the panic handler by names in the crate `__rustc`.
    function_names(module)
        .filter(|name| !is_mangled(name) || name.contains("__rustc"))
        .map(Symbol::of)
        .collect()
}

fn function_names<'a>(module: &IrModule<'a>) -> impl Iterator<Item = &'a str> {
    let aliases = module.globals.iter().filter(|it| it.aliasee().is_some()).map(|it| it.name);
    module.functions.iter().map(|function| function.name).chain(aliases)
}

/// The functions with names of Rust that other crates can call.
pub(super) fn exported(module: &IrModule<'_>) -> Vec<Symbol> {
    let is_visible = |linkage: Linkage, words: &[IrAttribute<'_>]| {
        !linkage.is_local() && !words.iter().any(|word| word.is("hidden"))
    };
    let functions = module
        .functions
        .iter()
        .filter(|it| it.is_definition() && is_visible(it.linkage(), &it.leading));
    let aliases = module
        .globals
        .iter()
        .filter(|it| it.aliasee().is_some() && is_visible(it.linkage(), &it.attributes));
    let names = functions.map(|it| it.name).chain(aliases.map(|it| it.name));
    names.filter(|name| is_mangled(name)).map(Symbol::of).collect()
}
