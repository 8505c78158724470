//! One crate of a build.

use std::fs;
use std::path::{Path, PathBuf};

use intrinsics_core::Target;
use intrinsics_core::toolchain::Flags;
use intrinsics_llvm::wrapper::{RustcCall, UncalledCode, UnitIr, UnitRecord};
use intrinsics_source::Edition;

use crate::project::{Crate, CrateKind};

pub(crate) struct Artifact {
    pub(super) target: Target,
    /// A lone file is in no package.
    pub(super) package: Option<BuiltPackage>,
    /// Whether the user asked for its package.
    pub(super) is_selected: bool,
    pub(super) name: String,
    pub(super) kind: CrateKind,
    pub(super) root: PathBuf,
    pub(super) edition: Edition,
    /// How cargo ran rustc on it.
    pub(super) call: RustcCall,
    pub(super) modules: Vec<ModuleFile>,
    /// Whether its code ships, but the build has no final IR of it. So it is with a library that waits
    /// for an LTO which never comes.
    pub(super) lacks_ir: bool,
    /// Whether rustc failed on its functions that nothing calls.
    pub(super) lacks_uncalled: bool,
    /// The files that rustc read. They are listed for a selected library, and for `--reach`.
    pub(super) source_files: Vec<PathBuf>,
    /// The folder that it was built into.
    pub(super) build_folder: PathBuf,
}

pub(super) struct BuiltPackage {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) manifest_path: PathBuf,
    /// The direct dependency of a selected package through which it is reached, unless it is selected.
    pub(super) through: Option<String>,
    /// `OUT_DIR`, and the variables that its build script has set.
    pub(super) variables: Vec<(String, String)>,
}

/// A file of IR.
#[derive(Clone)]
pub(super) struct ModuleFile {
    pub(super) path: PathBuf,
    pub(super) role: ModuleRole,
}

/// What a module has to do with the binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ModuleRole {
    /// The back end has made part of the binary of it.
    Compiled,
    /// It stands for part of the binary, but no back end has seen it.
    Uncompiled,
    /// It is of a crate on which the back end died, and may be cut short. It only serves to find the cause.
    Died,
    /// It has the whole of a library, with the functions that nothing calls.
    Uncalled,
}

impl ModuleFile {
    pub(super) fn all_of(record: &UnitRecord, role: ModuleRole) -> Vec<Self> {
        let UnitIr::Final { modules } = &record.ir else { return Vec::new() };
        modules.iter().map(|file| Self { path: file.path.clone(), role }).collect()
    }
}

impl BuiltPackage {
    pub(super) fn new(id: &str, manifest_path: &Path) -> Self {
        let (name, version) = name_and_version(id);
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            version: version.to_owned(),
            manifest_path: manifest_path.to_owned(),
            through: None,
            variables: Vec::new(),
        }
    }

    /// The name in a package's id.
    pub(super) fn name_in(id: &str) -> &str {
        name_and_version(id).0
    }
}

impl Artifact {
    /// The artifact of a selected crate that is in no package.
    pub(super) fn of_record(
        krate: &Crate,
        record: &UnitRecord,
        role: ModuleRole,
        target: Target,
        build_folder: &Path,
    ) -> Self {
        let mut modules = ModuleFile::all_of(record, role);
        if let UncalledCode::Kept { module } = &record.uncalled {
            modules.push(ModuleFile { path: module.path.clone(), role: ModuleRole::Uncalled });
        }
        Self {
            target,
            package: None,
            is_selected: true,
            name: krate.name.clone(),
            kind: krate.kind,
            root: krate.root.clone(),
            edition: krate.edition,
            call: record.call.clone(),
            modules,
            lacks_ir: record.ir == UnitIr::Unfinished,
            lacks_uncalled: record.uncalled == UncalledCode::Failed,
            source_files: Vec::new(),
            build_folder: build_folder.to_owned(),
        }
    }

    /// Fills in `source_files` from rustc's file of dependencies. Its paths may start at `root`.
    pub(super) fn read_source_files(&mut self, record: &UnitRecord, root: &Path) {
        let file = record.outputs.iter().find(|it| it.extension().is_some_and(|it| it == "d"));
        let text = file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        // As for `make`, each file is also a rule of its own, with its spaces escaped.
        let rules = text.lines().filter_map(|line| line.strip_suffix(':'));
        self.source_files = rules.map(|rule| root.join(rule.replace("\\ ", " "))).collect();
    }

    /// Whether another run of rustc was on this crate, for the same target.
    pub(super) fn is_crate_of(&self, record: &UnitRecord) -> bool {
        self.is_built_like(&record.call)
            && (self.package.is_none() || record.manifest_dir.as_deref() == Some(self.folder()))
    }

    /// Whether this and another artifact are one crate for one target.
    pub(super) fn is_same_crate(&self, other: &Self) -> bool {
        self.is_built_like(&other.call) && self.root == other.root
    }

    fn is_built_like(&self, other: &RustcCall) -> bool {
        let call = &self.call;
        call.crate_name() == other.crate_name()
            && call.is_test() == other.is_test()
            && call.is_library() == other.is_library()
            && call.value("--target") == other.value("--target")
    }

    /// What artifacts are sorted by.
    pub(super) fn order(&self) -> impl Ord {
        (self.target.triple(), self.package_id(), &self.root, self.call.is_test())
    }

    /// Its processor, its features and its `cfg`, as far as rustc's arguments give them.
    pub(super) fn flags(&self) -> Flags {
        let mut flags = Flags::default();
        flags.read(self.call.words.iter().map(String::as_str));
        flags
    }

    pub(super) fn package_id(&self) -> Option<&str> {
        Some(&self.package.as_ref()?.id)
    }

    pub(super) fn package_name(&self) -> Option<&str> {
        Some(&self.package.as_ref()?.name)
    }

    /// Whether a path is in the folder that the crate was built into, as generated code is.
    pub(super) fn has_made(&self, path: &Path) -> bool {
        path.starts_with(&self.build_folder)
    }

    /// The folder of its package, or of a lone file.
    pub(super) fn folder(&self) -> &Path {
        let file = self.package.as_ref().map_or(&self.root, |package| &package.manifest_path);
        file.parent().unwrap_or(&self.root)
    }
}

/// An id ends in `#name@version`, or in `name#version` where the URL's last part is the name.
fn name_and_version(id: &str) -> (&str, &str) {
    let (url, fragment) = id.rsplit_once('#').unwrap_or((id, ""));
    if let Some(name_and_version) = fragment.split_once('@') {
        return name_and_version;
    }
    let without_query = url.split_once('?').map_or(url, |(before, _)| before);
    (without_query.rsplit_once('/').map_or(without_query, |(_, last)| last), fragment)
}
