//! A package's shims as bitcode: from `Intrinsics.lock`, or else from LLVM.

use std::sync::Arc;

use intrinsics_core::live::Output;
use intrinsics_core::{Checker, MergeFunctions, Report};
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{
    Generator, LOCK_FILE, Linked, LinkedSymbols, Plan, Prepared, Reason, Refusal, ShimBuild,
    ShimModule, ShimRequest,
};

use crate::error::BuildResult;

/// The shims so far. One that can't be had is no fault of the build script, since `cfg` may leave
/// it out. Its refusal is kept for the attribute, which knows where it is declared.
pub(crate) struct ShimArchive<'a> {
    build: &'a ShimBuild,
    /// The checker for the LLVM of `generator`, or else for rustc's.
    checker: &'a Checker,
    generator: Result<Arc<Generator>, Reason>,
    is_linker_plugin_lto: bool,
    /// The shims that LLVM makes now.
    module: ShimModule,
    /// The bitcode of each shim that is taken from the lock.
    prepared: Vec<Vec<u8>>,
    symbols: LinkedSymbols,
}

impl<'a> ShimArchive<'a> {
    pub(crate) fn new(
        build: &'a ShimBuild,
        checker: &'a Checker,
        generator: Result<Arc<Generator>, Reason>,
        merging: Option<MergeFunctions>,
        is_linker_plugin_lto: bool,
    ) -> Self {
        let module = ShimModule::for_archive(&build.target, merging);
        let (prepared, symbols) = Default::default();
        Self { build, checker, generator, is_linker_plugin_lto, module, prepared, symbols }
    }

    /// Adds an entry of the lock. `linker` is a checker for the LLVM that will read its bitcode.
    pub(crate) fn add_prepared(
        &mut self,
        request: &ShimRequest,
        entry: Prepared,
        linker: &Checker,
    ) {
        let Prepared { llvm, signature, code } = entry;
        let Some(Linked { symbol, bitcode }) = code.ok().and_then(|it| it.linked) else { return };
        if self.symbols.is_defined(&symbol) {
            return;
        }
        let forms = request.fitting_forms(&[], linker, &self.build.target).unwrap_or_default();
        let form = forms
            .iter()
            .find(|form| form.written_signature().map(|it| it.to_string()) == signature);
        let planned = form.and_then(|form| Some((form, Plan::requested(request, form).ok()?)));
        let own = linker.llvm();
        // The symbol shows whether the call follows another release's signature.
        let outcome =
            match planned.filter(|(_, plan)| llvm == own || plan.linked_symbol() == symbol) {
                // LLVM upgrades the names of earlier releases, but can't know those of later ones.
                Some((form, plan)) if llvm <= own || plan.is_called_in(&bitcode) => {
                    self.runnable_plan(request, form, linker).map(|_| self.prepared.push(bitcode))
                }
                Some((form, _)) if self.generator.is_ok() => self.make(request, form),
                _ => Err(of_another_llvm(llvm, own)),
            };
        self.symbols.insert(symbol, outcome);
    }

    /// Adds a declaration's shim, unless the lock had it.
    pub(crate) fn add(&mut self, request: &ShimRequest, form: &Report) {
        // Without a plan it has no symbol. The attribute meets the same fault, and can say where it is.
        let Ok(plan) = Plan::requested(request, form) else { return };
        let symbol = plan.linked_symbol();
        if !self.symbols.has(&symbol) {
            let outcome = self.make(request, form);
            self.symbols.insert(symbol, outcome);
        }
    }

    /// Adds a shim to the module that LLVM will compile.
    fn make(&mut self, request: &ShimRequest, form: &Report) -> Result<(), Refusal> {
        if let Err(cause) = &self.generator {
            let triple = self.build.target.triple();
            return Err(Reason::NoLlvm(format!("`{LOCK_FILE}` lacks it, and {cause}")).with_help(
                format!(
                    "where there is an LLVM, `cargo intrinsics prepare --target {triple}` adds it"
                ),
            ));
        }
        let plan = self.runnable_plan(request, form, self.checker)?;
        Ok(self.module.add(&plan)?)
    }

    /// The plan of a shim, unless this build's processor or flags don't let it run.
    fn runnable_plan(
        &self,
        request: &ShimRequest,
        form: &Report,
        checker: &Checker,
    ) -> Result<Plan, Refusal> {
        let definition = make::definition(ShimOrder {
            request,
            form,
            build: self.build,
            checker,
            generator: &|| self.generator.clone(),
            seeks_speed: false,
            seeks_remedy: false,
        })?;
        if definition.plan.needs_inlining() && !self.is_linker_plugin_lto {
            let clause = "it is null unless inlined; add `-Clinker-plugin-lto`";
            return Err(Reason::Unsupported(clause.to_owned()).into());
        }
        Ok(definition.plan)
    }

    /// The modules of bitcode, and what they define.
    pub(crate) fn finish(mut self) -> BuildResult<(Vec<Vec<u8>>, LinkedSymbols)> {
        if let Ok(generator) = &self.generator
            && !self.module.is_empty()
        {
            let machine = self.build.machine();
            self.prepared.push(self.module.compile(generator.live(), &machine, Output::Bitcode)?);
        }
        Ok((self.prepared, self.symbols))
    }
}

/// The refusal of an entry that LLVM `made_by` has made, and that the linker's LLVM can't use.
fn of_another_llvm(made_by: u32, linker: u32) -> Refusal {
    let clause = format!(
        "`{LOCK_FILE}` has it for LLVM {made_by}, and the linker's LLVM {linker} lacks it or calls it \
         otherwise"
    );
    Reason::Unsupported(clause).with_help(format!(
        "build with a Rust of LLVM {made_by}, or run `cargo intrinsics prepare` with this one"
    ))
}
