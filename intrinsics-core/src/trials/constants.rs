//! Finding the arguments that a back end refuses.

use std::collections::HashSet;

use intrinsics_db::{Immediate, Scalar};

use super::case::{FirstTrial, unknown_value};
use super::search::RemedySearch;
use super::trial::{Trial, TrialArgument};
use crate::arch::architectures;
use crate::diagnosis::Diagnosis;
use crate::oracle::Answer;

/// One of these is a valid value of nearly every immediate.
const VALUES: [i128; 7] = [0, 1, 4, 2, 8, 16, 32];

impl FirstTrial {
    /// The call with other constants, each way once and the likeliest to compile first.
    pub(super) fn guesses(&self) -> Vec<Trial> {
        let GuessedArguments { constants, scalars, unknown_vectors, last_vector } =
            self.guessed_arguments();
        let mut guesses = vec![
            // A shift to the right is one to the left by a negative number.
            self.with_all(&unknown_vectors, -1),
            self.with_all(&unknown_vectors, 1),
            self.with_all(&constants, 0),
            self.with_all(&constants, 1),
            self.with_all(&scalars, 1),
            self.with_all(&scalars, 0),
        ];
        if let Some(shift) = last_vector {
            guesses.extend([self.with_all(&[shift], 1), self.with_all(&[shift], -1)]);
        }
        for value in VALUES {
            guesses.push(self.with_all(&constants, value));
            guesses.extend(constants.iter().map(|param| self.with_all(&[*param], value)));
            guesses.push(self.with_all(&scalars, value));
        }
        // One immediate may need 0 where the others need 1, or the reverse.
        for (of_most, of_one) in [(0, 1), (1, 0), (0, 4), (0, 8)] {
            let all = self.with_all(&constants, of_most);
            guesses.extend(
                constants.iter().map(|param| all.with(*param, TrialArgument::Constant(of_one))),
            );
        }
        let mut seen = HashSet::from([self.trial.operands.clone()]);
        guesses.retain(|guess| seen.insert(guess.operands.clone()));
        guesses
    }

    fn guessed_arguments(&self) -> GuessedArguments {
        let Trial { link_name, signature, operands, .. } = &self.trial;
        // LLVM would fold a generic intrinsic of constants away, which mends nothing. So there, only the
        // immediates are guessed.
        let is_of_a_target = architectures(link_name).is_some();
        let mut guessed = GuessedArguments::default();
        for (param, (operand, ty)) in operands.iter().zip(&signature.params).enumerate() {
            let integer =
                ty.value().filter(|ty| is_of_a_target && matches!(ty.element, Scalar::Int(_)));
            let is_constant =
                self.is_immediate(param) || is_of_a_target && *operand != TrialArgument::RunTime;
            if is_constant {
                guessed.constants.push(param);
            }
            if is_constant || integer.is_some_and(|ty| !ty.is_vector()) {
                guessed.scalars.push(param);
            }
            if integer.is_some_and(|ty| ty.is_vector()) {
                guessed.last_vector = Some(param);
                if self.unknown.contains(&param) {
                    guessed.unknown_vectors.push(param);
                }
            }
        }
        guessed
    }

    /// The call with `value` for each of `params`, or with the nearest value that its range has.
    fn with_all(&self, params: &[usize], value: i128) -> Trial {
        let mut trial = self.trial.clone();
        for &param in params {
            let fitted = match self.immediates.iter().find(|it| it.param == param) {
                Some(Immediate { range: Some(range), .. }) => {
                    value.clamp((*range.start()).into(), (*range.end()).into())
                }
                _ => value,
            };
            trial.operands[param] = TrialArgument::Constant(fitted);
        }
        trial
    }
}

/// The positions of the arguments for which other values are worth a guess.
#[derive(Default)]
struct GuessedArguments {
    /// The immediates, and the other arguments that are constants already.
    constants: Vec<usize>,
    /// All of `constants`, and every other integer that is no vector.
    scalars: Vec<usize>,
    /// The vectors of integers whose values are not known.
    unknown_vectors: Vec<usize>,
    /// The last vector of integers, which is where a shift by a vector has its amounts.
    last_vector: Option<usize>,
}

impl RemedySearch<'_, '_> {
    /// Puts back each of the call's own arguments that `mended` can bear. The rest are at fault.
    pub(super) fn faulty_arguments(
        &mut self,
        case: &FirstTrial,
        mut mended: Trial,
    ) -> Answer<(Trial, Vec<Diagnosis>)> {
        let own = &case.trial.operands;
        for (param, operand) in own.iter().enumerate() {
            let restored = mended.with(param, *operand);
            if restored != mended && self.compiles(&restored)? {
                mended = restored;
            }
        }
        let mut faults = Vec::new();
        for (param, pair) in own.iter().zip(mended.operands.clone()).enumerate() {
            faults.push(match pair {
                (own, guess) if *own == guess => continue,
                _ if case.unknown.contains(&param) => unknown_value(param),
                (TrialArgument::Constant(value), TrialArgument::Constant(guess)) => {
                    let reason =
                        self.reason(&mended.with(param, TrialArgument::Constant(*value)))?;
                    let nearest = self.nearest(&mended, param, guess, *value)?;
                    Diagnosis::OutOfRange { param, value: *value, nearest, reason }
                }
                _ => Diagnosis::NotConstant { param },
            });
        }
        Ok((mended, faults))
    }

    /// A value that compiles, as near to `bad` as halving the way from `good` gets.
    fn nearest(
        &mut self,
        trial: &Trial,
        param: usize,
        mut good: i128,
        mut bad: i128,
    ) -> Answer<i128> {
        while good.abs_diff(bad) > 1 {
            let middle = good.midpoint(bad);
            let compiles =
                self.first([trial.with(param, TrialArgument::Constant(middle))])?.is_some();
            if compiles {
                good = middle;
            } else {
                bad = middle;
            }
        }
        Ok(good)
    }
}
