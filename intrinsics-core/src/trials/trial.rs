//! One call as a small function of IR.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use intrinsics_db::{Lanes, Scalar, Signature, Type, ValueType};

use super::subtarget::Subtarget;
use intrinsics_ir::{Global, Quoted};
use intrinsics_llvm::Pipeline;

/// BPF has five registers for arguments, of which the pointer to memory takes one.
const IN_REGISTERS: usize = 4;

/// What rustc casts an AMX tile from and to.
const TILE: ValueType = ValueType::vector(256, Scalar::Int(32));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TrialArgument {
    RunTime,
    /// In a vector, each lane has this value.
    Constant(i128),
}

/// What surrounds the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Surroundings {
    Plain,
    /// The code generator is that of a debug build.
    Debug,
    /// The optimiser runs first.
    Optimised,
    /// An AMD kernel, whose arguments are the same in all threads.
    Kernel,
    /// Each pointer is to a local variable.
    Locals,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trial {
    pub(super) link_name: String,
    pub(super) signature: Signature,
    pub(super) operands: Vec<TrialArgument>,
    pub(super) subtarget: Arc<Subtarget>,
    pub(super) setting: Surroundings,
}

impl Trial {
    /// A function that calls no intrinsic, to tell whether LLVM takes the subtarget at all.
    pub(super) fn empty(subtarget: Subtarget) -> Self {
        let signature = Signature::EMPTY;
        let (link_name, operands) = ("llvm.donothing".to_owned(), Vec::new());
        Self {
            link_name,
            signature,
            operands,
            subtarget: subtarget.into(),
            setting: Surroundings::Plain,
        }
    }

    pub(super) fn on(&self, subtarget: Subtarget) -> Self {
        Self { subtarget: subtarget.into(), ..self.clone() }
    }

    pub(super) fn with(&self, param: usize, operand: TrialArgument) -> Self {
        let mut trial = self.clone();
        trial.operands[param] = operand;
        trial
    }

    pub(super) fn pipeline(&self) -> Pipeline {
        match self.setting {
            Surroundings::Optimised => Pipeline::Optimised,
            Surroundings::Debug => Pipeline::Debug,
            _ => Pipeline::Verified,
        }
    }

    /// One module for trials that share a subtarget.
    pub(super) fn module(trials: &[&Self]) -> String {
        let subtarget = &trials[0].subtarget;
        let mut ir = format!(
            "target triple = {}\ntarget datalayout = {}\n\
             attributes #0 = {{ nounwind \"target-cpu\"={} \"target-features\"={} }}\n",
            Quoted(subtarget.target.llvm_triple()),
            Quoted(subtarget.target.data_layout()),
            Quoted(&subtarget.cpu),
            Quoted(&subtarget.function_features()),
        );
        ir.extend(BTreeSet::from_iter(trials.iter().map(|it| it.declaration())));
        ir.extend(trials.iter().enumerate().map(|(index, it)| it.function(index)));
        ir
    }

    fn declaration(&self) -> String {
        let params = Vec::from_iter(self.signature.params.iter().map(Type::to_string)).join(", ");
        format!("declare {} {}({params})\n", self.signature.result, Global(&self.link_name))
    }

    /// As between Rust functions, scalars arrive in registers and vectors in memory. So no calling
    /// convention adds needs of its own.
    fn function(&self, number: usize) -> String {
        let Signature { result, params, .. } = &self.signature;
        // AMD's first GPUs can't load through a plain pointer.
        let memory =
            if self.subtarget.target.arch() == "amdgpu" { "ptr addrspace(1) %p" } else { "ptr %p" };
        let (mut inputs, mut body, mut arguments) = (memory.to_owned(), String::new(), Vec::new());
        for (index, (ty, operand)) in params.iter().zip(&self.operands).enumerate() {
            if let TrialArgument::Constant(value) = operand {
                arguments.push(format!("{ty} {}", constant(ty, *value)));
                continue;
            }
            arguments.push(format!("{ty} %a{index}"));
            _ = match self.setting {
                Surroundings::Locals if *ty == Scalar::Ptr(0).into() => {
                    writeln!(body, "%a{index} = alloca ptr")
                }
                _ if *ty == Scalar::X86Amx.into() => writeln!(
                    body,
                    "%t{index} = load volatile {TILE}, {memory}\n%a{index} = bitcast {TILE} %t{index} to {ty}"
                ),
                setting
                    if setting == Surroundings::Kernel
                        || !fits_memory(ty)
                        || index < IN_REGISTERS && is_plain_scalar(ty) =>
                {
                    write!(inputs, ", {ty} %a{index}")
                }
                _ => writeln!(body, "%a{index} = load volatile {ty}, {memory}"),
            };
        }
        let call = format!("call {result} {}({})", Global(&self.link_name), arguments.join(", "));
        let (returned, end) = match result {
            Type::Void => (result, format!("{call}\nret void")),
            _ if *result == Scalar::X86Amx.into() => (
                &Type::Void,
                format!(
                    "%r = {call}\n%t = bitcast {result} %r to {TILE}\nstore volatile {TILE} %t, {memory}\nret void"
                ),
            ),
            _ if fits_memory(result) || self.setting == Surroundings::Kernel => (
                &Type::Void,
                format!("%r = {call}\nstore volatile {result} %r, {memory}\nret void"),
            ),
            _ => (result, format!("%r = {call}\nret {result} %r")),
        };
        let convention = if self.setting == Surroundings::Kernel { "amdgpu_kernel " } else { "" };
        format!("define {convention}{returned} @f{number}({inputs}) #0 {{\n{body}{end}\n}}\n")
    }
}

fn is_plain_scalar(ty: &Type) -> bool {
    let scalar = ty.value().filter(|it| !it.is_vector()).map(|it| it.element);
    matches!(scalar, Some(Scalar::Int(..=64) | Scalar::Float | Scalar::Double | Scalar::Ptr(0)))
}

/// Whether every back end can load and store it.
fn fits_memory(ty: &Type) -> bool {
    match ty {
        Type::Value(ValueType { lanes: Lanes::Scalable(_), .. }) => false,
        Type::Value(value) => value.element.bits().is_some() || value.element == Scalar::Ptr(0),
        Type::Struct { fields, .. } => fields.iter().all(fits_memory),
        _ => true,
    }
}

fn constant(ty: &Type, value: i128) -> String {
    let Some(ty) = ty.value().filter(|it| it.element.bits().is_some() && value != 0) else {
        return "zeroinitializer".to_owned();
    };
    let lane = match ty.element {
        // LLVM's integers have no sign, and its parser wants the value to fit.
        Scalar::Int(bits @ ..128) => (value as u128 & ((1 << bits) - 1)).to_string(),
        Scalar::Int(_) => value.to_string(),
        _ => format!("{value}.0"),
    };
    if ty.is_vector() { format!("splat ({} {lane})", ty.element) } else { lane }
}
