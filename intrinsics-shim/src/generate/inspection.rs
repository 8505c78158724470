//! A shim as a person would want to see it.

use crate::generate::AssemblyShim;
use crate::generate::asm::{Code, is_instruction};

/// The code of a shim on one target.
pub struct Inspection {
    /// The features that it needs beyond those of the whole build.
    pub features: Vec<String>,
    /// One for each group of values of its const parameters that share their code.
    pub arms: Vec<InspectedArm>,
}

/// The code for some values of a shim's const parameters.
pub struct InspectedArm {
    /// Each has a value for each const parameter.
    pub choices: Vec<Vec<i64>>,
    /// How it gets into its caller.
    pub route: InspectedRoute,
    /// How many instructions it has.
    pub instructions: usize,
    /// Its code and then its constants, with each operand of `asm!` in braces.
    pub lines: Vec<String>,
}

/// How assembly gets into its caller.
pub enum InspectedRoute {
    /// As `asm!` whose registers rustc chooses.
    Operands,
    /// As `asm!` with fixed registers.
    FixedRegisters,
    /// As a call of a naked function, for the reason in this clause.
    Naked(String),
}

impl AssemblyShim {
    pub(crate) fn inspection(&self) -> Inspection {
        let arm = |(code, choices): &(Code, Vec<Vec<i64>>)| {
            let route = match code {
                Code::Inline(inline) if inline.is_renamed => InspectedRoute::Operands,
                Code::Inline(_) => InspectedRoute::FixedRegisters,
                Code::Naked { reason, .. } => InspectedRoute::Naked(reason.clone()),
            };
            let lines = code.readable();
            InspectedArm {
                choices: choices.clone(),
                route,
                instructions: instructions(lines).count(),
                lines: lines
                    .iter()
                    .map(|line| line.replace("{{", "{").replace("}}", "}"))
                    .collect(),
            }
        };
        Inspection {
            features: self.processor.needs.clone(),
            arms: self.arms.iter().map(arm).collect(),
        }
    }
}

/// The lines of a template that are instructions.
pub(super) fn instructions(lines: &[String]) -> impl Iterator<Item = &String> {
    lines
        .iter()
        .take_while(|line| !line.starts_with(".pushsection"))
        .filter(|line| is_instruction(line))
}
