//! The intrinsics behind the functions of `core::arch`.

use std::collections::BTreeSet;

use intrinsics_core::history::stem_on_record;
use intrinsics_source::{CalledItem, Cfg, CrateSource};

use super::words::{LinkNamesByName, words};

/// Each function that calls an intrinsic or has target features, with the intrinsics that it calls
/// itself or through others.
pub(super) fn functions(source: &CrateSource) -> LinkNamesByName {
    let mut cfg = Cfg::new();
    cfg.close("test");
    let all = source.functions();
    let mut callees = vec![Vec::new(); all.len()];
    for call in source.calls().iter().chain(source.doubtful_calls().iter().map(|it| &it.0)) {
        callees[call.caller].push(call.callee);
    }
    let mut names = LinkNamesByName::new();
    for (index, function) in all.iter().enumerate().filter(|(_, it)| it.condition.may_hold(&cfg)) {
        let (mut pending, mut link_names) = (callees[index].clone(), BTreeSet::new());
        let mut seen = BTreeSet::from([index]);
        while let Some(callee) = pending.pop() {
            match callee {
                CalledItem::Declaration(index) => {
                    let own = source.declarations()[index].link_names().iter();
                    let own = own.filter_map(|(_, it)| it.value.as_deref().ok());
                    link_names
                        .extend(own.filter(|it| stem_on_record(it).is_some()).map(str::to_owned));
                }
                CalledItem::Linked { .. } => {}
                CalledItem::Wrapper(index) if seen.insert(index) => pending.extend(&callees[index]),
                CalledItem::Wrapper(_) => {}
            }
        }
        if !link_names.is_empty() || function.features(&cfg).next().is_some() {
            names.entry(function.name.text().to_owned()).or_default().extend(link_names);
        }
    }
    follow_plain_calls(source, &mut names);
    // Some of these are compiled outside tests too.
    names.retain(|name, _| !name.starts_with("test_"));
    names
}

/// The reader records only the calls that it has a lint for, which leaves out `vld2q_u8`'s of `vld2q_s8`.
/// A function with no intrinsic so far gets those of the functions that its text names.
fn follow_plain_calls(source: &CrateSource, names: &mut LinkNamesByName) {
    let bodies = source.functions().iter().filter_map(|function| {
        let (text, at) = (function.name.file().text(), function.name.range());
        let head = text[..at.start].rsplit('\n').next()?;
        let is_outermost = head.ends_with("fn ") && !head.starts_with(' ');
        Some((function.name.text(), text[at.end..].split_once("\n}").filter(|_| is_outermost)?.0))
    });
    let mut open =
        Vec::from_iter(bodies.filter(|it| names.get(it.0).is_some_and(BTreeSet::is_empty)));
    loop {
        let reached = |name: &str, body: &str| {
            let code = body.lines().filter(|it| !it.trim_start().starts_with("//"));
            // Any other word may be a variable that some architecture has a function of.
            let is_callee =
                |word: &&str| word.contains('_') || name.split('_').next() == Some(word);
            let named = code.flat_map(words).filter(is_callee).filter_map(|it| names.get(it));
            BTreeSet::from_iter(named.flatten().cloned())
        };
        let found = open.iter().map(|(name, body)| (*name, reached(name, body)));
        let found = Vec::from_iter(found.filter(|(_, link_names)| !link_names.is_empty()));
        if found.is_empty() {
            return;
        }
        for (name, link_names) in found {
            names.entry(name.to_owned()).or_default().extend(link_names);
        }
        open.retain(|(name, _)| names[*name].is_empty());
    }
}
