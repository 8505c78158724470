//! A whole module: its statements at the top level.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::attribute::{IrAttribute, IrAttributeKind};
use crate::body::skip_use_list_order;
use crate::cursor::{Expected, IrCursor, Reading};
use crate::function::{ModuleFunction, starts_function};
use crate::global::GlobalValue;
use crate::lexer::{IrTokenKind, tokens};
use crate::metadata::MetadataNode;
use crate::node_ref::NodeRef;
use crate::types::IrType;
use crate::unknown::UnknownSyntax;

/// The model has room for one definition of each name, and must not drop a second in silence.
const REPEATED: Expected = Expected("something that is not defined yet");

/// What a text of IR says. Every `&str` in it, at any depth, is a slice of that text.
///
/// Comdats, orders of use lists and ThinLTO's summaries are read and left out.
#[derive(Clone, Debug, Default)]
pub struct IrModule<'a> {
    /// The text that was read.
    pub text: &'a str,
    /// `source_filename = ".."`
    pub source_filename: Option<Statement<'a, &'a str>>,
    /// `target triple = ".."`
    pub triple: Option<Statement<'a, &'a str>>,
    /// `target datalayout = ".."`
    pub data_layout: Option<Statement<'a, &'a str>>,
    /// Each `module asm`, with its lines.
    pub assembly: Vec<Statement<'a, Vec<&'a str>>>,
    /// The declarations and definitions, in the order of the text.
    pub functions: Vec<ModuleFunction<'a>>,
    /// The variables and aliases, in the order of the text.
    pub globals: Vec<GlobalValue<'a>>,
    /// Each `%name = type ..`, by its name.
    pub types: BTreeMap<&'a str, Statement<'a, IrType<'a>>>,
    /// Each `attributes #0 = { .. }`, by its number.
    pub attribute_groups: BTreeMap<&'a str, Statement<'a, Vec<IrAttribute<'a>>>>,
    /// Each `!name = !{ .. }`, in the order of the text.
    pub named_metadata: Vec<NamedMetadata<'a>>,
    /// Each `!0 = ..`, in the order of their numbers.
    pub numbered_metadata: Vec<NumberedMetadata<'a>>,
    /// What could not be read at the top level. A body has [its own](crate::FunctionBody::unknown).
    pub unknown: Vec<UnknownSyntax<'a>>,
    /// The offset of each `\n`, once a line has been asked for.
    line_ends: OnceLock<Vec<usize>>,
}

/// What a statement at the top level says, and its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement<'a, T> {
    /// What it says.
    pub value: T,
    /// The whole statement, as it is written.
    pub text: &'a str,
}

/// `!llvm.dbg.cu = !{!0}`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMetadata<'a> {
    /// Its name, without the `!`.
    pub name: &'a str,
    /// The nodes that it lists.
    pub nodes: Vec<NodeRef<'a>>,
    /// The whole statement, as it is written.
    pub text: &'a str,
}

/// `!0 = !{i32 1}`, with the node not yet read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberedMetadata<'a> {
    /// Its number.
    pub number: u32,
    /// The whole statement, as it is written.
    pub text: &'a str,
    node: &'a str,
}

impl<'a> IrModule<'a> {
    /// Reads any text. What is not IR that this reader knows goes to [`IrModule::unknown`].
    pub fn read(text: &'a str) -> Self {
        let mut module = Self { text, ..Self::default() };
        let mut cursor = IrCursor::new(text);
        while !cursor.is_at(IrTokenKind::End) {
            let (start, is_function) = (cursor.next.start, starts_function(&cursor.next));
            if let Err(expected) = module.read_statement(&mut cursor) {
                module.unknown.push(cursor.give_up(start, expected));
            } else if !is_function {
                module.unknown.extend(swallowed_definition(cursor.since(start)));
            }
        }
        if !module.numbered_metadata.is_sorted_by_key(|it| it.number) {
            module.numbered_metadata.sort_by_key(|it| it.number);
        }
        module
    }

    /// The bytes that a slice of the module's text takes in it.
    ///
    /// # Panics
    ///
    /// If `part` is a slice of another text.
    pub fn range(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        assert!(start <= self.text.len(), "the part is not of this module");
        start..start + part.len()
    }

    /// The line, from 1, on which a slice of the module's text starts.
    pub fn line(&self, part: &str) -> usize {
        let find_ends = || self.text.match_indices('\n').map(|(offset, _)| offset).collect();
        let start = self.range(part).start;
        self.line_ends.get_or_init(find_ends).partition_point(|end| *end < start) + 1
    }

