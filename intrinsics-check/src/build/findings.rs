//! A build's findings, as diagnostics at their places in source.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use intrinsics_core::prose::Visible;
use intrinsics_core::{Level, Lint};
use intrinsics_source::Span;

use super::artifact::{Artifact, ModuleRole};

use super::level_scopes::LevelScopes;
use super::modules::BuiltModule;
use super::packages::Packages;
use super::sources::Sources;
use super::summary::BuildFinding;
use crate::diagnostic::{Content, CrateInfo, Diagnostic, Occurrence};
use crate::ir::SourceFrame;
use crate::levels::LevelScope;
use crate::project::Crate;

/// Makes diagnostics of the findings in a build's modules.
pub(super) struct BuildPlacer<'p, 'a> {
    pub(super) packages: &'p Packages<'a>,
    pub(super) level_scopes: LevelScopes<'a>,
    pub(super) sources: Sources,
    pub(super) llvm: u32,
    /// Whether to leave out the findings that stand in a dependency.
    pub(super) no_deps: bool,
}

impl<'a> BuildPlacer<'_, 'a> {
    /// Each finding of the modules once, however many have its code, with the first crate that has it.
    pub(super) fn distinct_findings(
        &self,
        modules: &[&'a BuiltModule],
    ) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
        let (mut distinct, mut seen) = (Vec::<(_, BuildFinding)>::new(), HashMap::new());
        for &BuiltModule { artifact, summary, file, are_counted, .. } in modules {
            let counts = |finding: &&BuildFinding| match (file.role, finding.function) {
                // The back end dies on a function whether or not the linker would keep it.
                _ if finding.fails_the_build => true,
                (ModuleRole::Died, _) => false,
                (_, Some(function)) => are_counted[function],
                (_, None) => true,
            };
            for finding in summary.findings.iter().filter(counts) {
                let content = &finding.content;
                let frame = self.reported_frame(&content.labels[0].place, artifact);
                let function = frame.map(|it| (&it.function.file, &it.function.path));
                // Where a target has no vectors, every call fails alike. A function's first says it all.
                let is_once_per_function =
                    content.lint() == Some(Lint::UnsupportedCall) && frame.is_some();
                let detail =
                    if is_once_per_function { None } else { Some((&content.message, frame)) };
                let position =
                    *seen.entry((content.lint(), function, detail)).or_insert(distinct.len());
                match distinct.get_mut(position) {
                    Some((_, first)) => first.fails_the_build |= finding.fails_the_build,
                    None => distinct.push((artifact, finding.clone())),
                }
            }
        }
        distinct
    }

    /// The diagnostic for a finding in the module of `artifact`, unless it is to be left out.
    pub(super) fn place(
        &mut self,
        finding: BuildFinding,
        artifact: &'a Arc<Artifact>,
    ) -> Option<Diagnostic> {
        let BuildFinding { content, fails_the_build, .. } = finding;
        let lint = content.lint()?;
        let frame = self.reported_frame(&content.labels[0].place, artifact).cloned();
        let function = frame.as_ref().map(|frame| &frame.function);
        // A crate of the package that the finding stands in, which may have been inlined from there.
        let owner = function.map_or(artifact, |it| self.packages.owner(&it.file, artifact));
        let krate = self.packages.selected(owner);
        if krate.is_none() && self.no_deps {
            return None;
        }
        let mut content = self.in_source(content, artifact, &owner.root);
        if fails_the_build {
            content.set_level(Level::Deny);
        }
        let (info, level_scope) = match krate {
            Some(krate) => (
                CrateInfo::of(krate),
                self.level_scopes.at(krate, function, lint, &mut self.sources),
            ),
            None => {
                if let Some(package) = &owner.package {
                    content
                        .notes
                        .push(format!("in the dependency `{}` v{}", package.name, package.version));
                }
                let scope =
                    LevelScope { is_in_dependency: !fails_the_build, ..LevelScope::default() };
                (dependency_info(owner), scope)
            }
        };
        let occurrence = occurrence(&content, lint, function.map(|it| it.name()), krate, owner);
        Some(Diagnostic {
            anchor: self.anchor(owner, content.span()),
            krate: Some(Arc::new(info)),
            targets: BTreeSet::from([artifact.target.clone()]),
            llvms: BTreeSet::from([self.llvm]),
            level_scope,
            occurrences: vec![occurrence],
            ..Diagnostic::new(content)
        })
    }

    /// The diagnostic for something that is said of a whole selected crate.
    pub(super) fn place_on_crate(
        &mut self,
        content: Content,
        artifact: &Artifact,
    ) -> Option<Diagnostic> {
        let krate = self.packages.selected(artifact)?;
        let (level_scope, occurrences) = match content.lint() {
            Some(lint) => (
                self.level_scopes.at(krate, None, lint, &mut self.sources),
                vec![occurrence(&content, lint, None, Some(krate), artifact)],
            ),
            None => (LevelScope::default(), Vec::new()),
        };
        Some(Diagnostic {
            krate: Some(Arc::new(CrateInfo::of(krate))),
            targets: BTreeSet::from([artifact.target.clone()]),
            llvms: BTreeSet::from([self.llvm]),
            level_scope,
            occurrences,
            ..Diagnostic::new(content)
        })
    }

    /// The line of a selected package's manifest that stands for a finding in a dependency, unless the
    /// finding's own file is one of the workspace.
    fn anchor(&mut self, owner: &Artifact, span: &Span) -> Option<Span> {
        let package = owner.package.as_ref()?;
        let direct = package.through.as_ref()?;
        let user = self.packages.user_of(direct)?;
        let file = span.file().path();
        let is_local = package.id.starts_with("path+") && file.starts_with(&user.workspace().root);
        if is_local && !owner.has_made(file) {
            return None;
        }
        Some(self.sources.mention_in(&user.package.as_ref()?.manifest_path, direct))
    }

    /// Moves each label from its frames to source. If the first label's source can't be read, it is at
    /// the start of the file `root`. Any other label is then dropped, as is one at the first's span.
    fn in_source(
        &mut self,
        mut content: Content<Vec<SourceFrame>>,
        artifact: &'a Arc<Artifact>,
        root: &Path,
    ) -> Content {
        let first = &content.labels[0];
        let span = self.span(&first.place, artifact).unwrap_or_else(|| {
            if let Some(SourceFrame { file, line, .. }) =
                self.reported_frame(&first.place, artifact)
            {
                let file = file.visible();
                content
                    .notes
                    .push(format!("it is at line {line} of `{file}`, which can't be read"));
            }
            self.sources.start_of(root)
        });
        let mut labels = vec![first.moved_to(span)];
        for label in &content.labels[1..] {
            if let Some(span) = self.span(&label.place, artifact)
                && span != labels[0].place
            {
                labels.push(label.moved_to(span));
            }
        }
        content.with_labels(labels)
    }

    fn span(&mut self, frames: &[SourceFrame], artifact: &'a Arc<Artifact>) -> Option<Span> {
        self.sources.span(self.reported_frame(frames, artifact)?)
    }

    fn reported_frame<'f>(
        &self,
        frames: &'f [SourceFrame],
        artifact: &'a Arc<Artifact>,
    ) -> Option<&'f SourceFrame> {
        self.packages.frames_from_reported(frames, artifact).first()
    }
}

