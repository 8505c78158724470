//! What a checker can ask of its libLLVM, beside calls.

use std::sync::{Arc, LazyLock};

use intrinsics_ir::LlvmMessage;

use super::Checker;
use super::calls::NO_TRIALS;
use crate::needs::MissingFeatures;
use crate::trials::Trials;
use crate::{EnabledFeatures, OracleError, Signature, Target};

pub(super) type LazyTrials = LazyLock<Result<Trials, String>, Start>;

type Start = Box<dyn FnOnce() -> Result<Trials, String> + Send>;

impl Checker {
    /// Has a libLLVM of the same major compile the calls that the tables can't vouch for. `start`
    /// is called when the first comes up. Its error becomes the reason why they are unchecked.
    #[must_use]
    pub fn with_trials(
        self,
        start: impl FnOnce() -> Result<Trials, String> + Send + 'static,
    ) -> Self {
        Self { trials: Some(Arc::new(LazyLock::new(Box::new(start)))), ..self }
    }

    pub(super) fn trials(&self) -> Result<&Trials, &str> {
        self.trials.as_deref().ok_or(NO_TRIALS)?.as_ref().map_err(String::as_str)
    }
}

impl Checker {
    /// Whether there is a libLLVM to put calls to.
    pub fn has_trials(&self) -> bool {
        self.trials().is_ok()
    }

    /// Whether each module of IR compiles, or else LLVM's reason. `defaults` are for the functions that
    /// name no processor or features.
    pub fn try_modules(
        &self,
        modules: &[String],
        defaults: &EnabledFeatures,
    ) -> Vec<Result<Result<(), LlvmMessage>, OracleError>> {
        match self.trials() {
            Ok(trials) => trials.try_modules(modules, defaults, self.llvm()),
            Err(cause) => vec![Err(OracleError(cause.to_owned())); modules.len()],
        }
    }

    /// The index of the first of these instances that compiles with some features, and those that the
    /// target lacks by default. The error says why there are no trials.
    pub fn first_that_compiles(
        &self,
        instances: &[(String, Signature)],
        target: &Target,
    ) -> Result<Option<(usize, MissingFeatures)>, &str> {
        let defaults = EnabledFeatures::new(target, self.llvm(), None, &[]);
        Ok(self.trials()?.first_that_compiles(instances, &defaults, self.llvm()))
    }
}
