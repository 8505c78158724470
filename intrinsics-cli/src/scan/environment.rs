//! Reading a crate's source, with its project answering for variables and dependencies.

use std::sync::Arc;

use anyhow::Result;
use intrinsics_source::{self as source, Dependency, Edition, Environment};

use crate::project::{Crate, Project};

struct Surroundings {
    project: Arc<Project>,
    krate: Crate,
}

pub(super) fn read(project: &Arc<Project>, krate: &Crate) -> Result<source::Crate> {
    let surroundings = Surroundings { project: Arc::clone(project), krate: krate.clone() };
    Ok(source::Crate::read(&krate.root, edition(krate), "llvm.", Arc::new(surroundings))?)
}

fn edition(krate: &Crate) -> Edition {
    Edition::from_year(krate.edition.as_str()).unwrap_or(Edition::E2024)
}

impl Environment for Surroundings {
    fn variable(&self, name: &str) -> Option<String> {
        self.project.env(&self.krate, name)
    }

    fn dependency(&self, name: &str) -> Result<Dependency, String> {
        let krate = self.project.dependency(&self.krate, name).map_err(|it| format!("{it:#}"))?;
        let (root, features) = (krate.root.clone(), krate.features.enabled.iter().cloned());
        let (edition, features) = (edition(&krate), features.collect());
        let surroundings = Self { project: Arc::clone(&self.project), krate };
        Ok(Dependency::new(root, edition, features, Arc::new(surroundings)))
    }
}
