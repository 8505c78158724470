//! What a checker can ask of its libLLVM, beside calls.

use intrinsics_db::Definition;
use intrinsics_ir::LlvmMessage;

use super::Checker;
use crate::arch::is_for_scalable_vectors;
use crate::bypass::with_stand_ins;
use crate::needs::MissingFeatures;
use crate::{EnabledFeatures, OracleError, Report, Signature, Speller, Target, Verdict, instances};

impl Checker {
    /// Whether each module of IR compiles, or else LLVM's reason. `defaults` are for the functions that
    /// name no processor or features.
    pub fn try_modules(
        &self,
        modules: &[String],
        defaults: &EnabledFeatures,
    ) -> Vec<Result<Result<(), LlvmMessage>, OracleError>> {
        match self.trials() {
            Ok(trials) => trials.try_modules(modules, defaults, self.llvm()),
            Err(error) => vec![Err(error); modules.len()],
        }
    }

    /// The text of a module after some passes, which are named as for `opt -passes`.
    pub fn run_passes(
        &self,
        ir: &str,
        defaults: &EnabledFeatures,
        passes: &str,
    ) -> Result<String, OracleError> {
        self.trials()?.run_passes(ir, defaults, self.llvm(), passes)
    }

    /// The index of the first of these instances that compiles with some features, and those of them
    /// that the target lacks by default. The error says why there are no trials.
    pub fn first_that_compiles(
        &self,
        instances: &[(String, Signature)],
        target: &Target,
    ) -> Result<Option<(usize, MissingFeatures)>, OracleError> {
        let defaults = EnabledFeatures::new(target, self.llvm(), None, &[]);
        Ok(self.trials()?.first_that_compiles(instances, &defaults, self.llvm()))
    }

    /// An instance of an overloaded intrinsic to show to a user. Rust can declare it, and it compiles if
    /// trials find one that does.
    pub fn example(&self, definition: Definition, target: &Target) -> Option<Report> {
        let can_declare = |(_, signature): &(String, Signature)| {
            Speller::new(target).function("f", signature, &[], None).is_some()
        };
        let if_valid = |(link_name, signature): &(String, Signature)| {
            Some(self.check_lowered(link_name, signature, target))
                .filter(|it| it.verdict == Verdict::Ok)
        };
        let plainest =
            instances::plain(definition).filter(can_declare).find(|it| if_valid(it).is_some());
        let mut candidates = instances::likely(definition, target);
        candidates.retain(can_declare);
        candidates.sort_by_key(|(_, signature)| with_stand_ins(signature).is_some());
        // The plainest instance seldom compiles where the vectors are scalable.
        if !is_for_scalable_vectors(definition.name()) {
            candidates.splice(..0, plainest.clone());
        }
        if let Ok(Some((index, _))) = self.first_that_compiles(&candidates, target)
            && let Some(report) = if_valid(&candidates[index])
        {
            return Some(report);
        }
        if_valid(&plainest?)
    }
}
