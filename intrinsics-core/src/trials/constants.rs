//! Finding the arguments that a back end refuses.

use intrinsics_db::{Scalar, Type};

use super::case::{Case, unknown_value};
use super::search::Search;
use super::trial::{Operand, Trial};
use crate::arch::architectures;
use crate::diagnosis::Diagnosis;
use crate::oracle::Answer;

/// One of these is a valid value of nearly every immediate.
const VALUES: [i128; 7] = [0, 1, 4, 2, 8, 16, 32];

impl Case {
    /// The call with other constants, the likeliest to compile first.
    pub(super) fn guesses(&self) -> Vec<Trial> {
        let Trial { link_name, signature, operands, .. } = &self.trial;
        // LLVM would fold a generic intrinsic of constants away, which mends nothing.
        let is_targets = architectures(link_name).is_some();
        let is_integer = |param: usize, as_vector: bool| {
            let value = Type::value(&signature.params[param]);
            value.is_some_and(|it| {
                matches!(it.element, Scalar::Int(_)) && it.is_vector() == as_vector
            })
        };
        let among = |wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter((0..operands.len()).filter(|it| wanted(*it)))
        };
        let is_constant =
            |it: usize| self.is_immediate(it) || is_targets && operands[it] != Operand::RunTime;
        let is_scalar = |it: usize| is_constant(it) || is_targets && is_integer(it, false);
        let (constants, scalars) = (among(&is_constant), among(&is_scalar));
        // A shift by a vector has it last.
        let last_vector = among(&|it| is_targets && is_integer(it, true)).pop();

        let set = |params: &[usize], value: i128| {
            let mut trial = self.trial.clone();
            for &param in params {
                let range = self
                    .immediates
                    .iter()
                    .find(|it| it.param == param)
                    .and_then(|it| it.range.as_ref());
                let fitted =
                    range.map_or(value, |it| value.clamp((*it.start()).into(), (*it.end()).into()));
                trial.operands[param] = Operand::Constant(fitted);
            }
            trial
        };
        let unknown_vectors =
            among(&|it| is_targets && self.unknown.contains(&it) && is_integer(it, true));
        // A shift to the right is one to the left by a negative number.
        let mut guesses = vec![set(&unknown_vectors, -1), set(&unknown_vectors, 1)];
        guesses.extend(
            [(&constants, 0), (&constants, 1), (&scalars, 1), (&scalars, 0)]
                .map(|(params, value)| set(params, value)),
        );
        guesses.extend(last_vector.iter().flat_map(|it| [set(&[*it], 1), set(&[*it], -1)]));
        for value in VALUES {
            guesses.push(set(&constants, value));
            guesses.extend(constants.iter().map(|it| set(&[*it], value)));
            guesses.push(set(&scalars, value));
        }
        // One immediate may need 0 where the others need 1, or the reverse.
        for (most, one) in [(0, 1), (1, 0), (0, 4), (0, 8)] {
            let all = set(&constants, most);
            guesses.extend(constants.iter().map(|it| all.with(*it, Operand::Constant(one))));
        }
        let mut distinct: Vec<Trial> = Vec::new();
        for guess in guesses {
            if guess.operands != *operands
                && !distinct.iter().any(|it| it.operands == guess.operands)
            {
                distinct.push(guess);
            }
        }
        distinct
    }
}

impl Search<'_, '_> {
    /// Puts back each of the call's own arguments that `mended` can bear. The rest are at fault.
    pub(super) fn faulty_arguments(
        &mut self,
        case: &Case,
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
                (Operand::Constant(value), Operand::Constant(guess)) => {
                    let reason = self.reason(&mended.with(param, Operand::Constant(*value)))?;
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
            let compiles = self.first([trial.with(param, Operand::Constant(middle))])?.is_some();
            *(if compiles { &mut good } else { &mut bad }) = middle;
        }
        Ok(good)
    }
}
