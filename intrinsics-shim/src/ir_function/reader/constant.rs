//! A global that a shim refers to. Only a constant without addresses can come along.

use intrinsics_ir::{GlobalKind, GlobalValue, IrTokenKind, tokens};

use super::ModuleReader;
use crate::ir_function::error::IrError;
use crate::ir_function::function::IrEdit;
use crate::ir_function::parts::globals_in;

/// The rest of a constant's attributes describe its symbol or its section, and are dropped.
const KEPT: [&str; 4] = ["addrspace", "align", "local_unnamed_addr", "unnamed_addr"];

impl<'a> ModuleReader<'_, 'a> {
    /// `index` is its place among the parts.
    pub(super) fn read_constant(
        &mut self,
        global: &GlobalValue<'a>,
        index: usize,
    ) -> Result<(), IrError> {
        let is_set_outside = global.attributes.iter().any(|it| it.is("externally_initialized"));
        let fault = match global.kind {
            _ if global.value.is_none() || is_set_outside => {
                Some("is defined outside the module; define it there, or pass a pointer to it")
            }
            GlobalKind::Variable => {
                Some("is a mutable global; make it `const`, or pass a pointer to it")
            }
            GlobalKind::Alias | GlobalKind::IFunc => {
                Some("stands for something else; name that itself, as clang does once it optimises")
            }
            // The first name is its own. The loader would have to write to the constant.
            GlobalKind::Constant if globals_in(global.text).nth(1).is_some() => Some(
                "holds an address; store an index, or pass `-fno-jump-tables` if clang made it of a `switch`",
            ),
            GlobalKind::Constant => None,
        };
        if let Some(fault) = fault {
            let message =
                format!("a shim can't use `@{}`, which {fault}", global.name.escape_debug());
            return Err(self.error(global.text, &message));
        }

        let mut head =
            tokens(global.text).filter(|it| it.kind == IrTokenKind::Global || it.is("="));
        let edits = [IrEdit::Name(index), IrEdit::Replace("= internal".to_owned())];
        for (edit, token) in edits.into_iter().zip(&mut head) {
            self.edit(token.text, edit);
        }
        for attribute in global.attributes.iter().filter(|it| !KEPT.contains(&it.name)) {
            self.remove_listed(attribute.text);
        }
        for attachment in &global.attachments {
            self.remove_listed(attachment.text);
        }
        Ok(())
    }
}
