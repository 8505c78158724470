//! From a failed trial to its causes.

use intrinsics_ir::LlvmMessage;

use super::case::{FirstTrial, unknown_value};
use super::runner::Runner;
use super::subtarget::Subtarget;
use super::trial::{Surroundings, Trial};
use crate::arch::{architectures, is_gpu};
use crate::diagnosis::Diagnosis;
use crate::oracle::Answer;
use crate::{EnabledFeatures, Target};
use intrinsics_llvm::{Failure, FailureKind};

/// What a search may spend before it takes every further guess to fail. An error costs 1.
const EFFORT: u32 = 1200;

/// The architectures that are offered for an intrinsic that no architecture owns.
const USUAL: [&str; 2] = ["x86_64", "aarch64"];

/// The trials that one call gets.
pub(super) struct RemedySearch<'a, 'r> {
    runner: &'a mut Runner<'r>,
    pub(super) caller: &'a EnabledFeatures,
    spent: u32,
}

impl<'a, 'r> RemedySearch<'a, 'r> {
    pub(super) fn new(runner: &'a mut Runner<'r>, caller: &'a EnabledFeatures) -> Self {
        Self { runner, caller, spent: 0 }
    }

    /// Whether a trial compiles. It runs even if no effort is left.
    pub(super) fn compiles(&mut self, trial: &Trial) -> Answer<bool> {
        let outcome = self.runner.trial(trial)?;
        self.spent += outcome.as_ref().map_or_else(cost, |()| 0);
        Ok(outcome.is_ok())
    }

    /// Why LLVM refuses a subtarget whatever the code. That is the same for every call, so it costs
    /// no effort.
    pub(super) fn refusal(&mut self, subtarget: Subtarget) -> Answer<Option<LlvmMessage>> {
        Ok(self.runner.trial(&Trial::empty(subtarget))?.err().map(|it| it.message))
    }

    /// Why a trial fails.
    pub(super) fn reason(&mut self, trial: &Trial) -> Answer<String> {
        Ok(self.runner.trial(trial)?.err().map(|it| it.message.to_string()).unwrap_or_default())
    }

    /// The first of these guesses that compiles, while there is effort left.
    pub(super) fn first(
        &mut self,
        guesses: impl IntoIterator<Item = Trial>,
    ) -> Answer<Option<Trial>> {
        for guess in guesses {
            if self.spent >= EFFORT {
                break;
            } else if self.compiles(&guess)? {
                return Ok(Some(guess));
            }
        }
        Ok(None)
    }

    /// What stands in the way of a call whose first trial has failed.
    pub(super) fn causes(
        &mut self,
        case: &FirstTrial,
        failure: &Failure,
    ) -> Answer<Vec<Diagnosis>> {
        let own = &case.trial.subtarget;
        if let Some(reason) = self.refusal((**own).clone())? {
            let reason = format!("LLVM refuses the processor and the features: {reason}");
            return Ok(vec![Diagnosis::Unchecked(reason)]);
        }
        self.spent += cost(failure);
        let Some(mended) = self.mend(case, failure.kind != FailureKind::Invalid)? else {
            return Ok(vec![self.hopeless(case, failure)?]);
        };
        let (mended, mut causes) = self.faulty_arguments(case, mended)?;
        if !self.compiles(&mended.on((**own).clone()))? {
            // Trying every GPU takes long, and would only add to the reason for leaving it unchecked.
            causes.push(match self.caller.open_question().filter(|_| is_gpu(own.target.arch())) {
                Some(reason) => {
                    Diagnosis::Unchecked(format!("only some GPUs have it, and {reason}"))
                }
                None => Diagnosis::Lacks(self.least_features(&mended, own)?),
            });
        } else if causes.is_empty() {
            causes.push(Diagnosis::Unchecked(format!(
                "LLVM fails only at times: {}",
                failure.message
            )));
        }
        Ok(causes)
    }

