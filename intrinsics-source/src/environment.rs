//! What the caller knows about a crate beyond its files.

use crate::cfg::Atom;
use crate::condition::DependencyFeature;
use crate::{CfgCondition, Edition, TypeMapping};
use std::path::PathBuf;
use std::sync::Arc;

/// Why an [`Environment`] could not locate a dependency. The reader only quotes its message.
pub type DependencyError = Box<dyn std::error::Error + Send + Sync>;

/// Answers questions about one crate's build. It is asked only when the answer is needed, so it
/// may be slow, and it may be asked from any thread.
pub trait Environment: Send + Sync {
    /// The value of `env!(name)`, if known.
    fn variable(&self, name: &str) -> Option<String>;

    /// Locates the crate that the source calls `name`, or says why it can't. Each name is asked
    /// for once, and may turn out not to be a crate at all.
    fn dependency(&self, name: &str) -> Result<Dependency, DependencyError>;

    /// Whether the crate that the source calls `name` is in the same package, or a path dependency.
    fn is_local(&self, _name: &str) -> bool {
        false
    }

    /// Whether a dependency goes by `name`, which is that of a crate of the standard library.
    fn replaces_library(&self, _name: &str) -> bool {
        false
    }

    /// Whether the crate's edition is stated, as it is in a manifest, or is only a guess.
    fn is_edition_known(&self) -> bool {
        false
    }

    /// Whether an attribute that looks like `#[llvm_intrinsic]` is taken for it, if its name can't be
    /// followed. Otherwise it gives an [unreadable](crate::DeclarationForm::Unreadable) declaration.
    fn trusts_look_alikes(&self) -> bool {
        false
    }

    /// The types that replace those of the same names, in this crate and in its dependencies.
    fn type_mappings(&self) -> &[TypeMapping] {
        &[]
    }
}

/// The environment of a lone file: no variables and no dependencies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Isolated;

impl Environment for Isolated {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn dependency(&self, _: &str) -> Result<Dependency, DependencyError> {
        Err("no dependencies are known".into())
    }
}

/// Where a dependency is and how it is built.
#[derive(Clone)]
pub struct Dependency {
    pub(crate) root: PathBuf,
    pub(crate) edition: Edition,
    pub(crate) features: Vec<DependencyFeature>,
    pub(crate) environment: Arc<dyn Environment>,
}

impl Dependency {
    /// Describes a library by its root file. Exactly `features` are enabled, and `environment`
    /// answers for its own variables and dependencies.
    pub fn new(
        root: PathBuf,
        edition: Edition,
        features: Vec<String>,
        environment: Arc<dyn Environment>,
    ) -> Self {
        let features = features.into_iter().map(|name| (name, CfgCondition::TRUE)).collect();
        Self { root, edition, features, environment }
    }

    /// Adds a feature that is enabled whenever the checked crate's feature `cause` is.
    pub fn forward(&mut self, cause: &str, feature: String) {
        self.features.push((feature, CfgCondition::atom(Atom::new("feature", Some(cause)))));
    }
}
