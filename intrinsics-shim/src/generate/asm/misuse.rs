//! Calls that the verifier accepts, but that a back end takes never to happen.
//!
//! A libLLVM without assertions may then crash, or go on and give wrong code. The rules hold for a
//! lone intrinsic, and for each call that a function of IR has once it is optimised.

use std::fmt::Write;

use crate::ir_function::IrCall;
use crate::rules::{check_call_in_ir, illegal_result};
use intrinsics_core::{Scalar, Type, architectures};
use intrinsics_ir::Global;

use super::compiler::PlanCompiler;
use crate::generate::immediates::{SSE_PREDICATES, is_sse_comparison};
use crate::refusal::Reason;

pub(super) fn check(compiler: PlanCompiler<'_>) -> Result<(), Reason> {
    let PlanCompiler { plan, processor, immediates, .. } = compiler;
    for call in plan.calls(immediates) {
        let (name, arch) = (&call.link_name, processor.isa.arch());
        let subject = if plan.ir.is_some() { format!("`{name}`") } else { "it".to_owned() };
        check_call_in_ir(name, arch)?;
        let refusal = if let Some(ty) = illegal_result(&call, arch) {
            format!("LLVM is not known to compile {subject} with a result of `{ty}` on {arch}")
        } else if let Some(predicate) =
            predicate_that_needs_avx(&call).filter(|_| !processor.has_avx)
        {
            format!("{subject} needs the target feature `avx` for the predicate {predicate}")
        } else if let Some(position) = ignored_argument(compiler, &call)? {
            format!(
                "LLVM's code for {subject} ignores its parameter {}, which may have to be a constant",
                position + 1
            )
        } else {
            continue;
        };
        return Err(Reason::Unsupported(refusal));
    }
    Ok(())
}

/// The third argument of a comparison, if only AVX can encode it. SSE would make another comparison.
fn predicate_that_needs_avx(call: &IrCall) -> Option<i64> {
    let predicate = call.integer(2).filter(|_| is_sse_comparison(&call.link_name))?;
    (!SSE_PREDICATES.contains(&predicate)).then_some(predicate)
}

/// Finds an integer argument that LLVM's code for the call never reads, and gives its position.
///
/// Some parameters must be constants, though LLVM doesn't mark them as immediates. This compiles the call
/// with each run-time argument loaded from a global of its own, and looks for the globals in the assembly.
fn ignored_argument(compiler: PlanCompiler<'_>, call: &IrCall) -> Result<Option<usize>, Reason> {
    let PlanCompiler { processor, .. } = compiler;
    let Some(signature) = &call.signature else { return Ok(None) };
    // Right code may ignore an argument of a generic intrinsic, or of one on scalable vectors.
    let is_generic = architectures(&call.link_name).is_none();
    let is_exempt = is_generic || call.has_scalable_vectors();
    if is_exempt || !processor.isa.may_assume_constants(signature) {
        return Ok(None);
    }
    let (mut globals, mut loads) = (String::new(), String::new());
    let (mut arguments, mut integers) = (Vec::new(), Vec::new());
    for (position, (ty, constant)) in signature.params.iter().zip(&call.constants).enumerate() {
        if let Some(constant) = constant {
            arguments.push(constant.clone());
            continue;
        }
        let name = global_name(position);
        _ = writeln!(globals, "@{name} = external global i8");
        _ = writeln!(loads, "  %a{position} = load {ty}, ptr @{name}");
        arguments.push(format!("{ty} %a{position}"));
        if ty.value().is_some_and(|ty| matches!(ty.element, Scalar::Int(_))) {
            integers.push(position);
        }
    }
    if integers.is_empty() {
        return Ok(None);
    }
    let (result, callee) = (&signature.result, Global(&call.link_name));
    let called = format!("call {result} {callee}({})", arguments.join(", "));
    let statements = match result {
        Type::Void => called,
        _ => format!("%result = {called}\n  store {result} %result, ptr @result"),
    };
    let probe = format!(
        "{globals}@result = external global i8\n\
         define void @shim() nounwind {{\n{loads}  {statements}\n  ret void\n}}\n"
    );
    match compiler.text(&probe, &processor.machine) {
        Ok(text) => Ok(integers.into_iter().find(|it| !text.contains(&global_name(*it)))),
        // The probe may lack what the call itself has, such as an `elementtype`.
        Err(Reason::Llvm(cause)) if !cause.is_wordless_crash() => Ok(None),
        // A back end that crashes with no message has read a constant that is not there.
        Err(error) => Err(error),
    }
}

/// No such name is the start of another.
fn global_name(position: usize) -> String {
    format!("argument{position}_")
}