/// How a baseline knows a finding in the function `item`. `krate` is `None` in a dependency.
fn occurrence(
    content: &Content,
    lint: Lint,
    item: Option<&str>,
    krate: Option<&Crate>,
    owner: &Artifact,
) -> Occurrence {
    let (span, link_name) = (content.span(), content.cause.link_name.as_deref());
    let mut occurrence = Occurrence::in_build(krate, lint, item, link_name, span);
    let (identity, path) = (&mut occurrence.identity, span.file().path());
    if krate.is_none() {
        identity.package = owner.package_name().unwrap_or_default().to_owned();
        identity.set_file(path.strip_prefix(owner.folder()).unwrap_or(path));
    }
    // The name of a build script's folder changes with every flag.
    if let Some(out_dir) = path.ancestors().find(|it| it.ends_with("out") && owner.has_made(it)) {
        identity.set_file(&Path::new("OUT_DIR").join(path.strip_prefix(out_dir).unwrap_or(path)));
    }
    occurrence
}

fn dependency_info(artifact: &Artifact) -> CrateInfo {
    CrateInfo {
        package_id: artifact.package_id().map(str::to_owned),
        manifest_path: artifact.package.as_ref().map(|package| package.manifest_path.clone()),
        workspace_root: None,
        name: artifact.name.clone(),
        kind: artifact.kind.name(),
        crate_type: artifact.kind.crate_type(),
        src_path: artifact.root.clone(),
        edition: artifact.edition.year(),
    }
}
