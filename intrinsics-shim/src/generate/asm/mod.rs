//! From LLVM's assembly to Rust's.

mod accumulator;
mod assembler;
mod assignment;
mod batch;
mod bridges;
mod carrier;
mod compiler;
mod constraints;
mod data;
mod demands;
mod inline;
mod listing;
mod machine_ir;
mod misuse;
mod naked;
mod object;
mod obstacle;
mod runtime;
mod template;
mod trial;

pub(crate) use self::assignment::{AsmOperand, Inline};
pub(crate) use self::batch::Batches;
pub(crate) use self::carrier::Carrier;
pub(crate) use self::compiler::PlanCompiler;
use self::compiler::Prover;
pub(crate) use self::listing::{is_instruction, registers_in};
use self::obstacle::Obstacle;
pub(crate) use self::template::{Template, placeholder};
use crate::refusal::Reason;

/// The machine code for one choice of immediates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Inline(Inline),
    /// A function that takes a pointer to each parameter, and then to each result.
    Naked {
        template: Template,
        /// The template's lines before any instruction was given as a number.
        readable: Vec<String>,
        /// Why it is not inline.
        reason: String,
    },
}

impl Code {
    /// Inline assembly if that can be shown to be sound, and else a naked function.
    pub(crate) fn new(compiler: PlanCompiler<'_>) -> Result<Self, Reason> {
        misuse::check(compiler)?;
        let isa = compiler.processor.isa.inline().ok_or(Obstacle::Architecture);
        match isa.and_then(|isa| inline::attempt(Prover { compiler, isa })) {
            Ok(inline) => Ok(Self::Inline(inline)),
            Err(Obstacle::Failed(error)) if !matches!(error, Reason::Llvm(_)) => Err(error),
            // An error of LLVM's may come from the `asm` markers that an inline attempt puts around the
            // call. If it doesn't, the naked function meets it again.
            Err(obstacle) => {
                let (template, readable) = naked::function(compiler)?;
                let reason = match template.callees.first() {
                    Some(callee) => format!("its code calls `{callee}`"),
                    None => obstacle.to_string(),
                };
                Ok(Self::Naked { template, readable, reason })
            }
        }
    }

    /// Its lines, for a person.
    pub(crate) fn readable(&self) -> &[String] {
        match self {
            Self::Inline(inline) => &inline.template.lines,
            Self::Naked { readable, .. } => readable,
        }
    }

    pub(crate) fn template(&self) -> &Template {
        match self {
            Self::Inline(Inline { template, .. }) | Self::Naked { template, .. } => template,
        }
    }
}
