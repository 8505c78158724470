//! An oracle that asks a real libLLVM.
//!
//! A release build of LLVM validates little and crashes on the rest, so it is only ever loaded in
//! a worker process, which is restarted as needed. Where a toolchain has no shared libLLVM, its
//! `llc` compiles instead.

#![allow(unsafe_code)]

mod api;
pub(crate) mod auto_upgrade;
pub(crate) mod backend;
mod codegen;
pub(crate) mod compile;
mod intrinsic;
mod library;
mod limits;
mod llc;
mod loader;
mod module;
mod probe;
pub(crate) mod program;
mod questions;
pub(crate) mod search;
mod server;
mod sys;
mod tool;
mod trial;
mod wire;
mod worker;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub use self::auto_upgrade::{AutoUpgrade, Parsed};
use self::backend::{Backend, locked};
pub use self::compile::{Machine, Output};
pub use self::library::toolchain_library;
pub use self::program::{keep_as_worker, worker_program};
pub use self::search::{
    LIBRARY_VARIABLE, Llvm, SEARCH_VARIABLE, chosen_library, load_library, load_llvm, named_library,
};
pub use self::server::serve_if_worker;
use self::worker::Response;
use crate::oracle::Answer;
pub use crate::trials::Trials;
use crate::{Oracle, OracleError};

/// How many answers are kept. A declaration asks the same again for each group of its targets.
const REMEMBERED: usize = 32;

/// The fields of LLVM's answer, or the error or crash with which it met the request.
type Reply = Result<Vec<String>, String>;

/// A libLLVM in a worker process. It needs no table for its major.
///
/// ```no_run
/// use intrinsics_core::live::{Live, serve_if_worker, toolchain_library};
/// use intrinsics_core::{Checker, RustcVersion};
///
/// serve_if_worker();
/// let library = toolchain_library("/path/to/sysroot".as_ref()).unwrap();
/// let live = Live::start(&library, std::env::current_exe()?)?;
/// let checker = Checker::new(live, RustcVersion::new(1, 95));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Live {
    llvm: Llvm,
    /// The program that loads a library.
    worker: PathBuf,
    backend: Backend,
    recent: Mutex<VecDeque<(Vec<String>, Reply)>>,
    major: u32,
}

impl Live {
    /// Loads `library` in a new process of `program`, whose `main` calls [`serve_if_worker`].
    pub fn start(library: &Path, program: impl Into<PathBuf>) -> Result<Self, OracleError> {
        Llvm::Library(library.to_owned()).start(program)
    }

    /// Trials by the same LLVM, in processes of their own.
    #[doc(hidden)]
    pub fn trials(&self) -> Trials {
        self.llvm.trials(&self.worker)
    }

    fn of(llvm: &Llvm, worker: PathBuf) -> Answer<Self> {
        let (llvm, backend) = (llvm.clone(), Backend::new(llvm, worker.clone()));
        let mut live = Self { llvm, worker, backend, recent: Mutex::default(), major: 0 };
        if let Backend::Llc(llc) = &live.backend {
            return Ok(Self { major: llc.major()?, ..live });
        }
        let version = live.ask(&["version"])?.map_err(OracleError)?.concat();
        live.major = version.parse().map_err(|_| OracleError("it gave no version".to_owned()))?;
        live.test_verifier()?;
        Ok(live)
    }

    fn ask(&self, request: &[&str]) -> Answer<Reply> {
        let Backend::Library(worker) = &self.backend else {
            return Err(OracleError("only a shared libLLVM can answer that".to_owned()));
        };
        let text = |field: Vec<u8>| String::from_utf8_lossy(&field).into_owned();
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reply)) = recent.iter().find(|(earlier, _)| earlier == request) {
            return Ok(reply.clone());
        }
        let reply = match locked(worker).ask(request)? {
            Response::Answered(fields) => Ok(fields.into_iter().map(text).collect()),
            Response::Refused(reason) | Response::Crashed(reason) => Err(reason),
        };
        recent.push_front((request.iter().map(|it| (*it).to_owned()).collect(), reply.clone()));
        recent.truncate(REMEMBERED);
        Ok(reply)
    }
}

impl Oracle for Live {
    fn llvm(&self) -> u32 {
        self.major
    }
}
