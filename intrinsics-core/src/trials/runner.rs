//! Putting trials to a pool of workers, in batches and through the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use intrinsics_ir::LlvmMessage;
use intrinsics_llvm::{Failure, FailureKind, Llvm, LlvmPath, Pipeline};

use super::cache::{TrialCache, TrialKey, TrialOutcome};
use super::subtarget::Subtarget;
use super::trial::Trial;
use crate::oracle::{Answer, OracleError};

/// The trials that share a module. A module costs more to set up than a call does to compile.
const BATCH: usize = 64;

/// A batch that fails is split into this many.
const PARTS: usize = 8;

/// Each worker takes some 100 MB.
const MOST_WORKERS: usize = 8;

/// A libLLVM that compiles calls for [`Checker::with_trials`](crate::Checker::with_trials).
///
/// It is loaded in worker processes, and only once a call comes up that the cache lacks.
///
/// ```no_run
/// use intrinsics_core::live::{Trials, serve_if_worker, toolchain_library};
/// use intrinsics_core::{Checker, RustcVersion, Table};
///
/// serve_if_worker();
/// let library = toolchain_library("/path/to/sysroot".as_ref()).unwrap();
/// let trials = Trials::new(&library, std::env::current_exe()?).cached_in("target/trials".as_ref());
/// let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
/// let checker = checker.with_trials(|| Ok(trials));
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use]
pub struct Trials {
    llvm: PathBuf,
    workers: Mutex<Vec<Llvm>>,
    cache: Mutex<TrialCache>,
}

impl Trials {
    /// `program` is one whose `main` calls `serve_if_worker`.
    pub fn new(library: &Path, program: impl Into<PathBuf>) -> Self {
        Self::of(&LlvmPath::Library(library.to_owned()), &program.into())
    }

    /// Like [`Trials::new`], for a library or `llc`.
    pub fn of(llvm: &LlvmPath, program: &Path) -> Self {
        let count = thread::available_parallelism().map_or(1, |it| it.get().min(MOST_WORKERS));
        let workers = (0..count).map(|_| Llvm::new(llvm, program.to_owned())).collect();
        Self { llvm: llvm.absolute(), workers: Mutex::new(workers), cache: Mutex::default() }
    }

    /// Keeps the outcomes in a folder, for later runs. Any number of runs may share it.
    pub fn cached_in(self, folder: &Path) -> Self {
        Self { cache: TrialCache::open(folder, &self.llvm).into(), ..self }
    }

    /// The outcome of each trial. Those that the cache lacks are compiled in batches.
    pub(super) fn outcomes(&self, trials: &[&Trial]) -> Vec<Answer<TrialOutcome>> {
        let keys = Vec::from_iter(trials.iter().map(|it| key(it)));
        let mut outcomes =
            Vec::from_iter(keys.iter().map(|it| locked(&self.cache).get(*it).map(Ok)));
        let mut groups = HashMap::<_, Vec<_>>::new();
        for index in (0..trials.len()).filter(|it| outcomes[*it].is_none()) {
            groups
                .entry((&trials[index].subtarget, trials[index].pipeline()))
                .or_default()
                .push(index);
        }
        let mut batches = Vec::from_iter(groups.values().flat_map(|it| it.chunks(BATCH)));
        batches.sort_unstable();
        let found = self.each(&batches, |runner, batch| {
            runner.batch(&Vec::from_iter(batch.iter().map(|it| trials[*it])))
        });
        for (index, outcome) in batches.concat().into_iter().zip(found.into_iter().flatten()) {
            outcomes[index] = Some(outcome);
        }
        outcomes.into_iter().flatten().collect()
    }

