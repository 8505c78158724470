//! The edits that suit the LLVM or rustc that was checked for, and break the active toolchain's build.

use std::collections::HashMap;

use intrinsics_core::prose::{Visible, listed};
use intrinsics_core::{Checker, Level, RustcVersion, Table};
use intrinsics_source::{Declaration, Span};

use super::suggestions::Replacement;
use crate::paths;
use crate::scan::{Outcome, Scan};
use crate::session::Session;

/// A warning for each such edit, and then one on how to serve both.
pub(crate) fn refusals(edits: &[&Replacement], scan: &Scan, session: &Session) -> Vec<String> {
    let Some(Ok(active)) = edits.first().map(|_| session.rustc()) else { return Vec::new() };
    let table = active.llvm.filter(|major| scan.checker(*major).is_none()).and_then(Table::of);
    let names = table.map(|it| of_names(edits, scan, &Checker::new(it, active.version)));
    [names.unwrap_or_default(), of_abis(edits, active.version)].concat()
}

fn of_names(edits: &[&Replacement], scan: &Scan, active: &Checker) -> Vec<String> {
    let mut uses = HashMap::<_, Vec<_>>::new();
    for (_, declaration, outcome) in scan.outcomes() {
        let literal = outcome.variant.link_name.literal.as_ref();
        uses.entry(literal).or_default().push((declaration, outcome));
    }
    let error = |(declaration, outcome): (&Declaration, &Outcome), name: &str| {
        let renamed = outcome.renamed(declaration, name, active);
        let mut findings = renamed.iter().flat_map(|it| it.findings(declaration));
        findings.find(|it| it.lint.level() == Level::Deny)
    };
    let (mut warnings, mut example) = (Vec::new(), None);
    for edit in edits {
        let broken = uses.get(&Some(&edit.span)).into_iter().flatten().find_map(|&each| {
            let (old, new) = (each.1.variant.link_name.value.as_deref().ok()?, edit.value()?);
            Some((old, new, error(each, new).filter(|_| error(each, old).is_none())?))
        });
        let Some((old, new, error)) = broken else { continue };
        warnings.push(format!(
            "{}: the active toolchain refuses the edit of `{}`: {}",
            place(&edit.span),
            old.visible(),
            error.message
        ));
        example.get_or_insert((old, new));
    }
    warnings.extend(example.map(|(old, new)| {
        let mut majors = Vec::from_iter(scan.checkers.iter().map(Checker::llvm));
        let option = format!("llvm{}", majors[0]);
        majors.push(active.llvm());
        majors.sort_unstable();
        let flags = Vec::from_iter(majors.iter().map(|it| format!("--llvm {it}"))).join(" ");
        format!(
            "to build with LLVM {}, undo these edits: the old names work with each, and \
             `{flags} --fix` leaves them\n\
             or have a build script set a `cfg` by the LLVM version that `rustc -vV` prints:\n\
             #[cfg_attr({option}, link_name = {new:?})]\n\
             #[cfg_attr(not({option}), link_name = {old:?})]",
            listed(majors.iter().map(u32::to_string), "and"),
        )
    }));
    warnings
}

fn of_abis(edits: &[&Replacement], active: RustcVersion) -> Vec<String> {
    let refused = edits.iter().filter(|it| it.value().is_some_and(|abi| active.lacks_abi(abi)));
    let mut warnings = Vec::from_iter(refused.map(|Replacement { span, text }| {
        format!("{}: the active rustc, {active}, refuses the edit to `extern {text}`", place(span))
    }));
    warnings.extend(warnings.first().map(|_| {
        "to build with both releases, put `#[llvm_intrinsic]` on each block, which writes the ABI that \
         rustc has, and have a build script set a `cfg` for `#![cfg_attr(.., feature(abi_unadjusted))]`"
            .to_owned()
    }));
    warnings
}

fn place(span: &Span) -> String {
    format!("{}:{}", paths::shown(span.file().path()).visible(), span.line_column().0)
}
