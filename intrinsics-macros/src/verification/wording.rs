//! Findings as plain text, which is all that a panic or a deprecation can carry.

use std::fmt::Write;

use intrinsics_core::{Finding, Lint, Report, Signature, Speller, Type};
use quote::ToTokens;

pub(super) fn headline(finding: &Finding) -> String {
    format!("[{}] {}", finding.lint, finding.message)
}

pub(super) fn whole(finding: &Finding) -> String {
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
    function: &syn::Signature,
) -> String {
    let Some(fitting) = fitting else { return notes(finding) };
    let mut text = format!("\nexpected `{fitting}`{}", notes(finding));
    let mut speller = Speller::new(&report.target);
    if let Some(declaration) = spelt(fitting, function, &mut speller) {
        _ = write!(text, "\nhelp: this signature fits:\n    {declaration}");
        speller.definitions().iter().for_each(|item| _ = write!(text, "\n    {item}"));
    }
    text
}

fn spelt(
    fitting: &Signature,
    function: &syn::Signature,
    speller: &mut Speller<'_>,
) -> Option<String> {
    let name = |index| match function.inputs.get(index) {
        Some(syn::FnArg::Typed(param)) => param.pat.to_token_stream().to_string(),
        _ => format!("arg{index}"),
    };
    let mut params = Vec::new();
    for (index, ty) in fitting.params.iter().enumerate() {
        params.push(format!("{}: {}", name(index), speller.spell(ty)?));
    }
    params.extend(fitting.variadic.then(|| "...".to_owned()));
    let result = match &fitting.result {
        Type::Void => String::new(),
        ty => format!(" -> {}", speller.spell(ty)?),
    };
    Some(format!("fn {}({}){result};", function.ident, params.join(", ")))
}

pub(super) fn unknown_type(link_name: &str) -> String {
    let lint = Lint::UnresolvedDeclaration;
    format!(
        "[{lint}] `{}` can't be checked: this type does not implement `LlvmType`\n\
         help: add `#[derive(LlvmType)]` to it if it is yours, or else `allow({})` to the attribute\n\
         unstable types need the feature `nightly` of llvm-intrinsics",
        link_name.escape_debug(),
        lint.name(),
    )
}
