//! Global variables and aliases.

use crate::attribute::{IrAttribute, written_linkage};
use crate::cursor::{Expected, IrCursor, Reading};
use crate::keywords::{Linkage, Opcode};
use crate::lexer::{IrToken, IrTokenKind};
use crate::node_ref::Attachment;
use crate::types::IrType;
use crate::value::{IrValue, TypedValue};

/// A global that is not a function: `@name = ...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlobalValue<'a> {
    /// Its name, without `@` and quotes.
    pub name: &'a str,
    /// Whether it is a variable or another name for something.
    pub kind: GlobalKind,
    /// The type of what it holds or stands for.
    pub ty: IrType<'a>,
    /// A variable's first value, what an alias stands for, or the resolver of an `ifunc`. A variable
    /// that another module defines has none.
    pub value: Option<IrValue<'a>>,
    /// The linkage, the alignment and the other words before and after its value.
    pub attributes: Vec<IrAttribute<'a>>,
    /// Its metadata.
    pub attachments: Vec<Attachment<'a>>,
    /// The whole statement, as it is written.
    pub text: &'a str,
}

/// The keyword that says what a [`GlobalValue`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// `global`
    Variable,
    /// `constant`
    Constant,
    /// `alias`
    Alias,
    /// `ifunc`
    IFunc,
}

impl GlobalKind {
    fn of(word: &IrToken<'_>) -> Option<Self> {
        match word.text {
            "global" => Some(Self::Variable),
            "constant" => Some(Self::Constant),
            "alias" => Some(Self::Alias),
            "ifunc" => Some(Self::IFunc),
            _ => None,
        }
    }
}

impl<'a> GlobalValue<'a> {
    /// How the linker treats it.
    pub fn linkage(&self) -> Linkage {
        written_linkage(&self.attributes).unwrap_or(Linkage::External)
    }

    /// The global that an alias stands for, whatever casts and offsets are applied to it.
    pub fn aliasee(&self) -> Option<&'a str> {
        let mut value = self.value.as_ref().filter(|_| self.kind == GlobalKind::Alias)?;
        loop {
            match value {
                IrValue::Global(name) => return Some(name),
                _ => value = &value.parts().first()?.value,
            }
        }
    }

    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let name = cursor.advance();
        cursor.expect("=")?;
        let mut attributes = IrAttribute::read_until(cursor, |it| GlobalKind::of(it).is_some())?;
        let kind =
            GlobalKind::of(&cursor.next).ok_or(Expected("`global`, `constant` or `alias`"))?;
        cursor.advance();
        let ty = IrType::read(cursor)?;
        let is_declaration =
            matches!(written_linkage(&attributes), Some(Linkage::External | Linkage::ExternWeak));
        let value = match kind {
            GlobalKind::Alias | GlobalKind::IFunc => Some(read_target(cursor)?),
            _ if is_declaration => None,
            _ => Some(IrValue::read(cursor)?),
        };
        let mut attachments = Vec::new();
        while cursor.eat(",") {
            if cursor.is_at(IrTokenKind::Metadata) {
                attachments.push(Attachment::read(cursor)?);
            } else {
                attributes.push(IrAttribute::read(cursor)?);
            }
        }
        attributes.extend(IrAttribute::read_trailing(cursor)?);
        let text = cursor.since(name.start);
        Ok(Self { name: name.name(), kind, ty, value, attributes, attachments, text })
    }
}

/// Reads the comma and the value after the type of an alias. An expression has no type before it.
fn read_target<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrValue<'a>> {
    cursor.expect(",")?;
    if Opcode::from_keyword(cursor.next.text).is_some() {
        IrValue::read(cursor)
    } else {
        Ok(TypedValue::read(cursor)?.value)
    }
}