    /// Does `work` on the first worker.
    pub(super) fn with_one_runner<R>(&self, work: impl FnOnce(&mut Runner<'_>) -> R) -> R {
        let result = work(&mut Runner { worker: &locked(&self.workers)[0], cache: &self.cache });
        locked(&self.cache).save();
        result
    }

    /// Does `work` for each task, on all workers at once.
    pub(super) fn each<T: Sync, R: Send>(
        &self,
        tasks: &[T],
        work: impl Fn(&mut Runner<'_>, &T) -> R + Sync,
    ) -> Vec<R> {
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let serve = |worker| {
            let mut runner = Runner { worker, cache: &self.cache };
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(task) = tasks.get(index) else { break };
                let result = work(&mut runner, task);
                locked(&self.cache).save();
                locked(&results).push((index, result));
            }
        };
        let workers = locked(&self.workers);
        thread::scope(|scope| {
            for worker in workers.iter().take(tasks.len()) {
                scope.spawn(|| serve(worker));
            }
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// One worker, with the cache.
pub(super) struct Runner<'a> {
    worker: &'a Llvm,
    cache: &'a Mutex<TrialCache>,
}

impl Runner<'_> {
    /// The text of a module after some passes.
    pub(super) fn run_passes(
        &self,
        ir: &str,
        subtarget: &Subtarget,
        passes: &str,
    ) -> Answer<String> {
        let ran = self.worker.run_passes(ir, &subtarget.machine(), passes)?;
        ran.map_err(|message| OracleError(message.summary().to_string()))
    }

    pub(super) fn trial(&mut self, trial: &Trial) -> Answer<TrialOutcome> {
        self.module(&Trial::module(&[trial]), &trial.subtarget, trial.pipeline())
    }

    pub(super) fn module(
        &mut self,
        ir: &str,
        subtarget: &Subtarget,
        pipeline: Pipeline,
    ) -> Answer<TrialOutcome> {
        let key = module_key(ir, subtarget, pipeline);
        if let Some(known) = locked(self.cache).get(key) {
            return Ok(known);
        }
        let outcome = self.compile(ir, subtarget, pipeline)?;
        locked(self.cache).insert(key, outcome.clone());
        Ok(outcome)
    }

    /// Compiles trials of one subtarget as one module. If that fails, it splits them until each has its answer.
    fn batch(&mut self, trials: &[&Trial]) -> Vec<Answer<TrialOutcome>> {
        let [first, _, ..] = trials else {
            return trials.iter().map(|it| self.trial(it)).collect();
        };
        match self.compile(&Trial::module(trials), &first.subtarget, first.pipeline()) {
            Ok(Ok(())) => {
                let keys = Vec::from_iter(trials.iter().map(|it| key(it)));
                keys.into_iter().for_each(|key| locked(self.cache).insert(key, Ok(())));
                vec![Ok(Ok(())); trials.len()]
            }
            Ok(Err(_)) => {
                trials.chunks(trials.len().div_ceil(PARTS)).flat_map(|it| self.batch(it)).collect()
            }
            // Each part might take as long again to give no answer.
            Err(error) => vec![Err(error); trials.len()],
        }
    }

    fn compile(
        &mut self,
        ir: &str,
        subtarget: &Subtarget,
        pipeline: Pipeline,
    ) -> Answer<TrialOutcome> {
        let code = self.worker.try_compile(subtarget.job(ir, pipeline))?;
        Ok(code.map(drop).map_err(summarised))
    }
}

fn key(trial: &Trial) -> TrialKey {
    module_key(&Trial::module(&[trial]), &trial.subtarget, trial.pipeline())
}

fn module_key(ir: &str, subtarget: &Subtarget, pipeline: Pipeline) -> TrialKey {
    TrialKey::of((ir, subtarget.machine(), subtarget.relocation(), pipeline))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The failure with a message of one line, which is the same in every run and for every trial.
fn summarised(Failure { kind, message }: Failure) -> Failure {
    if kind == FailureKind::Crash && !message.names_an_error() {
        return Failure { kind, message: LlvmMessage::new("LLVM crashes") };
    }
    Failure { kind, message: message.summary() }
}
