//! Operands: the names of values, and constants.

use intrinsics_db::Scalar;

use crate::cursor::{Expected, IrCursor, Reading};
use crate::keywords::{ComparePredicate, Opcode, is_flag};
use crate::lexer::{IrToken, IrTokenKind};
use crate::node_ref::NodeRef;
use crate::types::IrType;

/// A value with its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedValue<'a> {
    /// The type.
    pub ty: IrType<'a>,
    /// The value.
    pub value: IrValue<'a>,
}

/// What an operand is. A name has no sigil and no quotes, and keeps its escapes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IrValue<'a> {
    /// `%name`: a parameter, the result of an instruction, or a block.
    Local(&'a str),
    /// `@name`: the address of a function, a variable or an alias.
    Global(&'a str),
    /// An integer, with the sign that it is written with.
    Integer(i128),
    /// `true` or `false`
    Bool(bool),
    /// A float, or an integer that is in hexadecimal or too wide for [`IrValue::Integer`].
    OtherNumber(&'a str),
    /// `null`
    Null,
    /// `none`, the empty token.
    NoToken,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// `zeroinitializer`
    Zero,
    /// What stands between the quotes of `c"text"`.
    Bytes(&'a str),
    /// The members of a struct, an array or a vector.
    Aggregate(Vec<TypedValue<'a>>),
    /// `splat (i32 1)`
    Splat(Box<TypedValue<'a>>),
    /// An instruction on constants.
    Expression(Box<ConstantExpression<'a>>),
    /// `ptrauth (ptr @f, i32 0)`: a signed pointer, its key and its discriminators.
    SignedPointer(Vec<TypedValue<'a>>),
    /// `blockaddress(@function, %block)`
    BlockAddress {
        /// The function that has the block.
        function: &'a str,
        /// The block's name.
        block: &'a str,
    },
    /// The callee of a call of inline assembly.
    Assembly(Box<InlineAssembly<'a>>),
    /// A metadata node.
    Node(NodeRef<'a>),
    /// What stands between the quotes of `!"text"`.
    MetadataString(&'a str),
    /// A value in the place of metadata, as in `metadata i32 %x`.
    AsMetadata(Box<TypedValue<'a>>),
}

/// An instruction on constants, such as `getelementptr (i8, ptr @table, i64 8)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantExpression<'a> {
    /// What it computes.
    pub opcode: Opcode,
    /// The opcode's place in the text.
    pub keyword: &'a str,
    /// What a comparison asks.
    pub predicate: Option<ComparePredicate>,
    /// The type that a cast gives, or that `getelementptr` indexes.
    pub ty: Option<IrType<'a>>,
    /// The operands. The indices of `extractvalue` and `insertvalue` are among them, as `i32`.
    pub operands: Vec<TypedValue<'a>>,
}

/// `asm sideeffect "cpuid", "={ax},{ax}"`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlineAssembly<'a> {
    /// The instructions, with their escapes.
    pub template: &'a str,
    /// The constraints on its operands, with their escapes.
    pub constraints: &'a str,
    /// Whether it is marked `sideeffect`.
    pub has_side_effects: bool,
}

impl<'a> TypedValue<'a> {
    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let ty = IrType::read(cursor)?;
        Self::read_of_type(cursor, ty)
    }

    /// Reads a value whose type has been read already, or is implied.
    pub(crate) fn read_of_type(cursor: &mut IrCursor<'a>, ty: IrType<'a>) -> Reading<Self> {
        let is_metadata = matches!(ty, IrType::Value(it) if it.element == Scalar::Metadata);
        let read = if is_metadata { IrValue::read_metadata } else { IrValue::read };
        Ok(Self { value: cursor.nested(read)?, ty })
    }
}

impl<'a> IrValue<'a> {
    /// The number that an integer or a Boolean stands for.
    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(*integer),
            Self::Bool(truth) => Some((*truth).into()),
            _ => None,
        }
    }

    /// The values that it is made of.
    pub fn parts(&self) -> &[TypedValue<'a>] {
        match self {
            Self::Aggregate(parts) | Self::SignedPointer(parts) => parts,
            Self::Expression(expression) => &expression.operands,
            Self::Splat(part) | Self::AsMetadata(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    /// Calls `visit` with this value, and then with each value inside it at any depth.
    pub fn walk<'v>(&'v self, visit: &mut dyn FnMut(&'v Self)) {
        visit(self);
        for part in self.parts() {
            part.value.walk(visit);
        }
    }

    pub(crate) fn read(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        let first = cursor.next;
        match first.kind {
            IrTokenKind::Local => Ok(Self::Local(cursor.advance().name())),
            IrTokenKind::Global => Ok(Self::Global(cursor.advance().name())),
            IrTokenKind::Number => read_number(cursor),
            IrTokenKind::Word => read_from_word(cursor),
            _ => read_aggregate(cursor).map(Self::Aggregate),
        }
    }

    /// Reads what may follow the type `metadata`, or stand in a tuple.
    pub(crate) fn read_metadata(cursor: &mut IrCursor<'a>) -> Reading<Self> {
        if cursor.next.text.starts_with("!\"") {
            cursor.name(IrTokenKind::Metadata, "a string").map(Self::MetadataString)
        } else if cursor.is_at(IrTokenKind::Metadata) {
            NodeRef::read(cursor).map(Self::Node)
        } else if cursor.eat("null") {
            Ok(Self::Null)
        } else {
            Ok(Self::AsMetadata(Box::new(TypedValue::read(cursor)?)))
        }
    }
}

/// Whether a word starts a value, and so ends the attributes of an argument.
pub(crate) fn starts_value(word: &IrToken<'_>) -> bool {
    let word = word.text;
    matches!(word, "c" | "splat" | "ptrauth" | "blockaddress" | "dso_local_equivalent" | "no_cfi")
        || constant_of_word(word).is_some()
        || is_number_word(word)
        || Opcode::from_keyword(word).is_some()
}

fn constant_of_word(word: &str) -> Option<IrValue<'static>> {
    Some(match word {
        "true" => IrValue::Bool(true),
        "false" => IrValue::Bool(false),
        "null" => IrValue::Null,
        "none" => IrValue::NoToken,
        "undef" => IrValue::Undef,
        "poison" => IrValue::Poison,
        "zeroinitializer" => IrValue::Zero,
        _ => return None,
    })
}

/// Whether a word is a number that starts with a letter, such as `u0xFF`.
fn is_number_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'u' | b's' | b'f', b'0', b'x', ..])
}

fn read_number<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrValue<'a>> {
    let number = cursor.advance();
    if let Ok(integer) = number.text.parse() {
        return Ok(IrValue::Integer(integer));
    }
    // From LLVM 23 on, a NaN may be written with its payload: `+nan(0x1)`.
    if number.text.ends_with("nan") && cursor.next.is("(") {
        cursor.skip_brackets()?;
    }
    Ok(IrValue::OtherNumber(cursor.since(number.start)))
}

fn read_from_word<'a>(cursor: &mut IrCursor<'a>) -> Reading<IrValue<'a>> {
    let word = cursor.next.text;
    if let Some(constant) = constant_of_word(word) {
        cursor.advance();
        Ok(constant)
    } else if is_number_word(word) {
        read_number(cursor)
    } else if cursor.eat("c") {
        cursor.string().map(IrValue::Bytes)
    } else if cursor.eat("dso_local_equivalent") || cursor.eat("no_cfi") {
        cursor.name(IrTokenKind::Global, "a function").map(IrValue::Global)
    } else if cursor.eat("ptrauth") {
        cursor.list(["(", ")"], TypedValue::read).map(IrValue::SignedPointer)
    } else if cursor.eat("splat") {
        cursor.expect("(")?;
        let lane = TypedValue::read(cursor)?;
        cursor.expect(")")?;
        Ok(IrValue::Splat(Box::new(lane)))
    } else if cursor.eat("blockaddress") {
        cursor.expect("(")?;
        let function = cursor.name(IrTokenKind::Global, "a function")?;
        cursor.expect(",")?;
        let block = cursor.name(IrTokenKind::Local, "a block")?;
        cursor.expect(")")?;
        Ok(IrValue::BlockAddress { function, block })
    } else if cursor.eat("asm") {
        Ok(IrValue::Assembly(Box::new(read_assembly(cursor)?)))
    } else {
        Ok(IrValue::Expression(Box::new(read_expression(cursor)?)))
    }
}

fn read_aggregate<'a>(cursor: &mut IrCursor<'a>) -> Reading<Vec<TypedValue<'a>>> {
    match cursor.next.text {
        "{" => cursor.list(["{", "}"], TypedValue::read),
        "[" => cursor.list(["[", "]"], TypedValue::read),
        "<" if cursor.second().is("{") => {
            cursor.advance();
            let fields = cursor.list(["{", "}"], TypedValue::read)?;
            cursor.expect(">")?;
            Ok(fields)
        }
        "<" => cursor.list(["<", ">"], TypedValue::read),
        _ => Err(Expected("a value")),
    }
}

