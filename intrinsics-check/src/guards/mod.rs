//! Finds the processors that can reach code which they can't run.
//!
//! A *use* is a call of a function with more target features than its caller, or an instruction
//! that needs some. The whole program is run on a *fleet* of 512 processors at once, by conditional
//! constant propagation: a value maps each constant to the processors on which it has it, and a block
//! has the processors that reach it. Only the sources of a test's answer are modelled, so a guard may
//! have any shape.
//!
//! The first run takes every way that it can't rule out. A use that no unfit processor reaches in it
//! is guarded. The second run stops a processor wherever the first may have lost the result of a
//! test. A use that an unfit processor still reaches is a fault, and the rest are unproved.

// The processors, and what they answer.
mod answers;
mod feature_bits;
mod fleet;
mod processors;

// Values.
mod arithmetic;
mod value;

// From modules of IR to steps.
mod assembly;
mod code;
mod dominators;
mod layout;
mod lower;
mod lower_calls;
mod lower_steps;
mod program;
mod registers;

// Running the steps.
mod calls;
mod cells;
mod doubt;
mod memory;
mod solver;
mod steps;
mod world;

// From runs to verdicts.
mod analysis;
mod bypass;
mod std_cache;
mod uses;
mod verdicts;
mod way;

pub(crate) use self::analysis::{Analysis, EntryCandidate, EntryKind};
pub(crate) use self::assembly::has_legacy_sse;
pub(crate) use self::fleet::{Family, Floor};
pub(crate) use self::program::ModuleText;
pub(crate) use self::uses::{FeatureUse, PassedTest, ProgramUses, UseVerdict};
