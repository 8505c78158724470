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
use super::summary::{BuiltModule, Words};
use crate::ir::{SourceFrame, SourceFunction};
use crate::project::Crate;

/// How many of the functions that lack features get a label.
const MAX_OWNER_LABELS: usize = 4;

pub(crate) struct Placed {
    pub(crate) words: Words,
    pub(crate) span: Span,
    /// More places, each with a few words.
    pub(crate) context: Vec<(Span, String)>,
    /// The function that the finding stands in.
    pub(crate) function: Option<SourceFunction>,
    /// The link name, if the finding is about one.
    pub(crate) intrinsic: Option<String>,
    pub(crate) fails_the_build: bool,
    pub(crate) target: Target,
    /// A crate of the package that the finding stands in.
    pub(crate) owner: Arc<Artifact>,
    /// The project's crate for `owner`, unless its package is only a dependency.
    pub(crate) krate: Option<Crate>,
}

pub(super) fn place<'a>(modules: &'a [BuiltModule<'a>], packages: &Packages<'a>) -> Vec<Placed> {
    let mut placer = Placer { packages, sources: Sources::default() };
    let mut placed = placer.faults(modules);
    for blocked in blocked::all(modules, packages, &mut placer.sources) {
        placed.push(placer.blocked(blocked));
    }
    placed
}

struct Placer<'p, 'a> {
    packages: &'p Packages<'a>,
    sources: Sources,
}

impl<'a> Placer<'_, 'a> {
    /// Places each fault once, however many modules have its code.
    fn faults(&mut self, modules: &'a [BuiltModule<'a>]) -> Vec<Placed> {
        let (mut placed, mut seen) = (Vec::new(), HashSet::new());
        for BuiltModule { artifact, summary } in modules {
            for fault in &summary.faults {
                let lint = fault.words.lint();
                let frame = self.packages.frames_from_reported(&fault.frames, artifact).first();
                let function = frame.map(|it| (&it.function.file, &it.function.path));
                // Where a target has no vectors, every call fails alike. A function's first says it all.
                let is_once_per_function = lint == Lint::UnsupportedCall && frame.is_some();
                let detail =
                    if is_once_per_function { None } else { Some((&fault.words.message, frame)) };
                if seen.insert((artifact.target.triple(), lint, function, detail)) {
                    placed.push(Placed {
                        intrinsic: fault.intrinsic.clone(),
                        fails_the_build: fault.fails_the_build,
                        ..self.at(fault.words.clone(), frame, artifact)
                    });
                }
            }
        }
        placed
    }

    fn blocked(&mut self, blocked: Blocked<'a>) -> Placed {
        let mut placed = self.at(blocked.words, Some(blocked.frame), blocked.artifact);
        for owner in blocked.owners.iter().filter(|it| !it.is_closure).take(MAX_OWNER_LABELS) {
            if let Some(name) = self.sources.name_of(owner) {
                placed.context.push((name, "this lacks the features".to_owned()));
            }
        }
        placed
    }

    /// A finding at a frame. Without a frame that can be read, it is at the start of its crate.
    fn at(
        &mut self,
        mut words: Words,
        frame: Option<&SourceFrame>,
        artifact: &'a Arc<Artifact>,
    ) -> Placed {
        let owner = frame.map_or(artifact, |it| self.packages.owner(&it.function.file, artifact));
        let krate = self.packages.selected(owner);
        let span = frame.and_then(|frame| self.sources.span(frame));
        if span.is_none()
            && let Some(SourceFrame { file, line, .. }) = frame
        {
            let file = file.visible();
            words.notes.push(format!("it is at line {line} of `{file}`, which can't be read"));
        }
        if krate.is_none()
            && let Some(package) = &owner.package
        {
            words.notes.push(format!("in the dependency `{}` v{}", package.name, package.version));
        }
        Placed {
            words,
            span: span.unwrap_or_else(|| self.sources.start_of(&owner.root)),
            context: Vec::new(),
            function: frame.map(|frame| frame.function.clone()),
            intrinsic: None,
            fails_the_build: false,
            target: artifact.target.clone(),
            owner: Arc::clone(owner),
            krate: krate.cloned(),
        }
    }
}
