//! Which LLVM: the one that the user chose, or else rustc's own library, or else its `llc`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fmt};

use crate::library::{self, Trace};

/// The variable that names a libLLVM to load in place of the toolchain's.
pub const LIBRARY_VARIABLE: &str = "INTRINSICS_LLVM_LIB";

/// The variable that hides parts of the toolchain: with `llc` its libLLVM, with `none` all its LLVM.
pub const SEARCH_VARIABLE: &str = "INTRINSICS_TOOLCHAIN_LLVM";

/// Where an LLVM that can compile is. It prints as its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LlvmPath {
    /// A shared libLLVM.
    Library(PathBuf),
    /// The program `llc`, with `opt` and `llvm-as` beside it.
    Llc(PathBuf),
}

impl LlvmPath {
    fn path(&self) -> &Path {
        let (Self::Library(path) | Self::Llc(path)) = self;
        path
    }

    /// Its absolute path. Given a bare file name, the loader would search the system's folders.
    pub fn absolute(&self) -> PathBuf {
        std::path::absolute(self.path()).unwrap_or_else(|_| self.path().to_owned())
    }

    /// Whether it is the library that [`LIBRARY_VARIABLE`] names.
    pub fn is_named(&self) -> bool {
        named_library().is_some_and(|named| named == self.path())
    }
}

impl fmt::Display for LlvmPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().display().fmt(f)
    }
}

/// The libLLVM that [`LIBRARY_VARIABLE`] names, if it is set and not empty.
pub fn named_library() -> Option<PathBuf> {
    env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The libLLVM that the user chose: the `given` one, or else the [named one](named_library).
pub fn chosen_library(given: Option<&Path>) -> Option<PathBuf> {
    given.map(Path::to_owned).or_else(named_library)
}

/// The search for the LLVM of one rustc. That rustc is run only when something must be asked of it.
#[derive(Debug)]
pub struct ToolchainLlvm {
    rustc: OsString,
    host: String,
    major: Option<u32>,
    is_this_process: bool,
    linked: OnceLock<Option<PathBuf>>,
}

impl ToolchainLlvm {
    /// `host` and `major` are what `rustc -vV` prints. `is_this_process` holds in a proc-macro.
    pub fn new(rustc: OsString, host: String, major: Option<u32>, is_this_process: bool) -> Self {
        Self { rustc, host, major, is_this_process, linked: OnceLock::new() }
    }

    /// The libLLVM that makes shims: the [named one](named_library), or else rustc's own.
    pub fn shim_library(&self) -> Result<PathBuf, SearchError> {
        named_library().map_or_else(|| self.library(None), Ok)
    }

    /// rustc's libLLVM or else its `llc`, unless they are of another major than the `wanted` one.
    pub fn library_or_llc(&self, wanted: Option<u32>) -> Result<LlvmPath, SearchError> {
        self.ensure_major(wanted)?;
        if Hidden::from_environment()? == Hidden::Everything {
            return Err(SearchError::AllHidden);
        }
        let no_library = match self.library(wanted) {
            Ok(library) => return Ok(LlvmPath::Library(library)),
            Err(error) => error.into(),
        };
        let llc = self.llc_path()?;
        if llc.is_file() {
            Ok(LlvmPath::Llc(llc))
        } else {
            Err(SearchError::NoLlc { no_library, llc })
        }
    }

    /// The libLLVM that rustc runs on, unless it is of another major than the `wanted` one.
    pub fn library(&self, wanted: Option<u32>) -> Result<PathBuf, SearchError> {
        self.ensure_major(wanted)?;
        if Hidden::from_environment()? != Hidden::Nothing {
            return Err(SearchError::LibraryHidden);
        }
        match self.linked.get_or_init(|| self.find_linked()?.canonicalize().ok()) {
            Some(library) => Ok(library.clone()),
            None => Err(SearchError::NoLibrary { sysroot: self.sysroot()? }),
        }
    }

    /// Where the component `llvm-tools` puts `llc`.
    pub fn llc_path(&self) -> Result<PathBuf, SearchError> {
        let llc = PathBuf::from_iter(["lib", "rustlib", &self.host, "bin", "llc"]);
        Ok(self.sysroot()?.join(llc).with_extension(env::consts::EXE_EXTENSION))
    }

    fn find_linked(&self) -> Option<PathBuf> {
        if self.is_this_process
            && let Some(loaded) = library::loaded_library()
        {
            return Some(loaded);
        }
        match library::trace(&mut Command::new(&self.rustc)) {
            Trace::Loaded(library) => Some(library),
            Trace::LinkedStatically => None,
            Trace::Silent => library::library_of_major(&self.sysroot().ok()?, self.major),
        }
    }

    fn sysroot(&self) -> Result<PathBuf, SearchError> {
        match Command::new(&self.rustc).arg("--print=sysroot").output() {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).trim_end().into())
            }
            _ => Err(SearchError::NoSysroot { rustc: self.rustc.clone() }),
        }
    }

    fn ensure_major(&self, wanted: Option<u32>) -> Result<(), SearchError> {
        match (wanted, self.major) {
            (Some(wanted), Some(own)) if wanted != own => {
                Err(SearchError::OtherMajor { wanted, own })
            }
            _ => Ok(()),
        }
    }
}

/// What [`SEARCH_VARIABLE`] hides of the toolchain's LLVM.
#[derive(PartialEq)]
enum Hidden {
    Nothing,
    Library,
    Everything,
}

impl Hidden {
    fn from_environment() -> Result<Self, SearchError> {
        match &*env::var_os(SEARCH_VARIABLE).unwrap_or_default().to_string_lossy() {
            "" => Ok(Self::Nothing),
            "llc" => Ok(Self::Library),
            "none" => Ok(Self::Everything),
            other => Err(SearchError::BadVariable { value: other.to_owned() }),
        }
    }
}

/// Why a toolchain's LLVM can't be used.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's message says what its fields are")]
pub enum SearchError {
    OtherMajor { wanted: u32, own: u32 },
    BadVariable { value: String },
    LibraryHidden,
    AllHidden,
    NoSysroot { rustc: OsString },
    NoLibrary { sysroot: PathBuf },
    NoLlc { no_library: Box<Self>, llc: PathBuf },
}

impl fmt::Display for SearchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INSTALLS_LLC: &str = "which `rustup component add llvm-tools` installs";
        match self {
            Self::OtherMajor { wanted, own } => {
                write!(
                    f,
                    "the active toolchain has LLVM {own}; name a libLLVM {wanted} with `--llvm-lib`"
                )
            }
            Self::BadVariable { value } => {
                write!(f, "{SEARCH_VARIABLE} is `{value}`, but must be `llc`, `none` or empty")
            }
            Self::LibraryHidden => write!(f, "{SEARCH_VARIABLE} hides the toolchain's libLLVM"),
            Self::AllHidden => {
                write!(
                    f,
                    "{SEARCH_VARIABLE} hides the toolchain's libLLVM and its `llc`, {INSTALLS_LLC}"
                )
            }
            Self::NoSysroot { rustc } => write!(f, "`{} --print=sysroot` failed", rustc.display()),
            Self::NoLibrary { sysroot } => {
                write!(f, "the toolchain `{}` has no shared libLLVM", sysroot.display())
            }
            Self::NoLlc { no_library, llc } => {
                write!(f, "{no_library}, and there is no `{}`, {INSTALLS_LLC}", llc.display())
            }
        }
    }
}

impl std::error::Error for SearchError {}
