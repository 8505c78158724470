//! Leads from a finding in a generated file to the generator's input.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use intrinsics_source::SourceFile;

use super::detection::{is_build_output, is_generated};
use super::header;
use super::inputs::{GeneratorInputs, InputKind};
use crate::paths::canonical;

/// What is known of the generator behind a finding's file.
#[derive(Clone, Default)]
pub struct Generated {
    /// The files and lines of its input that give the link name. Several may give it equally well.
    pub(crate) sources: Vec<(PathBuf, usize)>,
}

/// Looks at each file and each generator's input once.
#[derive(Default)]
pub(crate) struct GeneratedFiles {
    /// For each file, the paths that its header names, or `None` if it is not generated.
    files: HashMap<PathBuf, Option<Vec<PathBuf>>>,
    inputs: HashMap<PathBuf, GeneratorInputs>,
}

impl GeneratedFiles {
    /// What is known of a file's generator, or `None` if people write the file. `root` is the root
    /// of the file's crate. The input is sought where the header points, and then in `workspace`.
    pub(crate) fn of(
        &mut self,
        file: &SourceFile,
        root: Option<&Path>,
        workspace: Option<&Path>,
        link_name: Option<&str>,
    ) -> Option<Generated> {
        let named =
            self.files.entry(file.path().to_owned()).or_insert_with(|| named_inputs(file, root));
        let named = named.as_ref()?.iter().map(|path| (path.as_path(), InputKind::NamedByHeader));
        let Some(link_name) = link_name else { return Some(Generated::default()) };
        for (place, kind) in named.chain(workspace.map(|path| (path, InputKind::Guessed))) {
            let inputs =
                self.inputs.entry(place.to_owned()).or_insert_with(|| GeneratorInputs::read(place));
            let sources = inputs.sources(link_name, kind);
            if !sources.is_empty() {
                return Some(Generated { sources });
            }
        }
        Some(Generated::default())
    }
}

/// The paths that a file's header names, or `None` if the file is not generated.
fn named_inputs(file: &SourceFile, root: Option<&Path>) -> Option<Vec<PathBuf>> {
    let path = canonical(file.path()).ok()?;
    let is_built = root.is_some_and(|root| is_build_output(&path, root));
    (is_built || is_generated(&path, file.text())).then(|| header::paths(&path, file.text()))
}
