//! Making rustc's assembler take a shim's instructions, where it goes by features.
//!
//! A directive that sets the architecture would stay in force for the user's own assembly. So inline
//! code relies on its function's features, and turns off again what it must turn on besides. A naked
//! function has no features, and shares its assembler with `global_asm!`, so it is given as numbers.

use intrinsics_core::internal::{Quoted, rustc_name};
use intrinsics_core::live::{Machine, Output};

use super::compiler::Compiler;
use super::listing::{Listing, is_instruction, mnemonic, operands};
use super::obstacle::Obstacle;
use crate::Error;

/// The assembler names one missing feature at a time.
const MOST_FEATURES: usize = 4;

/// Bytes by which code is found in an object file.
const MARK: &str = "shim's instructions:";

impl Compiler<'_> {
    /// The directives to put before and after inline code.
    pub(super) fn directives(self, listing: &Listing) -> Result<Vec<[String; 2]>, Obstacle> {
        let (processor, mut directives) = (self.processor, Vec::<[String; 2]>::new());
        if !processor.isa.assembler_needs_features() {
            return Ok(directives);
        }
        let lines = self_contained(self, &listing.code);
        while directives.len() < MOST_FEATURES {
            let enabled = directives.iter().map(|[on, _]| on).chain(lines.iter().copied());
            let Err(complaint) = self.assemble(enabled, &processor.rustc_machine)? else {
                return Ok(directives);
            };
            // LLVM selects some instructions whose feature is off. Then the shim lacks it too.
            self.encode(&lines)?;
            let feature =
                required_feature(&complaint).and_then(|it| processor.isa.feature_directives(it));
            directives.push(feature.ok_or(Obstacle::Assembler)?);
        }
        Err(Obstacle::Assembler)
    }

    /// Replaces the instructions of a naked function by their encodings, if any needs a feature.
    pub(super) fn make_featureless(self, code: &mut [String]) -> Result<(), Error> {
        if !self.processor.isa.assembler_needs_features() {
            return Ok(());
        }
        let Machine { triple, .. } = self.processor.machine.clone();
        let features = if self.processor.vector_bits == 0 { "-fp-armv8" } else { "" };
        let bare = Machine { triple, cpu: "generic".to_owned(), features: features.to_owned() };
        let lines = self_contained(self, code);
        if self.assemble(lines.iter().copied(), &bare)?.is_err() {
            let words = self.encode(&lines)?;
            let replaced = code.iter_mut().filter(|line| is_self_contained(self, line));
            replaced.zip(words).for_each(|(line, word)| *line = format!(".inst {word:#010x}"));
        }
        Ok(())
    }

    /// The 32 bits of each instruction, under all of the shim's features.
    fn encode(self, lines: &[&String]) -> Result<Vec<u32>, Error> {
        let mark = format!(".ascii \"{MARK}\"");
        let marked = [&mark].into_iter().chain(lines.iter().copied());
        let object = self.assemble(marked, &self.processor.machine)?.map_err(|complaint| {
            match required_feature(&complaint) {
                Some(name) => Error::Lacks(rustc_name(self.processor.isa.arch(), name).to_owned()),
                None => Error::llvm(&complaint),
            }
        })?;
        let start = object.windows(MARK.len()).position(|bytes| bytes == MARK.as_bytes());
        let code = start.and_then(|start| object[start + MARK.len()..].get(..4 * lines.len()));
        let code = code.ok_or_else(|| Error::refused("its machine code is not understood"))?;
        Ok(code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// An object file, or the assembler's complaint.
    fn assemble<'a>(
        self,
        lines: impl Iterator<Item = &'a String>,
        machine: &Machine,
    ) -> Result<Result<Vec<u8>, String>, Error> {
        let lines: String = lines.map(|line| format!("module asm {}\n", Quoted(line))).collect();
        let ir = format!("target triple = \"{}\"\n{lines}", machine.triple);
        Ok(self.live.compile(&ir, machine, Output::Object)?)
    }
}

/// The instructions that refer to no label. The others are branches and loads, which need no feature.
fn self_contained<'a>(compiler: Compiler<'_>, code: &'a [String]) -> Vec<&'a String> {
    code.iter().filter(|line| is_self_contained(compiler, line)).collect()
}

fn is_self_contained(compiler: Compiler<'_>, line: &str) -> bool {
    is_instruction(line)
        && !line.starts_with('.')
        && !compiler.processor.isa.is_jump(mnemonic(line))
        && ![".L", ":"].iter().any(|it| operands(line).contains(it))
}

fn required_feature(complaint: &str) -> Option<&str> {
    complaint.split_once("instruction requires: ")?.1.split_whitespace().next()
}
