//! The LLVMs that make shims in a run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use intrinsics_shim::{Generator, Reason};

use crate::options::OracleOptions;
use crate::oracles;
use crate::session::Session;

/// A generator for each LLVM major, started when it is first needed.
pub(crate) struct Generators<'a> {
    pub(crate) options: &'a OracleOptions,
    started: Mutex<BTreeMap<u32, Result<Arc<Generator>, Reason>>>,
}

impl<'a> Generators<'a> {
    pub(crate) fn new(options: &'a OracleOptions) -> Self {
        Self { options, started: Mutex::default() }
    }

    pub(crate) fn of(&self, major: u32, session: &Session) -> Result<Arc<Generator>, Reason> {
        let start = || match oracles::library(self.options, major, session) {
            Ok(live) => Ok(Arc::new(Generator::new(live))),
            Err(error) => Err(Reason::NoLlvm(format!("{error:#}"))),
        };
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        started.entry(major).or_insert_with(start).clone()
    }
}
