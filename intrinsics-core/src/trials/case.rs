//! A call's first trial.

use std::sync::Arc;

use super::subtarget::Subtarget;
use super::trial::{Surroundings, Trial, TrialArgument};
use crate::diagnosis::{Diagnosis, Question};
use crate::{Argument, Immediate, Signature};

/// A trial, with what it takes on trust.
pub(super) struct FirstTrial {
    pub(super) trial: Trial,
    pub(super) immediates: Vec<Immediate>,
    /// The arguments whose values are not known. An immediate is guessed, and any other is passed
    /// at run time.
    pub(super) unknown: Vec<usize>,
}

impl FirstTrial {
    pub(super) fn of(question: &Question<'_>, subtarget: Arc<Subtarget>) -> Self {
        let Question { report, signature, arguments, .. } = question;
        let (link_name, signature) = (report.link_name.clone(), (*signature).clone());
        Self::new(link_name, signature, report.immediates(), arguments, subtarget)
    }

    pub(super) fn new(
        link_name: String,
        signature: Signature,
        immediates: Vec<Immediate>,
        arguments: &[Argument],
        subtarget: Arc<Subtarget>,
    ) -> Self {
        let mut operands = Vec::new();
        for (param, argument) in arguments.iter().enumerate() {
            let immediate = immediates.iter().find(|it| it.param == param);
            operands.push(match (argument, immediate) {
                (Argument::Constant(value), _) => TrialArgument::Constant(*value),
                (Argument::Unknown, Some(Immediate { range: Some(range), .. })) => {
                    TrialArgument::Constant((*range.start()).into())
                }
                (Argument::Unknown, Some(_)) => TrialArgument::Constant(0),
                _ => TrialArgument::RunTime,
            });
        }
        let unknown =
            (0..arguments.len()).filter(|it| arguments[*it] == Argument::Unknown).collect();
        let trial =
            Trial { link_name, signature, operands, subtarget, setting: Surroundings::Plain };
        Self { trial, immediates, unknown }
    }

    pub(super) fn is_immediate(&self, param: usize) -> bool {
        self.immediates.iter().any(|it| it.param == param)
    }

    /// Why a success of the trial proves nothing, if the value of an immediate is a guess.
    pub(super) fn doubt(&self) -> Option<Diagnosis> {
        self.unknown.iter().find(|it| self.is_immediate(**it)).map(|it| unknown_value(*it))
    }
}

pub(super) fn unknown_value(param: usize) -> Diagnosis {
    Diagnosis::Unchecked(format!("the value of argument {} is not known", param + 1))
}
