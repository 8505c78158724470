//! The instructions of a `define`: what they call, and what they claim.

use intrinsics_ir::{
    CallBase, IrAttribute, IrAttributeKind, IrInstruction, IrToken, IrValue, ModuleFunction,
    Opcode, tokens,
};

use super::{ModuleReader, not_understood};
use crate::ir_function::attributes::{AttributeFate, CLAIMS, on_one_line};
use crate::ir_function::call::{IrCall, literal_signature};
use crate::ir_function::error::IrError;
use crate::ir_function::function::IrEdit;
use crate::ir_function::library::{LibraryCall, LibraryFunction};

/// An instruction's metadata that claims something about memory, or refers to debug information.
const DROPPED_ATTACHMENTS: [&str; 5] =
    ["dbg", "invariant.group", "invariant.load", "tbaa", "tbaa.struct"];

impl<'a> ModuleReader<'_, 'a> {
    pub(super) fn read_body(&mut self, define: &ModuleFunction<'a>) -> Result<(), IrError> {
        let (module, body) = (self.module, define.body());
        for instruction in body.instructions() {
            if let Some(call) = instruction.call() {
                self.read_call(instruction, call)?;
            }
            for attachment in &instruction.attachments {
                if DROPPED_ATTACHMENTS.contains(&attachment.name) {
                    self.remove_listed(attachment.text);
                }
            }
            if instruction.text.contains("<vscale") {
                self.scalable_line.get_or_insert(module.line(instruction.text));
            }
        }
        for record in &body.debug_records {
            self.edit(record, IrEdit::Remove);
        }
        // LLVM must never get a call or a claim that was not seen here.
        let is_vital = |token: IrToken<'_>| token.is("call") || CLAIMS.contains(&token.text);
        if let Some(vital) = body.unknown.iter().find(|it| tokens(it.text).any(is_vital)) {
            return Err(not_understood(module, vital));
        }
        if let Some(unknown) = body.unknown.first() {
            self.unknown_syntax.get_or_insert(not_understood(module, unknown));
        }
        self.read_names(define.body_text.unwrap_or_default())
    }

    fn read_call(
        &mut self,
        instruction: &IrInstruction<'a>,
        call: &CallBase<'a>,
    ) -> Result<(), IrError> {
        let keyword = instruction.keyword;
        if instruction.opcode != Opcode::Call {
            return Err(self.error(keyword, &format!("a shim can't have `{keyword}`")));
        }
        let name = match call.callee {
            IrValue::Global(name) => name,
            IrValue::Assembly(_) => {
                return Err(self.error(keyword, "a shim can't have inline assembly"));
            }
            _ => return Err(self.error(keyword, "a shim can call functions only by their names")),
        };
        self.callees.insert(self.module.range(name).start);
        if self.parts.is_function(name) {
            call.leading.iter().for_each(|attribute| self.edit(attribute.text, IrEdit::Remove));
        } else if let Some(read) = IrCall::of(call, self.module) {
            self.edit(call.text, IrEdit::Call(self.calls.len()));
            self.calls.push(read);
        } else {
            self.read_library_call(call, name)?;
        }

        let of_arguments = call.arguments.iter().flat_map(|argument| &argument.attributes);
        for attribute in call.leading.iter().chain(of_arguments).chain(&call.attributes) {
            if attribute.kind == IrAttributeKind::Group {
                self.spell_out(attribute);
            } else {
                self.remove_if_claim(attribute);
            }
        }
        Ok(())
    }

    fn read_library_call(&mut self, call: &CallBase<'a>, name: &'a str) -> Result<(), IrError> {
        let (Some(function), Some(signature)) =
            (LibraryFunction::named(name), literal_signature(&call.function_type()))
        else {
            let message = format!(
                "a shim can't call `@{}`, which is no intrinsic, no mathematics of C and no kin of `memcpy`; \
                 define it in the module, or call it from Rust",
                name.escape_debug()
            );
            return Err(self.error(name, &message));
        };
        if function.name() != name {
            self.edit(name, IrEdit::Respell(function.name()));
        }
        self.library_calls.push(LibraryCall { function, signature, line: self.module.line(name) });
        Ok(())
    }

    /// Writes out a call's group of attributes, without the harmless ones. Groups are numbered, so
    /// they would clash with those of the module that the function joins.
    fn spell_out(&mut self, group: &IrAttribute<'a>) {
        let all = self.module.expand(std::slice::from_ref(group));
        let needed = all.filter(|it| AttributeFate::of(it) != AttributeFate::Dropped);
        let text = Vec::from_iter(needed.map(on_one_line)).join(" ");
        self.edit(group.text, IrEdit::Replace(text));
    }
}
