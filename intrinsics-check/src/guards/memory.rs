//! The objects of a program while it is run, and which of them escape.
//!
//! An object *escapes* on a processor when its address gets where it is not followed. From then on it
//! may hold anything, what it points to escapes too, and a function may be called from anywhere.

use std::collections::BTreeSet;

use foldhash::HashMap;
use intrinsics_ir::{GlobalKind, GlobalValue};

use super::cells::{Cell, CellReading, CellShape, MOST_CELLS, initial_cells, touched};
use super::code::{BlockRef, Site};
use super::processors::Processors;
use super::program::Object;
use super::registers::Constants;
use super::value::{Address, Atom, ObjectId, Source, Value};
use super::world::World;
use crate::ir::is_mangled;

/// A smaller integer is a null or a dangling pointer, which a correct program doesn't use.
const LOWEST_ADDRESS: u128 = 4096;

pub(super) struct Memory<'r, 'a> {
    world: &'r World<'r, 'a>,
    objects: HashMap<ObjectId, Contents>,
    /// The blocks that have read something which has changed since.
    pub(super) woken: Vec<BlockRef>,
    /// The functions that have newly escaped, and where.
    pub(super) escaped_functions: Vec<(ObjectId, Processors)>,
    /// The writes that may tell something about the processor.
    pub(super) writes: HashMap<Write, Value>,
}

/// A step that writes to an object, or to memory that is not followed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Write {
    pub(super) site: Site,
    pub(super) object: Option<ObjectId>,
    pub(super) offset: u32,
    pub(super) is_byte: bool,
}

#[derive(Default)]
struct Contents {
    cells: Vec<Cell>,
    is_constant: bool,
    /// Whether it is read or written at an unknown offset.
    is_smeared: bool,
    escaped: Processors,
    readers: BTreeSet<BlockRef>,
}

impl<'r, 'a> Memory<'r, 'a> {
    pub(super) fn new(world: &'r World<'r, 'a>) -> Self {
        Self {
            world,
            objects: HashMap::default(),
            woken: Vec::new(),
            escaped_functions: Vec::new(),
            writes: HashMap::default(),
        }
    }

    /// Whether some of what was written to an object is not followed to where it is read.
    pub(super) fn has_lost(&self, object: ObjectId) -> bool {
        self.objects.get(&object).is_some_and(|it| it.is_smeared || !it.escaped.is_empty())
    }

    fn contents(&mut self, object: ObjectId) -> &mut Contents {
        let world = self.world;
        self.objects.entry(object).or_insert_with(|| match world.program.object(object) {
            Object::Global(module, global) => Contents::of_global(world, module, global),
            Object::Function(..) => Contents { is_constant: true, ..Contents::default() },
            Object::Unnamed => Contents::default(),
        })
    }

    /// Lets every address in a value escape.
    pub(super) fn escape(&mut self, value: &Value) {
        let mut pending = Vec::from_iter(value.addresses());
        while let Some((Address { object, .. }, set)) = pending.pop() {
            let contents = self.contents(object);
            let new = contents.escaped.add(set);
            if new.is_empty() {
                continue;
            }
            let inside = contents.cells.iter().flat_map(|cell| cell.value.addresses());
            pending.extend(inside.map(|(address, set)| (address, set & new)));
            if !contents.is_constant {
                let readers = std::mem::take(&mut contents.readers);
                self.woken.extend(readers);
            } else if self.world.program.definition(object).is_some() {
                self.escaped_functions.push((object, new));
            }
        }
    }

    /// What may be `old` or `new`, unless that is `old`. Constants for which it has no room become unknown.
    pub(super) fn widened(&mut self, old: &Value, new: &Value) -> Option<Value> {
        if old == new {
            return None;
        }
        let fleet = self.world.fleet;
        let mut added = new.without(old);
        if added == Value::Nothing {
            return None;
        }
        let overflow = old.overflow(&added);
        if overflow != Value::Nothing {
            self.escape(&overflow);
            added = added.without(&overflow).or(&overflow.blurred(fleet));
        }
        Some(old.or(&added).simplified(fleet)).filter(|wider| wider != old)
    }

