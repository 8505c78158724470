//! Compiling a trial for several choices of immediates at once.
//!
//! With `llc`, each module costs a process. Most choices get the same trials as the one before, so a
//! trial that `n` choices in a row have asked for is compiled for the next `n` in one module.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use super::constraints::RegisterTrial;
use super::listing::FunctionListing;
use super::machine_ir::MachineFunction;
use crate::refusal::Reason;

/// A larger module saves little, and comes nearer to LLVM's time limit.
const MOST_CHOICES: usize = 64;

/// What has been compiled ahead for one shim.
#[derive(Default)]
pub(crate) struct Batches {
    pub(super) listings: Ahead<Vec<FunctionListing>>,
    pub(super) machine_functions: Ahead<MachineFunction>,
}

/// For some trials, what they give with each of the next choices.
#[derive(Default)]
pub(super) struct Ahead<T>(RefCell<HashMap<Vec<RegisterTrial>, Streak<T>>>);

/// Consecutive choices that have asked for the same trials.
#[derive(Default)]
struct Streak<T> {
    length: usize,
    /// How many choices follow its last one.
    remaining: usize,
    ahead: VecDeque<T>,
}

impl<T: Default> Ahead<T> {
    /// What the trials give with the first of `choices`. `compile` gives that for each choice.
    pub(super) fn next(
        &self,
        trials: &[&RegisterTrial],
        choices: &[Vec<i64>],
        compile: impl Fn(&[Vec<i64>]) -> Result<VecDeque<T>, Reason>,
    ) -> Result<T, Reason> {
        let key = Vec::from_iter(trials.iter().copied().cloned());
        let streak = self.0.borrow_mut().remove(&key);
        let Streak { mut length, mut ahead, .. } =
            streak.filter(|it| it.remaining == choices.len()).unwrap_or_default();
        if ahead.is_empty() {
            let count = length.clamp(1, MOST_CHOICES).min(choices.len());
            ahead = match compile(&choices[..count]) {
                // A later choice may be at fault.
                Err(_) if count > 1 => {
                    length = 0;
                    compile(&choices[..1])?
                }
                compiled => compiled?,
            };
        }
        let first = ahead.pop_front().unwrap_or_default();
        let streak = Streak { length: length + 1, remaining: choices.len() - 1, ahead };
        self.0.borrow_mut().insert(key, streak);
        Ok(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each choice from 0 to 255 gets, and how many modules that takes.
    fn run(faulty: Option<i64>) -> (Vec<Option<String>>, usize) {
        let (batches, modules) = (Ahead::default(), RefCell::new(0));
        let compile = |choices: &[Vec<i64>]| {
            *modules.borrow_mut() += 1;
            let listing = |choice: &Vec<i64>| match choice[0] {
                value if Some(value) == faulty => {
                    Err(Reason::Llvm(intrinsics_ir::LlvmMessage::new("Cannot select")))
                }
                value => Ok(value.to_string()),
            };
            choices.iter().map(listing).collect()
        };
        let choices = Vec::from_iter((0..256).map(|value| vec![value]));
        let code = |at| batches.next(&[], &choices[at..], compile).ok();
        (Vec::from_iter((0..256).map(code)), modules.take())
    }

    #[test]
    fn each_choice_gets_its_own_outcome_from_few_modules() {
        for (faulty, most) in [(None, 10), (Some(100), 40)] {
            let (outcomes, modules) = run(faulty);
            let expected = (0..256).map(|value| (Some(value) != faulty).then(|| value.to_string()));
            assert_eq!(outcomes, Vec::from_iter(expected));
            assert!(modules <= most, "{modules}");
        }
    }
}
