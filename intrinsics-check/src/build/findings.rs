//! A build's findings, at their places in source.

use std::collections::HashSet;
use std::sync::Arc;

use intrinsics_core::prose::Visible;
use intrinsics_core::{Lint, Target};
use intrinsics_source::Span;

use super::artifact::Artifact;
use super::blocked::{self, Blocked};
use super::packages::Packages;
use super::sources::Sources;
use super::summary::{Fault, Summary, Words};
use crate::ir::{Frame, Origin};
use crate::project::Crate;

pub(crate) struct Placed {
    pub(crate) words: Words,
    pub(crate) span: Span,
    /// More places, each with a few words.
    pub(crate) context: Vec<(Span, String)>,
    /// The function that it stands in.
    pub(crate) function: Option<Origin>,
    /// The link name, if it is about one.
    pub(crate) intrinsic: String,
    pub(crate) fails_the_build: bool,
    pub(crate) target: Target,
    /// A crate of the package that it stands in.
    pub(crate) owner: Arc<Artifact>,
    /// The same, unless that package is only a dependency.
    pub(crate) krate: Option<Crate>,
}

pub(super) fn place<'a>(
    modules: &[(&'a Arc<Artifact>, &'a Summary)],
    packages: &Packages<'a>,
) -> Vec<Placed> {
    let (mut sources, mut placed, mut seen) = (Sources::default(), Vec::new(), HashSet::new());
    for (module, summary) in modules {
        for Fault { words, intrinsic, fails_the_build, frames } in &summary.faults {
            let frame = frames.get(packages.chosen(frames, module));
            // Where a target has no vectors, every call fails alike. The first says it all.
            let function = frame.map(|it| (&it.function.file, &it.function.path));
            let detail = (words.lint() != Lint::UnsupportedCall || frame.is_none())
                .then_some((&words.message, frame));
            if seen.insert((module.target.triple(), words.lint(), function, detail)) {
                let (intrinsic, fails_the_build) = (intrinsic.clone(), *fails_the_build);
                placed.push(Placed {
                    intrinsic,
                    fails_the_build,
                    ..at(words.clone(), frame, module, packages, &mut sources)
                });
            }
        }
    }
    for Blocked { words, module, frame, owners } in blocked::all(modules, packages, &mut sources) {
        let named =
            owners.iter().filter(|it| !it.is_closure).take(4).filter_map(|it| sources.name_of(it));
        let context = named.map(|span| (span, "this lacks the features".to_owned())).collect();
        placed.push(Placed { context, ..at(words, Some(frame), module, packages, &mut sources) });
    }
    placed
}

fn at<'a>(
    mut words: Words,
    frame: Option<&Frame>,
    module: &'a Arc<Artifact>,
    packages: &Packages<'a>,
    sources: &mut Sources,
) -> Placed {
    let owner = frame.map_or(module, |it| packages.owner(&it.function.file, module));
    let (krate, span) = (packages.selected(owner), frame.and_then(|it| sources.span(it)));
    if let Some(Frame { file, line, .. }) = frame.filter(|_| span.is_none()) {
        words
            .notes
            .push(format!("it is at line {line} of `{}`, which can't be read", file.visible()));
    }
    if krate.is_none() {
        words.notes.push(format!("in the dependency `{}` v{}", owner.package, owner.version));
    }
    Placed {
        words,
        span: span.unwrap_or_else(|| sources.start_of(&owner.root)),
        context: Vec::new(),
        function: frame.map(|it| it.function.clone()),
        intrinsic: String::new(),
        fails_the_build: false,
        target: module.target.clone(),
        owner: Arc::clone(owner),
        krate: krate.cloned(),
    }
}
