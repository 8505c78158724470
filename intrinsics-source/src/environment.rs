//! What the caller knows about a crate beyond its files.

use crate::CfgCondition;
use crate::cfg::Atom;
use std::path::PathBuf;
use std::sync::Arc;

/// A Rust edition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Edition {
    E2015 = 2015,
    E2018 = 2018,
    E2021 = 2021,
    E2024 = 2024,
}

impl Edition {
    /// The newest that the reader knows.
    pub const LATEST: Self = Self::E2024;

    /// The newest that is not after `year`, so that a later edition is read as the latest.
    pub fn nearest(year: u16) -> Self {
        let newer = [Self::E2024, Self::E2021, Self::E2018];
        newer.into_iter().find(|edition| edition.year() <= year).unwrap_or(Self::E2015)
    }

    /// Such as 2021.
    pub fn year(self) -> u16 {
        self as u16
    }
}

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

    /// Whether the crate's edition is stated, as it is in a manifest, or is only a guess.
    fn is_edition_known(&self) -> bool {
        false
    }

    /// Whether an attribute that looks like `#[llvm_intrinsic]` is taken for it, if its name can't be
    /// followed. Otherwise it gives an [unreadable](crate::DeclarationForm::Unreadable) declaration.
    fn trusts_look_alikes(&self) -> bool {
        false
    }

    /// Rust items that are read as a block in the crate's root. A type defined there replaces every
    /// other type of the same name.
    fn type_mappings(&self) -> Option<String> {
        None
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

/// A feature of a dependency, with a condition under which it is enabled.
pub(crate) type DependencyFeature = (String, CfgCondition);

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
