//! What is decided about a random function before its first instruction.

use fastrand::Rng;

use super::value::PerBank;

/// The most operands of each bank.
const MOST_OPERANDS: usize = 12;

pub(super) struct Shape {
    pub(super) operands: PerBank<usize>,
    /// The width of its vectors, unless a recipe names another. With `None` it keeps to floats.
    pub(super) vector_bits: Option<u32>,
    pub(super) steps: usize,
    /// How likely a step is in a loop or a branch.
    pub(super) flow_percent: u8,
    /// How likely one more operand is used up on the way to an instruction.
    pub(super) early_percent: u8,
    /// How likely an operand is loaded, and a result stored.
    pub(super) memory_percent: u8,
    /// How likely an operand that no step takes stays unused.
    pub(super) unused_percent: u8,
}

impl Shape {
    /// `widths` are those that its vectors may have.
    pub(super) fn random(rng: &mut Rng, widths: &[u32], has_few_registers: bool) -> Self {
        // Other code would soon name the register that a recipe writes in silence, and so reveal it.
        let bare = Self {
            operands: operand_counts(rng, has_few_registers),
            vector_bits: rng.choice(widths).copied().filter(|_| rng.u8(..6) > 0),
            steps: 1,
            flow_percent: 0,
            early_percent: 0,
            memory_percent: [0, 100, 100][rng.usize(..3)],
            unused_percent: 100,
        };
        if rng.u8(..5) < 2 {
            return bare;
        }
        Self {
            steps: [1, 1, 1, 2, 2, 3, 6][rng.usize(..7)],
            flow_percent: 20,
            early_percent: [0, 20, 40, 60][rng.usize(..4)],
            memory_percent: [0, 40, 100][rng.usize(..3)],
            unused_percent: [0, 0, 50][rng.usize(..3)],
            ..bare
        }
    }
}

/// Most functions keep nearly to one bank, so that more of their shims are inline. Shims have been
/// wrong with just 6 general operands and with over 8 vectors, so those counts are likelier.
fn operand_counts(rng: &mut Rng, has_few_registers: bool) -> PerBank<usize> {
    if has_few_registers && rng.u8(..3) > 0 {
        return PerBank { general: rng.usize(1..=4), vector: rng.usize(..=4) * rng.usize(..2) };
    }
    let (general, vector) = (rng.usize(..=MOST_OPERANDS), rng.usize(..=MOST_OPERANDS));
    match rng.u8(..7) {
        0 | 1 => PerBank { general: 6, vector: 0 },
        2 => PerBank { general, vector: 0 },
        3 => PerBank { general: rng.usize(..=2), vector },
        4 | 5 => PerBank { general: rng.usize(..=2), vector: rng.usize(9..=MOST_OPERANDS) },
        _ => PerBank { general, vector },
    }
}
