//! Resolves the types and constants of one crate, and caches the answers.

use super::cache::AnswerCache;
use super::frame::TypeFrame;
use super::layout::ParameterType;
use super::resolver::TypeResolver;
use super::sample_request::{ArgumentSample, SampleRequest};
use crate::condition::Choices;
use crate::limits::Limit;
use crate::model::{CrateUnit, ScopeId};
use crate::names::ScopeRef;
use crate::syntax::{Expr, TypeExpr};
use crate::{Cfg, CfgCondition, Unresolved};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// After this many types have used up their steps, the crate's other types are not tried.
const MAX_EXHAUSTED: usize = 32;

/// The types are shared, because cloning a `RustType` copies its whole tree.
type TypeChoices = Arc<Choices<Arc<ParameterType>>>;

/// A crate's definitions, and the types resolved in them so far.
pub(crate) struct CrateResolver {
    pub(super) unit: CrateUnit,
    resolved: AnswerCache<TypeExpr, TypeChoices>,
    constants: AnswerCache<Expr, Option<i128>>,
    pub(super) samples: AnswerCache<SampleRequest, Arc<[ArgumentSample]>>,
    /// How many types have used up their steps.
    exhausted: AtomicUsize,
}

impl CrateResolver {
    pub(crate) fn new(unit: CrateUnit) -> Self {
        Self {
            unit,
            resolved: AnswerCache::new(),
            constants: AnswerCache::new(),
            samples: AnswerCache::new(),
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
    ) -> TypeChoices {
        let scope = self.unit.nearest_with_names(scope);
        self.resolved.answer(scope, ty, cfg, || {
            if self.exhausted.load(Ordering::Relaxed) >= MAX_EXHAUSTED {
                return (Arc::new(over_limit(text, Limit::STEPS)), false);
            }
            let mut resolver = TypeResolver::new(&self.unit, cfg, text);
            let types = self.explore(&mut resolver, scope, ty);
            if resolver.names.is_exhausted() {
                self.exhausted.fetch_add(1, Ordering::Relaxed);
                return (Arc::new(over_limit(text, Limit::STEPS)), resolver.names.has_skipped());
            }
            (Arc::new(types), resolver.has_asked_cfg)
        })
    }

    /// The value of an integer constant, if `cfg` leaves only one.
    pub(super) fn constant(
        &self,
        scope: ScopeId,
        expression: &Arc<Expr>,
        cfg: &Cfg,
    ) -> Option<i128> {
        let scope = self.unit.nearest_with_names(scope);
        self.constants.answer(scope, expression, cfg, || {
            self.evaluate(cfg, |resolver| resolver.constant(expression, &self.frame(scope)).ok())
        })
    }

    /// Runs `work` on constants of any width. Returns its answer, unless that depends on an unknown
    /// option, and whether `cfg` was asked.
    pub(super) fn evaluate<'a, T>(
        &'a self,
        cfg: &'a Cfg,
        work: impl FnOnce(&mut TypeResolver<'a>) -> Option<T>,
    ) -> (Option<T>, bool) {
        let mut resolver = TypeResolver::new(&self.unit, cfg, "");
        resolver.pending_runs.clear();
        resolver.is_any_width = true;
        resolver.names.doubts_imports = true;
        let answer = work(&mut resolver);
        let is_certain = resolver.pending_runs.is_empty();
        (if is_certain { answer } else { None }, resolver.has_asked_cfg)
    }

    pub(super) fn frame(&self, scope: ScopeId) -> TypeFrame<'_> {
        TypeFrame::at(ScopeRef { unit: &self.unit, scope })
    }

    /// Resolves the type once for each combination of unknown options that affects it.
    fn explore<'a>(
        &'a self,
        resolver: &mut TypeResolver<'a>,
        scope: ScopeId,
        ty: &'a TypeExpr,
    ) -> Choices<Arc<ParameterType>> {
        let frame = self.frame(scope);
        let mut types: Choices<Arc<ParameterType>> = Vec::new();
        for _ in 0..=Limit::VARIANTS.value {
            let Some(assumed) = resolver.pending_runs.pop() else {
                if let [(condition, _)] = &mut types[..] {
                    *condition = CfgCondition::TRUE;
                }
                return types;
            };
            resolver.assumed = assumed;
            let resolved = Arc::new(resolver.parameter_type(ty, &frame));
            match types.iter_mut().find(|(_, other)| *other == resolved) {
                Some((condition, _)) => {
                    *condition = CfgCondition::any([condition.clone(), resolver.assumed.clone()])
                }
                None => types.push((resolver.assumed.clone(), resolved)),
            }
        }
        over_limit(resolver.text, Limit::VARIANTS)
    }
}

fn over_limit(text: &str, limit: Limit) -> Choices<Arc<ParameterType>> {
    vec![(CfgCondition::TRUE, Arc::new(Err(Unresolved::limit(text, limit))))]
}
