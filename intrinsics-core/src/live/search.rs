//! Which LLVM: the one that the user chose, or else rustc's own library, or else its `llc`.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use super::{Live, Trials};
use crate::oracle::Answer;
use crate::toolchain::{ToolError, Toolchain};
use crate::{Oracle, OracleError};

/// The variable that names a libLLVM to load in place of the toolchain's.
pub const LIBRARY_VARIABLE: &str = "INTRINSICS_LLVM_LIB";

/// The variable that hides parts of the toolchain: with `llc` its libLLVM, with `none` all its LLVM.
pub const SEARCH_VARIABLE: &str = "INTRINSICS_TOOLCHAIN_LLVM";

const INSTALLS_LLC: &str = "which `rustup component add llvm-tools` installs";

/// An LLVM that can compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Llvm {
    /// A shared libLLVM.
    Library(PathBuf),
    /// The program `llc`, with `opt` and `llvm-as` beside it.
    Llc(PathBuf),
}

impl Llvm {
    fn path(&self) -> &Path {
        let (Self::Library(path) | Self::Llc(path)) = self;
        path
    }

    /// Given a bare file name, the loader would search the system's folders.
    pub(crate) fn absolute_path(&self) -> PathBuf {
        std::path::absolute(self.path()).unwrap_or_else(|_| self.path().to_owned())
    }

    /// Starts it. A library is loaded in a process of `worker`.
    pub fn start(&self, worker: impl Into<PathBuf>) -> Answer<Live> {
        let is_named = named_library().is_some_and(|named| named == self.path());
        let origin = if is_named { format!(" (from {LIBRARY_VARIABLE})") } else { String::new() };
        Live::of(self, worker.into())
            .map_err(|cause| OracleError(format!("can't load `{self}`{origin}: {cause}")))
    }

    /// Has it compile trials. A library is loaded in processes of `worker`.
    pub fn trials(&self, worker: impl Into<PathBuf>) -> Trials {
        Trials::of(self, &worker.into())
    }
}

impl fmt::Display for Llvm {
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

/// An LLVM to compile with. `start` gets the chosen libLLVM, or else [the toolchain's
/// LLVM](Toolchain::llvm_of). One that is not of `major` is passed over.
pub fn load_llvm<'a>(
    major: Option<u32>,
    given: Option<&Path>,
    toolchain: impl FnOnce() -> Result<&'a Toolchain, ToolError>,
    start: impl Fn(&Llvm) -> Answer<Live>,
) -> Answer<Live> {
    load(major, given, || toolchain()?.llvm_of(major), start)
}

/// The same for an oracle, which must be a libLLVM: `llc` knows no more than the tables.
pub fn load_library<'a>(
    major: Option<u32>,
    given: Option<&Path>,
    toolchain: impl FnOnce() -> Result<&'a Toolchain, ToolError>,
    start: impl Fn(&Llvm) -> Answer<Live>,
) -> Answer<Live> {
    let own = || {
        let toolchain = toolchain()?;
        toolchain.ensure_major(major)?;
        toolchain.library().map(Llvm::Library)
    };
    load(major, given, own, start)
}

fn load(
    major: Option<u32>,
    given: Option<&Path>,
    own: impl FnOnce() -> Answer<Llvm>,
    start: impl Fn(&Llvm) -> Answer<Live>,
) -> Answer<Live> {
    let chosen = chosen_library(given).map(|path| start(&Llvm::Library(path))).transpose()?;
    match chosen.filter(|it| major.is_none_or(|major| major == it.llvm())) {
        Some(live) => Ok(live),
        None => start(&own()?),
    }
}

impl Toolchain {
    /// The libLLVM that makes shims: the [named one](named_library), or else its own.
    pub fn shim_library(&self) -> Answer<PathBuf> {
        named_library().map_or_else(|| self.library(), Ok)
    }

    /// Its own libLLVM or else its `llc`, unless they are not of `major`.
    pub fn llvm_of(&self, major: Option<u32>) -> Answer<Llvm> {
        self.ensure_major(major)?;
        if Visible::from_environment()? == Visible::Nothing {
            return Err(OracleError(format!(
                "{SEARCH_VARIABLE} hides the toolchain's libLLVM and its `llc`, {INSTALLS_LLC}"
            )));
        }
        self.library().map(Llvm::Library).or_else(|no_library| match self.llc_path()? {
            llc if llc.is_file() => Ok(Llvm::Llc(llc)),
            llc => Err(OracleError(format!(
                "{no_library}, and there is no `{}`, {INSTALLS_LLC}",
                llc.display()
            ))),
        })
    }

    /// The libLLVM that it runs on.
    pub fn library(&self) -> Answer<PathBuf> {
        if Visible::from_environment()? != Visible::All {
            return Err(OracleError(format!("{SEARCH_VARIABLE} hides the toolchain's libLLVM")));
        }
        match self.linked_library() {
            Some(library) => Ok(library.to_owned()),
            None => Err(OracleError(format!(
                "the toolchain `{}` has no shared libLLVM",
                self.sysroot()?.display()
            ))),
        }
    }

    /// Where the component `llvm-tools` puts `llc`.
    pub fn llc_path(&self) -> Result<PathBuf, ToolError> {
        let llc = PathBuf::from_iter(["lib", "rustlib", &self.host, "bin", "llc"]);
        Ok(self.sysroot()?.join(llc).with_extension(env::consts::EXE_EXTENSION))
    }

    fn ensure_major(&self, major: Option<u32>) -> Answer<()> {
        match major.zip(self.llvm) {
            Some((major, own)) if major != own => Err(OracleError(format!(
                "the active toolchain has LLVM {own}; name a libLLVM {major} with `--llvm-lib`"
            ))),
            _ => Ok(()),
        }
    }
}

/// What [`SEARCH_VARIABLE`] leaves of the toolchain's LLVM.
#[derive(PartialEq)]
enum Visible {
    All,
    Llc,
    Nothing,
}

impl Visible {
    fn from_environment() -> Answer<Self> {
        match &*env::var_os(SEARCH_VARIABLE).unwrap_or_default().to_string_lossy() {
            "" => Ok(Self::All),
            "llc" => Ok(Self::Llc),
            "none" => Ok(Self::Nothing),
            other => Err(OracleError(format!(
                "{SEARCH_VARIABLE} is `{other}`, but must be `llc`, `none` or empty"
            ))),
        }
    }
}

impl From<ToolError> for OracleError {
    fn from(error: ToolError) -> Self {
        Self(error.to_string())
    }
}
