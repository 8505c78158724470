//! The pieces of an object's memory, and what is read from them.

use std::ops::Range;

use intrinsics_ir::{GlobalValue, IrType, IrValue};

use super::arithmetic::truncated;
use super::fleet::Fleet;
use super::processors::Processors;
use super::registers::Constants;
use super::value::{Address, Atom, Source, Value};

/// An object keeps no more cells than this.
pub(super) const MOST_CELLS: usize = 256;

/// All that is ever written to some bytes in one way. The order of the writes is not kept.
#[derive(Clone)]
pub(super) struct Cell {
    pub(super) bytes: Range<u32>,
    pub(super) shape: CellShape,
    pub(super) value: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CellShape {
    /// The value fills the bytes.
    Whole,
    /// The value has this size, and is anywhere in them.
    Somewhere(u32),
    /// They are all zero.
    Zeros,
}

/// What a load gets from one cell.
#[derive(Default)]
pub(super) struct CellReading {
    pub(super) value: Value,
    /// The addresses that it takes apart, and that so escape.
    pub(super) broken: Value,
}

/// The bytes that an access may touch. Without a `size`, it goes to the object's end.
pub(super) fn touched(address: Address, size: Option<u32>) -> Range<u32> {
    let end =
        size.filter(|_| address.is_exact).map_or(u32::MAX, |it| address.offset.saturating_add(it));
    address.offset..end
}

impl Cell {
    /// The cell that a store writes.
    pub(super) fn stored(address: Address, size: u32, value: Value) -> Self {
        let shape = if address.is_exact { CellShape::Whole } else { CellShape::Somewhere(size) };
        Self { bytes: touched(address, Some(size)), shape, value }
    }

    pub(super) fn overlaps(&self, bytes: &Range<u32>) -> bool {
        self.bytes.start < bytes.end && bytes.start < self.bytes.end
    }

    /// The size of its value.
    pub(super) fn width(&self) -> u32 {
        match self.shape {
            CellShape::Whole | CellShape::Zeros => self.bytes.end - self.bytes.start,
            CellShape::Somewhere(width) => width,
        }
    }

    /// Reads `size` bytes at an address that overlaps it. Every target here is taken to be little-endian.
    pub(super) fn read(&self, address: Address, size: u32, fleet: &Fleet) -> CellReading {
        let wanted = touched(address, Some(size));
        let is_inside = self.shape == CellShape::Whole
            && self.bytes.start <= wanted.start
            && wanted.end <= self.bytes.end;
        let is_alike = self.width() == size;
        if self.shape == CellShape::Zeros
            || is_alike && is_inside
            || matches!(self.value, Value::Uniform(Atom::Unknown(_)))
        {
            return CellReading { value: self.value.clone(), ..CellReading::default() };
        }
        let is_address = |atom| matches!(atom, Atom::Address(_));
        let (addresses, rest) =
            (self.value.filter(is_address), self.value.filter(|it| !is_address(it)));
        let part = |atom| match atom {
            Atom::Integer(number) => {
                let shifted = number.checked_shr(8 * (wanted.start - self.bytes.start));
                Some(Atom::Integer(truncated(shifted.unwrap_or_default(), size.saturating_mul(8))))
            }
            other => Some(other),
        };
        let from_memory =
            |atom| Some(if atom == Atom::INPUT { Atom::Unknown(Source::Memory) } else { atom });
        let rest = if is_inside { rest.map(part) } else { rest.blurred(fleet).map(from_memory) };
        if is_alike {
            return CellReading { value: rest.or(&addresses), ..CellReading::default() };
        }
        CellReading { value: rest, broken: addresses }
    }

