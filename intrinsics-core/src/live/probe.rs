//! The one-call module through which LLVM is asked about a declaration.
//!
//! The verifier ignores a declaration that nothing calls.

use std::collections::BTreeSet;

use intrinsics_db::{Rewrite, Scalar, Signature, Type};
use intrinsics_ir::{CallBase, Global, IrInstruction, IrModule, Opcode};

use crate::oracle::{Answer, OracleError};

/// The name of a callee that the worker renames after parsing, to keep AutoUpgrade away from it.
pub(super) const CALLEE: &str = "callee";

/// Values for the integer arguments of a probe. One of them suits nearly every immediate.
pub(super) const CONSTANTS: [u32; 3] = [1, 0, 4];

/// A module that declares `name` and calls it. With `constant`, every integer argument is that
/// number, because there is no telling which of them an old intrinsic needed to be immediates.
pub(super) fn module(name: &str, signature: &Signature, constant: Option<u32>) -> String {
    let Signature { result, params, variadic } = signature;
    let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
    for (index, ty) in params.iter().enumerate() {
        arguments.push(match (scalar(ty), constant) {
            (Some(Scalar::Int(1)), Some(constant)) => format!("i1 {}", constant & 1),
            (Some(Scalar::Int(_)), Some(constant)) => format!("{ty} {constant}"),
            (Some(Scalar::Metadata), _) => "metadata !\"\"".to_owned(),
            (Some(Scalar::Token), _) => "token none".to_owned(),
            _ => {
                inputs.push(format!("{ty} %p{index}"));
                format!("{ty} %p{index}")
            }
        });
    }
    let types = params.iter().map(Type::to_string).chain(variadic.then(|| "...".to_owned()));
    let (types, name) = (types.collect::<Vec<_>>().join(", "), Global(name));
    let call = format!("call {signature} {name}({})", arguments.join(", "));
    let body = match result {
        Type::Void => format!("{call}\n  ret void"),
        _ => format!("%result = {call}\n  ret {result} %result"),
    };
    let inputs = inputs.join(", ");
    format!(
        "declare {result} {name}({types})\ndefine {result} @caller({inputs}) {{\n  {body}\n}}\n"
    )
}

fn scalar(ty: &Type) -> Option<Scalar> {
    ty.value().filter(|value| !value.is_vector()).map(|value| value.element)
}

/// The instructions of a probe that LLVM has parsed and printed, without the `ret`.
pub(super) struct ProbeBody<'a>(Vec<IrInstruction<'a>>);

impl<'a> ProbeBody<'a> {
    pub(super) fn of(text: &'a str) -> Answer<Self> {
        let module = IrModule::read(text);
        let (mut instructions, mut unknown) = (Vec::new(), module.unknown.clone());
        for function in &module.functions {
            let body = function.body();
            instructions.extend(body.instructions().filter(|it| it.opcode != Opcode::Ret).cloned());
            unknown.extend(body.unknown);
        }
        match unknown.first() {
            Some(first) => {
                Err(OracleError(format!("its IR is not understood: {first}, in `{}`", first.text)))
            }
            None => Ok(Self(instructions)),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The callee, if both bodies are single calls that differ in nothing else.
    pub(super) fn callee_in_place_of(&self, original: &Self) -> Option<&'a str> {
        let (new, old) = (self.sole_call()?, original.sole_call()?);
        let is_unchanged = new.leading == old.leading
            && new.written_type == old.written_type
            && new.arguments == old.arguments
            && new.attributes == old.attributes;
        if is_unchanged { new.callee_name() } else { None }
    }

    fn sole_call(&self) -> Option<&CallBase<'a>> {
        match &self.0[..] {
            [only] => only.call(),
            _ => None,
        }
    }

    /// Names each call by its callee, and each other instruction by its opcode.
    pub(super) fn replacement(&self) -> Rewrite {
        let mut names = BTreeSet::new();
        for instruction in &self.0 {
            let callee = instruction.call().and_then(CallBase::callee_name);
            names.insert(callee.unwrap_or(instruction.keyword));
        }
        Rewrite::Replaced(names.into_iter().map(str::to_owned).collect())
    }
}
