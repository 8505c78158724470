//! Calls that the verifier accepts, but that a back end takes never to happen.
//!
//! A libLLVM without assertions may then crash, or go on and give wrong code.

use std::fmt::Write;

use intrinsics_core::{Scalar, architectures};
use intrinsics_db::{NEWEST, OLDEST, compiles_on};

use super::compiler::Compiler;
use crate::ir::Body;
use crate::{Error, Part};

pub(super) fn check(compiler: Compiler<'_>) -> Result<(), Error> {
    // Every back end legalises the generic ones, and some of those have no use for an argument.
    if architectures(&compiler.plan.callee).is_none() {
        return Ok(());
    }
    check_results(compiler)?;
    check_constants(compiler)
}

/// A back end has its own code for each intrinsic whose result fits no register. Without any, as for
/// `llvm.x86.rdrand.64` on 32 bits, it may run that of another.
fn check_results(Compiler { plan, processor, .. }: Compiler<'_>) -> Result<(), Error> {
    let isa = processor.isa;
    let is_illegal =
        |part: &&Part| integer_bits(part).is_some_and(|bits| !isa.is_legal_result(bits));
    let is_known =
        || (OLDEST..=NEWEST).any(|llvm| compiles_on(llvm, &plan.callee).any(|it| it == isa.arch()));
    match plan.results.iter().find(is_illegal) {
        Some(part) if !is_known() => Err(Error::Refused(format!(
            "LLVM is not known to compile it with a result of `{}` on {}",
            part.expected,
            isa.arch()
        ))),
        _ => Ok(()),
    }
}

/// Some parameters must be constants, though they are no immediates. So this loads each argument from
/// a global of its own, and fails if the code never mentions one that holds integers.
fn check_constants(compiler: Compiler<'_>) -> Result<(), Error> {
    let Compiler { plan, processor, immediates, .. } = compiler;
    let is_integer = |part: &Part| matches!(part.expected.element, Scalar::Int(_));
    if processor.isa.declares_all_immediates() || !plan.params.iter().any(is_integer) {
        return Ok(());
    }
    let (mut body, mut globals) = (Body::default(), String::new());
    let mut global = |name: String| {
        _ = writeln!(globals, "@{name} = external global i8");
        format!("ptr @{name}")
    };
    let load = |(index, part)| body.load(part, &global(argument(index)));
    let stand_ins: Vec<_> = plan.params.iter().enumerate().map(load).collect();
    let results = body.call(plan, &stand_ins, immediates);
    for (index, (part, value)) in plan.results.iter().zip(results).enumerate() {
        body.store(part, &value, &global(format!("result{index}")));
    }
    let declarations = Vec::from_iter(body.declarations).join("\n");
    let text = compiler.text(&format!(
        "{globals}define void @shim() nounwind {{\n{}  ret void\n}}\n{declarations}",
        body.text
    ))?;
    let is_ignored =
        |(index, part): &(usize, &Part)| is_integer(part) && !text.contains(&argument(*index));
    match plan.params.iter().enumerate().find(is_ignored) {
        Some((index, _)) => Err(Error::Refused(format!(
            "LLVM's code ignores its parameter {}, which may have to be a constant",
            index + 1
        ))),
        None => Ok(()),
    }
}

fn integer_bits(Part { expected, .. }: &Part) -> Option<u32> {
    match expected.element {
        Scalar::Int(bits) if !expected.is_vector() => Some(bits),
        _ => None,
    }
}

/// No such name is the start of another.
fn argument(index: usize) -> String {
    format!("argument{index}_")
}
