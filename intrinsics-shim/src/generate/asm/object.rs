//! Reading the ELF files that LLVM's assembler writes.

use std::ops::Range;

const REL: usize = 9;
const RELA: usize = 4;

pub(super) struct Object<'a> {
    bytes: &'a [u8],
    /// The bytes of an address.
    word: usize,
    is_little: bool,
    sections: Vec<Section>,
}

struct Section {
    /// An offset into the names of the sections.
    name: usize,
    kind: usize,
    contents: Range<usize>,
    /// For relocations, the index of the section that they change.
    info: usize,
    entry_size: usize,
}

impl<'a> Object<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Option<Self> {
        let [class, order] = bytes.strip_prefix(b"\x7fELF")?.first_chunk()?;
        let word = if *class == 1 { 4 } else { 8 };
        let header = Self { bytes, word, is_little: *order == 1, sections: Vec::new() };
        Some(Self { sections: header.read_sections()?, ..header })
    }

    pub(super) fn contents(&self, name: &str) -> Option<&'a [u8]> {
        self.bytes.get(self.named(name)?.1.contents.clone())
    }

    /// A section as 32-bit numbers.
    pub(super) fn numbers(&self, name: &str) -> Option<Vec<usize>> {
        self.named(name)?.1.contents.clone().step_by(4).map(|at| self.number(at, 4)).collect()
    }

    /// The offsets in a section that the linker is to fill in.
    pub(super) fn relocations(&self, name: &str) -> Option<Vec<usize>> {
        let (index, _) = self.named(name)?;
        let is_its = |it: &&Section| [REL, RELA].contains(&it.kind) && it.info == index;
        let tables = self.sections.iter().filter(is_its);
        let entries = tables.flat_map(|it| it.contents.clone().step_by(it.entry_size.max(1)));
        entries.map(|at| self.number(at, self.word)).collect()
    }

    fn named(&self, name: &str) -> Option<(usize, &Section)> {
        let sections = &self.sections;
        let names = sections.get(self.number(38 + 3 * self.word, 2)?)?;
        let names = self.bytes.get(names.contents.clone())?;
        let name_of = |it: &Section| names.get(it.name..)?.split(|byte| *byte == 0).next();
        sections.iter().enumerate().find(|(_, it)| name_of(it) == Some(name.as_bytes()))
    }

    fn read_sections(&self) -> Option<Vec<Section>> {
        let word = self.word;
        let table = self.number(24 + 2 * word, word)?;
        let (size, count) = (self.number(34 + 3 * word, 2)?, self.number(36 + 3 * word, 2)?);
        let section = |at: usize| {
            let start = self.number(at + 8 + 2 * word, word)?;
            Some(Section {
                name: self.number(at, 4)?,
                kind: self.number(at + 4, 4)?,
                contents: start..start + self.number(at + 8 + 3 * word, word)?,
                info: self.number(at + 12 + 4 * word, 4)?,
                entry_size: self.number(at + 16 + 5 * word, word)?,
            })
        };
        (0..count).map(|index| section(table + index * size)).collect()
    }

    fn number(&self, at: usize, size: usize) -> Option<usize> {
        let (bytes, push) =
            (self.bytes.get(at..at + size)?.iter(), |sum, it: &u8| sum << 8 | usize::from(*it));
        Some(if self.is_little { bytes.rev().fold(0, push) } else { bytes.fold(0, push) })
    }
}
