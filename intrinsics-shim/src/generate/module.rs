//! A module of shims.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use intrinsics_core::live::{Live, Machine, Output};
use intrinsics_core::{MergeFunctions, Target, Type};
use intrinsics_ir::{Global, Quoted};

use crate::generate::ir::{BodyBuilder, UnnamedFunction};
use crate::generate::{Plan, ShimBuild, linked};
use crate::refusal::{Reason, Refusal};

/// IR that is being put together.
pub struct ShimModule {
    text: String,
    merging: MergeFunctions,
    is_for_gpu: bool,
    declarations: BTreeSet<String>,
    symbols: BTreeSet<String>,
    /// The first symbol of each distinct function.
    originals: HashMap<String, String>,
}

impl ShimModule {
    /// `merging` says what becomes of identical shims, if that is not the target's to say.
    pub fn new(target: &Target, merging: Option<MergeFunctions>) -> Self {
        let (triple, layout) = (Quoted(target.llvm_triple()), Quoted(target.data_layout()));
        Self {
            text: format!("target datalayout = {layout}\ntarget triple = {triple}\n"),
            merging: merging.unwrap_or(target.merge_functions()),
            is_for_gpu: intrinsics_core::arch::is_gpu(target.arch()),
            declarations: BTreeSet::new(),
            symbols: BTreeSet::new(),
            originals: HashMap::new(),
        }
    }

    /// The text of a module with one function, which calls a plan with one choice of immediates.
    pub fn of_instance(plan: &Plan, symbol: &str, immediates: &[i64], build: &ShimBuild) -> String {
        let mut module = Self::new(&build.target, None);
        module.add_instance(plan, symbol, immediates);
        module.finish(&build.machine())
    }

    /// A module that a library may take along to the kernel that uses it.
    ///
    /// amdgpu's linker needs arguments that only the kernel's own build script can give. One of
    /// them makes it pass over this "library", so without them its first error is the remedy.
    pub fn for_archive(target: &Target, merging: Option<MergeFunctions>) -> Self {
        let mut module = Self::new(target, merging);
        if target.arch() == "amdgpu" {
            let remedy = Quoted("call intrinsics_build::link_shims() in the kernel's build.rs too");
            _ = writeln!(module.text, "!llvm.dependent-libraries = !{{!0}}\n!0 = !{{!{remedy}}}");
        }
        module
    }

    /// Adds a plan for all values of its immediates: on a GPU the function that `#[llvm_intrinsic]`
    /// calls, and elsewhere an instance for each.
    pub fn add(&mut self, plan: &Plan) -> Result<(), Reason> {
        if self.is_for_gpu {
            self.define(&plan.linked_symbol(), linked::function(plan)?);
        } else {
            for choice in plan.choices()? {
                self.add_instance(plan, &plan.symbol(&choice), &choice);
            }
        }
        Ok(())
    }

    /// Adds a function that takes and returns the stand-ins, for one choice of immediates.
    fn add_instance(&mut self, plan: &Plan, symbol: &str, immediates: &[i64]) {
        let params = plan.params.iter().enumerate();
        let params: Vec<_> =
            params.map(|(index, part)| format!("{} %a{index}", part.stand_in)).collect();
        let mut body = BodyBuilder::default();
        let results = body.call(plan, &params, immediates);
        let result = Type::from_results(plan.results.iter().map(|it| it.stand_in.into()).collect());
        let mut returned = results.first().cloned().unwrap_or_else(|| "void".to_owned());
        if results.len() > 1 {
            returned = format!("{result} poison");
            for (index, member) in results.iter().enumerate() {
                returned =
                    body.assign(&result, format_args!("insertvalue {returned}, {member}, {index}"));
            }
        }
        body.line(format_args!("ret {returned}"));
        self.define(symbol, UnnamedFunction { result: result.to_string(), params, body });
    }

    fn define(
        &mut self,
        symbol: &str,
        UnnamedFunction { result, params, mut body }: UnnamedFunction,
    ) {
        if !self.symbols.insert(symbol.to_owned()) {
            return;
        }
        // Several crates of one program may each bring the same shim.
        let linkage = if self.is_for_gpu { "weak_odr hidden " } else { "" };
        let (name, list) = (Global(symbol), params.join(", "));
        let key = format!("{result} {list} {}", body.text);
        let original = self.originals.entry(key).or_insert_with(|| symbol.to_owned());
        self.declarations.append(&mut body.declarations);
        match self.merging {
            _ if original == symbol => {}
            MergeFunctions::Trampolines => {
                let call = format!("tail call {result} {}({list})", Global(original));
                body.text = match result.as_str() {
                    "void" => format!("  {call}\n  ret void\n"),
                    _ => format!("  %result = {call}\n  ret {result} %result\n"),
                };
            }
            MergeFunctions::Aliases => {
                let types: Vec<_> =
                    params.iter().filter_map(|it| Some(it.rsplit_once(' ')?.0)).collect();
                let (types, original) = (types.join(", "), Global(original));
                _ = writeln!(
                    self.text,
                    "\n{name} = {linkage}alias {result} ({types}), ptr {original}"
                );
                return;
            }
            _ => {}
        }
        _ = write!(self.text, "\ndefine {linkage}{result} {name}({list}) #0 {{\n{}}}\n", body.text);
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    /// Has LLVM compile the module.
    pub fn compile(
        self,
        live: &Live,
        machine: &Machine,
        output: Output,
    ) -> Result<Vec<u8>, Refusal> {
        let compiled = live.compile(&self.finish(machine), machine, output)?;
        compiled.map_err(|failure| Refusal::from(Reason::llvm(failure)).or_try_features())
    }

    /// The text of the module.
    pub fn finish(self, machine: &Machine) -> String {
        let (cpu, features) = (Quoted(&machine.cpu), Quoted(&machine.features));
        self.finish_with(&format!(" \"target-cpu\"={cpu} \"target-features\"={features}"))
    }

    /// The text of the module, for whichever processor the linker compiles for.
    pub(crate) fn finish_for_any_processor(self) -> String {
        self.finish_with("")
    }

    fn finish_with(mut self, attributes: &str) -> String {
        self.text.extend(self.declarations.iter().map(|line| format!("\n{line}")));
        // amdgpu inlines nothing across different features unless it must.
        let on_gpu = if self.is_for_gpu { "alwaysinline convergent " } else { "" };
        self.text + &format!("\n\nattributes #0 = {{ {on_gpu}nounwind{attributes} }}\n")
    }
}
