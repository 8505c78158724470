//! The state of resolving one type: its assumptions, its budget and its generic arguments.

use super::candidates::{Namespace, Place, Reach, Target};
use super::heads::Head;
use super::names::Names;
use crate::condition::Choices;
use crate::limits::Limit;
use crate::syntax::{Argument, Path, PathRoot, Segment};
use crate::unit::Unit;
use crate::{Cfg, Condition, Unresolved};
use std::rc::Rc;

pub(super) type Resolved<T> = Result<T, Unresolved>;

pub(super) struct Resolver<'a> {
    pub(super) names: Names<'a>,
    /// What this run has taken the unknown options to be.
    pub(super) assumed: Condition,
    /// The assumptions that still need a run of their own.
    pub(super) untaken: Vec<Condition>,
    cfg: &'a Cfg,
    pub(super) has_asked_cfg: bool,
    /// Whether a constant may be of any integer type. Those inside types are nearly all `usize`.
    pub(super) is_any_width: bool,
    /// The type being resolved, for messages.
    pub(super) text: &'a str,
}

/// The scope that something is written in, and the generic parameters in force.
#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub(super) place: Place<'a>,
    pub(super) parameters: Rc<Vec<(&'a str, Value<'a>)>>,
}

/// What a generic parameter stands for.
#[derive(Clone)]
pub(super) enum Value<'a> {
    /// Left as written until it is needed, since `PhantomData<T>` and `*const T` hardly need it.
    Written(&'a Argument, Frame<'a>),
    Type(Head<'a>),
    Const(i128),
}

impl<'a> Frame<'a> {
    pub(super) fn at(place: Place<'a>) -> Self {
        Self { place, parameters: Rc::default() }
    }

    pub(super) fn bind(&mut self, name: &'a str, value: Value<'a>) {
        Rc::make_mut(&mut self.parameters).push((name, value));
    }

    /// The value of a path that is just the name of a parameter.
    pub(super) fn parameter(&self, root: PathRoot, segments: &[Segment]) -> Option<&Value<'a>> {
        let (PathRoot::Relative, [only]) = (root, segments) else { return None };
        self.parameters.iter().find(|(name, _)| **name == *only.name).map(|(_, value)| value)
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn new(root: &'a Unit, cfg: &'a Cfg, text: &'a str) -> Self {
        Self {
            names: Names::new(root, Reach::Named),
            assumed: Condition::TRUE,
            untaken: vec![Condition::TRUE],
            cfg,
            has_asked_cfg: false,
            is_any_width: false,
            text,
        }
    }

    /// Decides a condition. If it could go either way it holds, and the other way is left for
    /// later.
    pub(super) fn holds(&mut self, condition: &Condition) -> bool {
        self.has_asked_cfg |= !condition.is_true();
        let open = condition.given(self.cfg);
        if open.is_true() || open == Condition::FALSE {
            return open.is_true();
        }
        let (yes, no) = (self.assumed.and(&open), self.assumed.and(&open.not()));
        if !yes.may_hold(self.cfg) {
            return false;
        }
        if no.may_hold(self.cfg) {
            self.assumed = yes;
            self.untaken.push(no);
        }
        true
    }

    /// The values that are configured in.
    pub(super) fn configured<T>(&mut self, choices: &'a Choices<T>) -> Resolved<Vec<&'a T>> {
        let mut kept = Vec::new();
        for (condition, value) in choices {
            Limit::VARIANTS
                .check(self.untaken.len())
                .map_err(|limit| Unresolved::limit(self.text, limit))?;
            kept.extend(self.holds(condition).then_some(value));
        }
        Ok(kept)
    }

    /// Every recursion passes through here, so that cycles and blow-ups end.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        self.names.step().map_err(|limit| Unresolved::limit(self.text, limit))?;
        self.names.depth += 1;
        let result = work(self);
        self.names.depth -= 1;
        result
    }

    /// What a path names, reading the dependencies behind globs only if nothing else has it.
    pub(super) fn lookup(
        &mut self,
        place: Place<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Resolved<Target<'a>> {
        self.lookup_within(Reach::Named, place, root, segments, namespace)
            .or_else(|_| self.lookup_within(Reach::Everywhere, place, root, segments, namespace))
    }

    pub(super) fn lookup_within(
        &mut self,
        reach: Reach,
        place: Place<'a>,
        root: PathRoot,
        segments: &[Segment],
        namespace: Namespace,
    ) -> Resolved<Target<'a>> {
        let path = || Path { root, segments: segments.to_vec() };
        self.names.reach = reach;
        let candidates = self
            .names
            .path(place, root, segments, namespace, false)
            .map_err(|limit| Unresolved::limit(path(), limit))?;
        let exists = candidates.iter().any(|(_, target)| !matches!(target, Target::Unknown(_)));
        let reason = match candidates.into_iter().find(|(condition, _)| self.holds(condition)) {
            Some((_, Target::Unknown(cause))) => format!("could not be followed: {cause}"),
            Some((_, target)) => return Ok(target),
            None if exists => return Err(Unresolved::configured_out(path())),
            None => "was not found".to_owned(),
        };
        let gap = self.names.gap.as_ref().map(|gap| format!(" ({gap})")).unwrap_or_default();
        Err(Unresolved::unknown(path(), &(reason + &gap)))
    }
}
