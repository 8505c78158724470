//! What a finding is about, in terms that outlast edits around it.

use std::path::Path;

use intrinsics_core::Lint;
use intrinsics_source::Span;
use serde::{Deserialize, Serialize};

use crate::paths;
use crate::project::Crate;

/// What the `source` of a build's finding starts with. No call and no link name does.
const BUILT: &str = "--build:";

/// One place where a finding stands.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Occurrence {
    pub(crate) identity: FindingIdentity,
    /// The offset of the outermost macro call. With `offset`, it tells apart those with one identity.
    outer_offset: usize,
    offset: usize,
}

/// Baselines store this, so a change of any field's wording needs a new version of their format.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FindingIdentity {
    /// Empty for a lone file.
    pub(crate) package: String,
    /// From the package's folder, or for a lone file from the current one, with `/`.
    pub(crate) file: String,
    /// The function that is declared, or that holds the call. Empty outside any.
    pub(crate) item: String,
    pub(crate) lint: String,
    /// The link name with its lowered signature, or the call; without white space.
    pub(crate) source: String,
}

impl Occurrence {
    /// `call_site` is the outermost call of the macro that made `span`, if one did.
    pub(crate) fn new(
        krate: Option<&Crate>,
        lint: Lint,
        item: Option<&str>,
        source: Option<&str>,
        span: &Span,
        call_site: Option<&Span>,
    ) -> Self {
        let outermost = call_site.unwrap_or(span);
        let identity = FindingIdentity {
            package: krate.map(FindingIdentity::package_of).unwrap_or_default(),
            file: FindingIdentity::file_of(krate, outermost.file().path()),
            item: item.unwrap_or_default().to_owned(),
            lint: lint.name().to_owned(),
            source: source.unwrap_or_default().split_whitespace().collect(),
        };
        Self { identity, outer_offset: outermost.range().start, offset: span.range().start }
    }

    /// An occurrence that only `--build` can find. `krate` is `None` in a dependency.
    pub(crate) fn in_build(
        krate: Option<&Crate>,
        lint: Lint,
        item: Option<&str>,
        link_name: Option<&str>,
        span: &Span,
    ) -> Self {
        let source = format!("{BUILT}{}", link_name.unwrap_or_default());
        Self::new(krate, lint, item, Some(&source), span, None)
    }
}

impl FindingIdentity {
    /// Whether only `--build` can find it.
    pub(crate) fn is_of_build(&self) -> bool {
        self.source.starts_with(BUILT)
    }

    /// Sets the `file`, from a path that is relative to the package's folder.
    pub(crate) fn set_file(&mut self, path: &Path) {
        self.file = joined_by_slashes(path);
    }

    /// The `package` of a crate's findings.
    pub(crate) fn package_of(krate: &Crate) -> String {
        krate.package.as_ref().map(|package| package.name.clone()).unwrap_or_default()
    }

    /// The `file` of a finding at `path`. A file of IR is in no crate.
    pub(crate) fn file_of(krate: Option<&Crate>, path: &Path) -> String {
        if krate.is_none_or(|krate| krate.package.is_none()) {
            let from_here = paths::relative(&paths::here(), path);
            if from_here.is_relative() {
                return joined_by_slashes(&from_here);
            }
        }
        let folder = krate.map(Crate::folder).or(path.parent());
        joined_by_slashes(folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path))
    }
}

fn joined_by_slashes(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}