    /// The attributes of a list, with each `#0` replaced by those of its group. To LLVM, a group
    /// that is not defined is empty.
    pub fn expand<'m>(
        &'m self,
        attributes: &'m [IrAttribute<'a>],
    ) -> impl Iterator<Item = &'m IrAttribute<'a>> {
        attributes.iter().flat_map(|attribute| match attribute.kind {
            IrAttributeKind::Group => {
                self.attribute_groups.get(attribute.name).map_or(&[][..], |group| &group.value)
            }
            _ => std::slice::from_ref(attribute),
        })
    }

    /// A function's attribute of this name, whether it stands on the function or in a group.
    pub fn attribute(&self, function: &ModuleFunction<'a>, name: &str) -> Option<IrAttribute<'a>> {
        self.expand(&function.attributes).find(|it| it.name == name).copied()
    }

    /// The nodes that the metadata of this name lists.
    pub fn nodes_named(&self, name: &str) -> impl Iterator<Item = NodeRef<'a>> {
        let lists = self.named_metadata.iter().filter(move |it| it.name == name);
        lists.flat_map(|list| list.nodes.iter().copied())
    }

    /// The statement that defines the node with this number.
    pub fn numbered(&self, number: u32) -> Option<&NumberedMetadata<'a>> {
        let index = self.numbered_metadata.binary_search_by_key(&number, |it| it.number).ok()?;
        Some(&self.numbered_metadata[index])
    }

    /// Reads a node, anew at each call. It is `None` if the module doesn't define the node.
    pub fn node(&self, node: NodeRef<'a>) -> Option<Result<MetadataNode<'a>, UnknownSyntax<'a>>> {
        let text = match node {
            NodeRef::Numbered(number) => self.numbered(number)?.node,
            NodeRef::Inline(text) => text,
        };
        Some(MetadataNode::parse(text))
    }

    fn read_statement(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        let first = cursor.next;
        match first.kind {
            IrTokenKind::Metadata => self.read_metadata(cursor)?,
            IrTokenKind::Global => self.globals.push(GlobalValue::read(cursor)?),
            IrTokenKind::Local => self.read_type(cursor)?,
            _ if starts_function(&first) => self.functions.push(ModuleFunction::read(cursor)?),
            _ if first.is("attributes") => self.read_attribute_group(cursor)?,
            _ if first.is("module") => self.read_assembly(cursor)?,
            _ if first.is("source_filename") || first.is("target") => self.read_header(cursor)?,
            _ if first.text.starts_with("uselistorder") => skip_use_list_order(cursor)?,
            _ if first.text.starts_with('$') => skip_comdat(cursor)?,
            _ if first.is("^") => skip_summary(cursor)?,
            _ => return Err(Expected("a declaration or a definition")),
        }
        Ok(())
    }

    fn read_header(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        let start = cursor.next.start;
        let field = match (cursor.eat("target"), cursor.next.text) {
            (false, _) => &mut self.source_filename,
            (true, "triple") => &mut self.triple,
            (true, "datalayout") => &mut self.data_layout,
            (true, _) => return Err(Expected("`triple` or `datalayout`")),
        };
        if field.is_some() {
            return Err(REPEATED);
        }
        cursor.advance();
        cursor.expect("=")?;
        *field = Some(Statement { value: cursor.string()?, text: cursor.since(start) });
        Ok(())
    }

    fn read_assembly(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        let start = cursor.advance().start;
        cursor.expect("asm")?;
        // From LLVM 23 on, it may name its target features, and have several lines.
        if cursor.next.is("(") {
            cursor.skip_brackets()?;
        }
        let mut lines = vec![cursor.string()?];
        while cursor.is_at(IrTokenKind::String) {
            lines.push(cursor.string()?);
        }
        self.assembly.push(Statement { value: lines, text: cursor.since(start) });
        Ok(())
    }

    fn read_type(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        if self.types.contains_key(cursor.next.name()) {
            return Err(REPEATED);
        }
        let name = cursor.advance();
        cursor.expect("=")?;
        cursor.expect("type")?;
        let value = IrType::read(cursor)?;
        self.types.insert(name.name(), Statement { value, text: cursor.since(name.start) });
        Ok(())
    }

    fn read_attribute_group(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        let start = cursor.advance().start;
        if self.attribute_groups.contains_key(cursor.next.name()) {
            return Err(REPEATED);
        }
        let number = cursor.name(IrTokenKind::Group, "the number of a group")?;
        cursor.expect("=")?;
        cursor.expect("{")?;
        let value = IrAttribute::read_until(cursor, starts_function)?;
        cursor.expect("}")?;
        self.attribute_groups.insert(number, Statement { value, text: cursor.since(start) });
        Ok(())
    }

    fn read_metadata(&mut self, cursor: &mut IrCursor<'a>) -> Reading<()> {
        let first = cursor.advance();
        cursor.expect("=")?;
        if let Ok(number) = first.text[1..].parse() {
            let NodeRef::Inline(node) = NodeRef::read(cursor)? else {
                return Err(Expected("a metadata node"));
            };
            let text = cursor.since(first.start);
            self.numbered_metadata.push(NumberedMetadata { number, text, node });
        } else {
            cursor.expect("!")?;
            let nodes = cursor.list(["{", "}"], NodeRef::read)?;
            let text = cursor.since(first.start);
            self.named_metadata.push(NamedMetadata { name: first.name(), nodes, text });
        }
        Ok(())
    }
}

/// Reports a statement that lacks its end, and so has run into a `define`.
fn swallowed_definition(statement: &str) -> Option<UnknownSyntax<'_>> {
    // Most statements are on one line, and need no second reading.
    if !statement.contains("\ndefine") {
        return None;
    }
    let found = tokens(statement).find(|token| token.is("define"))?.text;
    Some(UnknownSyntax { text: statement, expected: "the end of the statement", found })
}

/// Passes over `$name = comdat any`.
fn skip_comdat(cursor: &mut IrCursor<'_>) -> Reading<()> {
    if cursor.advance().is("$") {
        cursor.string()?;
    }
    cursor.expect("=")?;
    cursor.expect("comdat")?;
    cursor.name(IrTokenKind::Word, "a kind of comdat").map(drop)
}

/// Passes over `^0 = module: (..)` or `^1 = flags: 8`.
fn skip_summary(cursor: &mut IrCursor<'_>) -> Reading<()> {
    cursor.expect("^")?;
    cursor.number::<u32>()?;
    cursor.expect("=")?;
    cursor.name(IrTokenKind::Label, "a kind of summary")?;
    if cursor.next.is("(") {
        cursor.skip_brackets().map(drop)
    } else {
        cursor.number::<u64>().map(drop)
    }
}
