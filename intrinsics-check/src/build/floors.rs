//! The oldest processors that each selected crate must run on, and whether its flags keep to them.

use std::path::Path;
use std::sync::Arc;

use cargo_config2::{Config, Walk};
use intrinsics_core::lints::BuildFact;
use intrinsics_core::prose::listed;
use intrinsics_source::Span;

use super::artifact::Artifact;
use super::findings::BuildPlacer;
use super::modules::{BuiltCode, BuiltProgram};
use super::sources::Sources;
use crate::diagnostic::{Content, Diagnostic};
use crate::guards::{Family, Floor};

impl BuiltCode {
    /// `min_cpu` may name processors of any architecture. With none of the artifact's, the build's own
    /// processor is the oldest.
    pub(super) fn floor_of(&self, artifact: &Arc<Artifact>, min_cpu: &[String]) -> Floor {
        let (flags, target) = (self.resolved_flags(artifact), &artifact.target);
        let named = min_cpu.iter().filter(|name| Family::of_processor(name) == Family::of(target));
        let built_for = flags.cpu.unwrap_or_else(|| target.cpu().to_owned());
        Floor { named: named.cloned().collect(), built_for, settings: flags.features }
    }
}

/// What there is to say about the flags of a program's selected crates. `folder` is where cargo was run.
pub(super) fn diagnostics(
    program: &BuiltProgram,
    folder: &Path,
    placer: &mut BuildPlacer<'_, '_>,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for artifact in &program.selected {
        let said = on_flags(artifact, &program.floor, placer.llvm, folder, &mut placer.sources);
        diagnostics.extend(said.into_iter().filter_map(|it| placer.place_on_crate(it, artifact)));
    }
    diagnostics
}

fn on_flags(
    artifact: &Artifact,
    floor: &Floor,
    llvm: u32,
    folder: &Path,
    sources: &mut Sources,
) -> Vec<Content> {
    let flags = artifact.flags();
    if flags.cpu.is_none() && flags.features.is_empty() {
        return Vec::new();
    }
    let cpu = flags.cpu.iter().map(|cpu| ("target-cpu", cpu.clone()));
    let features = flags
        .features
        .iter()
        .filter(|it| it.1)
        .map(|(name, _)| ("target-feature", format!("+{name}")));
    let folder = if artifact.folder().starts_with(folder) { artifact.folder() } else { folder };
    let configured =
        cpu.chain(features).find_map(|(flag, value)| place_of_flag(flag, &value, folder, sources));
    let manifest = artifact.package.as_ref().map_or(&artifact.root, |it| &it.manifest_path);
    let place = configured.clone().unwrap_or_else(|| sources.start_of(manifest));

    let lacking = |processor: &str| floor.lacking_in(processor, &artifact.target, llvm);
    let raised =
        floor.named.iter().map(|it| (it, lacking(it))).find(|(_, features)| !features.is_empty());
    let findings = match &raised {
        _ if flags.cpu.as_deref() == Some("native") => BuildFact::NativeProcessor.findings(),
        Some((processor, features)) => BuildFact::RaisedBaseline { processor, features }.findings(),
        None => Vec::new(),
    };
    let mut contents =
        Vec::from_iter(findings.into_iter().map(|it| Content::at(it, place.clone())));

    // Cargo reads only the configuration of the project that it is run in.
    let of_user =
        Config::load_with_cwd(folder).ok().and_then(|it| Some(it.cargo_home()?.to_owned()));
    let is_own = |span: &Span| span.file().path().parent() != of_user.as_deref();
    let added = lacking(artifact.target.cpu());
    if artifact.call.is_library() && !added.is_empty() && configured.is_some_and(|it| is_own(&it)) {
        let added = if added.len() > 3 {
            "these features".to_owned()
        } else {
            listed(added.iter().map(|it| format!("`{it}`")), "and")
        };
        let message = format!(
            "the crates that depend on `{}` build it without {added}, since cargo doesn't read this file for them",
            artifact.name
        );
        contents.push(Content::note(&message, place));
    }
    contents
}

/// The line of cargo's configuration that gives a flag this value.
fn place_of_flag(flag: &str, value: &str, folder: &Path, sources: &mut Sources) -> Option<Span> {
    Walk::new(folder).find_map(|path| {
        let file = sources.file(&path)?;
        let mut code = file.text().lines().map(str::trim).filter(|line| !line.starts_with('#'));
        code.find(|line| line.replace('_', "-").contains(flag) && line.contains(value))
            .map(|line| file.slice(line))
    })
}
