//! The values that a shim's immediates can take, and the Rust that tests for them.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::generate::Plan;
use crate::generate::processor::Processor;
use crate::refusal::Reason;
use intrinsics_core::Values;

/// Each choice of immediates is compiled, which takes some milliseconds.
const MAX_CHOICES: u128 = 4096;

/// Without AVX, a comparison reads only three bits of its predicate, and LLVM lets others pass.
pub(crate) const SSE_PREDICATES: RangeInclusive<i64> = 0..=7;

pub(crate) fn is_sse_comparison(link_name: &str) -> bool {
    ["llvm.x86.sse.cmp.", "llvm.x86.sse2.cmp."].iter().any(|it| link_name.starts_with(it))
}

impl Plan {
    /// The plan without the values of its immediates that a processor can't encode.
    pub(crate) fn encodable_on(&self, processor: &Processor) -> Cow<'_, Self> {
        let mut plan = Cow::Borrowed(self);
        if is_sse_comparison(&self.callee) && !processor.has_avx {
            for values in plan.to_mut().immediates.iter_mut().filter_map(|it| it.values.as_mut()) {
                let low: Values =
                    SSE_PREDICATES.filter(|it| values.contains((*it).into())).collect();
                *values = if low.count() > 0 { low } else { Values::from(SSE_PREDICATES) };
            }
        }
        plan
    }

    /// Every combination of its immediates' values.
    pub fn choices(&self) -> Result<Vec<Vec<i64>>, Reason> {
        let mut choices = vec![Vec::new()];
        for (index, immediate) in self.immediates.iter().enumerate() {
            let values = immediate.values.as_ref().ok_or(Reason::NoValues(index))?;
            if values.count() * choices.len() as u128 > MAX_CHOICES {
                let reason = format!(
                    "its immediates pass the limit of {MAX_CHOICES} combinations; narrow their range"
                );
                return Err(Reason::Fault(reason));
            }
            let extend = |choice: &Vec<i64>| {
                values.iter().map(|value| [&choice[..], &[value]].concat()).collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(extend).collect();
        }
        Ok(choices)
    }
}

/// Statements that refuse a const parameter outside its values.
pub(crate) fn range_checks(plan: &Plan, constants: &[String]) -> String {
    let mut text = String::new();
    for (immediate, name) in plan.immediates.iter().zip(constants) {
        let Some(values) = &immediate.values else { continue };
        let message = format!("`{name}` of `{}` must be {values}", plan.link_name);
        _ = writeln!(
            text,
            "const {{ ::core::assert!({}, \"{{}}\", {message:?}) }};",
            test(name, values)
        );
    }
    text
}

fn test(constant: &str, values: &Values) -> String {
    format!("::core::matches!({constant} as i128, {values})")
}

/// Holds for exactly these choices. Those that differ only in the last immediate share a test.
pub(crate) fn condition(constants: &[String], choices: &[Vec<i64>]) -> String {
    let runs = choices.chunk_by(|a, b| a[..a.len() - 1] == b[..b.len() - 1]).map(|run| {
        let values = |index: usize| run.iter().map(|choice| choice[index]).collect::<Values>();
        let tests: Vec<_> =
            constants.iter().enumerate().map(|(index, name)| test(name, &values(index))).collect();
        tests.join(" && ")
    });
    runs.collect::<Vec<_>>().join(" || ")
}
