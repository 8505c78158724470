//! Files that a program writes, so that an edit of them does not last.

mod attributes;
mod header;
mod inputs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use intrinsics_source::SourceFile;

use self::inputs::GeneratorInputs;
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
    /// For a generated file, the paths that its header names.
    files: HashMap<PathBuf, Option<Vec<PathBuf>>>,
    inputs: HashMap<PathBuf, GeneratorInputs>,
}

impl GeneratedFiles {
    /// `None` if people write the file. `root` is that of its crate.
    pub(crate) fn of(
        &mut self,
        file: &SourceFile,
        root: Option<&Path>,
        workspace: Option<&Path>,
        link_name: &str,
    ) -> Option<Generated> {
        let named = self.files.entry(file.path().to_owned()).or_insert_with(|| {
            let path = canonical(file.path()).ok()?;
            let is_built = root.is_some_and(|root| is_build_output(&path, root));
            (is_built || is_generated(&path, file.text()))
                .then(|| header::paths(&path, file.text()))
        });
        let named = named.as_ref()?.iter().map(|it| (it.as_path(), true));
        let mut places =
            named.chain(workspace.map(|it| (it, false))).filter(|_| !link_name.is_empty());
        let sources = places.find_map(|(place, is_named)| {
            let inputs =
                self.inputs.entry(place.to_owned()).or_insert_with(|| GeneratorInputs::read(place));
            Some(inputs.sources(link_name, is_named)).filter(|it| !it.is_empty())
        });
        Some(Generated { sources: sources.unwrap_or_default() })
    }
}

/// As on GitHub, an attribute overrules the header.
pub(crate) fn is_generated(path: &Path, text: &str) -> bool {
    attributes::linguist_generated(path).unwrap_or_else(|| header::says_generated(text))
}

/// Whether a build script made the file, in a target folder that does not hold the crate's root too.
pub(crate) fn is_build_output(path: &Path, root: &Path) -> bool {
    path.ancestors().take_while(|folder| !root.starts_with(folder)).any(is_target_folder)
}

fn is_target_folder(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}
