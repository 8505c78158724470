//! The sizes and alignments that an LLVM data layout string gives.

/// LLVM's alignments where the string says nothing: the letter, the bits, and the bytes.
const DEFAULT_ALIGNMENTS: [(char, u64, u64); 4] =
    [('i', 8, 1), ('i', 16, 2), ('i', 32, 4), ('i', 64, 4)];

/// A parsed data layout. Alignments are in bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DataLayout {
    /// The width of a pointer.
    pub pointer_bits: u32,
    /// The alignment of a pointer.
    pub pointer_align: u64,
    pub(crate) aggregate_align: u64,
    /// The address space of functions.
    pub(crate) code_space: u32,
    /// Entries for integers, floats and vectors. A later one overrides an earlier one.
    alignments: Vec<(char, u64, u64)>,
}

impl DataLayout {
    /// Reads a data layout string.
    pub fn parse(text: &str) -> Option<Self> {
        let mut layout = Self {
            pointer_bits: 64,
            pointer_align: 8,
            aggregate_align: 1,
            code_space: 0,
            alignments: DEFAULT_ALIGNMENTS.to_vec(),
        };
        for entry in text.split('-') {
            let mut characters = entry.chars();
            let letter = characters.next()?;
            let parts: Vec<_> = characters.as_str().split(':').collect();
            match (letter, parts.as_slice()) {
                ('p', ["" | "0", bits, align, ..]) => {
                    layout.pointer_bits =
                        bits.parse().ok().filter(|b| matches!(b, 16 | 32 | 64))?;
                    layout.pointer_align = alignment(align)?;
                }
                ('P', [space]) => layout.code_space = space.parse().ok()?,
                ('a', [_, align, ..]) => layout.aggregate_align = alignment(align)?,
                ('i' | 'f' | 'v', [bits, align, ..]) => {
                    layout.alignments.push((letter, bits.parse().ok()?, alignment(align)?));
                }
                _ => {}
            }
        }
        Some(layout)
    }

    /// The alignment of an integer of this size.
    pub fn integer_align(&self, bytes: u64) -> u64 {
        // Only `i128` can lack an entry, and it then follows `i64`.
        self.entry('i', bytes).or_else(|| self.entry('i', 8)).unwrap_or(bytes)
    }

    /// The alignment of a float of this size.
    pub fn float_align(&self, bytes: u64) -> u64 {
        self.entry('f', bytes).unwrap_or(bytes)
    }

    /// The alignment of a vector of this size.
    pub fn vector_align(&self, bytes: u64) -> u64 {
        self.entry('v', bytes).unwrap_or(bytes.next_power_of_two())
    }

    fn entry(&self, letter: char, bytes: u64) -> Option<u64> {
        let bits = bytes.checked_mul(8)?;
        let entry = self.alignments.iter().rfind(|entry| (entry.0, entry.1) == (letter, bits));
        entry.map(|&(.., align)| align)
    }
}

fn alignment(bits: &str) -> Option<u64> {
    match bits.parse::<u32>().ok()? {
        0 => Some(1),
        bits => (bits >= 8 && bits.is_power_of_two()).then_some(u64::from(bits / 8)),
    }
}
