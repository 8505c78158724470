//! Runs shims among sentinels and in callers, and compares their results with those of direct calls.

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use anyhow::{Context, Result};

use super::bodies::Bodies;
use super::case::{CaseMaker, NoCase, SweepCase};
use super::maker::Maker;
use super::processor::RunningProcessor;
use super::program::{self, RunResult};
use super::subject::{Callee, Sampling, SweptShim};
use super::tally::Tally;

/// How many shims one program holds at most.
const BATCH: usize = 200;

/// What the threads of a run share.
struct SharedRun {
    processor: RunningProcessor,
    /// The index of a subject is the number of its case.
    subjects: Vec<SweptShim>,
    batches: usize,
    next_batch: AtomicUsize,
    tally: Mutex<Tally>,
}

/// `arch` is an architecture or a target.
pub(super) fn sweep(library: &Path, arch: &str, selection: &Sampling) -> Result<()> {
    let maker = Maker::new(library, arch)?;
    let processor = RunningProcessor::new(&maker)?;
    let subjects = selection.subjects(&maker, &processor, &Bodies::new(&processor)?);
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let batches = subjects.len().div_ceil(BATCH).next_multiple_of(threads).min(subjects.len());
    let run =
        SharedRun { processor, subjects, batches, next_batch: 0.into(), tally: Mutex::default() };
    thread::scope(|scope| {
        // A maker has one LLVM, which does one thing at a time.
        let work = || run.work(&Maker::new(library, arch)?);
        let workers = Vec::from_iter((0..threads.min(batches)).map(|_| scope.spawn(work)));
        workers.into_iter().try_for_each(|it| it.join().expect("a thread has panicked"))
    })?;
    run.tally.into_inner()?.conclude(&maker)
}

impl SharedRun {
    /// Takes batches until none is left.
    fn work(&self, maker: &Maker) -> Result<()> {
        loop {
            let batch = self.next_batch.fetch_add(1, Ordering::Relaxed);
            if batch >= self.batches {
                return Ok(());
            }
            let mut cases = Vec::new();
            // Functions take longer than instances, so each batch gets its share of both.
            for number in (batch..self.subjects.len()).step_by(self.batches) {
                let case = self.case(maker, number);
                cases.extend(case.with_context(|| self.subjects[number].to_string())?);
            }
            let cases = Vec::from_iter(&cases);
            for (number, verdict) in program::verdicts(maker, &self.processor, &cases)? {
                self.report(&self.subjects[number], &verdict);
            }
        }
    }

    fn case(&self, maker: &Maker, number: usize) -> Result<Option<SweepCase>> {
        let subject = &self.subjects[number];
        let cases =
            CaseMaker { maker, processor: &self.processor, number, rng: subject.rng.clone() };
        let case = match &subject.callee {
            Callee::Instance { name, feature } => return cases.instance(name, feature),
            Callee::Function { body, .. } => cases.function(body)?,
        };
        self.tally().functions += 1;
        match case {
            Ok(case) => {
                self.tally().made += 1;
                self.tally().inline += usize::from(case.is_inline);
                return Ok(Some(case));
            }
            Err(NoCase::Excused(reason)) => println!("no shim: {reason}\nin {subject}\n"),
            Err(NoCase::Failed(error)) => {
                self.report(
                    subject,
                    &RunResult::Differs(format!("making the shim fails: {error}")),
                );
            }
        }
        Ok(None)
    }

    fn report(&self, subject: &SweptShim, verdict: &RunResult) {
        self.tally().count(verdict);
        let flaw = match (verdict, &subject.callee) {
            (RunResult::Differs(reason), _) => {
                return println!("differs: {reason}\nin {subject}\n");
            }
            (RunResult::Varies, Callee::Function { .. }) => "has no one result",
            (RunResult::Faults, Callee::Function { .. }) => "faults",
            _ => return,
        };
        self.tally().unsound += 1;
        println!("unsound: the direct call {flaw}\nin {subject}\n");
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("a thread has panicked")
    }
}
