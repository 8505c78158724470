//! Works out what names and types mean.

mod candidates;
mod constants;
mod heads;
mod impls;
mod layout;
mod names;
mod resolver;

pub(crate) use candidates::Reach;
pub(crate) use names::{Functions, find_macro};

use crate::condition::Choices;
use crate::limits::Limit;
use crate::syntax::{Expr, TypeExpr};
use crate::unit::{ScopeId, Unit};
use crate::{Cfg, Condition, Type, Unresolved};
use candidates::Place;
use foldhash::{HashMap, HashSet};
use resolver::{Frame, Resolver};
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

/// After this many types have used up their steps, the crate's other types are not tried.
const MOST_EXHAUSTED: usize = 32;

/// Answers by the digest of a `Cfg`, a scope, and what is written in it.
type Cache<Q, A> = RwLock<HashMap<(u64, ScopeId, Arc<Q>), A>>;

type Outcomes = Arc<Choices<Result<Type, Unresolved>>>;

/// A crate's definitions, and the types resolved in them so far.
pub(crate) struct Program {
    unit: Unit,
    resolved: Cache<TypeExpr, Outcomes>,
    constants: Cache<Expr, Option<i128>>,
    /// The types that took too many steps on some target. They are not tried on another.
    exhausted: RwLock<HashSet<(ScopeId, Arc<TypeExpr>)>>,
}

impl Program {
    pub(crate) fn new(unit: Unit) -> Self {
        Self {
            unit,
            resolved: RwLock::default(),
            constants: RwLock::default(),
            exhausted: RwLock::default(),
        }
    }

    /// Every distinct meaning of a type under `cfg`. Exactly one of the conditions holds.
    pub(crate) fn resolve(
        &self,
        scope: ScopeId,
        ty: &Arc<TypeExpr>,
        text: &str,
        cfg: &Cfg,
    ) -> Outcomes {
        let scope = self.unit.nearest_with_names(scope);
        cached(&self.resolved, (cfg.digest(), scope, ty.clone()), || {
            let (key, too_long) =
                ((scope, ty.clone()), || Err(Unresolved::limit(text, Limit::STEPS)));
            let is_hopeless =
                |known: &HashSet<_>| known.len() >= MOST_EXHAUSTED || known.contains(&key);
            if is_hopeless(&self.exhausted.read().unwrap_or_else(PoisonError::into_inner)) {
                return Arc::new(vec![(Condition::TRUE, too_long())]);
            }
            let mut resolver = Resolver::new(&self.unit, cfg, text);
            let outcomes = self.explore(&mut resolver, scope, ty);
            if resolver.names.is_exhausted() {
                self.exhausted.write().unwrap_or_else(PoisonError::into_inner).insert(key);
                return Arc::new(vec![(Condition::TRUE, too_long())]);
            }
            Arc::new(outcomes)
        })
    }

    /// The value of an integer constant, if `cfg` leaves only one.
    pub(crate) fn constant(
        &self,
        scope: ScopeId,
        expression: &Arc<Expr>,
        cfg: &Cfg,
    ) -> Option<i128> {
        let scope = self.unit.nearest_with_names(scope);
        cached(&self.constants, (cfg.digest(), scope, expression.clone()), || {
            let mut resolver = Resolver::new(&self.unit, cfg, "");
            resolver.untaken.clear();
            resolver.is_any_width = true;
            let value =
                resolver.constant(expression, &Frame::at(Place { unit: &self.unit, scope }));
            value.ok().filter(|_| resolver.untaken.is_empty())
        })
    }

    /// Resolves the type again for each choice that an earlier run left untaken.
    fn explore<'a>(
        &'a self,
        resolver: &mut Resolver<'a>,
        scope: ScopeId,
        ty: &'a TypeExpr,
    ) -> Choices<Result<Type, Unresolved>> {
        let frame = Frame::at(Place { unit: &self.unit, scope });
        let mut outcomes: Choices<Result<Type, Unresolved>> = Vec::new();
        for _ in 0..=Limit::VARIANTS.value {
            let Some(assumed) = resolver.untaken.pop() else {
                if let [(condition, _)] = &mut outcomes[..] {
                    *condition = Condition::TRUE;
                }
                return outcomes;
            };
            resolver.assumed = assumed;
            let outcome = resolver.ty(ty, &frame);
            match outcomes.iter_mut().find(|(_, other)| *other == outcome) {
                Some((condition, _)) => {
                    *condition = Condition::any([condition.clone(), resolver.assumed.clone()])
                }
                None => outcomes.push((resolver.assumed.clone(), outcome)),
            }
        }
        vec![(Condition::TRUE, Err(Unresolved::limit(resolver.text, Limit::VARIANTS)))]
    }
}

fn cached<K: Hash + Eq, A: Clone>(
    cache: &RwLock<HashMap<K, A>>,
    key: K,
    work: impl FnOnce() -> A,
) -> A {
    if let Some(known) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return known.clone();
    }
    let answer = work();
    cache.write().unwrap_or_else(PoisonError::into_inner).insert(key, answer.clone());
    answer
}
