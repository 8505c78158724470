//! The crate that a diagnostic is in.

use std::path::PathBuf;

use crate::project::Crate;

/// A crate, in the words of cargo's JSON.
#[expect(missing_docs, reason = "the names are cargo's")]
pub struct CrateInfo {
    pub package_id: Option<String>,
    pub manifest_path: Option<PathBuf>,
    pub workspace_root: Option<PathBuf>,
    pub name: String,
    pub kind: &'static str,
    pub crate_type: &'static str,
    pub src_path: PathBuf,
    pub edition: u16,
}

impl CrateInfo {
    pub(crate) fn of(krate: &Crate) -> Self {
        let package = krate.package.as_ref();
        Self {
            package_id: package.map(|it| it.id.clone()),
            manifest_path: package.map(|it| it.manifest_path.clone()),
            workspace_root: package.map(|_| krate.workspace().root.clone()),
            name: krate.name.clone(),
            kind: krate.kind.name(),
            crate_type: krate.kind.crate_type(),
            src_path: krate.root.clone(),
            edition: krate.edition.year(),
        }
    }
}