/// Reads what follows `asm`.
fn read_assembly<'a>(cursor: &mut IrCursor<'a>) -> Reading<InlineAssembly<'a>> {
    let has_side_effects = cursor.eat("sideeffect");
    for option in ["alignstack", "inteldialect", "unwind"] {
        cursor.eat(option);
    }
    let template = cursor.string()?;
    cursor.expect(",")?;
    Ok(InlineAssembly { template, constraints: cursor.string()?, has_side_effects })
}

fn read_expression<'a>(cursor: &mut IrCursor<'a>) -> Reading<ConstantExpression<'a>> {
    let opcode = Opcode::from_keyword(cursor.next.text).ok_or(Expected("a value"))?;
    let keyword = cursor.advance().text;
    skip_flags(cursor);
    if cursor.eat("inrange") {
        cursor.skip_brackets()?;
    }
    let is_comparison = matches!(opcode, Opcode::ICmp | Opcode::FCmp);
    let predicate = if is_comparison { Some(read_predicate(cursor)?) } else { None };
    cursor.expect("(")?;
    let mut ty = None;
    if opcode == Opcode::GetElementPtr {
        ty = Some(IrType::read(cursor)?);
        cursor.expect(",")?;
    }
    let mut operands = vec![TypedValue::read(cursor)?];
    while cursor.eat(",") {
        cursor.eat("inrange");
        operands.push(if cursor.is_at(IrTokenKind::Number) {
            TypedValue::read_of_type(cursor, IrType::scalar(Scalar::Int(32)))?
        } else {
            TypedValue::read(cursor)?
        });
    }
    if cursor.eat("to") {
        ty = Some(IrType::read(cursor)?);
    }
    cursor.expect(")")?;
    Ok(ConstantExpression { opcode, keyword, predicate, ty, operands })
}

pub(crate) fn skip_flags(cursor: &mut IrCursor<'_>) {
    while is_flag(cursor.next.text) {
        cursor.advance();
    }
}

pub(crate) fn read_predicate(cursor: &mut IrCursor<'_>) -> Reading<ComparePredicate> {
    let known = ComparePredicate::from_keyword(cursor.next.text);
    let predicate = known.ok_or(Expected("a predicate"))?;
    cursor.advance();
    Ok(predicate)
}
