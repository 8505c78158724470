//! Which functions of the source are inlined in a module's functions.

use std::collections::{BTreeSet, HashMap, HashSet};

use intrinsics_ir::{FunctionBody, IrModule, NodeRef};

use super::summary::InlinedCall;
use crate::ir::FramedFunction;

#[derive(Default)]
pub(super) struct InlinedFinder<'a> {
    /// Each function once, but for the standard library's.
    pub(super) functions: Vec<FramedFunction>,
    indices: HashMap<FramedFunction, usize>,
    /// The index of the function that each scope is in.
    by_scope: HashMap<NodeRef<'a>, Option<usize>>,
}

impl<'a> InlinedFinder<'a> {
    /// The calls that were inlined into one function, at any depth.
    pub(super) fn calls_in(
        &mut self,
        module: &IrModule<'a>,
        body: &FunctionBody<'a>,
    ) -> Vec<InlinedCall> {
        let (mut calls, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending = Vec::from_iter(body.instructions().filter_map(|it| it.debug_node()));
        while let Some(node) = pending.pop() {
            if seen.insert(node)
                && let Some(location) = module.location(node)
                && let Some(call_node) = location.inlined_at
            {
                pending.push(call_node);
                if let Some(callee) = self.function_of(module, location.scope) {
                    calls.extend(self.call_at(module, callee, call_node));
                }
            }
        }
        calls.into_iter().collect()
    }

    fn call_at(
        &mut self,
        module: &IrModule<'a>,
        callee: usize,
        call: NodeRef<'a>,
    ) -> Option<InlinedCall> {
        let location = module.location(call)?;
        let is_in_standard_library = self.function_of(module, location.scope).is_none();
        let line = location.line.filter(|_| !is_in_standard_library);
        let place =
            line.map(|line| (line.get() as usize, location.column.map(|it| it.get() as usize)));
        Some(InlinedCall { callee, place, is_in_standard_library })
    }

    fn function_of(&mut self, module: &IrModule<'a>, scope: NodeRef<'a>) -> Option<usize> {
        *self.by_scope.entry(scope).or_insert_with(|| {
            let function =
                FramedFunction::around(module, &Vec::from_iter(module.enclosing_scopes(scope)));
            let function = function.filter(|it| !it.is_standard())?;
            Some(*self.indices.entry(function.clone()).or_insert_with(|| {
                self.functions.push(function);
                self.functions.len() - 1
            }))
        })
    }
}
