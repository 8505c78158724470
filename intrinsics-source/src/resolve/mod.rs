//! Works out what names and types mean.

mod cache;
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
use cache::Cache;
use candidates::Place;
use resolver::{Frame, Resolver};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// After this many types have used up their steps, the crate's other types are not tried.
const MOST_EXHAUSTED: usize = 32;

type Outcomes = Arc<Choices<Result<Type, Unresolved>>>;

/// A crate's definitions, and the types resolved in them so far.
pub(crate) struct Program {
    unit: Unit,
    resolved: Cache<TypeExpr, Outcomes>,
    constants: Cache<Expr, Option<i128>>,
    /// How many types have used up their steps.
    exhausted: AtomicUsize,
}

impl Program {
    pub(crate) fn new(unit: Unit) -> Self {
        Self {
            unit,
            resolved: Cache::new(),
            constants: Cache::new(),
            exhausted: AtomicUsize::new(0),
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
        self.resolved.answer(scope, ty, cfg, || {
            if self.exhausted.load(Ordering::Relaxed) < MOST_EXHAUSTED {
                let mut resolver = Resolver::new(&self.unit, cfg, text);
                let outcomes = self.explore(&mut resolver, scope, ty);
                if !resolver.names.is_exhausted() {
                    return (Arc::new(outcomes), resolver.has_asked_cfg);
                }
                self.exhausted.fetch_add(1, Ordering::Relaxed);
            }
            (Arc::new(vec![(Condition::TRUE, Err(Unresolved::limit(text, Limit::STEPS)))]), false)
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
        self.constants.answer(scope, expression, cfg, || {
            let mut resolver = Resolver::new(&self.unit, cfg, "");
            resolver.untaken.clear();
            resolver.is_any_width = true;
            let value =
                resolver.constant(expression, &Frame::at(Place { unit: &self.unit, scope }));
            (value.ok().filter(|_| resolver.untaken.is_empty()), resolver.has_asked_cfg)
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
