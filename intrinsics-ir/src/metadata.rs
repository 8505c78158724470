//! What a metadata node holds.

use crate::cursor::{Expected, IrCursor, Reading};
use crate::lexer::IrTokenKind;
use crate::node_ref::NodeRef;
use crate::types::starts_type;
use crate::unknown::UnknownSyntax;
use crate::value::IrValue;

/// A metadata node. The nodes that it mentions are not read with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataNode<'a> {
    /// `!{ptr @f, !"kernel", i32 1}`
    Tuple(Vec<IrValue<'a>>),
    /// `!DILocation(line: 3, scope: !7)`
    Specialised {
        /// Its name, such as `DILocation`.
        kind: &'a str,
        /// Its fields, in the order of the text.
        fields: Vec<MetadataField<'a>>,
    },
}

/// One field of a specialised node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetadataField<'a> {
    /// The fields of a `DIExpression` or a `DIArgList` have no names.
    pub name: Option<&'a str>,
    /// What it holds.
    pub value: MetadataFieldValue<'a>,
}

/// What a field of a specialised node holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataFieldValue<'a> {
    /// A number, a Boolean, `null`, a string as [`IrValue::MetadataString`], a node, or a value.
    Value(IrValue<'a>),
    /// Constants of DWARF or LLVM as they are written, such as `DIFlagPrototyped | DIFlagNoReturn`.
    Keywords(&'a str),
    /// The `operands: {!1, !2}` of a `GenericDINode`.
    List(Vec<IrValue<'a>>),
}

impl<'a> MetadataNode<'a> {
    /// The elements of a tuple. A specialised node has none.
    pub fn elements(&self) -> &[IrValue<'a>] {
        match self {
            Self::Tuple(elements) => elements,
            Self::Specialised { .. } => &[],
        }
    }

    /// Whether it is a specialised node of this kind, such as `DIFile`.
    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Self::Specialised { kind, .. } if *kind == wanted)
    }

    /// The value of the field with this name, unless it has keywords or a list.
    pub fn field(&self, name: &str) -> Option<&IrValue<'a>> {
        let Self::Specialised { fields, .. } = self else { return None };
        match &fields.iter().find(|field| field.name == Some(name))?.value {
            MetadataFieldValue::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Reads the text of a [`NodeRef::Inline`].
    pub(crate) fn parse(text: &'a str) -> Result<Self, UnknownSyntax<'a>> {
        let mut cursor = IrCursor::new(text);
        read_node(&mut cursor).map_err(|Expected(expected)| UnknownSyntax {
            text,
            expected,
            found: cursor.next.text,
        })
    }
}

fn read_node<'a>(cursor: &mut IrCursor<'a>) -> Reading<MetadataNode<'a>> {
    cursor.eat("distinct");
    if cursor.eat("!") {
        return cursor.list(["{", "}"], IrValue::read_metadata).map(MetadataNode::Tuple);
    }
    let kind = cursor.name(IrTokenKind::Metadata, "a metadata node")?;
    Ok(MetadataNode::Specialised { kind, fields: cursor.list(["(", ")"], read_field)? })
}

fn read_field<'a>(cursor: &mut IrCursor<'a>) -> Reading<MetadataField<'a>> {
    let name = cursor.is_at(IrTokenKind::Label).then(|| cursor.advance().name());
    let first = cursor.next;
    let value = match first.kind {
        IrTokenKind::String => IrValue::MetadataString(cursor.string()?),
        IrTokenKind::Number => IrValue::read(cursor)?,
        IrTokenKind::Word if first.is("true") || first.is("false") => IrValue::read(cursor)?,
        IrTokenKind::Word if first.is("distinct") => IrValue::Node(NodeRef::read(cursor)?),
        IrTokenKind::Word if !first.is("null") && !starts_type(&first) => {
            cursor.advance();
            while cursor.eat("|") {
                cursor.advance();
            }
            let value = MetadataFieldValue::Keywords(cursor.since(first.start));
            return Ok(MetadataField { name, value });
        }
        _ if name == Some("operands") => {
            let elements = cursor.list(["{", "}"], IrValue::read_metadata)?;
            return Ok(MetadataField { name, value: MetadataFieldValue::List(elements) });
        }
        _ => IrValue::read_metadata(cursor)?,
    };
    Ok(MetadataField { name, value: MetadataFieldValue::Value(value) })
}
