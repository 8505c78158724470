//! A cache that threads share. An answer that doesn't depend on `cfg` serves every target.

use crate::Cfg;
use crate::model::ScopeId;
use foldhash::HashMap;
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

/// The digest of the `Cfg` (`None` if the answer holds for all), the scope, and the type or
/// constant.
type AnswerKey<Q> = (Option<u64>, ScopeId, Arc<Q>);

pub(super) struct AnswerCache<Q, A>(RwLock<HashMap<AnswerKey<Q>, A>>);

impl<Q: Hash + Eq, A: Clone> AnswerCache<Q, A> {
    pub(super) fn new() -> Self {
        Self(RwLock::default())
    }

    /// On a miss, `work` returns the answer and whether it depends on `cfg`.
    pub(super) fn answer(
        &self,
        scope: ScopeId,
        question: &Arc<Q>,
        cfg: &Cfg,
        work: impl FnOnce() -> (A, bool),
    ) -> A {
        let key = |depends: bool| (depends.then(|| cfg.digest()), scope, question.clone());
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known.get(&key(false)).or_else(|| known.get(&key(true))) {
            return answer.clone();
        }
        drop(known);
        let (answer, depends) = work();
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key(depends), answer.clone());
        answer
    }
}
