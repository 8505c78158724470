//! What `call`, `invoke` and `callbr` have in common.

use crate::attribute::IrAttribute;
use crate::cursor::{IrCursor, Reading};
use crate::types::{FunctionType, IrType, starts_type};
use crate::value::{IrValue, TypedValue, starts_value};

/// A `call`, an `invoke` or a `callbr`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallBase<'a> {
    /// The calling convention, the result's attributes, and whatever else stands before the type.
    pub leading: Vec<IrAttribute<'a>>,
    /// The type before the callee: the result's, or the whole function's.
    pub written_type: IrType<'a>,
    /// What is called.
    pub callee: IrValue<'a>,
    /// The arguments.
    pub arguments: Vec<CallArgument<'a>>,
    /// The attributes after the arguments.
    pub attributes: Vec<IrAttribute<'a>>,
    /// The operand bundles.
    pub bundles: Vec<OperandBundle<'a>>,
    /// The text from `call`, or the `tail` before it, to the end of the arguments.
    pub text: &'a str,
}

/// One argument of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallArgument<'a> {
    /// What is passed.
    pub operand: TypedValue<'a>,
    /// The attributes between its type and its value.
    pub attributes: Vec<IrAttribute<'a>>,
    /// The whole argument, as it is written.
    pub text: &'a str,
}

/// `"funclet"(token %pad)`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OperandBundle<'a> {
    /// Its name.
    pub tag: &'a str,
    /// The values in it.
    pub operands: Vec<TypedValue<'a>>,
}

impl<'a> CallBase<'a> {
    /// The name of the callee, if the call names it directly.
    pub fn callee_name(&self) -> Option<&'a str> {
        match self.callee {
            IrValue::Global(name) => Some(name),
            _ => None,
        }
    }

    /// The type of the result.
    pub fn result_type(&self) -> &IrType<'a> {
        match &self.written_type {
            IrType::Function(function) => &function.result,
            result => result,
        }
    }

    /// The type that the call takes its callee to have.
    pub fn function_type(&self) -> FunctionType<'a> {
        if let IrType::Function(function) = &self.written_type {
            return (**function).clone();
        }
        let params = self.arguments.iter().map(|it| it.operand.ty.clone()).collect();
        FunctionType { result: self.written_type.clone(), params, variadic: false }
    }

    /// Reads what follows the opcode and its flags. The call's text begins at `start`.
    pub(crate) fn read(cursor: &mut IrCursor<'a>, start: usize) -> Reading<Self> {
        let leading = IrAttribute::read_until(cursor, starts_type)?;
        let written_type = IrType::read(cursor)?;
        let callee = IrValue::read(cursor)?;
        // A `musttail` call passes on its caller's variable arguments as `...`.
        let (arguments, _) = cursor.variadic_list(read_argument)?;
        let text = cursor.since(start);
        let attributes = IrAttribute::read_trailing(cursor)?;
        let has_bundles = cursor.next.is("[");
        let bundles = if has_bundles { cursor.list(["[", "]"], read_bundle)? } else { Vec::new() };
        Ok(Self { leading, written_type, callee, arguments, attributes, bundles, text })
    }
}

fn read_argument<'a>(cursor: &mut IrCursor<'a>) -> Reading<CallArgument<'a>> {
    let start = cursor.next.start;
    let ty = IrType::read(cursor)?;
    // A second type follows `metadata`, as in `metadata i32 %x`.
    let attributes = IrAttribute::read_until(cursor, |it| starts_value(it) || starts_type(it))?;
    let operand = TypedValue::read_of_type(cursor, ty)?;
    Ok(CallArgument { operand, attributes, text: cursor.since(start) })
}

fn read_bundle<'a>(cursor: &mut IrCursor<'a>) -> Reading<OperandBundle<'a>> {
    let tag = cursor.string()?;
    Ok(OperandBundle { tag, operands: cursor.list(["(", ")"], TypedValue::read)? })
}
