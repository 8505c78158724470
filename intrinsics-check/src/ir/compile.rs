//! Compiling some functions of a module, as they are.
//!
//! The functions are tried together. A group that fails is split, until each fault has one function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use intrinsics_core::{Checker, EnabledFeatures};
use intrinsics_ir::{IrModule, IrTokenKind, LlvmMessage, tokens};

/// How much text LLVM is given for one module, over all tries.
const BUDGET_BYTES: usize = 128 << 20;

/// One try of more text than this would take minutes.
const MAX_TRY_BYTES: usize = 16 << 20;

/// What a try that gets no answer takes from the budget, since it has used all its time.
const UNANSWERED_BYTES: usize = BUDGET_BYTES / 8;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum FunctionOutcome {
    Compiles,
    Fails { reason: LlvmMessage },
}

/// Compiles the functions with these indices, which must ascend. A function for which there is no
/// answer is left out of the result. `defaults` serve those that name no processor or features.
pub(crate) fn compile_functions(
    module: &IrModule<'_>,
    functions: &[usize],
    checker: &Checker,
    defaults: &EnabledFeatures,
) -> BTreeMap<usize, FunctionOutcome> {
    let mut outcomes = BTreeMap::new();
    if functions.is_empty() {
        return outcomes;
    }
    let excerpts = Excerpts::of(module);
    let compiles_without_bodies =
        || checker.try_modules(&[excerpts.with_only(&[])], defaults) == [Ok(Ok(()))];
    let (mut groups, mut budget) = (vec![functions], BUDGET_BYTES);
    while !groups.is_empty() {
        let (tried, texts) = excerpts.within_budget(std::mem::take(&mut groups), &mut budget);
        for (group, answer) in tried.into_iter().zip(checker.try_modules(&texts, defaults)) {
            let quarters = group.chunks(group.len().div_ceil(4));
            match answer {
                Ok(Ok(())) => {
                    outcomes.extend(group.iter().map(|it| (*it, FunctionOutcome::Compiles)))
                }
                // A fault outside the bodies would be laid on every function.
                Ok(Err(_)) if group.len() == functions.len() && !compiles_without_bodies() => {}
                Ok(Err(_)) if group.len() > 1 => groups.extend(quarters),
                Ok(Err(reason)) => _ = outcomes.insert(group[0], FunctionOutcome::Fails { reason }),
                // One function on which LLVM loops takes the time of all.
                Err(_) if group.len() > 1 => {
                    budget = budget.saturating_sub(UNANSWERED_BYTES);
                    groups.extend(quarters);
                }
                Err(_) => {}
            }
        }
    }
    outcomes
}

/// Writes copies of a module in which only some functions keep their bodies.
pub(crate) struct Excerpts<'m, 'a> {
    module: &'m IrModule<'a>,
    /// What a copy may leave out, in the order of the text.
    cuts: Vec<(Range<usize>, Cut)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cut {
    /// The body of the function with this index.
    Body(usize),
    /// A stretch of text that defines numbered metadata and nothing else.
    Metadata,
}

impl<'m, 'a> Excerpts<'m, 'a> {
    pub(crate) fn of(module: &'m IrModule<'a>) -> Self {
        let mut cuts = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            cuts.extend(function.body_text.map(|body| (module.range(body), Cut::Body(index))));
        }
        cuts.extend(
            module.numbered_metadata.iter().map(|it| (module.range(it.text), Cut::Metadata)),
        );
        cuts.sort_by_key(|(range, _)| range.start);
        cuts.dedup_by(|(later, _), (earlier, cut)| {
            let is_adjacent =
                *cut == Cut::Metadata && module.text[earlier.end..later.start].trim().is_empty();
            if is_adjacent {
                earlier.end = later.end;
            }
            is_adjacent
        });
        Self { module, cuts }
    }

    /// The first groups that the budget allows, and a copy of the module for each.
    fn within_budget<'g>(
        &self,
        mut groups: Vec<&'g [usize]>,
        budget: &mut usize,
    ) -> (Vec<&'g [usize]>, Vec<String>) {
        let mut texts = Vec::new();
        for group in &groups {
            if *budget == 0 {
                break;
            }
            let text = self.with_only(group);
            if text.len() > MAX_TRY_BYTES {
                *budget = 0;
                break;
            }
            *budget = budget.saturating_sub(text.len());
            texts.push(text);
        }
        groups.truncate(texts.len());
        (groups, texts)
    }

    /// The module with every other function's body emptied, which keeps all references valid, and
    /// with only the metadata that is still used.
    pub(crate) fn with_only(&self, kept: &[usize]) -> String {
        let (mut ir, mut copied) = (String::new(), 0);
        for (range, cut) in &self.cuts {
            let replacement = match cut {
                Cut::Body(function) if kept.binary_search(function).is_ok() => continue,
                Cut::Body(_) => "\nunreachable\n",
                Cut::Metadata => "",
            };
            ir.extend([&self.module.text[copied..range.start], replacement]);
            copied = range.end;
        }
        ir += &self.module.text[copied..];

        let (mut pending, mut used) = (Vec::from_iter(mentioned_nodes(&ir)), BTreeSet::new());
        while let Some(number) = pending.pop() {
            if used.insert(number)
                && let Some(node) = self.module.numbered(number)
            {
                ir.extend(["\n", node.text]);
                pending.extend(mentioned_nodes(node.text));
            }
        }
        ir
    }
}

/// The numbers of the metadata nodes that a text mentions.
fn mentioned_nodes(text: &str) -> impl Iterator<Item = u32> {
    let metadata = tokens(text).filter(|token| token.kind == IrTokenKind::Metadata);
    metadata.filter_map(|token| token.text[1..].parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_one_body_and_the_metadata_that_it_needs() {
        let module = IrModule::read(
            "!0 = !{!2} !1 = !{}
             define void @kept() { ret void, !a !0 }
             define void @emptied() { ret void, !a !1 }
             !2 = !{!\"!1\"}",
        );
        let excerpt = Excerpts::of(&module).with_only(&[0]);
        assert_eq!(
            Vec::from_iter(excerpt.split_whitespace()).join(" "),
            "define void @kept() { ret void, !a !0 } define void @emptied() { unreachable } \
             !0 = !{!2} !2 = !{!\"!1\"}"
        );
    }
}
