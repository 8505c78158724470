//! A crate that has been read.

use crate::read::{self, Purpose};
use crate::resolve::Program;
use crate::{Declaration, Edition, Environment, Error, Notice, Span, notice};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The declarations of one crate, for every target at once. It can be shared between threads.
#[derive(Debug)]
pub struct Crate {
    root: PathBuf,
    prefix: String,
    declarations: Vec<Declaration>,
    functions: Vec<Function>,
    notices: Vec<Notice>,
    reached: HashSet<PathBuf>,
}

/// Where the parts of a function with a body were written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: Span,
    /// Its outer attributes and doc comments, if it has any.
    pub attributes: Option<Span>,
    /// Its body, with the braces.
    pub body: Span,
}

impl Crate {
    /// Reads the crate whose root file is `root`, keeping the declarations whose link name starts
    /// with `prefix`.
    pub fn read(
        root: &Path,
        edition: Edition,
        prefix: &str,
        environment: Arc<dyn Environment>,
    ) -> Result<Self, Error> {
        let found = read::read_file(root, edition, environment, Purpose::Declarations { prefix })?;
        let program = Arc::new(Program::new(found.unit));
        let declare = |written| Declaration { written, program: program.clone() };
        Ok(Self {
            root: root.to_owned(),
            prefix: prefix.to_owned(),
            declarations: found.declarations.into_iter().map(declare).collect(),
            functions: found.functions,
            notices: found.notices,
            reached: found.reached,
        })
    }

    /// Every declaration, in an order that depends only on the source.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The functions and methods with a body, apart from those inside other functions.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The module files and includes that couldn't be followed.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Searches the root's folder for files that have link names of interest but that no module
    /// reaches. This is apart from [`notices`](Self::notices) because the neighbours of a lone
    /// file aren't its crate's.
    pub fn unreached_files(&self) -> Vec<Notice> {
        notice::unreached_files(&self.root, &self.reached, &self.prefix)
    }

    /// Whether the file at `path` was read as part of this crate.
    pub fn reaches(&self, path: &Path) -> bool {
        std::fs::canonicalize(path).is_ok_and(|path| self.reached.contains(&path))
    }
}
