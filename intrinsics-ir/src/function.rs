//! Declarations and definitions of functions.

use std::borrow::Cow;

use crate::attribute::{IrAttribute, written_linkage};
use crate::body::{FunctionBody, Numbering};
use crate::cursor::{IrCursor, Reading};
use crate::keywords::Linkage;
use crate::lexer::{IrToken, IrTokenKind};
use crate::node_ref::{Attachment, NodeRef};
use crate::types::{FunctionType, IrType, starts_type};

/// A `declare` or a `define`. Its body is read only when [`ModuleFunction::body`] is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleFunction<'a> {
    /// Its name, without `@` and quotes.
    pub name: &'a str,
    /// The linkage, the calling convention, the result's attributes, and whatever else stands
    /// before the result's type.
    pub leading: Vec<IrAttribute<'a>>,
    /// The type of the result.
    pub result: IrType<'a>,
    /// The fixed parameters.
    pub params: Vec<IrParameter<'a>>,
    /// Whether more arguments may follow them.
    pub variadic: bool,
    /// The attributes after the parameters, and the section, the personality and the like.
    pub attributes: Vec<IrAttribute<'a>>,
    /// Its metadata.
    pub attachments: Vec<Attachment<'a>>,
    /// The list of parameters as it is written, with its parentheses.
    pub params_text: &'a str,
    /// What stands between the braces. A declaration has none.
    pub body_text: Option<&'a str>,
    /// The whole function, as it is written.
    pub text: &'a str,
    numbering: Numbering,
}

/// One parameter of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrParameter<'a> {
    /// Its name. One that the text doesn't name has the number that LLVM gives it.
    pub name: Cow<'a, str>,
    /// Its type.
    pub ty: IrType<'a>,
    /// The attributes between its type and its name.
    pub attributes: Vec<IrAttribute<'a>>,
    /// The whole parameter, as it is written.
    pub text: &'a str,
}

impl<'a> ModuleFunction<'a> {
    /// Whether it is a `define`.
    pub fn is_definition(&self) -> bool {
        self.body_text.is_some()
    }

    /// Reads its blocks, anew at each call. A declaration has none.
    pub fn body(&self) -> FunctionBody<'a> {
        FunctionBody::read(self.body_text.unwrap_or_default(), self.numbering)
    }

    /// How the linker treats it.
    pub fn linkage(&self) -> Linkage {
        written_linkage(&self.leading).unwrap_or(Linkage::External)
    }

    /// Its type.
    pub fn function_type(&self) -> FunctionType<'a> {
        let params = self.params.iter().map(|param| param.ty.clone()).collect();
        FunctionType { result: self.result.clone(), params, variadic: self.variadic }
    }

    /// Its `!dbg`, for [`IrModule::scope`](crate::IrModule::scope).
    pub fn debug_node(&self) -> Option<NodeRef<'a>> {
        Attachment::debug_node(&self.attachments)
    }

    /// Reads from `declare` or `define` on.
    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let keyword = cursor.advance();
        let mut attachments = read_attachments(cursor)?;
        let leading = IrAttribute::read_until(cursor, starts_type)?;
        let result = IrType::read(cursor)?;
        let name = cursor.name(IrTokenKind::Global, "the name of a function")?;

        let (params_start, mut numbering) = (cursor.next.start, Numbering::default());
        let (params, variadic) = cursor.variadic_list(|it| read_parameter(it, &mut numbering))?;
        let params_text = cursor.since(params_start);

        let (attributes, body_text) = if keyword.is("define") {
            let attributes = IrAttribute::read_until(cursor, starts_function)?;
            attachments.extend(read_attachments(cursor)?);
            (attributes, Some(cursor.skip_body()?))
        } else {
            (IrAttribute::read_trailing(cursor)?, None)
        };
        Ok(Self {
            name,
            leading,
            result,
            params,
            variadic,
            attributes,
            attachments,
            params_text,
            body_text,
            text: cursor.since(keyword.start),
            numbering,
        })
    }
}

pub(crate) fn starts_function(word: &IrToken<'_>) -> bool {
    word.is("declare") || word.is("define")
}

fn read_attachments<'a>(cursor: &mut IrCursor<'a>) -> Reading<Vec<Attachment<'a>>> {
    let mut attachments = Vec::new();
    while cursor.is_at(IrTokenKind::Metadata) {
        attachments.push(Attachment::read(cursor)?);
    }
    Ok(attachments)
}

fn read_parameter<'a>(
    cursor: &mut IrCursor<'a>,
    numbering: &mut Numbering,
) -> Reading<IrParameter<'a>> {
    let start = cursor.next.start;
    let ty = IrType::read(cursor)?;
    // A second type is a parameter whose comma is missing, and no attribute.
    let attributes = IrAttribute::read_until(cursor, starts_type)?;
    let written = cursor.is_at(IrTokenKind::Local).then(|| cursor.advance().name().into());
    Ok(IrParameter { name: numbering.name(written), ty, attributes, text: cursor.since(start) })
}
