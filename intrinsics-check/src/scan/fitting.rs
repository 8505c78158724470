//! A Rust signature that would fit, with as much of the user's own as can stay.

use intrinsics_core::bypass::fits;
use intrinsics_core::lints::Advice;
use intrinsics_core::{Deprecation, Report, Signature, Speller, Target, Type, Verdict};
use intrinsics_source::{Declaration, DeclarationForm, Parameter, ResolvedSignature};

use super::outcome::Outcome;

/// The help that shows a right declaration, if the outcome's verdict has one.
pub(super) fn help(declaration: &Declaration, outcome: &Outcome) -> Option<String> {
    if outcome.is_call_in_ir {
        return None;
    }
    let report = outcome.report.as_ref().ok()?;
    let written = outcome.variant.signature.as_ref().ok()?;
    let fitting = match &report.verdict {
        Verdict::SignatureMismatch(mismatch) if !mismatch.faults.is_empty() => &mismatch.fitting,
        Verdict::Deprecated(deprecation) if deprecation.name_is_current => &report.expected,
        Verdict::Deprecated(deprecation) if declaration.form() != DeclarationForm::OutsideBlock => {
            return successors(deprecation, report, written);
        }
        _ => return None,
    };
    let fitting = fitting.as_ref()?;
    if declaration.form() == DeclarationForm::OutsideBlock {
        let names = outcome.parameters()?.into_iter().map(|it| it.name.to_string());
        let immediates: Vec<_> = report.immediates().iter().map(|it| it.param).collect();
        let function = Speller::new(&report.target).function(
            declaration.name(),
            fitting,
            &Vec::from_iter(names),
            Some(&immediates),
        )?;
        return Some(format!("this signature fits:\n{function};"));
    }
    let names = Vec::from_iter(written.parameters.iter().map(|it| it.name.to_string()));
    let mut speller = FittingSpeller::new(written, &report.target);
    let function = speller.function(declaration.name(), &names, fitting)?;
    Some(speller.with_definitions(format!("this signature fits:\n{function}")))
}

/// Declarations of the intrinsics that replace a retired one.
fn successors(
    deprecation: &Deprecation,
    report: &Report,
    written: &ResolvedSignature,
) -> Option<String> {
    let advice = Advice::new(&deprecation.rewrite, report);
    if advice.is_to_keep() || advice.successors.is_empty() {
        return None;
    }
    let (mut speller, mut text) =
        (FittingSpeller::new(written, &report.target), "declare it so:".to_owned());
    for (link_name, signature) in &advice.successors {
        let name = link_name.trim_start_matches("llvm.").to_lowercase().replace('.', "_");
        let function = speller.function(&name, &[], signature)?;
        text += &format!("\n#[link_name = {link_name:?}]\n{function}");
    }
    Some(speller.with_definitions(text))
}

/// Spells types, with those of a declaration where they fit.
struct FittingSpeller<'a> {
    written: &'a ResolvedSignature,
    target: &'a Target,
    speller: Speller<'a>,
}

impl<'a> FittingSpeller<'a> {
    fn new(written: &'a ResolvedSignature, target: &'a Target) -> Self {
        Self { written, target, speller: Speller::new(target) }
    }

    /// Prefers the type that is written `in_place`, and then any other of the declaration's.
    fn spell(&mut self, expected: &Type, in_place: Option<&Parameter>) -> Option<String> {
        let lowered = |part: &Parameter| part.ty.as_ref().ok()?.lower(self.target).ok();
        if let Some(part) = in_place
            && lowered(part).is_some_and(|ty| fits(&ty, expected, self.target))
        {
            return Some(part.text.to_string());
        }
        let mut parts = self.written.parameters.iter().chain([&self.written.output]);
        match parts.find(|part| lowered(part).as_ref() == Some(expected)) {
            Some(part) => Some(part.text.to_string()),
            None => self.speller.spell(expected),
        }
    }

    /// Writes an extern function with this signature. Its first parameters have the `names`.
    fn function(&mut self, name: &str, names: &[String], signature: &Signature) -> Option<String> {
        let mut params = Vec::new();
        for (index, expected) in signature.params.iter().enumerate() {
            let name = names.get(index).cloned().unwrap_or_else(|| format!("arg{index}"));
            let ty = self.spell(expected, self.written.parameters.get(index))?;
            params.push(format!("{name}: {ty}"));
        }
        if signature.variadic {
            params.push("...".to_owned());
        }
        let result = match &signature.result {
            Type::Void => String::new(),
            expected => format!(" -> {}", self.spell(expected, Some(&self.written.output))?),
        };
        Some(format!("fn {name}({}){result};", params.join(", ")))
    }

    /// Appends the definitions of the structs that were spelt.
    fn with_definitions(&self, text: String) -> String {
        self.speller.definitions().iter().fold(text, |text, line| text + "\n" + line)
    }
}
