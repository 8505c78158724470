//! How a libLLVM answers the questions of a check.

use std::path::{Path, PathBuf};

use intrinsics_db::{Definition, Scalar, Signature, Table, Type};
use intrinsics_ir::LlvmMessage;
use intrinsics_llvm::{
    CompileJob, LIBRARY_VARIABLE, Llvm, LlvmPath, Machine, Output, ParsedModule,
};

use super::auto_upgrade::AutoUpgrade;
use super::probe::{self, CALLEE, CONSTANTS};
use crate::oracle::{Answer, Found, Oracle, OracleError, Questions, Upgraded};
use crate::overload::slots_of;
use crate::trials::Trials;

/// A libLLVM in a worker process. It needs no table for its major.
///
/// ```no_run
/// use intrinsics_core::live::{Live, serve_if_worker, toolchain_library};
/// use intrinsics_core::{Checker, RustcVersion};
///
/// serve_if_worker();
/// let library = toolchain_library("/path/to/sysroot".as_ref()).unwrap();
/// let live = Live::start(&library, std::env::current_exe()?)?;
/// let checker = Checker::new(live, RustcVersion::new(1, 95));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Live {
    path: LlvmPath,
    /// The program that loads a library.
    worker: PathBuf,
    llvm: Llvm,
    major: u32,
}

impl Live {
    /// Loads `library` in a new process of `program`, whose `main` calls `serve_if_worker`.
    pub fn start(library: &Path, program: impl Into<PathBuf>) -> Result<Self, OracleError> {
        Self::load(&LlvmPath::Library(library.to_owned()), program)
    }

    /// Like [`Live::start`], for a library or `llc`. With `llc`, the nearest table answers about intrinsics.
    pub fn load(path: &LlvmPath, program: impl Into<PathBuf>) -> Result<Self, OracleError> {
        let origin =
            if path.is_named() { format!(" (from {LIBRARY_VARIABLE})") } else { String::new() };
        Self::started(path, program.into())
            .map_err(|cause| OracleError(format!("can't load `{path}`{origin}: {cause}")))
    }

    fn started(path: &LlvmPath, worker: PathBuf) -> Answer<Self> {
        let llvm = Llvm::new(path, worker.clone());
        let live = Self { path: path.clone(), worker, major: llvm.major()?, llvm };
        live.test_verifier()?;
        Ok(live)
    }

    /// Trials by the same LLVM, in processes of their own.
    pub fn trials(&self) -> Trials {
        Trials::of(&self.path, &self.worker)
    }

    /// The LLVM itself, for what else it can do with modules.
    pub fn compiler(&self) -> &Llvm {
        &self.llvm
    }

    /// Parses and verifies a module of IR or bitcode. The inner error is the parser's.
    pub fn read_module(&self, input: &[u8]) -> Answer<Result<ParsedModule, LlvmMessage>> {
        Ok(self.llvm.read_module(input)?)
    }

    /// Verifies and compiles a module, without optimising it. The inner error is LLVM's own.
    pub fn compile(
        &self,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, LlvmMessage>> {
        Ok(self.llvm.compile(CompileJob::new(ir, machine, output))?)
    }

    /// Whether the verifier accepts a call for some constant arguments, without AutoUpgrade.
    pub fn verifies(&self, name: &str, signature: &Signature) -> Answer<bool> {
        for constant in CONSTANTS {
            if self.complaints(name, signature, constant)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The table that answers in its place, since `llc` only compiles.
    fn table(&self) -> Option<Table> {
        (!self.llvm.is_library()).then(|| Table::nearest(self.major))
    }

    fn complaints(
        &self,
        name: &str,
        signature: &Signature,
        constant: u32,
    ) -> Answer<Option<LlvmMessage>> {
        let ir = probe::module(CALLEE, signature, Some(constant));
        Ok(self.llvm.verify_renamed(ir, CALLEE, name)?)
    }

    /// Makes sure that this LLVM still words its verdict as `canonical_name` expects.
    fn test_verifier(&self) -> Answer<()> {
        let sqrt = Found { name: "llvm.sqrt".to_owned(), overloaded: true };
        let float = Type::from(Scalar::Float);
        let signature = Signature { result: float.clone(), params: vec![float], variadic: false };
        match self.canonical_name(&sqrt, &signature)? {
            Some(name) if name == "llvm.sqrt.f32" => Ok(()),
            _ => Err(OracleError("its verifier's messages are not understood".to_owned())),
        }
    }
}

impl Oracle for Live {
    fn llvm(&self) -> u32 {
        self.major
    }
}

impl Questions for Live {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        if let Some(table) = self.table() {
            return Questions::lookup(&table, link_name);
        }
        let found = self.llvm.lookup(link_name)?;
        Ok(found.map(|it| Found { name: it.name, overloaded: it.is_overloaded }))
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>> {
        if let Some(table) = self.table() {
            return Questions::instance(&table, intrinsic, slots);
        }
        if intrinsic.overloaded == slots.is_empty() {
            return Ok(None);
        }
        let slots = slots.iter().map(Type::to_string).collect();
        let Some(instance) = self.llvm.instance(&intrinsic.name, slots)? else { return Ok(None) };
        let (name, text) = (instance.link_name, instance.signature);
        let signature = text.parse();
        if !intrinsic.overloaded {
            let unknown = |_| OracleError(format!("its type `{text}` is not understood"));
            return signature.map(Some).map_err(unknown);
        }
        let Ok(signature) = signature else { return Ok(None) };
        Ok((self.canonical_name(intrinsic, &signature)? == Some(name)).then_some(signature))
    }

    fn canonical_name(&self, intrinsic: &Found, signature: &Signature) -> Answer<Option<String>> {
        if let Some(table) = self.table() {
            return table.canonical_name(intrinsic, signature);
        }
        if !intrinsic.overloaded {
            let fits = self.instance(intrinsic, &[])?.as_ref() == Some(signature);
            return Ok(fits.then(|| intrinsic.name.clone()));
        }
        // Given a wrong suffix, the verifier names the right one, but only once it has accepted the types.
        let complaints = self.complaints(&format!("{}.?", intrinsic.name), signature, 1)?;
        let Some(name) = complaints.as_ref().and_then(LlvmMessage::right_name) else {
            return Ok(None);
        };
        // The verifier has further rules, most of them about arguments and callers. A complaint
        // counts against the types only where they break a condition that a table knows of.
        let pattern = Table::nearest(self.major).get(&intrinsic.name).map(Definition::pattern);
        let is_suspect = pattern
            .is_some_and(|it| !it.conditions.is_empty() && slots_of(&it, signature).is_none());
        Ok((!is_suspect || self.verifies(name, signature)?).then(|| name.to_owned()))
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        if let Some(table) = self.table() {
            return table.upgrade(link_name, signature);
        }
        let parse = |ir: &str| Ok(self.llvm.parse(ir)?.ok());
        AutoUpgrade { llvm: self, parse: &parse }.of(link_name, signature)
    }
}
