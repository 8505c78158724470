//! A Rust signature that would fit, with as much of the user's own as can stay.

use intrinsics_core::internal::fits;
use intrinsics_core::{Speller, Type, Verdict};
use intrinsics_source::{Declaration, Form, Parameter};

use crate::scan::Outcome;

pub(super) fn help(declaration: &Declaration, outcome: &Outcome) -> Option<String> {
    let (variant, report) =
        (&outcome.variant, outcome.report.as_ref().ok().filter(|_| !outcome.is_inner)?);
    let fitting = match &report.verdict {
        Verdict::SignatureMismatch(mismatch) if !mismatch.faults.is_empty() => &mismatch.fitting,
        Verdict::Deprecated(deprecation) if deprecation.name_is_current => &report.expected,
        _ => return None,
    };
    let (fitting, written) = (fitting.as_ref()?, variant.signature.as_ref().ok()?);
    if declaration.form() == Form::Bodiless {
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
    let lowered = |part: &'_ Parameter| part.ty.as_ref().ok()?.lower(&report.target).ok();
    let mut speller = Speller::new(&report.target);
    let mut spell = |expected: &Type, in_place: Option<&Parameter>| {
        let kept = in_place
            .filter(|part| lowered(part).is_some_and(|it| fits(&it, expected, &report.target)));
        let mut others = written.parameters.iter().chain([&written.output]);
        let own = kept.or_else(|| others.find(|part| lowered(part).as_ref() == Some(expected)));
        own.map(|part| part.text.to_string()).or_else(|| speller.spell(expected))
    };
    let mut params = Vec::new();
    for (index, expected) in fitting.params.iter().enumerate() {
        let in_place = written.parameters.get(index);
        let name = in_place.map_or_else(|| format!("arg{index}"), |part| part.name.to_string());
        params.push(format!("{name}: {}", spell(expected, in_place)?));
    }
    params.extend(fitting.variadic.then(|| "...".to_owned()));
    let result = match &fitting.result {
        Type::Void => String::new(),
        expected => format!(" -> {}", spell(expected, Some(&written.output))?),
    };
    let function = format!("fn {}({}){result};", declaration.name(), params.join(", "));
    let lines = [function].into_iter().chain(speller.definitions().iter().cloned());
    Some(lines.fold("this signature fits:".to_owned(), |text, line| text + "\n" + &line))
}
