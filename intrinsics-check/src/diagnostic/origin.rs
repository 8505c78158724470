//! What a finding is about, in terms that outlast edits around it.

use std::path::Path;

use intrinsics_core::{Lint, Report};
use intrinsics_source::{Declaration, Span};
use serde::{Deserialize, Serialize};

use crate::build::Artifact;
use crate::paths;
use crate::project::Crate;
use crate::scan::Outcome;

/// What the `source` of a build's finding starts with. No call and no link name does.
const BUILT: &str = "--build:";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub(crate) identity: Identity,
    /// Tells apart those with one identity: the offsets of the outermost macro call and of itself.
    pub(crate) position: (usize, usize),
}

/// Baselines store this, so a change of any field's wording needs a new version of their format.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// Empty for a lone file.
    pub(crate) package: String,
    /// From the package's folder, or for a lone file from the current one, with `/`.
    pub(crate) file: String,
    /// The function that is declared, or that holds the call.
    pub(crate) item: String,
    pub(crate) lint: String,
    /// The link name with its lowered signature, or the call; without white space.
    pub(crate) source: String,
}

impl Origin {
    pub(super) fn new(
        krate: Option<&Crate>,
        lint: Lint,
        item: &str,
        source: &str,
        span: &Span,
        call_site: Option<&Span>,
    ) -> Self {
        let outermost = call_site.unwrap_or(span);
        let identity = Identity {
            package: krate.map(Identity::package_of).unwrap_or_default(),
            file: Identity::file_of(krate, outermost.file().path()),
            item: item.to_owned(),
            lint: lint.name().to_owned(),
            source: source.split_whitespace().collect(),
        };
        Self { identity, position: (outermost.range().start, span.range().start) }
    }

    /// `krate` is `None` in a dependency.
    pub(super) fn of_build(
        krate: Option<&Crate>,
        owner: &Artifact,
        lint: Lint,
        item: &str,
        intrinsic: &str,
        span: &Span,
    ) -> Self {
        let mut origin = Self::new(krate, lint, item, &format!("{BUILT}{intrinsic}"), span, None);
        let path = span.file().path();
        if krate.is_none() {
            origin.identity.package = owner.package_name().unwrap_or_default().to_owned();
            origin.identity.file = with_slashes(path.strip_prefix(owner.folder()).unwrap_or(path));
        }
        // The name of a build script's folder changes with every flag.
        if let Some(out_dir) = path.ancestors().find(|it| it.ends_with("out") && owner.has_made(it))
        {
            origin.identity.file = with_slashes(
                &Path::new("OUT_DIR").join(path.strip_prefix(out_dir).unwrap_or(path)),
            );
        }
        origin
    }

    pub(super) fn of_declaration(
        krate: &Crate,
        lint: Lint,
        declaration: &Declaration,
        Outcome { variant, report, .. }: &Outcome,
    ) -> Self {
        let mut source = variant.link_name.value.as_deref().unwrap_or("?").to_owned();
        if let Ok(Report { declared: Some(lowered), .. }) = report {
            source += &format!(":{lowered}");
        } else if let Ok(signature) = &variant.signature {
            let parameters = signature.const_parameters.iter().chain(&signature.parameters);
            let types: Vec<_> = parameters.map(|it| &*it.text).collect();
            source += &format!("({})->{}", types.join(","), signature.output.text);
        }
        Self::new(
            Some(krate),
            lint,
            declaration.name(),
            &source,
            declaration.span(),
            declaration.call_site(),
        )
    }
}

impl Identity {
    /// Whether only `--build` can find it.
    pub(crate) fn is_of_build(&self) -> bool {
        self.source.starts_with(BUILT)
    }

    pub(crate) fn package_of(krate: &Crate) -> String {
        krate.package.as_ref().map(|package| package.name.clone()).unwrap_or_default()
    }

    pub(crate) fn file_of(krate: Option<&Crate>, path: &Path) -> String {
        let is_lone = krate.is_none_or(|it| it.package.is_none());
        let shown =
            is_lone.then(|| paths::relative(&paths::here(), path)).filter(|it| it.is_relative());
        let folder = krate.map(Crate::folder).or(path.parent());
        let relative = shown.as_deref().or_else(|| path.strip_prefix(folder?).ok()).unwrap_or(path);
        with_slashes(relative)
    }
}

fn with_slashes(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}