    /// The call with whatever features and constants make it compile. Unless `may_be_valid`, the verifier
    /// has refused it, so features alone are not tried.
    pub(super) fn mend(&mut self, case: &FirstTrial, may_be_valid: bool) -> Answer<Option<Trial>> {
        let guesses = case.guesses();
        let keeps_the_known = |guess: &&Trial| {
            let mut pairs = guess.operands.iter().zip(&case.trial.operands).enumerate();
            pairs.all(|(param, (guessed, own))| guessed == own || case.unknown.contains(&param))
        };
        if let Some(mended) = self.first(guesses.iter().filter(keeps_the_known).take(2).cloned())? {
            return Ok(Some(mended));
        }
        let richer = self.richer(&case.trial.subtarget)?;
        let with_features = richer.iter().filter(|_| may_be_valid);
        if let Some(mended) = self.first(with_features.map(|it| case.trial.on(it.clone())))? {
            return Ok(Some(mended));
        }
        let mut subtargets = vec![(*case.trial.subtarget).clone()];
        subtargets.extend(richer);
        // The likeliest guesses go to every subtarget before the rest go to any.
        let (likeliest, rest) = guesses.split_at(guesses.len().min(3));
        let everywhere =
            likeliest.iter().flat_map(|it| subtargets.iter().map(|on| it.on(on.clone())));
        let later =
            subtargets.iter().take(3).flat_map(|on| rest.iter().map(|it| it.on(on.clone())));
        self.first(everywhere.chain(later))
    }

    /// What to say of a call that nothing was found to mend.
    fn hopeless(&mut self, case: &FirstTrial, failure: &Failure) -> Answer<Diagnosis> {
        let trial = &case.trial;
        let is_amd = trial.subtarget.target.arch() == "amdgpu";
        let settings = [
            (true, Surroundings::Optimised, "in an optimised build"),
            (is_amd, Surroundings::Kernel, "in a kernel, with the same arguments in all threads"),
            (true, Surroundings::Locals, "for pointers to local variables"),
        ];
        for (applies, setting, words) in settings {
            if applies && self.compiles(&Trial { setting, ..trial.clone() })? {
                let reason = format!("it compiles only {words}; otherwise: {}", failure.message);
                return Ok(Diagnosis::Unchecked(reason));
            }
        }
        let as_rustc =
            self.runner.trial(&Trial { setting: Surroundings::Optimised, ..trial.clone() })?;
        // A pass that lowers a generic intrinsic may read wild memory, and survive that in rustc.
        let crashes_a_pass = failure.kind == FailureKind::Error
            && as_rustc.as_ref().is_err_and(|it| it.kind == FailureKind::Crash);
        if crashes_a_pass && architectures(&trial.link_name).is_none() {
            let reason = "only LLVM's optimiser can lower it, and that may crash on this call";
            return Ok(Diagnosis::Unchecked(reason.to_owned()));
        }
        self.spent = EFFORT / 2;
        let works = self.alternative(trial)?;
        // Unless the same guess works elsewhere, the guess may be at fault.
        let doubt = case.unknown.first().filter(|_| works.is_none()).map(|it| unknown_value(*it));
        let reason = failure.message.clone();
        Ok(doubt.unwrap_or(match as_rustc {
            Err(Failure { kind: FailureKind::Ignored, .. }) => {
                Diagnosis::Miscompiled { reason, works }
            }
            _ => Diagnosis::Unsupported { reason, works },
        }))
    }

    /// The triple of another target for which the same call compiles.
    pub(super) fn other_target(&mut self, trial: &Trial) -> Answer<Option<String>> {
        let own = &trial.subtarget.target;
        let owners = architectures(&trial.link_name).unwrap_or(&USUAL).iter().copied();
        let mut others = Vec::from_iter(
            [own.arch()].into_iter().chain(owners).filter_map(|it| Target::of_arch(it).next()),
        );
        others.retain(|it| it.triple() != own.triple());
        others.dedup();
        for target in others {
            let defaults = EnabledFeatures::new(&target, trial.subtarget.llvm, None, &[]);
            let plain = Subtarget::of(&defaults, trial.subtarget.llvm);
            let mut search =
                RemedySearch { runner: self.runner, caller: &defaults, spent: self.spent };
            let richest = search.richer(&plain)?.into_iter().take(1);
            if search.first([plain].into_iter().chain(richest).map(|it| trial.on(it)))?.is_some() {
                return Ok(Some(target.triple().to_owned()));
            }
        }
        Ok(None)
    }
}

/// The effort that a failure uses up, in proportion to the time that it takes.
fn cost(failure: &Failure) -> u32 {
    match failure.kind {
        FailureKind::Invalid | FailureKind::Error | FailureKind::Ignored => 1,
        FailureKind::Crash => 25,
        FailureKind::Hang => 600,
    }
}
