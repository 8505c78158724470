//! Findings as plain text, which is all that a panic or a deprecation can carry.

use std::fmt::Write;

use intrinsics_core::{Finding, Lint, Report, Signature, Speller};

use crate::declaration::NamedFunction;
use crate::syntax;

pub(super) fn headline(finding: &Finding) -> String {
    format!("[{}] {}", finding.lint, finding.message)
}

pub(crate) fn whole(finding: &Finding) -> String {
    let label = &finding.labels[0].1;
    let separator = if label.is_empty() { "" } else { ": " };
    format!("{}{separator}{label}{}", headline(finding), notes(finding))
}

fn notes(finding: &Finding) -> String {
    let notes = finding.notes.iter().map(|note| format!("\n{note}"));
    notes.chain(finding.helps.iter().map(|help| format!("\nhelp: {help}"))).collect()
}

/// What follows the declared signature, which only the facade knows.
pub(super) fn mismatch_notes(
    finding: &Finding,
    report: &Report,
    fitting: Option<&Signature>,
    declaration: NamedFunction<'_>,
    immediates: &[usize],
) -> String {
    let Some(fitting) = fitting else { return notes(finding) };
    let mut text = format!("\nexpected `{fitting}`{}", notes(finding));
    let immediates = declaration.is_outside_block.then_some(immediates);
    if let Some(help) = spelt(fitting, &declaration.function.sig, immediates, report) {
        _ = write!(text, "\nhelp: this signature fits:\n    {help}");
    }
    text
}

/// A function for this signature, with the user's names. It is one without a body if it is given
/// the positions of the immediates.
pub(crate) fn spelt(
    fitting: &Signature,
    function: &syntax::FunctionHead,
    immediates: Option<&[usize]>,
    report: &Report,
) -> Option<String> {
    let names =
        function.inputs.iter().filter(|it| it.ty.is_some()).map(|it| it.pattern.to_string());
    let mut names: Vec<_> = names.collect();
    for (position, parameter) in
        immediates.iter().copied().flatten().zip(function.generics.const_params())
    {
        names.insert(names.len().min(*position), parameter.ident.to_string());
    }
    let mut speller = Speller::new(&report.target);
    let head = speller.function(&function.ident.to_string(), fitting, &names, immediates)?;
    Some(speller.definitions().iter().fold(head + ";", |text, item| text + "\n    " + item))
}

/// No lint about the types of a shim can be allowed, so `is_shimmed` leaves that advice out.
pub(super) fn unknown_type(link_name: &str, is_shimmed: bool) -> String {
    let lint = Lint::UnresolvedDeclaration;
    let allowing = format!(", or add `allow({})` to the attribute", lint.name());
    format!(
        "[{lint}] `{}` can't be checked: this type does not implement `LlvmType`\n\
         help: add `#[derive(LlvmType)]` to it if it is yours\n\
         help: otherwise take the type that it wraps, such as `u16` and `to_bits` for `half::f16`{}\n\
         unstable types need the feature `nightly` of llvm-intrinsics",
        link_name.escape_debug(),
        if is_shimmed { "" } else { &allowing },
    )
}
