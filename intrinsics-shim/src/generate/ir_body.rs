//! A function of IR in the place of an intrinsic: its calls, and the line that is at fault.

use std::collections::BTreeSet;

use crate::ir_function::{IrCall, IrFunction, Stated};
use crate::lock::ShimRequest;
use crate::rules::{Route, reason_in_ir};
use intrinsics_core::immediates::immediate_values;
use intrinsics_core::live::{Live, Machine};
use intrinsics_core::{Properties, Report, Target};
use intrinsics_rules::StableHash;

use crate::generate::optimiser::{NAME, optimise, verified};
use crate::generate::{Error, Immediate, Plan};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IrBody {
    text: String,
    constants: Vec<String>,
    /// The target features by which it forbids something.
    pub(crate) restrictions: Vec<String>,
    optimised: Option<Optimised>,
}

/// The function for one choice of the constants, once LLVM has optimised it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Optimised {
    definition: String,
    /// What a function that it is inlined into must have.
    attributes: String,
}

impl IrBody {
    fn function(&self, choice: &[i64]) -> Result<IrFunction, Error> {
        let constants = self.constants.iter().map(String::as_str).zip(choice.iter().copied());
        Ok(IrFunction::parse(&self.text, &Vec::from_iter(constants))?)
    }

    /// A name, and an internal function of that name. Unless it is optimised, that is left to a GPU's linker.
    pub(crate) fn definition(&self, plan: &Plan, choice: &[i64]) -> (String, String) {
        if let Some(optimised) = &self.optimised {
            return (NAME.to_owned(), optimised.definition.clone());
        }
        let name = format!("{NAME}.{}", plan.symbol(choice));
        let function = self.function(choice).expect("the plan has read it for every choice");
        let definition = function.definition("internal", &name, "alwaysinline convergent", 0);
        (name, definition)
    }

    /// Tells it from another function of the same name. `Intrinsics.lock` holds it.
    pub(crate) fn digest(&self) -> String {
        let mut hash = StableHash::EMPTY;
        for part in self.constants.iter().chain([&self.text]) {
            hash = hash.followed_by(part.as_bytes()).followed_by(&[0]);
        }
        format!(".{:016x}", hash.value())
    }
}

impl Plan {
    /// Makes the request's function the callee. Its const parameters are no arguments of the call.
    pub(crate) fn set_ir(
        &mut self,
        request: &ShimRequest,
        text: &str,
        form: &Report,
    ) -> Result<(), Error> {
        let immediate = |(_, values): &(_, Option<_>)| Immediate {
            position: usize::MAX,
            bits: 64,
            values: values.clone(),
            splat: None,
        };
        self.immediates = request.constants.iter().map(immediate).collect();
        let mut body = IrBody {
            text: text.to_owned(),
            constants: request.constants.iter().map(|it| it.0.clone()).collect(),
            restrictions: Vec::new(),
            optimised: None,
        };
        let mut intrinsics = BTreeSet::new();
        for choice in self.choices()? {
            let function = body.function(&choice)?;
            if function.signature != self.signature {
                let reason = "the types of a `define` can't depend on a const parameter";
                return Err(Error::refused(reason).at(function.line));
            }
            check_for_target(&function, &form.target)?;
            body.restrictions = function.restrictions;
            for call in function.calls {
                if let Some(reason) = reason_in_ir(&call.link_name, form.target.arch()) {
                    let reason = format!("it can't call `{}`, since {reason}", call.link_name);
                    return Err(Error::Refused(reason).at(call.line));
                }
                check_immediates(&call, form.llvm)?;
                intrinsics.insert(call.link_name);
            }
        }
        (self.intrinsics, self.ir) = (intrinsics.into_iter().collect(), Some(body));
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
    pub(crate) fn wrapper_attributes(&self) -> &str {
        let optimised = self.ir.as_ref().and_then(|body| body.optimised.as_ref());
        optimised.map_or("", |optimised| &optimised.attributes)
    }

    /// The error with the line of the first call of an intrinsic, if the plan has lines.
    pub(crate) fn at_call(&self, link_name: &str, error: Error) -> Error {
        let line = || {
            let function = self.ir.as_ref()?.function(self.choices().ok()?.first()?).ok()?;
            function.calls.into_iter().find(|it| it.link_name == link_name).map(|it| it.line)
        };
        line().into_iter().fold(error, Error::at)
    }

    /// Has `compile` make code of the plan for one choice, and gives the properties of that code.
    pub(crate) fn compile_with<T>(
        &self,
        choice: &[i64],
        live: &Live,
        (machine, target): (&Machine, &Target),
        compile: impl Fn(&Self) -> Result<T, Error>,
    ) -> Result<(T, Option<Properties>), Error> {
        let Some(body) = &self.ir else { return Ok((compile(self)?, self.properties.clone())) };
        let function = body.function(choice)?;
        let attempt = |skipped| {
            let (definition, properties) = optimise(&function, skipped, live, machine, target)?;
            let optimised = Optimised { definition, attributes: function.attribute_list() };
            let ir = Some(IrBody { optimised: Some(optimised), ..body.clone() });
            let plan = Self { ir, properties: Some(properties), ..self.clone() };
            Ok((compile(&plan)?, plan.properties))
        };
        attempt(0).map_err(|error| match error {
            // LLVM does not say where. The call at fault is the one without which the rest compiles.
            Error::Llvm(_) | Error::Refused(_) => {
                let mut calls = function.calls.iter().zip(1..);
                let culprit = calls.find(|(_, skipped)| attempt(*skipped).is_ok());
                error.at(culprit.map_or(function.line, |(call, _)| call.line))
            }
            error => error,
        })
    }

    /// Has LLVM parse and verify its function for every choice, as nothing else does on a GPU.
    #[doc(hidden)]
    pub fn verify(&self, live: &Live, target: &Target) -> Result<(), Error> {
        let Some(body) = &self.ir else { return Ok(()) };
        let verify = |choice: &Vec<i64>| {
            verified(&body.function(choice)?, 0, live, target.llvm_triple(), target).map(drop)
        };
        self.choices()?.iter().try_for_each(verify)
    }
}

/// Refuses what the text says of itself, where that can't hold on a target.
fn check_for_target(function: &IrFunction, target: &Target) -> Result<(), Error> {
    if let Some(Stated { text, line }) = &function.data_layout
        && let Some(difference) = function.layout_difference(text, target.data_layout())
    {
        let reason =
            format!("its `target datalayout` differs from that of {target} in {difference}");
        return Err(Error::Refused(reason).at(*line));
    }
    match function.attributes.first() {
        // The linker inlines the shim into a kernel, whose attributes then count.
        Some(Stated { text, line }) if Route::of(target) == Some(Route::Bitcode) => {
            let name = text.split([' ', '=']).next().unwrap_or_default().trim_matches('"');
            Err(Error::Refused(format!("on a GPU it can't have the attribute `{name}`")).at(*line))
        }
        _ => Ok(()),
    }
}

/// A back end may take a value that is out of range, and give other code than was meant.
fn check_immediates(call: &IrCall, llvm: u32) -> Result<(), Error> {
    for position in 0..call.constants.len() {
        let known = call.integer(position).zip(immediate_values(&call.link_name, llvm, position));
        let Some((value, known)) = known else { continue };
        let is_signed_byte = known.count() == 256 && (-128..0).contains(&value);
        if !known.contains(value.into()) && !is_signed_byte {
            let (number, name) = (position + 1, &call.link_name);
            let reason = format!("argument {number} of `{name}` is {value}, but must be {known}");
            return Err(Error::Invalid(reason).at(call.line));
        }
    }
    Ok(())
}