    /// The cells that an access may touch, as they are on some processors. Memory that is not followed
    /// is one cell of unknown bytes. `reader` is woken when they change.
    fn cells_at(
        &mut self,
        pointer: Atom,
        size: Option<u32>,
        set: Processors,
        reader: BlockRef,
    ) -> Vec<Cell> {
        let unknown = |source: Source, set| Cell {
            bytes: 0..u32::MAX,
            shape: CellShape::Somewhere(1),
            value: Value::of(Atom::Unknown(source.max(Source::Memory)), set),
        };
        let address = match pointer {
            Atom::Address(address) => address,
            Atom::Unknown(Source::Processor) => return vec![unknown(Source::Processor, set)],
            _ if is_unfollowed(pointer) => return vec![unknown(Source::Memory, set)],
            _ => return Vec::new(),
        };
        let (bytes, contents) = (touched(address, size), self.contents(address.object));
        contents.is_smeared |= !address.is_exact;
        let escaped = if contents.is_constant { Processors::NONE } else { contents.escaped & set };
        let mut cells =
            Vec::from_iter((!escaped.is_empty()).then(|| unknown(Source::Memory, escaped)));
        if escaped != set {
            let overlapping = contents.cells.iter().filter(|cell| cell.overlaps(&bytes));
            cells.extend(
                overlapping.map(|it| Cell { value: it.value.on(set - escaped), ..it.clone() }),
            );
            if !contents.is_constant {
                contents.readers.insert(reader);
            }
        }
        cells
    }

    /// Unless it `takes_any_row`, a load at an unknown offset gives no address. A table may pair each
    /// function with its test, and then the row is not chosen freely.
    pub(super) fn load(
        &mut self,
        pointer: &Value,
        size: u32,
        reader: BlockRef,
        takes_any_row: bool,
    ) -> Value {
        let (fleet, program) = (self.world.fleet, self.world.program);
        let is_function =
            |atom| matches!(atom, Atom::Address(it) if program.definition(it.object).is_some());
        let mut loaded = Value::Nothing;
        for (atom, set) in pointer.entries() {
            let address = address_in(atom);
            let mut cells = self.cells_at(atom, Some(size), set, reader);
            // A `LazyLock` keeps its value where its function was. It never reads a part of one as the other.
            let holds_function = |cell: &Cell| {
                cell.shape == CellShape::Whole && cell.value.entries().any(|it| is_function(it.0))
            };
            if let Some(width) =
                cells.iter().find(|it| address.is_exact && holds_function(it)).map(Cell::width)
            {
                cells.retain(|it| {
                    it.shape != CellShape::Whole
                        || if size < width { !holds_function(it) } else { it.width() >= size }
                });
            }
            for cell in cells {
                let CellReading { mut value, broken } = cell.read(address, size, fleet);
                let is_whole = cell.shape == CellShape::Whole && address.is_exact;
                if !is_whole && !takes_any_row {
                    value = value.filter(|atom| !matches!(atom, Atom::Address(_)));
                }
                self.escape(&broken);
                loaded = loaded.or(&value).or(&broken.blurred(fleet));
            }
        }
        if size > 1 {
            return loaded;
        }
        loaded.map(|atom| {
            Some(if atom == Atom::Unknown(Source::Memory) {
                Atom::Unknown(Source::Byte)
            } else {
                atom
            })
        })
    }

    /// Every address that the objects behind a pointer hold, even if they have escaped.
    pub(super) fn addresses_behind(&mut self, pointer: &Value) -> Value {
        let mut inside = Vec::new();
        for (address, set) in pointer.addresses() {
            let held =
                self.contents(address.object).cells.iter().flat_map(|it| it.value.addresses());
            inside.extend(held.map(|(address, on)| (Atom::Address(address), on & set)));
        }
        inside.into_iter().collect()
    }

    pub(super) fn store(&mut self, site: Site, pointer: &Value, size: u32, value: &Value) {
        for (atom, set) in pointer.entries() {
            self.write(site, atom, Cell::stored(address_in(atom), size, value.on(set)));
        }
    }

    pub(super) fn fill(&mut self, site: Site, pointer: &Value, byte: &Value, length: &Value) {
        let shape = if *byte == Value::Uniform(Atom::Integer(0)) {
            CellShape::Zeros
        } else {
            CellShape::Somewhere(1)
        };
        for (atom, set) in pointer.entries() {
            let bytes = touched(address_in(atom), longest(length));
            self.write(site, atom, Cell { bytes, shape, value: byte.on(set) });
        }
    }

    pub(super) fn copy(&mut self, site: Site, to: &Value, from: &Value, length: &Value) {
        let length = longest(length);
        for (source, with_source) in from.entries() {
            let cells = self.cells_at(source, length, with_source & to.support(), site.at);
            for (target, with_target) in to.entries() {
                for cell in &cells {
                    let copied = cell.copied(
                        address_in(source),
                        address_in(target),
                        length,
                        self.world.fleet,
                    );
                    self.write(
                        site,
                        target,
                        Cell { value: copied.value.on(with_target), ..copied },
                    );
                }
            }
        }
    }

