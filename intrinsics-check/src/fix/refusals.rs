//! The edits that suit the LLVM or rustc that was checked for, and break the active toolchain's build.

use std::collections::HashMap;

use intrinsics_core::prose::{Visible, listed};
use intrinsics_core::{Checker, Level, RustcVersion, Table};
use intrinsics_source::{Declaration, Span};

use crate::diagnostic::Replacement;
use crate::paths;
use crate::scan::{Outcome, Scan};
use crate::session::Session;

/// A warning for each edit that the active toolchain refuses, and advice on how to serve both it and
/// the releases that were checked for.
pub(crate) fn refusals(edits: &[&Replacement], scan: &Scan, session: &Session) -> Vec<String> {
    if edits.is_empty() {
        return Vec::new();
    }
    let Ok(active) = session.rustc() else { return Vec::new() };
    let mut warnings = Vec::new();
    // The new names are known to suit an LLVM that was checked for.
    if let Some(major) = active.llvm
        && scan.checker(major).is_none()
        && let Some(table) = Table::of(major)
    {
        warnings = refused_names(edits, scan, &Checker::new(table, active.version));
    }
    warnings.extend(refused_abis(edits, active.version));
    warnings
}

/// The warnings for new link names that are errors under the `active` checker, where the old ones
/// are not.
fn refused_names(edits: &[&Replacement], scan: &Scan, active: &Checker) -> Vec<String> {
    let mut uses = HashMap::<&Span, Vec<_>>::new();
    for (_, declaration, outcome) in scan.outcomes() {
        if let Some(literal) = &outcome.variant.link_name.literal {
            uses.entry(literal).or_default().push((declaration, outcome));
        }
    }
    let (mut warnings, mut example) = (Vec::new(), None);
    for edit in edits {
        let Some(new) = edit.value() else { continue };
        for &(declaration, outcome) in uses.get(&edit.span).into_iter().flatten() {
            if let Ok(old) = outcome.variant.link_name.value.as_deref()
                && let Some(error) = error_with_name(declaration, outcome, new, active)
                && error_with_name(declaration, outcome, old, active).is_none()
            {
                let (place, name) = (place(&edit.span), old.visible());
                warnings.push(format!(
                    "{place}: the active toolchain refuses the edit of `{name}`: {error}"
                ));
                example.get_or_insert((old, new));
                break;
            }
        }
    }
    if let Some((old, new)) = example {
        warnings.push(how_to_serve_both(old, new, scan, active));
    }
    warnings
}

/// The message of the first error that a declaration would have under another link name.
fn error_with_name(
    declaration: &Declaration,
    outcome: &Outcome,
    name: &str,
    checker: &Checker,
) -> Option<String> {
    let renamed = outcome.renamed(declaration, name, checker);
    let mut findings = renamed.iter().flat_map(|it| it.findings(declaration));
    Some(findings.find(|it| it.lint.level() == Level::Deny)?.message)
}

/// Advice on building with the active LLVM and the checked ones, shown on one refused edit.
fn how_to_serve_both(old: &str, new: &str, scan: &Scan, active: &Checker) -> String {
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
}

/// The warnings for new ABI strings that the `active` rustc does not have.
fn refused_abis(edits: &[&Replacement], active: RustcVersion) -> Vec<String> {
    const ADVICE: &str = "to build with both releases, put `#[llvm_intrinsic]` on each block, which \
        writes the ABI that rustc has, and have a build script set a `cfg` for \
        `#![cfg_attr(.., feature(abi_unadjusted))]`";

    let mut warnings = Vec::new();
    for edit in edits {
        if edit.value().is_some_and(|abi| active.lacks_abi(abi)) {
            let (place, abi) = (place(&edit.span), edit.text.trim_start_matches("extern "));
            warnings.push(format!(
                "{place}: the active rustc, {active}, refuses the edit to `extern {abi}`"
            ));
        }
    }
    if !warnings.is_empty() {
        warnings.push(ADVICE.to_owned());
    }
    warnings
}

/// `path:line`
fn place(span: &Span) -> String {
    format!("{}:{}", paths::shown(span.file().path()).visible(), span.line_column().0)
}
