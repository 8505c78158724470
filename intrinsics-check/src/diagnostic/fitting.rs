//! A Rust signature that would fit, with as much of the user's own as can stay.

use intrinsics_core::bypass::fits;
use intrinsics_core::lints::Advice;
use intrinsics_core::{self as core, Deprecation, Report, Speller, Target, Type, Verdict};
use intrinsics_source::{Declaration, DeclarationForm, Parameter, ResolvedSignature};

use crate::scan::Outcome;

pub(super) fn help(declaration: &Declaration, outcome: &Outcome) -> Option<String> {
    let report = outcome.report.as_ref().ok().filter(|_| !outcome.is_inner)?;
    let written = outcome.variant.signature.as_ref().ok()?;
    let fitting = match &report.verdict {
        Verdict::SignatureMismatch(mismatch) if !mismatch.faults.is_empty() => &mismatch.fitting,
        Verdict::Deprecated(deprecation) if deprecation.name_is_current => &report.expected,
        Verdict::Deprecated(deprecation) if declaration.form() != DeclarationForm::Bodiless => {
            return successors(deprecation, report, written);
        }
        _ => return None,
    };
    let fitting = fitting.as_ref()?;
    if declaration.form() == DeclarationForm::Bodiless {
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
    let mut types = Types::new(written, &report.target);
    let function = types.function(declaration.name(), &names, fitting)?;
    Some(types.after(format!("this signature fits:\n{function}")))
}

/// Declarations of the intrinsics that replace a retired one.
fn successors(
    deprecation: &Deprecation,
    report: &Report,
    written: &ResolvedSignature,
) -> Option<String> {
    let advice = Some(Advice::new(&deprecation.rewrite, report)).filter(|it| !it.is_to_keep())?;
    let (mut types, mut text) = (Types::new(written, &report.target), "declare it so:".to_owned());
    for (link_name, signature) in &advice.successors {
        let name = link_name.trim_start_matches("llvm.").to_lowercase().replace('.', "_");
        let function = types.function(&name, &[], signature)?;
        text += &format!("\n#[link_name = {link_name:?}]\n{function}");
    }
    (!advice.successors.is_empty()).then(|| types.after(text))
}

/// Spells types, with those of a declaration where they fit.
struct Types<'a> {
    written: &'a ResolvedSignature,
    target: &'a Target,
    speller: Speller<'a>,
}

impl<'a> Types<'a> {
    fn new(written: &'a ResolvedSignature, target: &'a Target) -> Self {
        Self { written, target, speller: Speller::new(target) }
    }

    fn spell(&mut self, expected: &Type, in_place: Option<&Parameter>) -> Option<String> {
        let lowered = |part: &'_ Parameter| part.ty.as_ref().ok()?.lower(self.target).ok();
        let kept = in_place
            .filter(|part| lowered(part).is_some_and(|it| fits(&it, expected, self.target)));
        let mut others = self.written.parameters.iter().chain([&self.written.output]);
        let own = kept.or_else(|| others.find(|part| lowered(part).as_ref() == Some(expected)));
        own.map(|part| part.text.to_string()).or_else(|| self.speller.spell(expected))
    }

    /// `names` are those of its first parameters.
    fn function(&mut self, name: &str, names: &[String], of: &core::Signature) -> Option<String> {
        let mut params = Vec::new();
        for (index, expected) in of.params.iter().enumerate() {
            let name = names.get(index).cloned().unwrap_or_else(|| format!("arg{index}"));
            let ty = self.spell(expected, self.written.parameters.get(index))?;
            params.push(format!("{name}: {ty}"));
        }
        params.extend(of.variadic.then(|| "...".to_owned()));
        let result = match &of.result {
            Type::Void => String::new(),
            expected => format!(" -> {}", self.spell(expected, Some(&self.written.output))?),
        };
        Some(format!("fn {name}({}){result};", params.join(", ")))
    }

    /// The text, and then the structs that it needs.
    fn after(&self, text: String) -> String {
        self.speller.definitions().iter().fold(text, |text, line| text + "\n" + line)
    }
}
