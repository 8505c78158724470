//! The calls of intrinsics in a function of IR.

use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_db::{Lanes, Signature};
use intrinsics_ir::{
    CallArgument, CallBase, FunctionType, IrInstruction, IrModule, IrTokenKind, tokens,
};

/// A call of an intrinsic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrCall {
    /// The intrinsic.
    pub link_name: String,
    /// `None` if a type is not understood.
    pub signature: Option<Signature>,
    /// Each argument that is a constant, with its type.
    pub constants: Vec<Option<String>>,
    /// The line of the intrinsic's name, from 1.
    pub line: usize,
}

impl IrCall {
    /// The calls of intrinsics in a module that LLVM has printed. Their lines are not the user's.
    /// Any other call is judged by the code that it becomes.
    pub fn all_in(text: &str) -> Vec<Self> {
        let module = IrModule::read(text);
        let mut calls = Vec::new();
        for function in &module.functions {
            let body = function.body();
            let written = body.instructions().filter_map(IrInstruction::call);
            calls.extend(written.filter_map(|call| Self::of(call, &module)));
        }
        calls
    }

    /// `None` unless the callee is an intrinsic.
    pub(super) fn of<'a>(call: &CallBase<'a>, module: &IrModule<'a>) -> Option<Self> {
        let name = call.callee_name().filter(|name| is_intrinsic(name))?;
        Some(Self {
            link_name: name.to_owned(),
            signature: literal_signature(&call.function_type()),
            constants: call.arguments.iter().map(constant).collect(),
            line: module.line(name),
        })
    }

    /// Judges its name and its types.
    pub fn check(&self, checker: &Checker, target: &Target) -> Report {
        match &self.signature {
            Some(signature) => checker.check_ir_call(&self.link_name, signature, target),
            None => checker.check_name(&self.link_name, "a type is not understood", target),
        }
    }

    /// Whether it takes or gives a scalable vector, or a type that is not understood.
    pub fn has_scalable_vectors(&self) -> bool {
        let Some(signature) = &self.signature else { return true };
        let mut types = signature.params.iter().chain(signature.result.parts());
        types.any(|ty| ty.value().is_none_or(|ty| matches!(ty.lanes, Lanes::Scalable(_))))
    }

    /// The argument at a position, if it is an integer literal.
    pub fn integer(&self, position: usize) -> Option<i64> {
        let constant = self.constants.get(position)?.as_ref()?;
        tokens(constant).last()?.text.parse().ok()
    }
}

/// A name with an escape could stand for any other, so it doesn't count.
fn is_intrinsic(name: &str) -> bool {
    name.starts_with(LINK_PREFIX) && !name.contains('\\')
}

/// The signature, unless it has a named type. To LLVM a named struct differs from one that is spelt
/// out, which is how a shim's wrapper writes its types.
pub(super) fn literal_signature(ty: &FunctionType<'_>) -> Option<Signature> {
    let without_named_types = IrModule::default();
    without_named_types.signature(ty).ok()
}

/// The text of an argument that means the same in any module, since it has no names in it.
fn constant(argument: &CallArgument<'_>) -> Option<String> {
    let mut kinds = tokens(argument.text).map(|token| token.kind);
    let has_name = kinds.any(|kind| matches!(kind, IrTokenKind::Local | IrTokenKind::Global));
    (!has_name).then(|| argument.text.to_owned())
}
