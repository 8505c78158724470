//! What a run has to say while it works. This module serves the command, and may change in any release.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// Something to tell whoever watches a run.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A verb and its object, such as `Fixed` and a file.
    Status(&'a str, &'a str),
    /// A verb and its object that are only of interest with `--verbose`.
    Detail(&'a str, &'a str),
    /// Something that makes the result less certain.
    Warning(&'a str),
    /// Work begins on the crate of this name, which is one of so many.
    Progress(&'a str, usize),
    /// So many of so many calls have been checked.
    Calls(usize, usize),
}

/// A function that is told each event, from any thread.
#[derive(Clone)]
pub(crate) struct Listener(pub(crate) Arc<dyn Fn(Event<'_>) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

/// Passes a run's events on, and keeps its warnings for the report.
#[derive(Default)]
pub(crate) struct Events {
    listener: Option<Listener>,
    warnings: Mutex<Vec<String>>,
}

impl Events {
    pub(crate) fn new(listener: Option<Listener>) -> Self {
        Self { listener, warnings: Mutex::default() }
    }

    pub(crate) fn send(&self, event: Event<'_>) {
        if let Event::Warning(text) = event {
            self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
        }
        if let Some(Listener(tell)) = &self.listener {
            tell(event);
        }
    }

    pub(crate) fn status(&self, verb: &str, object: &str) {
        self.send(Event::Status(verb, object));
    }

    pub(crate) fn detail(&self, verb: &str, object: &str) {
        self.send(Event::Detail(verb, object));
    }

    pub(crate) fn warning(&self, text: &str) {
        self.send(Event::Warning(text));
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
