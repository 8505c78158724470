//! From a layout to the LLVM type that rustc gives it in a call to an intrinsic.
//!
//! `intrinsics-core` has to work out layouts too. Here the compiler has done that.

use core::marker::PhantomData;

use intrinsics_rules::case::{MAX_OPERANDS, scrambled};
use intrinsics_rules::{Lanes, Operand, Scalar, VOID, ValueType};

use crate::LlvmType;
use crate::layout::{Field, Layout, LayoutKind, Order};
use crate::text::ConstText;

/// Gives a type's lowering, which rustc then evaluates only once.
pub struct Of<T: ?Sized>(PhantomData<T>);

impl<T: LlvmType + ?Sized> Of<T> {
    /// Its lowering.
    pub const LOWERED: &'static Lowered = &Lowered::new(&T::LAYOUT, false);
    /// What it stands for in a function without a body.
    pub const PORTABLE: &'static Lowered = &Lowered::new(&T::LAYOUT, true);
}

/// What [`Of`] falls back on for a type without `LlvmType`, so that the message can be ours.
pub trait OrUnknown {
    /// A lowering that fits nothing.
    const LOWERED: &'static Lowered = &Lowered::new(&Layout::UNKNOWN, false);
    /// A lowering that fits nothing in a function without a body either.
    const PORTABLE: &'static Lowered = Self::LOWERED;
}

impl<T: ?Sized> OrUnknown for Of<T> {}

/// The type of a parameter or a result.
pub struct Lowered {
    pub(crate) code: u64,
    pub(crate) scrambled: u64,
    pub(crate) member: Member,
    pub(crate) is_portable: bool,
}

/// A type, or a part of one.
#[derive(Clone, Copy)]
pub(crate) enum Member {
    Void,
    Value(ValueType),
    /// A vector that stands for any of its width, with integer, `half` or `bfloat` lanes.
    Untyped(ValueType),
    /// Two scalars, and the offset of the second.
    Pair(ValueType, ValueType, usize),
    /// A struct of exactly these fields, in their order.
    Tuple(&'static [Field]),
    /// Padding of this many bytes, which is aligned to that many.
    Filler(usize, usize),
    InMemory(Layout),
}

/// The members of a struct. More than any intrinsic has are cut off.
pub(crate) struct Members {
    items: [Member; MAX_OPERANDS],
    offsets: [usize; MAX_OPERANDS],
    count: usize,
}

impl Lowered {
    const fn new(layout: &Layout, is_portable: bool) -> Self {
        let member = match layout.kind {
            _ if layout.size == 0 => Member::Void,
            LayoutKind::Fields(fields @ [_, _, ..], Order::Tuple) if is_portable => {
                Member::Tuple(fields)
            }
            _ if is_portable => portable(layout),
            _ => passed(layout),
        };
        let code = member.code();
        Self { code, scrambled: scrambled(code), member, is_portable }
    }

    /// Where a member of a struct starts.
    pub const fn offset(&self, index: usize) -> usize {
        match self.member.members() {
            Some(members) if index < members.count => members.offsets[index],
            _ => 0,
        }
    }

    /// The width of a vector, or of one that is this member of a struct. It is 0 for anything else.
    pub const fn vector_bits(&self, index: usize) -> u64 {
        let member = match self.member.members() {
            Some(members) if index < members.count => members.items[index],
            _ => self.member,
        };
        match member {
            Member::Value(value) | Member::Untyped(value) if value.is_vector() => {
                match value.bits() {
                    Some(bits) => bits,
                    None => 0,
                }
            }
            _ => 0,
        }
    }

    pub(crate) const fn is_unknown(&self) -> bool {
        matches!(self.member, Member::InMemory(Layout { kind: LayoutKind::Unknown, .. }))
    }
}

impl Member {
    pub(crate) const fn code(&self) -> u64 {
        match self {
            Self::Void => VOID,
            Self::Value(value) | Self::Untyped(value) => value.code(),
            _ => {
                let mut text = ConstText::new();
                self.write(&mut text);
                Operand::aggregate_code(text.as_str().as_bytes())
            }
        }
    }

    /// Its members, if it is a struct.
    pub(crate) const fn members(&self) -> Option<Members> {
        let mut members =
            Members { items: [Self::Void; MAX_OPERANDS], offsets: [0; MAX_OPERANDS], count: 0 };
        match self {
            Self::Pair(first, second, offset) => {
                members.push(Self::Value(*first), 0);
                members.push(Self::Value(*second), *offset);
            }
            Self::Tuple(fields) => {
                let mut rest = *fields;
                while let [field, later @ ..] = rest {
                    members.push(portable(&field.layout), field.offset);
                    rest = later;
                }
            }
            Self::InMemory(layout) => match layout.kind {
                LayoutKind::Fields(fields, _) => members.place(fields, layout),
                LayoutKind::Uninit(_) => members.push(Self::Filler(layout.size, layout.align), 0),
                _ => return None,
            },
            _ => return None,
        }
        Some(members)
    }

