//! The plan of a function of IR: its calls, and the line that is at fault.

use std::collections::{BTreeSet, HashMap};

use intrinsics_core::immediates::immediate_values;
use intrinsics_core::live::{Live, Machine};
use intrinsics_core::{Checker, Properties, Report, Table, Target};

use intrinsics_ir::Quoted;

use crate::generate::ir_body::{IrBody, Optimised};
use crate::generate::optimiser::{optimise, verified};
use crate::generate::{ConstOperand, Plan};
use crate::ir_function::{IrCall, IrFunction, LibraryCall, Stated, with_pointer_width};
use crate::refusal::{Reason, Refusal};
use crate::request::ShimRequest;
use crate::rules::{Route, check_call_in_ir};

impl Plan {
    /// Makes the request's function the callee. Its const parameters are no arguments of the call.
    pub(crate) fn set_ir(
        &mut self,
        request: &ShimRequest,
        text: &str,
        form: &Report,
    ) -> Result<(), Refusal> {
        let immediate = |(_, values): &(_, Option<_>)| ConstOperand {
            position: None,
            bits: 64,
            values: values.clone(),
            splat: None,
        };
        self.immediates = request.constants.iter().map(immediate).collect();
        let mut body = IrBody {
            text: with_pointer_width(text, form.target.pointer_width()),
            entry: request.entry.clone(),
            changes_mode: false,
            constants: request.constants.iter().map(|it| it.0.clone()).collect(),
            restrictions: Vec::new(),
            optimised: None,
        };
        let checker = Checker::new(Table::nearest(form.llvm), form.rustc);
        let mut reports = HashMap::new();
        for choice in self.choices()? {
            let function = body.function(&choice)?;
            if function.signature != self.signature {
                let reason = "the types of a `define` can't depend on a const parameter";
                return Err(Reason::Fault(reason.to_owned()).at(function.line));
            }
            check_for_target(&function, &form.target)?;
            check_for_release(&function, form.llvm)?;
            body.restrictions = function.origin.restrictions().map(str::to_owned).collect();
            body.changes_mode = function.changes_mode;
            for call in function.calls {
                let at_its_line = |reason: Reason| reason.at(call.line);
                check_call_in_ir(&call.link_name, form.target.arch()).map_err(at_its_line)?;
                let report = reports
                    .entry(call.link_name.clone())
                    .or_insert_with(|| call.check(&checker, &form.target));
                check_immediates(&call, report).map_err(at_its_line)?;
            }
        }
        self.intrinsics = Vec::from_iter(BTreeSet::from_iter(reports.into_keys()));
        self.ir = Some(body);
        Ok(())
    }

    /// The calls that its code is made from. For a function of IR that has been optimised, they are
    /// those that the optimiser has left or brought in.
    pub(crate) fn calls(&self, choice: &[i64]) -> Vec<IrCall> {
        match &self.ir {
            Some(IrBody { optimised: Some(it), .. }) => IrCall::all_in(&it.definition),
            Some(body) => body.function(choice).map(|it| it.calls).unwrap_or_default(),
            None => {
                let mut constants = vec![None; self.params.len()];
                for (position, constant) in self.constant_arguments(choice) {
                    constants.insert(position, Some(constant));
                }
                let (link_name, signature) = (self.callee.clone(), Some(self.signature.clone()));
                vec![IrCall { link_name, signature, constants, line: 1 }]
            }
        }
    }

    /// The attributes of a function that calls it.
    pub(crate) fn wrapper_attributes(&self) -> String {
        let optimised = self.ir.as_ref().and_then(|body| body.optimised.as_ref());
        [optimised.map_or("", |optimised| &optimised.attributes), &self.tuning_attribute()]
            .join(" ")
    }

