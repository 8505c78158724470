//! Having LLVM compile the IR of one shim.

use intrinsics_core::live::{Live, Output};

use super::batch::Batches;
use super::listing::Assembly;
use crate::isa::InlineIsa;
use crate::processor::Processor;
use crate::{Error, Plan};

/// Compiles one plan for one processor.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) live: &'a Live,
    pub(crate) processor: &'a Processor,
    pub(crate) plan: &'a Plan,
    pub(crate) immediates: &'a [i64],
    /// `immediates`, and then the choices that will be compiled after it.
    pub(crate) choices: &'a [Vec<i64>],
    pub(crate) batches: &'a Batches,
}

/// The same on an architecture that has inline shims.
#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    pub(super) compiler: Compiler<'a>,
    pub(super) isa: &'static dyn InlineIsa,
}

impl Compiler<'_> {
    /// `functions` are a module without its header.
    pub(super) fn compile(self, functions: &str) -> Result<Assembly, Error> {
        Ok(Assembly::parse(&self.text(functions)?, self.processor.isa))
    }

    pub(super) fn text(self, functions: &str) -> Result<String, Error> {
        let machine = &self.processor.machine;
        let mut ir = format!("target triple = \"{}\"\n{functions}", machine.triple);
        if self.plan.ir.is_some() {
            let inlined = self.live.run_passes(&ir, machine, "always-inline")?;
            ir = inlined.map_err(|it| Error::llvm(&it))?;
        }
        let text =
            self.live.compile(&ir, machine, Output::Assembly)?.map_err(|it| Error::llvm(&it))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
