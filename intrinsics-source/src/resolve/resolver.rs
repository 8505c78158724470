//! The state of resolving one type: its assumptions, its budget and its generic arguments.

use super::repr::UnknownLayout;
use crate::cfg::Atom;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::model::CrateUnit;
use crate::names::{LoadDeps, NameResolver, Namespace, Resolution, ScopeRef};
use crate::syntax::{PathRoot, RustPath, Segment};
use crate::{Cfg, CfgCondition, Unresolved};

pub(super) type Resolved<T> = Result<T, Unresolved>;

pub(super) struct TypeResolver<'a> {
    pub(super) names: NameResolver<'a>,
    /// The values that this run assumes for the unknown options.
    pub(super) assumed: CfgCondition,
    /// The assumptions that still need a run of their own.
    pub(super) pending_runs: Vec<CfgCondition>,
    cfg: &'a Cfg,
    pub(super) has_asked_cfg: bool,
    /// Whether the constant's integer type is unknown, as in a call's argument. A constant inside a
    /// type is nearly always a `usize`.
    pub(super) is_any_width: bool,
    /// The type being resolved, for messages.
    pub(super) text: &'a str,
    /// Why the first struct or enum without a known layout has none.
    pub(super) layout_error: Option<UnknownLayout>,
}

impl<'a> TypeResolver<'a> {
    pub(super) fn new(root: &'a CrateUnit, cfg: &'a Cfg, text: &'a str) -> Self {
        Self {
            names: NameResolver::new(root, LoadDeps::Named),
            assumed: CfgCondition::TRUE,
            pending_runs: vec![CfgCondition::TRUE],
            cfg,
            has_asked_cfg: false,
            is_any_width: false,
            text,
            layout_error: None,
        }
    }

    /// Decides a condition. If it could go either way, this run assumes true and queues a run for
    /// false.
    pub(super) fn holds(&mut self, condition: &CfgCondition) -> bool {
        self.has_asked_cfg |= !condition.is_true();
        let open = condition.given(self.cfg);
        if open.is_true() || open == CfgCondition::FALSE {
            return open.is_true();
        }
        let (yes, no) = (self.assumed.and(&open), self.assumed.and(&open.not()));
        if !yes.may_hold(self.cfg) {
            return false;
        }
        if no.may_hold(self.cfg) {
            self.assumed = yes;
            self.pending_runs.push(no);
        }
        true
    }

    pub(super) fn pointer_width(&mut self) -> Option<u32> {
        self.has_asked_cfg = true;
        let atom = |bits: &u32| Atom::new("target_pointer_width", Some(&bits.to_string()));
        [64, 32, 16].into_iter().find(|bits| self.cfg.value(&atom(bits)) == Some(true))
    }

    /// The values that are configured in.
    pub(super) fn configured<T>(&mut self, choices: &'a Choices<T>) -> Resolved<Vec<&'a T>> {
        let mut kept = Vec::new();
        for (condition, value) in choices {
            Limit::VARIANTS
                .check(self.pending_runs.len())
                .map_err(|limit| Unresolved::limit(self.text, limit))?;
            if self.holds(condition) {
                kept.push(value);
            }
        }
        Ok(kept)
    }

    /// Runs `work` one level deeper. All recursion goes through here, so that the limits stop
    /// cycles and exponential types.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        self.names.step().map_err(|limit| Unresolved::limit(self.text, limit))?;
        self.names.depth += 1;
        let result = work(self);
        self.names.depth -= 1;
        result
    }

    /// Resolves a path. Dependencies behind glob imports are read only if the name is found nowhere
    /// else.
    pub(super) fn lookup(
        &mut self,
        place: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Resolved<Resolution<'a>> {
        self.lookup_within(LoadDeps::Named, place, root, segments, namespace)
            .or_else(|_| self.lookup_within(LoadDeps::All, place, root, segments, namespace))
    }

    pub(super) fn lookup_within(
        &mut self,
        load_deps: LoadDeps,
        place: ScopeRef<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Resolved<Resolution<'a>> {
        let path = || RustPath { root, segments: segments.to_vec() };
        self.names.load_deps = load_deps;
        let candidates = self.names.path_on_target(self.cfg, place, root, segments, namespace);
        self.has_asked_cfg |= self.names.has_skipped();
        let candidates = candidates.map_err(|limit| Unresolved::limit(path(), limit))?;
        let exists = candidates.iter().any(|(_, target)| !matches!(target, Resolution::Unknown(_)));
        let reason = match candidates.into_iter().find(|(condition, _)| self.holds(condition)) {
            Some((_, Resolution::Unknown(cause))) => format!("could not be followed: {cause}"),
            Some((_, target)) => return Ok(target),
            None if exists => return Err(Unresolved::configured_out(path())),
            None => "was not found".to_owned(),
        };
        let unread =
            self.names.unread.as_ref().map(|unread| format!(" ({unread})")).unwrap_or_default();
        Err(Unresolved::unknown(path(), &(reason + &unread)))
    }
}
