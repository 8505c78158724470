//! `intrinsics::bad_immediate`

use super::{Definition, Finding, Level, Lint};
use crate::needs::immediate_values;
use crate::{Argument, Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "An argument that must be a constant is not one, or is out of range.",
    "LLVM encodes an immediate in the instruction. Given a run-time value, it crashes or picks a \
     wrong encoding. Pass a literal, a `const` or a const parameter, or `match` on the value.",
)
.on_call(check);

fn check(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    // A Rust parameter without a size is none of LLVM's, so the positions would differ.
    let is_aligned = report
        .declared
        .as_ref()
        .is_some_and(|it| it.variadic || it.params.len() == call.arguments.len());
    if !is_aligned || !call.reaches_llvm(report) {
        return Vec::new();
    }
    let params = report.immediates().into_iter().map(|immediate| immediate.param);
    params.filter_map(|param| fault(report, param, *call.arguments.get(param)?)).collect()
}

fn fault(report: &Report, param: usize, argument: Argument) -> Option<Finding> {
    let (name, number) = (&report.link_name, param + 1);
    let finding =
        |message, label| Finding::new(Lint::BadImmediate, message, Place::Param(param), label);
    let Argument::Constant(value) = Some(argument).filter(|it| *it != Argument::Unknown)? else {
        let message = format!("argument {number} of `{name}` must be a constant");
        let help = "pass a literal, a `const` or a const parameter, or `match` on the value";
        return Some(finding(message, "known only at run time".to_owned()).help([help.to_owned()]));
    };
    let values = immediate_values(name, report.llvm, param)?;
    // LLVM's integers have no sign.
    let modulus =
        1_i128.checked_shl(report.declared.as_ref()?.params.get(param)?.value()?.bits()? as u32)?;
    let unsigned = value.checked_rem_euclid(modulus)?;
    let message = format!("argument {number} of `{name}` is out of range");
    (!values.contains(unsigned) && !values.contains(unsigned - modulus))
        .then(|| finding(message, format!("expected {values}, found {value}")))
}
