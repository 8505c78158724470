//! `intrinsics::signature_mismatch`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::advice::Advice;
use crate::prose::{counted, runs};
use crate::{Fault, Mismatch, Place, Report, Signature, Type, Verdict, bypass};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "The signature, as rustc lowers it, is not one that the intrinsic takes.",
    "A call crashes the compiler or gives wrong results. Vectors must agree in lane count and \
     lane type, not only in width. A struct must have LLVM's fields and no padding, which \
     `#[repr(C, packed)]` ensures.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::SignatureMismatch(mismatch) = &report.verdict else { return None };
    let message = format!("the signature does not fit `{}`", report.shown_name());
    let Mismatch { fitting, fitting_name, faults, pattern, right_in, retired } = mismatch;
    let label = match (fitting, pattern) {
        _ if report.declared.is_none() => "",
        (Some(_), _) => "a stand-in needs the name to spell the type that it stands for",
        (None, Some(_)) => "no instance has these types",
        (None, None) => "the name is retired, and LLVM fails to rewrite a call of these types",
    };
    let mut finding = Finding::new(Lint::SignatureMismatch, message, Place::Name, label);
    if let Some(fitting) = fitting.as_ref().filter(|_| !faults.is_empty()) {
        finding.labels = faults.iter().map(|fault| label_of(report, fault, fitting)).collect();
    }
    let elsewhere = || format!("the declared signature is that of LLVM {}", runs(right_in));
    finding.cause.reason = faults.first().map(|fault| match fault {
        Fault::Type { declared, expected, .. } => format!("`{declared}` for `{expected}`"),
        _ => "the number of parameters".to_owned(),
    });
    finding
        .note(report.signatures(fitting.as_ref()))
        .note(pattern.iter().map(|it| format!("it is overloaded as `{it}`")))
        .note(faults.iter().find_map(|fault| explanation(report, fault)))
        .note((!right_in.is_empty()).then(elsewhere))
        .note(
            retired.iter().map(|_| "the name is retired, and takes only its old signature".into()),
        )
        .help(retired.iter().map(|it| Advice::new(it, report).to_string()))
        .help(fitting_name.iter().map(|name| format!("the name of that instance is `{name}`")))
        .into()
}

fn label_of(report: &Report, fault: &Fault, fitting: &Signature) -> (Place, String) {
    let arity = |signature: &Signature| {
        let rest = if signature.variadic { " and `...`" } else { "" };
        counted(signature.params.len(), "parameter") + rest
    };
    match fault {
        Fault::Type { place, declared, expected } => {
            (*place, format!("expected `{expected}`, found `{declared}`"))
        }
        Fault::Immediates(count) => {
            (Place::Params, format!("expected a const parameter for each of {count} immediates"))
        }
        Fault::Arity => {
            let found = report.declared.as_ref().map(arity).unwrap_or_default();
            (Place::Params, format!("expected {}, found {found}", arity(fitting)))
        }
    }
}

/// Why a type that looks right is not.
fn explanation(report: &Report, fault: &Fault) -> Option<String> {
    let Fault::Type { declared, expected, .. } = fault else { return None };
    if let Some(reason) = bypass::refusal(expected, report.target.arch()) {
        return Some(format!("no plain pointer can be cast to `{expected}`: {reason}"));
    }
    let is_padded = matches!(declared, Type::Struct { .. })
        && declared.parts().iter().any(|field| matches!(field, Type::Array { .. }));
    is_padded.then(|| "rustc makes padding a member; `#[repr(C, packed)]` has none".to_owned())
}
