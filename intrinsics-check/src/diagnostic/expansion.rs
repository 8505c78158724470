//! Telling which findings are one fault of a macro, which each of its expansions repeats.

use std::collections::{BTreeSet, HashMap, HashSet};

use intrinsics_source::Span;

use super::content::{Content, Diagnostic};

/// Where a macro made a finding.
pub(crate) struct Expansion {
    /// The outermost call of the macro, with its arguments.
    call_site: Span,
    /// The declaration's link name or the callee's name, if that is written in a macro's definition.
    written: Option<Span>,
}

impl Expansion {
    pub(super) fn of_declaration(call_site: Option<&Span>, link_name: &Span) -> Option<Self> {
        let call_site = call_site?.clone();
        let written = (!call_site.contains(link_name)).then(|| link_name.clone());
        Some(Self { call_site, written })
    }

    /// A wrong argument that was handed to the macro is the fault of whoever handed it over.
    pub(super) fn of_call(call_site: Option<&Span>, callee: &Span, fault: &Span) -> Option<Self> {
        Self::of_declaration(call_site, callee).filter(|it| !it.call_site.contains(fault))
    }

    /// Findings that share one of these are the same fault.
    fn marks<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = (&'a Span, &'a str)> {
        let fault = Some(content.span()).filter(|it| !self.call_site.contains(it));
        let written = self.written.iter().map(|it| (it, content.cause.reason.as_str()));
        fault.map(|it| (it, "")).into_iter().chain(written)
    }
}

/// A finding that stands for others.
pub struct Folded<'a> {
    /// That of the first expansion.
    pub diagnostic: &'a Diagnostic,
    /// How many expansions have its fault. It is 1 outside a macro.
    pub expansions: usize,
    /// The macro calls that made the others.
    pub(crate) other_calls: Vec<&'a Span>,
    /// The link names of the others, less its own.
    pub(crate) other_names: BTreeSet<&'a str>,
}

/// The diagnostics in their order, less those that repeat a macro's fault in a later expansion.
pub(crate) fn folded(diagnostics: &[Diagnostic]) -> Vec<Folded<'_>> {
    let firsts = firsts(diagnostics);
    let place = |index: usize| {
        let Diagnostic { expansion, content, .. } = &diagnostics[index];
        (expansion.as_ref().map(|it| &it.call_site), content.span())
    };
    let mut all = Vec::from_iter(diagnostics.iter().map(|diagnostic| {
        Some(Folded {
            diagnostic,
            expansions: 1,
            other_calls: Vec::new(),
            other_names: BTreeSet::new(),
        })
    }));
    let (mut places, mut calls) = (HashSet::new(), HashSet::new());
    // One expansion may have several findings, such as for two targets.
    for (index, first) in firsts.into_iter().enumerate().filter(|it| place(it.0) != place(it.1)) {
        all[index] = None;
        let (Some(folded), (call, span)) = (&mut all[first], place(index)) else { continue };
        folded.expansions += usize::from(places.insert((first, call, span)));
        let is_new = call != place(first).0 && calls.insert((first, call));
        folded.other_calls.extend(call.filter(|_| is_new));
        let [own, name] = [first, index].map(|it| diagnostics[it].content.cause.link_name.as_str());
        folded.other_names.extend((name != own).then_some(name));
    }
    all.into_iter().flatten().collect()
}

/// For each diagnostic, the first that it is linked to by shared marks.
fn firsts(diagnostics: &[Diagnostic]) -> Vec<usize> {
    let (mut earlier, mut marked) = (Vec::from_iter(0..diagnostics.len()), HashMap::new());
    let first = |earlier: &[usize], mut index: usize| {
        while earlier[index] != index {
            index = earlier[index];
        }
        index
    };
    for (index, Diagnostic { content, expansion, .. }) in diagnostics.iter().enumerate() {
        for mark in expansion.iter().flat_map(|it| it.marks(content)) {
            let other = *marked.entry((content.lint, mark)).or_insert(index);
            let (a, b) = (first(&earlier, index), first(&earlier, other));
            earlier[a.max(b)] = a.min(b);
        }
    }
    (0..diagnostics.len()).map(|index| first(&earlier, index)).collect()
}
