//! A package's shims as bitcode: from `Intrinsics.lock`, or else from LLVM.

use intrinsics_core::Checker;
use intrinsics_core::live::{Live, Output};
use intrinsics_core::{MergeFunctions, Oracle};
use intrinsics_shim::{Build, Module, Plan, ensure_generation};
use intrinsics_shim::{LOCK_FILE, Linked, LinkedSymbols, Prepared, ShimRequest};

/// The shims so far. One that can't be had is no fault of the build script, since `cfg` may leave
/// it out. Its reason is kept for the attribute, which knows where it is declared.
pub(crate) struct Shims<'a> {
    build: &'a Build,
    /// Or why there is no LLVM.
    live: Result<&'a Live, String>,
    is_linker_plugin_lto: bool,
    /// Those that LLVM makes now.
    module: Module,
    prepared: Vec<Vec<u8>>,
    symbols: LinkedSymbols,
}

impl<'a> Shims<'a> {
    pub(crate) fn new(
        build: &'a Build,
        live: Result<&'a Live, String>,
        merging: Option<MergeFunctions>,
        is_linker_plugin_lto: bool,
    ) -> Self {
        let (module, prepared) = (Module::for_archive(&build.target, merging), Vec::new());
        Self { build, live, is_linker_plugin_lto, module, prepared, symbols: Default::default() }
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
        let forms = request.forms(linker, &self.build.target).unwrap_or_default();
        let mut forms =
            forms.iter().filter(|it| request.fits(it)).flat_map(|it| it.with_masks(&[]));
        let form =
            forms.find(|it| it.written_signature().is_some_and(|it| it.to_string() == signature));
        let plan = form.and_then(|form| Plan::requested(request, &form).ok());
        let build = Build { features: request.features.clone(), ..self.build.clone() };
        let own = linker.llvm();
        let differs = || {
            format!(
                "`{LOCK_FILE}` has it for LLVM {llvm}, and the linker's LLVM {own} lacks it or \
                 calls it otherwise\n\
                 help: build with a Rust of LLVM {llvm}, or run `cargo intrinsics prepare` with this one"
            )
        };
        // The symbol shows whether the call follows another release's signature.
        let outcome = match plan.filter(|plan| llvm == own || plan.linked_symbol() == symbol) {
            // LLVM upgrades the names of earlier releases, but can't know those of later ones.
            Some(plan) if llvm <= own || plan.is_called_in(&bitcode) => {
                self.ensure_runs(&plan, &build, own).map(|()| self.prepared.push(bitcode))
            }
            Some(plan) if self.live.is_ok() => self.make(&plan, &build),
            _ => Err(differs()),
        };
        self.symbols.insert(symbol, outcome);
    }

    /// Adds a declaration's shim, unless the lock had it.
    pub(crate) fn add(&mut self, plan: &Plan) {
        let symbol = plan.linked_symbol();
        if !self.symbols.has(&symbol) {
            let outcome = self.make(plan, self.build);
            self.symbols.insert(symbol, outcome);
        }
    }

    fn make(&mut self, plan: &Plan, build: &Build) -> Result<(), String> {
        let live = self.live.clone().map_err(|cause| {
            format!(
                "`{LOCK_FILE}` lacks it, and {cause}\n\
                 help: where there is an LLVM, `cargo intrinsics prepare --target {}` adds it",
                build.target.triple()
            )
        })?;
        self.ensure_runs(plan, build, live.llvm())?;
        self.module.add(plan).map_err(|error| error.to_string())
    }

    fn ensure_runs(&self, plan: &Plan, build: &Build, llvm: u32) -> Result<(), String> {
        if plan.needs_inlining() && !self.is_linker_plugin_lto {
            return Err("it is null unless inlined; add `-Clinker-plugin-lto`".to_owned());
        }
        let build = build.for_plan(plan, llvm).map_err(|error| error.to_string())?;
        let Ok(live) = self.live else { return Ok(()) };
        plan.verify(live, &build.target)
            .and_then(|()| ensure_generation(live, plan, &build))
            .map_err(|error| error.to_string())
    }

    /// The modules of bitcode, and what they define.
    pub(crate) fn finish(mut self) -> crate::Result<(Vec<Vec<u8>>, LinkedSymbols)> {
        if let Ok(live) = self.live
            && self.module.symbols().next().is_some()
        {
            let machine = self.build.machine();
            let ir = self.module.finish(&machine);
            self.prepared.push(live.compile(&ir, &machine, Output::Bitcode)??);
        }
        Ok((self.prepared, self.symbols))
    }
}
