//! Telling which findings are one fault of a macro, which each of its expansions repeats.

use std::collections::{BTreeSet, HashMap, HashSet};

use intrinsics_source::Span;

use crate::diagnostic::Diagnostic;

/// A diagnostic that stands for those with the same fault in other expansions of a macro.
pub struct Folded<'a> {
    /// The diagnostic of the first expansion.
    pub diagnostic: &'a Diagnostic,
    /// How many expansions have its fault. It is 1 outside a macro.
    pub expansions: usize,
    /// The macro calls that made the others.
    pub(super) other_calls: Vec<&'a Span>,
    /// The link names of the others, less its own.
    pub(super) other_names: BTreeSet<&'a str>,
}

/// The diagnostics in their order, less those that repeat a macro's fault in a later expansion.
pub(super) fn folded(diagnostics: &[Diagnostic]) -> Vec<Folded<'_>> {
    let mut repeats = vec![Vec::new(); diagnostics.len()];
    let mut shown = Vec::new();
    for (index, first) in first_with_same_fault(diagnostics).into_iter().enumerate() {
        // The first expansion may have several findings, such as for two targets. All are shown.
        if place(&diagnostics[index]) == place(&diagnostics[first]) {
            shown.push(index);
        } else {
            repeats[first].push(&diagnostics[index]);
        }
    }
    shown.into_iter().map(|index| Folded::new(&diagnostics[index], &repeats[index])).collect()
}

impl<'a> Folded<'a> {
    fn new(diagnostic: &'a Diagnostic, repeats: &[&'a Diagnostic]) -> Self {
        let (mut other_calls, mut other_names) = (Vec::new(), BTreeSet::new());
        let mut seen_calls = HashSet::<_>::from_iter(macro_call(diagnostic));
        for repeat in repeats {
            if let Some(call) = macro_call(repeat)
                && seen_calls.insert(call)
            {
                other_calls.push(call);
            }
            let link_name = &repeat.content.cause.link_name;
            if *link_name != diagnostic.content.cause.link_name {
                other_names.extend(link_name.as_deref());
            }
        }
        let other_places = HashSet::<_>::from_iter(repeats.iter().map(|repeat| place(repeat)));
        Self { diagnostic, expansions: 1 + other_places.len(), other_calls, other_names }
    }
}

fn macro_call(diagnostic: &Diagnostic) -> Option<&Span> {
    diagnostic.expansion.as_ref().map(|expansion| &expansion.call_site)
}

/// What tells one expansion from another: the call of the macro, and the span of the fault.
fn place(diagnostic: &Diagnostic) -> (Option<&Span>, &Span) {
    (macro_call(diagnostic), diagnostic.content.span())
}

/// The spans in a macro's definition that a diagnostic blames: that of the fault, and that of the
/// name with the cause's reason. Diagnostics of one lint that share such a mark have the same fault.
fn marks(Diagnostic { content, expansion, .. }: &Diagnostic) -> Vec<(&Span, Option<&str>)> {
    let Some(expansion) = expansion else { return Vec::new() };
    let mut marks = Vec::new();
    if !expansion.call_site.contains(content.span()) {
        marks.push((content.span(), None));
    }
    if let Some(name) = &expansion.name_in_macro {
        marks.push((name, content.cause.reason.as_deref()));
    }
    marks
}

/// For each diagnostic, the index of the first that a chain of shared marks links it to.
fn first_with_same_fault(diagnostics: &[Diagnostic]) -> Vec<usize> {
    // A union-find: each index leads to an earlier one of its set, and the first to itself.
    let mut earlier = Vec::from_iter(0..diagnostics.len());
    let mut first_with_mark = HashMap::new();
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        for mark in marks(diagnostic) {
            let other = *first_with_mark.entry((diagnostic.content.lint, mark)).or_insert(index);
            let (a, b) = (first_of_set(&earlier, index), first_of_set(&earlier, other));
            earlier[a.max(b)] = a.min(b);
        }
    }
    (0..diagnostics.len()).map(|index| first_of_set(&earlier, index)).collect()
}

fn first_of_set(earlier: &[usize], mut index: usize) -> usize {
    while earlier[index] != index {
        index = earlier[index];
    }
    index
}
