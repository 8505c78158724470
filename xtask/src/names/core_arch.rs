//! The intrinsics behind the functions of `core::arch`.

use std::collections::BTreeSet;

use intrinsics_core::internal::stem_on_record;
use intrinsics_source::{Callee, Cfg, Crate};

use super::Names;

/// Each function that calls an intrinsic or has target features, with the intrinsics that it calls
/// itself or through others.
pub(super) fn functions(source: &Crate) -> Names {
    let mut cfg = Cfg::new();
    cfg.close("test");
    let all = source.functions();
    let mut callees = vec![Vec::new(); all.len()];
    for call in source.calls().iter().chain(source.doubtful_calls().iter().map(|it| &it.0)) {
        callees[call.caller].push(call.callee);
    }
    let mut names = Names::new();
    for (index, function) in all.iter().enumerate().filter(|(_, it)| it.condition.may_hold(&cfg)) {
        let (mut pending, mut link_names) = (callees[index].clone(), BTreeSet::new());
        let mut seen = BTreeSet::from([index]);
        while let Some(callee) = pending.pop() {
            match callee {
                Callee::Declaration(index) => {
                    let own = source.declarations()[index].link_names().iter();
                    let own = own.filter_map(|(_, it)| it.value.as_deref().ok());
                    link_names
                        .extend(own.filter(|it| stem_on_record(it).is_some()).map(str::to_owned));
                }
                Callee::Wrapper(index) if seen.insert(index) => pending.extend(&callees[index]),
                Callee::Wrapper(_) => {}
            }
        }
        if !link_names.is_empty() || function.features(&cfg).next().is_some() {
            names.entry(function.name.text().to_owned()).or_default().extend(link_names);
        }
    }
    // Some of these are compiled outside tests too.
    names.retain(|name, _| !name.starts_with("test_"));
    names
}
