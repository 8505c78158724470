//! The calls that the tables know to compile.

use super::EnabledFeatures;
use crate::immediates::immediate_values;
use crate::{Argument, Report, Target, Verdict};

impl EnabledFeatures {
    /// Whether a call is sure to compile once it has the features that the tables ask for.
    ///
    /// The tables hold what compiled for an architecture's usual target. That carries over to any
    /// build that has all of that target's features, and is in no other mode.
    pub(crate) fn vouches_for(&self, report: &Report, arguments: &[Argument]) -> bool {
        let name = report.link_name.as_str();
        let is_in_range =
            |param: usize| match (arguments.get(param), immediate_values(name, report.llvm, param))
            {
                (Some(Argument::Constant(value)), Some(values)) => values.contains(*value),
                _ => false,
            };
        report.verdict == Verdict::Ok
            && intrinsics_db::compiles_on(report.llvm, name).any(|it| it == self.target.arch())
            && report.immediates().iter().all(|it| is_in_range(it.param))
            && self
                .needs(name)
                .is_some_and(|it| it.clauses().all(|clause| self.meets_as_tried(clause)))
            && self.is_usual
    }

    /// Whether a clause of the tables is met by its first feature, or will be once that is added. Only the
    /// first was tried, so a caller that meets it by another may fare differently.
    fn meets_as_tried<'a>(&self, mut clause: impl Iterator<Item = &'a str>) -> bool {
        matches!(clause.position(|feature| self.enabled.contains(feature)), None | Some(0))
    }

    /// Whether this build has all that its architecture's usual target has, and is in the same mode.
    pub(super) fn extends_the_usual_target(&self, llvm: u32) -> bool {
        let (Some(usual), Some(back_end)) =
            (Target::of_arch(self.target.arch()).next(), self.names.back_end)
        else {
            return false;
        };
        let kind =
            |target: &Target| (target.pointer_width(), target.data_layout().starts_with('E'));
        let defaults = Self::unjudged(&usual, llvm, None, &[]).enabled;
        // A feature that only tunes has no name in rustc, and comes and goes with the processor.
        let matters = |name: &&str| back_end.is_mode(name) || self.names.in_rustc(name).is_some();
        kind(&usual) == kind(&self.target)
            && !self.of_build.contains(",-")
            && !self.of_build.starts_with('-')
            && !defaults.difference(&self.enabled).any(matters)
            && !self.enabled.difference(&defaults).any(|it| back_end.is_mode(it))
    }
}
