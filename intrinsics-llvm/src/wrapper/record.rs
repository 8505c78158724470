//! What the wrapper leaves of one unit.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::rustc_call::RustcCall;
use crate::wire::{Wire, wire_enums, wire_structs, write_slice};

const RECORD_FILE: &str = "record";

/// How rustc was run on one crate, and what came of it.
#[derive(Clone, Debug)]
pub struct UnitRecord {
    /// The folder that holds the record and the IR.
    pub folder: PathBuf,
    /// The plan's [variant](super::WrapperPlan::variant).
    pub variant: String,
    /// The folder of its package. A lone file has none.
    pub manifest_dir: Option<PathBuf>,
    /// The folder that its build script writes to, if it has one.
    pub script_output: Option<PathBuf>,
    /// The arguments that cargo gave, and the plan's extra flags.
    pub call: RustcCall,
    /// Whether rustc succeeded.
    pub is_compiled: bool,
    /// The files that rustc wrote for cargo.
    pub outputs: Vec<PathBuf>,
    /// The IR of its code.
    pub ir: UnitIr,
    /// The IR of the functions that nothing calls.
    pub uncalled: UncalledCode,
}

/// The IR of one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnitIr {
    /// None was asked for, since the unit seemed to run on the host.
    Unasked,
    /// The optimiser was not done with it, as with a library that waits for LTO.
    Unfinished,
    /// It is what the back end gets.
    Final {
        /// One for each codegen unit. With LTO they hold the dependencies too.
        modules: Vec<IrFile>,
    },
}

/// A second compilation of a selected library, in which rustc keeps every function that is not generic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UncalledCode {
    /// It was not run.
    Unasked,
    /// rustc failed.
    Failed,
    /// rustc succeeded.
    Kept {
        /// The whole crate.
        module: IrFile,
    },
}

/// A file of textual IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrFile {
    /// Where it is.
    pub path: PathBuf,
    bytes: u64,
}

wire_structs! {
    UnitRecord { folder, variant, manifest_dir, script_output, call, is_compiled, outputs, ir, uncalled }
    IrFile { path, bytes }
}

wire_enums! {
    UnitIr { Unasked, Unfinished, Final { modules } }
    UncalledCode { Unasked, Failed, Kept { module } }
}

impl Wire for u64 {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        let mut bytes = [0; 8];
        input.read_exact(&mut bytes).ok()?;
        Some(Self::from_le_bytes(bytes))
    }
}

/// rustc takes no path that is not Unicode.
impl Wire for PathBuf {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_slice(self.to_string_lossy().as_bytes(), bytes);
    }

    fn read(input: &mut dyn Read) -> Option<Self> {
        String::read(input).map(Self::from)
    }
}

impl UnitRecord {
    /// The record in a unit's folder. `None` if it is missing, damaged, or from another place.
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = fs::read(folder.join(RECORD_FILE)).ok()?;
        <Self as Wire>::read(&mut &bytes[..]).filter(|record| record.folder == folder)
    }

    /// Writes the record into its folder.
    pub fn save(&self) -> io::Result<()> {
        fs::write(self.folder.join(RECORD_FILE), self.to_bytes())
    }
}

impl IrFile {
    /// Notes a file that has just been written.
    pub fn new(path: PathBuf) -> io::Result<Self> {
        Ok(Self { bytes: path.metadata()?.len(), path })
    }

    /// Whether the file is still there, and as long as it was.
    pub fn is_whole(&self) -> bool {
        self.path.metadata().is_ok_and(|it| it.len() == self.bytes)
    }
}
