//! Mentions of metadata nodes.

use crate::cursor::{Expected, IrCursor, Reading};
use crate::lexer::IrTokenKind;

/// A mention of a metadata node, which [`IrModule::node`](crate::IrModule::node) reads on demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeRef<'a> {
    /// `!7`
    Numbered(u32),
    /// The node itself, such as `!{i32 1}` or `!DIExpression()`.
    Inline(&'a str),
}

/// Metadata on an instruction or a global, such as `!dbg !7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment<'a> {
    /// Its name, without the `!`.
    pub name: &'a str,
    /// The node that is attached.
    pub node: NodeRef<'a>,
    /// The name and the node, as they are written.
    pub text: &'a str,
}

impl<'a> NodeRef<'a> {
    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let start = cursor.next.start;
        cursor.eat("distinct");
        if !cursor.is_at(IrTokenKind::Metadata) {
            return Err(Expected("a metadata node"));
        }
        if let Ok(number) = cursor.advance().text[1..].parse() {
            return Ok(Self::Numbered(number));
        }
        cursor.skip_brackets()?;
        Ok(Self::Inline(cursor.since(start)))
    }
}

impl<'a> Attachment<'a> {
    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let start = cursor.next.start;
        let name = cursor.name(IrTokenKind::Metadata, "a name of metadata")?;
        let node = NodeRef::read(cursor)?;
        Ok(Self { name, node, text: cursor.since(start) })
    }

    /// The node of the `!dbg` among some attachments.
    pub(crate) fn debug_node(attachments: &[Self]) -> Option<NodeRef<'a>> {
        attachments.iter().find(|it| it.name == "dbg").map(|it| it.node)
    }
}
