//! Searching for one target, which skips the items that dependencies have for the others.

use super::candidates::{Candidates, Namespace, Resolution, ScopeRef};
use super::resolver::NameResolver;
use crate::limits::Limit;
use crate::model::CrateUnit;
use crate::syntax::{PathRoot, Segment};
use crate::{Cfg, CfgCondition};

/// The steps allowed for finding a name among the items of other targets.
const OTHER_TARGETS_STEPS: usize = 2000;

impl<'a> NameResolver<'a> {
    /// Like `path`, but skips the items of dependencies that `cfg` configures out: a crate like
    /// `libc` has too many to search.
    pub(crate) fn path_on_target(
        &mut self,
        cfg: &'a Cfg,
        from: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Result<Candidates<'a>, Limit> {
        self.only = Some(cfg);
        let found = self.path(from, root, segments, namespace, false);
        self.only = None;
        // The other targets' items tell a name that is configured out from an unknown one.
        let is_usable = |(condition, target): &(CfgCondition, Resolution<'_>)| {
            !matches!(target, Resolution::Unknown(_)) && condition.may_hold(cfg)
        };
        let found = found?;
        if !self.has_skipped() || found.iter().any(is_usable) {
            return Ok(found);
        }
        let is_all_read = self.unread.is_none();
        let withheld = (Limit::STEPS.value - OTHER_TARGETS_STEPS).saturating_sub(self.steps);
        self.steps += withheld;
        let everywhere = self.path(from, root, segments, namespace, false);
        self.steps -= withheld;
        // If the other targets have too many items to search, it is enough that the dependency has
        // the name somewhere.
        let has_name = |unit: &&CrateUnit| {
            segments.last().is_some_and(|it| unit.bound_names.contains_key(&it.name))
        };
        Ok(match (everywhere, self.skipped_in.filter(has_name)) {
            (Ok(everywhere), _) => everywhere,
            (Err(_), Some(unit)) if found.is_empty() && is_all_read => {
                vec![(CfgCondition::FALSE, Resolution::Module(ScopeRef::root(unit)))]
            }
            (Err(_), _) => found,
        })
    }

    pub(crate) fn has_skipped(&self) -> bool {
        self.skipped_in.is_some()
    }

    /// Whether an item of `unit` with this condition is for another target. If so, that is noted.
    pub(super) fn skips(&mut self, unit: &'a CrateUnit, condition: &CfgCondition) -> bool {
        let skips = unit.depth > 0
            && self.only.is_some_and(|cfg| condition.given(cfg) == CfgCondition::FALSE);
        if skips {
            self.skipped_in = Some(unit);
        }
        skips
    }
}