    /// Writes it as LLVM does.
    pub(crate) const fn write(&self, text: &mut ConstText) {
        match (self, self.members()) {
            (_, Some(members)) => {
                let (mut rest, mut separator) = (members.as_slice(), " ");
                text.push("{");
                while let [member, later @ ..] = rest {
                    member.write(text.push(separator));
                    (rest, separator) = (later, ", ");
                }
                text.push(if members.count == 0 { "}" } else { " }" });
            }
            (Self::Value(value) | Self::Untyped(value), _) => _ = text.value(*value),
            (Self::Filler(size, align), _) => {
                let unit = if *align < 8 { *align } else { 8 };
                text.push("[").number(*size / unit).push(" x i").number(unit * 8).push("]");
            }
            (Self::InMemory(Layout { kind: LayoutKind::Array(element, length), .. }), _) => {
                stored(element).write(text.push("[").number(*length).push(" x "));
                text.push("]");
            }
            (Self::Void, _) => _ = text.push("void"),
            _ => _ = text.push("?"),
        }
    }
}

impl Members {
    pub(crate) const fn as_slice(&self) -> &[Member] {
        self.items.split_at(self.count).0
    }

    const fn push(&mut self, member: Member, offset: usize) {
        if self.count < MAX_OPERANDS {
            (self.items[self.count], self.offsets[self.count]) = (member, offset);
            self.count += 1;
        }
    }

    /// rustc writes out the fields by offset, and all padding between and after them.
    const fn place(&mut self, fields: &[Field], whole: &Layout) {
        let (mut placed, mut end, mut previous_align) = (0_u128, 0, whole.align);
        while let Some(index) = earliest(fields, placed) {
            let Field { offset, layout } = &fields[index];
            let align = 1 << (whole.align | layout.align | *offset).trailing_zeros();
            if *offset > end {
                let common = if align < previous_align { align } else { previous_align };
                self.push(Member::Filler(*offset - end, common), end);
            }
            self.push(stored(layout), *offset);
            (placed, end, previous_align) = (placed | 1 << index, *offset + layout.size, align);
        }
        if whole.size > end {
            self.push(Member::Filler(whole.size - end, previous_align), end);
        }
    }
}

/// The first in memory of the fields whose bit is not set in `placed`.
const fn earliest(fields: &[Field], placed: u128) -> Option<usize> {
    let (mut best, mut index) = (None::<usize>, 0);
    while index < fields.len() && index < u128::BITS as usize {
        let Field { offset, layout } = &fields[index];
        let is_earlier = match best {
            Some(best) if *offset == fields[best].offset => layout.size < fields[best].layout.size,
            Some(best) => *offset < fields[best].offset,
            None => true,
        };
        if is_earlier && placed >> index & 1 == 0 {
            best = Some(index);
        }
        index += 1;
    }
    best
}

/// The type of a value that is passed on its own.
const fn passed(layout: &Layout) -> Member {
    let in_registers = match layout.kind {
        LayoutKind::Value(value) | LayoutKind::Untyped(value) => Some(Member::Value(value)),
        LayoutKind::Uninit(inner)
        | LayoutKind::Fields([Field { layout: inner, .. }], Order::Cell) => match passed(inner) {
            Member::Value(value) => Some(Member::Value(as_byte(value))),
            Member::Pair(a, b, offset) => Some(Member::Pair(as_byte(a), as_byte(b), offset)),
            _ => None,
        },
        LayoutKind::Fields(fields, order) => in_registers(fields, order, layout),
        LayoutKind::Array(..) | LayoutKind::Unknown => None,
    };
    match in_registers {
        Some(member) => member,
        None => Member::InMemory(*layout),
    }
}

/// Stable Rust can't define vectors, so in a function without a body an array stands for one.
const fn portable(layout: &Layout) -> Member {
    match layout.kind {
        LayoutKind::Untyped(value) => Member::Untyped(value),
        LayoutKind::Array(lane, count) => match passed(lane) {
            Member::Value(ValueType { lanes: Lanes::None, element })
                if !matches!(element, Scalar::Int(1)) =>
            {
                Member::Value(ValueType::vector(count as u32, element))
            }
            _ => Member::InMemory(*layout),
        },
        _ => passed(layout),
    }
}

/// The type of a value inside another.
const fn stored(layout: &Layout) -> Member {
    match passed(layout) {
        Member::Value(value) => Member::Value(as_byte(value)),
        _ => Member::InMemory(*layout),
    }
}

const fn as_byte(value: ValueType) -> ValueType {
    match value {
        ValueType { lanes: Lanes::None, element: Scalar::Int(1) } => {
            ValueType::scalar(Scalar::Int(8))
        }
        _ => value,
    }
}

/// A struct travels in registers if it adds nothing to one such field or to two scalars.
const fn in_registers(mut fields: &[Field], order: Order, whole: &Layout) -> Option<Member> {
    let mut sized = [None::<&Field>; 2];
    while let [field, later @ ..] = fields {
        fields = later;
        sized = match sized {
            _ if field.layout.size == 0 => sized,
            [None, _] => [Some(field), None],
            [Some(other), None] if field.offset < other.offset => [Some(field), Some(other)],
            [first, None] => [first, Some(field)],
            _ => return None,
        };
    }
    match sized {
        [Some(Field { layout, .. }), None]
            if layout.size == whole.size && layout.align == whole.align =>
        {
            match (passed(layout), order) {
                (Member::Value(_), Order::C) | (Member::InMemory(_), _) => None,
                (member, _) => Some(member),
            }
        }
        [Some(Field { offset: 0, layout: first }), Some(Field { offset, layout: second })] => {
            let (Member::Value(a), Member::Value(b)) = (passed(first), passed(second)) else {
                return None;
            };
            let align = if first.align > second.align { first.align } else { second.align };
            let is_pair = !a.is_vector()
                && !b.is_vector()
                && *offset == first.size.next_multiple_of(second.align)
                && whole.align == align
                && whole.size == (*offset + second.size).next_multiple_of(align);
            if is_pair { Some(Member::Pair(a, b, *offset)) } else { None }
        }
        _ => None,
    }
}
