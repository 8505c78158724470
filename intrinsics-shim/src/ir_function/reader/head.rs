//! A `define` up to its body: its signature, its linkage and its attributes.

use intrinsics_db::Signature;
use intrinsics_ir::{IrAttribute, IrTokenKind, ModuleFunction, tokens};

use super::{ModuleReader, TYPE_NOT_UNDERSTOOD};
use crate::ir_function::attributes::{AttributeFate, CLAIMS, on_one_line, shares_za};
use crate::ir_function::call::literal_signature;
use crate::ir_function::error::IrError;
use crate::ir_function::function::IrEdit;
use crate::ir_function::origin::Origin;
use crate::ir_function::stated::Stated;

/// The metadata that a `define` may have. It is dropped.
const HARMLESS_ATTACHMENTS: [&str; 3] = ["dbg", "prof", "type"];

/// These make a parameter something else than the value that Rust passes.
const PASSING: [&str; 4] = ["byref", "byval", "inalloca", "preallocated"];

/// What the head of the entry says. The fields are those of an `IrFunction`.
pub(super) struct EntryHead {
    pub(super) signature: Signature,
    pub(super) wrapper_attributes: String,
    pub(super) changes_mode: bool,
}

impl<'a> ModuleReader<'_, 'a> {
    pub(super) fn read_entry(&mut self, entry: &ModuleFunction<'a>) -> Result<EntryHead, IrError> {
        let module = self.module;
        let mut of_params = entry.params.iter().flat_map(|param| &param.attributes);
        if let Some(passing) = of_params.find(|it| PASSING.contains(&it.name)) {
            let message =
                format!("a shim's parameters can't have `{}`; take a pointer", passing.name);
            return Err(self.error(passing.text, &message));
        }
        if entry.variadic {
            return Err(self.error(entry.params_text, "a shim's parameters can't have `...`"));
        }
        let Some(signature) = literal_signature(&entry.function_type()) else {
            return Err(self.error(entry.text, TYPE_NOT_UNDERSTOOD));
        };
        if let Some(shared) = module.expand(&entry.attributes).find(|it| shares_za(it)) {
            let message = format!(
                "a shim can't have the attribute `{}`, since Rust keeps nothing in ZA; give it its own with `__arm_new`",
                shared.name
            );
            return Err(self.error(shared.text, &message));
        }
        self.read_attributes(entry, 0)?;
        let start = module.range(entry.text).start;
        self.edits.push((start..module.range(entry.params_text).start, IrEdit::Head));

        let with_fate =
            |fate| module.expand(&entry.attributes).filter(move |it| AttributeFate::of(it) == fate);
        Ok(EntryHead {
            signature,
            wrapper_attributes: Vec::from_iter(with_fate(AttributeFate::Kept).map(on_one_line))
                .join(" "),
            changes_mode: with_fate(AttributeFate::Mode).next().is_some(),
        })
    }

    /// `index` is its place among the parts.
    pub(super) fn read_helper(
        &mut self,
        helper: &ModuleFunction<'a>,
        index: usize,
    ) -> Result<(), IrError> {
        // Its caller may test for the feature, while a shim has one set of features for all of its code.
        let own = Origin::of(self.module, helper);
        if let Some(feature) =
            own.enabled().find(|name| self.origin.enabled().all(|it| it != *name))
        {
            let message = format!(
                "`@{}` has the feature `{}`, which the entry lacks; make it a shim of its own, with `detect`",
                helper.name.escape_debug(),
                feature.escape_debug()
            );
            return Err(self.error(helper.text, &message));
        }
        self.read_attributes(helper, index)?;
        // Its calls lose their conventions and their results' attributes too.
        helper.leading.iter().for_each(|attribute| self.edit(attribute.text, IrEdit::Remove));
        let mut head =
            tokens(helper.text).filter(|it| it.is("define") || it.kind == IrTokenKind::Global);
        let edits = [IrEdit::Replace("define internal".to_owned()), IrEdit::Name(index)];
        for (edit, token) in edits.into_iter().zip(&mut head) {
            self.edit(token.text, edit);
        }
        Ok(())
    }

    /// Reads the attributes of a function and of its parameters.
    fn read_attributes(
        &mut self,
        define: &ModuleFunction<'a>,
        index: usize,
    ) -> Result<(), IrError> {
        let module = self.module;
        for attribute in define.params.iter().flat_map(|param| &param.attributes) {
            self.remove_if_claim(attribute);
        }
        let mut kept = Vec::new();
        for attribute in module.expand(&define.leading).chain(module.expand(&define.attributes)) {
            match AttributeFate::of(attribute) {
                AttributeFate::Dropped => {}
                AttributeFate::Kept | AttributeFate::Mode => {
                    let (text, line) = (on_one_line(attribute), module.line(attribute.text));
                    kept.push(text.clone());
                    self.attributes.push(Stated { text, line });
                }
                AttributeFate::Refused => {
                    let mut message = format!(
                        "a shim can't have the attribute `{}`",
                        attribute.name.escape_debug()
                    );
                    if attribute.name == "vscale_range" {
                        message += " with this value, since it would be wrong with other vectors; compile it for \
                                    any length, as without `-msve-vector-bits`";
                    }
                    return Err(self.error(attribute.text, &message));
                }
            }
        }
        let mut attachments = define.attachments.iter();
        if let Some(other) = attachments.find(|it| !HARMLESS_ATTACHMENTS.contains(&it.name)) {
            let message =
                format!("a shim can't have the attribute `!{}`", other.name.escape_debug());
            return Err(self.error(other.text, &message));
        }
        let opening_brace = module.range(define.body_text.expect("it is a definition")).start - 1;
        let edit = IrEdit::Attributes { own: kept.join(" "), is_entry: index == 0 };
        self.edits.push((module.range(define.params_text).end..opening_brace, edit));
        self.read_names(define.params_text)
    }

    pub(super) fn remove_if_claim(&mut self, attribute: &IrAttribute<'a>) {
        if CLAIMS.iter().any(|claim| attribute.is(claim)) {
            self.edit(attribute.text, IrEdit::Remove);
        }
    }
}
