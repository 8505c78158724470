//! The two ways to reach LLVM, and what both can do.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::compile::{Failure, Machine, Output, Pipeline};
use super::llc::Llc;
use super::search::Llvm;
use super::worker::Worker;
use crate::oracle::Answer;

pub(crate) enum Backend {
    Library(Mutex<Worker>),
    Llc(Llc),
}

impl Backend {
    /// No process starts before the first request.
    pub(crate) fn new(llvm: &Llvm, worker: PathBuf) -> Self {
        let path = llvm.absolute_path();
        match llvm {
            Llvm::Library(_) => Self::Library(Worker::new(worker, path).into()),
            Llvm::Llc(_) => Self::Llc(Llc::new(path)),
        }
    }

    /// Compiles a module in such a way that a failure is cheap.
    pub(crate) fn try_compile(
        &self,
        ir: &str,
        machine: &Machine,
        is_pic: bool,
        output: Output,
        pipeline: Pipeline,
    ) -> Answer<Result<Vec<u8>, Failure>> {
        match self {
            Self::Library(worker) => {
                locked(worker).try_compile(ir, machine, is_pic, output, pipeline)
            }
            Self::Llc(llc) => llc.try_compile(ir, machine, is_pic, output, pipeline),
        }
    }
}

pub(super) fn locked(worker: &Mutex<Worker>) -> MutexGuard<'_, Worker> {
    worker.lock().unwrap_or_else(PoisonError::into_inner)
}
