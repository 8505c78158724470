//! `intrinsics::bad_immediate`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::diagnosis::Diagnosis;

use crate::{Argument, Call, Place, Report, Values};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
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
    let mut params = Vec::from_iter(report.immediates().iter().map(|immediate| immediate.param));
    // Whether a lane has to be a constant is left to a trial.
    if let Some((lane, _)) = report.lane_parameter()
        && matches!(call.arguments.get(lane), Some(Argument::Constant(_)))
        && !params.contains(&lane)
    {
        params.push(lane);
    }
    params
        .into_iter()
        .filter_map(|param| fault(report, param, *call.arguments.get(param)?))
        .collect()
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
    match argument {
        Argument::Constant(value) => report.check_immediate(param, value),
        Argument::RunTime | Argument::OverflowChecked => {
            Some(not_constant(report, param, argument))
        }
        Argument::Unknown => None,
    }
}

impl Report {
    /// The finding on `value` as parameter `param` (from 0) of the intrinsic, if it is out of range.
    pub fn check_immediate(&self, param: usize, value: i128) -> Option<Finding> {
        let allowed = self.range_that_excludes(param, value)?;
        Some(out_of_range(self, param, format!("expected {allowed}, found {value}")).about(self))
    }

    /// The finding on a run-time value as parameter `param`, which is an immediate.
    pub fn immediate_at_run_time(&self, param: usize) -> Finding {
        not_constant(self, param, Argument::RunTime).about(self)
    }

    /// The finding on the lowest of `values` that is out of range for parameter `param`.
    pub fn check_immediate_values(&self, param: usize, values: &Values) -> Option<Finding> {
        // No shim has this many, so a larger set is refused for its size.
        const MOST_VALUES: usize = 1 << 13;
        values.iter().take(MOST_VALUES).find_map(|value| self.check_immediate(param, value.into()))
    }
}