    fn write(&mut self, site: Site, pointer: Atom, cell: Cell) {
        let object = match pointer {
            _ if cell.value == Value::Nothing || cell.bytes.is_empty() => return,
            Atom::Address(address) if !self.contents(address.object).is_constant => {
                Some(address.object)
            }
            _ if is_unfollowed(pointer) => None,
            _ => return,
        };
        self.note(
            Write { site, object, offset: cell.bytes.start, is_byte: cell.width() == 1 },
            &cell.value,
        );
        let Some(object) = object else { return self.escape(&cell.value) };

        let Contents { cells, escaped, is_smeared, .. } = self.contents(object);
        *is_smeared |= matches!(cell.shape, CellShape::Somewhere(_));
        let escaped = *escaped;
        let position = cells.iter().position(|it| it.bytes == cell.bytes && it.shape == cell.shape);
        if position.is_none() && cells.len() >= MOST_CELLS {
            return self.escape(&Value::Uniform(pointer).or(&cell.value));
        }
        let old = position.map(|index| cells[index].value.clone()).unwrap_or_default();
        self.escape(&cell.value.on(escaped));
        let Some(value) = self.widened(&old, &cell.value.marked(Processors::ALL, self.world.fleet))
        else {
            return;
        };
        let Contents { cells, readers, escaped, .. } = self.contents(object);
        // Making room for the value may have let the object itself escape.
        let (readers, escaping) = (std::mem::take(readers), cell.value.on(*escaped));
        match position {
            Some(index) => cells[index].value = value,
            None => cells.push(Cell { value, ..cell }),
        }
        self.escape(&escaping);
        self.woken.extend(readers);
    }

    /// Keeps what a write may tell about the processor, in case its memory is not followed.
    pub(super) fn note(&mut self, write: Write, value: &Value) {
        let telling = value.filter(|it| {
            matches!(it, Atom::Integer(_) | Atom::Tested | Atom::Unknown(Source::Processor))
        });
        if !matches!(telling, Value::Nothing | Value::Uniform(Atom::Integer(_))) {
            let noted = self.writes.entry(write).or_default();
            *noted = noted.or(&telling);
        } else if let Some(noted) = self.writes.get_mut(&write) {
            *noted = noted.or(&telling);
        }
    }
}

impl Contents {
    fn of_global<'a>(world: &World<'_, 'a>, module: usize, global: &GlobalValue<'a>) -> Self {
        let constants = Constants { program: world.program, module };
        let (size, constant) = (constants.layout().pointer_size, |cells| Self {
            cells,
            is_constant: true,
            ..Self::default()
        });
        if let Some(words) = world.answers.cache.as_ref().and_then(|it| it.words_of(global.name)) {
            let cell = |(index, word): (u32, &Value)| Cell {
                bytes: index * size..(index + 1) * size,
                shape: CellShape::Whole,
                value: word.clone(),
            };
            return constant((0..).zip(words).map(cell).collect());
        }
        if global.value.is_none() {
            // A variable of C may hold what its library has detected.
            let is_detected = !is_mangled(global.name) || global.name.contains("std_detect");
            let value = Value::Uniform(Atom::Unknown(if is_detected {
                Source::Processor
            } else {
                Source::Memory
            }));
            let cells = vec![Cell { bytes: 0..u32::MAX, shape: CellShape::Somewhere(1), value }];
            let escaped = if is_detected { Processors::NONE } else { Processors::ALL };
            return Self { cells, escaped, ..Self::default() };
        }
        Self {
            is_constant: global.kind == GlobalKind::Constant,
            ..constant(initial_cells(constants, global))
        }
    }
}

/// Whether a pointer leads to memory that is not followed.
fn is_unfollowed(pointer: Atom) -> bool {
    matches!(pointer, Atom::Unknown(_) | Atom::Integer(LOWEST_ADDRESS..))
}

/// The place in its object that a pointer has. One that is not followed is at the start of its own.
fn address_in(pointer: Atom) -> Address {
    match pointer {
        Atom::Address(address) => address,
        _ => Address::of(ObjectId(u32::MAX)),
    }
}

/// The most bytes that a length may be, if that is known.
fn longest(length: &Value) -> Option<u32> {
    length.entries().try_fold(0, |longest: u32, (atom, _)| match atom {
        Atom::Integer(bytes) => Some(longest.max(bytes.try_into().ok()?)),
        _ => None,
    })
}
