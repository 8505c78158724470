//! Having LLVM compile the IR of one shim.

use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_ir::Quoted;

use super::batch::Batches;
use super::listing::ModuleListing;
use crate::generate::Plan;
use crate::generate::isa::InlineIsa;
use crate::generate::processor::Processor;
use crate::refusal::Reason;

/// Compiles one plan for one processor.
#[derive(Clone, Copy)]
pub(crate) struct PlanCompiler<'a> {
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
    pub(super) compiler: PlanCompiler<'a>,
    pub(super) isa: &'static dyn InlineIsa,
}

impl PlanCompiler<'_> {
    /// `functions` are a module without its header.
    pub(super) fn compile(self, functions: &str) -> Result<ModuleListing, Reason> {
        let text = self.text(functions, &self.processor.machine)?;
        Ok(ModuleListing::parse(&text, self.processor.isa))
    }

    /// The assembly of some functions for a machine.
    pub(super) fn text(self, functions: &str, machine: &Machine) -> Result<String, Reason> {
        let compiled =
            self.live.compile(&self.module(functions, machine)?, machine, Output::Assembly);
        Ok(String::from_utf8_lossy(&compiled?.map_err(Reason::llvm)?).into_owned())
    }

    pub(super) fn machine_ir(self, functions: &str) -> Result<String, Reason> {
        let machine = &self.processor.machine;
        let printed =
            self.live.compiler().machine_ir(&self.module(functions, machine)?, machine)?;
        printed.map_err(Reason::llvm)
    }

    /// A module of the functions, with a function of IR inlined into each.
    fn module(self, functions: &str, machine: &Machine) -> Result<String, Reason> {
        let (layout, triple) =
            (Quoted(self.processor.target.data_layout()), Quoted(&machine.triple));
        let ir = format!("target datalayout = {layout}\ntarget triple = {triple}\n{functions}");
        match self.plan.ir {
            Some(_) => self
                .live
                .compiler()
                .run_passes(&ir, machine, "always-inline")?
                .map_err(Reason::llvm),
            None => Ok(ir),
        }
    }
}