    /// What a copy of `length` bytes makes of a cell that overlaps its source.
    pub(super) fn copied(
        &self,
        from: Address,
        to: Address,
        length: Option<u32>,
        fleet: &Fleet,
    ) -> Self {
        let (source, target) = (touched(from, length), touched(to, length));
        if !from.is_exact || !to.is_exact {
            let shape = if self.shape == CellShape::Whole {
                CellShape::Somewhere(self.width())
            } else {
                self.shape
            };
            return Self { bytes: target, shape, value: self.value.clone() };
        }
        let kept = self.bytes.start.max(source.start)..self.bytes.end.min(source.end);
        let moved = |offset: u32| match offset {
            u32::MAX => u32::MAX,
            _ => (offset - source.start).saturating_add(target.start),
        };
        let bytes = moved(kept.start)..moved(kept.end);
        if self.shape != CellShape::Whole || kept == self.bytes {
            return Self { bytes, ..self.clone() };
        }
        let CellReading { value, broken } =
            self.read(Address { offset: kept.start, ..from }, kept.end - kept.start, fleet);
        Self { bytes, shape: CellShape::Whole, value: value.or(&broken) }
    }
}

/// The cells that a variable starts with.
pub(super) fn initial_cells<'a>(
    constants: Constants<'_, 'a>,
    global: &GlobalValue<'a>,
) -> Vec<Cell> {
    let mut initial = InitialCells { constants, cells: Vec::new() };
    if let Some(value) = &global.value {
        initial.add(0, &global.ty, value);
    }
    if initial.cells.len() <= MOST_CELLS {
        return initial.cells;
    }
    let addresses = initial.cells.iter().flat_map(|cell| cell.value.addresses());
    let entries = addresses.map(|(address, set)| (Atom::Address(address), set));
    let value = entries.chain([(Atom::INPUT, Processors::ALL)]).collect();
    vec![Cell {
        bytes: 0..u32::MAX,
        shape: CellShape::Somewhere(constants.layout().pointer_size),
        value,
    }]
}

struct InitialCells<'b, 'a> {
    constants: Constants<'b, 'a>,
    cells: Vec<Cell>,
}

impl<'a> InitialCells<'_, 'a> {
    fn add(&mut self, start: u32, ty: &IrType<'a>, value: &IrValue<'a>) {
        let layout = self.constants.layout();
        let size = layout.stored_size(ty);
        let bytes = start..size.map_or(u32::MAX, |size| start.saturating_add(size));
        let offsets = match layout.resolved(ty) {
            IrType::Struct { fields, packed } => layout.offsets(fields, *packed),
            IrType::Array { element, .. } => layout.size(element).map(|stride| {
                (0..)
                    .map(|index: u32| index.saturating_mul(stride))
                    .take(value.parts().len())
                    .collect()
            }),
            _ => None,
        };
        match (value, offsets) {
            (IrValue::Undef | IrValue::Poison, _) => {}
            (IrValue::Zero, _) => self.push(bytes, CellShape::Zeros, Atom::Integer(0)),
            (IrValue::Aggregate(members), Some(offsets)) => {
                for (member, offset) in members.iter().zip(offsets) {
                    self.add(start.saturating_add(offset), &member.ty, &member.value);
                }
            }
            (IrValue::Bytes(text), _) if bytes.len() <= MOST_CELLS * 4 => {
                self.add_bytes(start, text)
            }
            _ => {
                let mut hidden = Vec::new();
                let atom = self.constants.atom(ty, value, &mut hidden);
                self.push(bytes.clone(), CellShape::Whole, atom);
                // No load has the size 0, so each one lets these escape.
                hidden
                    .into_iter()
                    .for_each(|it| self.push(bytes.clone(), CellShape::Somewhere(0), it));
            }
        }
    }

    /// Adds a cell for each aligned word of a string.
    fn add_bytes(&mut self, start: u32, text: &str) {
        let bytes = Vec::from_iter((start..).zip(intrinsics_ir::unescape_bytes(text)));
        for word in bytes.chunk_by(|_, (offset, _)| offset % 8 != 0) {
            let number = word.iter().rev().fold(0, |high, &(_, byte)| high << 8 | u128::from(byte));
            self.push(
                word[0].0..word[word.len() - 1].0 + 1,
                CellShape::Whole,
                Atom::Integer(number),
            );
        }
    }

    fn push(&mut self, bytes: Range<u32>, shape: CellShape, atom: Atom) {
        self.cells.push(Cell { bytes, shape, value: Value::Uniform(atom) });
    }
}
