//! The one-call module through which LLVM is asked about a declaration.
//!
//! The verifier ignores a declaration that nothing calls.

use std::collections::BTreeSet;

use intrinsics_db::{Rewrite, Scalar, Signature, Type};

use intrinsics_ir::Global;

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

/// The caller's instructions in a printed probe, without their results' names.
pub(super) struct Body<'a>(Vec<&'a str>);

impl<'a> Body<'a> {
    pub(super) fn of(module: &'a str) -> Self {
        let lines = module.lines().filter_map(|line| line.strip_prefix("  "));
        let operation = |line: &'a str| match line.split_once(" = ") {
            Some((_, operation)) if line.starts_with('%') => operation,
            _ => line,
        };
        Self(lines.map(operation).filter(|operation| !operation.starts_with("ret ")).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The result type, the callee and the arguments, if the body is a single call.
    pub(super) fn sole_call(&self) -> Option<(&'a str, &'a str, &'a str)> {
        match self.0[..] {
            [only] => call(only),
            _ => None,
        }
    }

    pub(super) fn replacement(&self) -> Rewrite {
        let name = |operation: &&'a str| match call(operation) {
            Some((_, callee, _)) => callee,
            None => operation.split(' ').next().unwrap_or_default(),
        };
        let names: BTreeSet<_> = self.0.iter().map(name).collect();
        Rewrite::Replaced(names.into_iter().map(str::to_owned).collect())
    }
}

fn call(operation: &str) -> Option<(&str, &str, &str)> {
    let (result, rest) = operation.strip_prefix("call ")?.split_once(" @")?;
    let (callee, arguments) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\"(")?,
        None => rest.split_once('(')?,
    };
    Some((result, callee, arguments))
}