    fn tuning_attribute(&self) -> String {
        self.tuning.as_ref().map(|cpu| format!(r#""tune-cpu"={}"#, Quoted(cpu))).unwrap_or_default()
    }

    /// Whether it runs in a mode of SME or has a state of it.
    pub(crate) fn changes_mode(&self) -> bool {
        self.ir.as_ref().is_some_and(|body| body.changes_mode)
    }

    /// The line of the first call of an intrinsic, if the plan has a function of IR.
    pub(crate) fn line_of_call(&self, link_name: &str) -> Option<usize> {
        let function = self.ir.as_ref()?.function(self.choices().ok()?.first()?).ok()?;
        function.calls.into_iter().find(|it| it.link_name == link_name).map(|it| it.line)
    }

    /// Has `compile` make code of the plan for one choice, and gives the properties of that code.
    /// `seeks_line` spends further compilations on the line of IR that is to blame for a refusal.
    pub(crate) fn compile_with<T>(
        &self,
        choice: &[i64],
        live: &Live,
        (machine, target): (&Machine, &Target),
        seeks_line: bool,
        compile: impl Fn(&Self) -> Result<T, Reason>,
    ) -> Result<(T, Option<Properties>), Refusal> {
        let Some(body) = &self.ir else { return Ok((compile(self)?, self.properties.clone())) };
        let function = body.function(choice)?;
        let attempt = |skipped| -> Result<_, Refusal> {
            let (definition, properties) =
                optimise(&function, &self.tuning_attribute(), skipped, live, machine, target)?;
            let optimised =
                Optimised { definition, attributes: function.wrapper_attributes.clone() };
            let ir = Some(IrBody { optimised: Some(optimised), ..body.clone() });
            let plan = Self { ir, properties: Some(properties), ..self.clone() };
            Ok((compile(&plan)?, plan.properties))
        };
        attempt(0).map_err(|mut refusal| {
            // LLVM does not say where. The call at fault is the one without which the rest compiles.
            if seeks_line
                && matches!(
                    refusal.reason,
                    Reason::Llvm(_) | Reason::Lacks(_) | Reason::Unsupported(_)
                )
            {
                let mut calls = function.calls.iter().zip(1..);
                let culprit = calls.find(|(_, skipped)| attempt(*skipped).is_ok());
                let line = culprit.map(|(call, _)| call.line).or(function.scalable_line);
                refusal.line = Some(line.unwrap_or(function.line));
            }
            refusal
        })
    }

    /// Has LLVM parse and verify its function for every choice, as nothing else does on a GPU.
    pub(crate) fn verify(&self, live: &Live, target: &Target) -> Result<(), Refusal> {
        let Some(body) = &self.ir else { return Ok(()) };
        for choice in self.choices()? {
            verified(&body.function(&choice)?, "", 0, live, target.llvm_triple(), target)?;
        }
        Ok(())
    }
}

/// Refuses what the text says of itself, where that can't hold on a target.
fn check_for_target(function: &IrFunction, target: &Target) -> Result<(), Refusal> {
    if let Some(Stated { text, line }) = function.origin.other_than(target.arch()) {
        return Err(Reason::Unsupported(format!(
            "its `target triple` is for {text}, not for {target}"
        ))
        .at(*line));
    }
    for call in &function.library_calls {
        check_library_call(call, target).map_err(|reason| reason.at(call.line))?;
    }
    if let Some(Stated { text, line }) = &function.data_layout
        && let Some(difference) = function.layout_difference(text, target.data_layout())
    {
        let reason =
            format!("its `target datalayout` differs from that of {target} in {difference}");
        return Err(Reason::Unsupported(reason).at(*line));
    }
    if let Some(Stated { text, line }) =
        function.attributes.iter().find(|it| it.text.contains("aarch64_"))
        && target.arch() != "aarch64"
    {
        return Err(Reason::Unsupported(format!(
            "the attribute `{}` is for aarch64",
            text.trim_matches('"')
        ))
        .at(*line));
    }
    match function.attributes.first() {
        // The linker inlines the shim into a kernel, whose attributes then count.
        Some(Stated { text, line }) if Route::of(target) == Some(Route::Bitcode) => {
            let name = text.split([' ', '=']).next().unwrap_or_default().trim_matches('"');
            Err(Reason::Unsupported(format!("on a GPU it can't have the attribute `{name}`"))
                .at(*line))
        }
        _ => Ok(()),
    }
}

fn check_library_call(call: &LibraryCall, target: &Target) -> Result<(), Reason> {
    let has_library = Route::of(target) != Some(Route::Bitcode);
    let clause = match call.function.signature(target).filter(|_| has_library) {
        Some(signature) if signature == call.signature => return Ok(()),
        Some(signature) => format!("is `{signature}` on {target}"),
        None => format!("{target} lacks"),
    };
    Err(Reason::Unsupported(format!("it calls `{}`, which {clause}", call.function.name())))
}

/// Refuses an immediate that is no constant, or is out of range. `report` is about the call's intrinsic.
fn check_immediates(call: &IrCall, report: &Report) -> Result<(), Reason> {
    let immediates = report.immediates();
    if let Some(variable) = immediates.iter().find(|it| call.constants.get(it.param) == Some(&None))
    {
        return Err(Reason::Lint(report.immediate_at_run_time(variable.param).into()));
    }
    for position in 0..call.constants.len() {
        let Some(value) = call.integer(position) else { continue };
        // The report on a call with an outdated signature lists no immediates, but it may have some.
        let is_immediate = immediates.iter().any(|it| it.param == position)
            || immediate_values(&call.link_name, report.llvm, position).is_some();
        if is_immediate && let Some(finding) = report.check_immediate(position, value.into()) {
            return Err(Reason::Lint(finding.into()));
        }
    }
    Ok(())
}

/// Refuses an attribute that this LLVM would pass over in silence.
fn check_for_release(function: &IrFunction, llvm: u32) -> Result<(), Refusal> {
    const WITH_DENORMAL_FPENV: u32 = 23;
    let outdated = function.attributes.iter().find(|it| it.text.starts_with("\"denormal-fp-math"));
    match outdated {
        Some(attribute) if llvm >= WITH_DENORMAL_FPENV => {
            let reason = format!(
                "LLVM {llvm} ignores `denormal-fp-math`, and has `denormal_fpenv(..)` for it"
            );
            Err(Reason::Unsupported(reason).at(attribute.line))
        }
        _ => Ok(()),
    }
}
