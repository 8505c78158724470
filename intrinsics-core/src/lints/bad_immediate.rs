//! `intrinsics::bad_immediate`

use super::{Definition, Finding, Level, Lint};
use crate::diagnosis::Diagnosis;
use crate::needs::immediate_values;
use crate::{Argument, Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "An argument that must be a constant is not one, or is out of range.",
    "LLVM encodes an immediate in the instruction. Given a run-time value, it crashes or picks a \
     wrong encoding. Pass a literal, a `const` or a const parameter, or `match` on the value. \
     A back end may also need a constant where the intrinsic's definition marks none, as for a \
     lane or a shift. With overflow checks, arithmetic such as `N - 1` is no constant.",
)
.on_call(check)
.on_diagnosis(diagnosed);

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

fn diagnosed(report: &Report, call: &Call<'_>, diagnosis: &Diagnosis) -> Option<Finding> {
    match diagnosis {
        Diagnosis::NotConstant { param } => {
            let note =
                "the intrinsic's definition doesn't say so, but the back end fails otherwise";
            Some(not_constant(report, *param, call.arguments[*param]).note([note.to_owned()]))
        }
        Diagnosis::OutOfRange { param, value, nearest, reason } => Some(
            out_of_range(report, *param, format!("LLVM refuses {value} here"))
                .note([format!("LLVM says: {reason}")])
                .help([format!("the call compiles with {nearest}")]),
        ),
        _ => None,
    }
}

fn not_constant(report: &Report, param: usize, argument: Argument) -> Finding {
    let (label, help) = match argument {
        Argument::OverflowChecked => (
            "with overflow checks, as in a debug build, this is worked out at run time",
            "put it in `const { .. }`",
        ),
        _ => (
            "known only at run time",
            "pass a literal, a `const` or a const parameter, or `match` on the value",
        ),
    };
    let message = format!("argument {} of `{}` must be a constant", param + 1, report.link_name);
    Finding::new(Lint::BadImmediate, message, Place::Param(param), label)
        .help([help.to_owned()])
        .because("not a constant")
}

fn out_of_range(report: &Report, param: usize, label: String) -> Finding {
    let message = format!("argument {} of `{}` is out of range", param + 1, report.link_name);
    Finding::new(Lint::BadImmediate, message, Place::Param(param), label).because("out of range")
}

fn fault(report: &Report, param: usize, argument: Argument) -> Option<Finding> {
    let value = match argument {
        Argument::Constant(value) => value,
        Argument::RunTime | Argument::OverflowChecked => {
            return Some(not_constant(report, param, argument));
        }
        Argument::Unknown => return None,
    };
    let values = immediate_values(&report.link_name, report.llvm, param)?;
    // LLVM's integers have no sign.
    let modulus =
        1_i128.checked_shl(report.declared.as_ref()?.params.get(param)?.value()?.bits()? as u32)?;
    let unsigned = value.checked_rem_euclid(modulus)?;
    (!values.contains(unsigned) && !values.contains(unsigned - modulus))
        .then(|| out_of_range(report, param, format!("expected {values}, found {value}")))
}
