//! Making rustc's assembler take a shim's instructions, where it goes by features.
//!
//! A directive that sets the architecture would stay in force for the user's own assembly. So code
//! undoes what it turns on. Where that is not possible, its instructions are given as numbers.

use intrinsics_core::live::{Machine, Output};
use intrinsics_core::needs::rustc_name;
use intrinsics_ir::{LlvmMessage, Quoted};

use super::compiler::PlanCompiler;
use super::listing::{FunctionListing, is_instruction, mnemonic, operands};
use super::object::Object;
use super::obstacle::Obstacle;
use crate::generate::isa::Assembler;
use crate::generate::processor::Processor;
use crate::refusal::Reason;

/// The assembler names one missing feature at a time.
const MOST_FEATURES: usize = 12;

/// The section that says where each line's bytes start.
const OFFSETS: &str = ".rodata.offsets";

/// What makes rustc's assembler take some code.
#[derive(Default)]
pub(super) struct Aid {
    pub(super) before: Vec<String>,
    pub(super) after: Vec<String>,
    /// The index of a line, and the directive that replaces it. It has the registers built in.
    pub(super) numbers: Vec<(usize, String)>,
}

/// The bytes of each line of code, and whether the linker completes them.
type Encoding = Vec<(Vec<u8>, bool)>;

impl PlanCompiler<'_> {
    /// Inline code is assembled with its function's features.
    pub(super) fn aid_for_inline(self, listing: &FunctionListing) -> Result<Aid, Obstacle> {
        let stable = &self.processor.rustc_machine;
        match self.processor.isa.assembler() {
            Assembler::Lenient => Ok(Aid::default()),
            Assembler::Fragile => Ok(self.numbers_for_fragile(listing)?),
            // Which features are stable differs between the releases that may build the code.
            Assembler::Scoped => self.directives(listing, &self.bare())?.ok_or(Obstacle::Assembler),
            Assembler::Toggled => self.directives(listing, stable)?.ok_or(Obstacle::Assembler),
            Assembler::Rigid => Ok(self.numbers(listing, stable)?),
        }
    }

    /// A naked function has no features, and shares its assembler with `global_asm!`.
    pub(super) fn aid_for_naked(self, listing: &FunctionListing) -> Result<Aid, Reason> {
        let (isa, bare) = (self.processor.isa, self.bare());
        let aid = match isa.assembler() {
            Assembler::Lenient => Aid::default(),
            Assembler::Fragile => self.numbers_for_fragile(listing)?,
            Assembler::Scoped => self.directives(listing, &bare)?.ok_or_else(|| {
                Reason::unsupported("its instructions need a feature that assembly can't turn on")
            })?,
            Assembler::Toggled | Assembler::Rigid => self.numbers(listing, &bare)?,
        };
        Ok(Aid { after: [aid.after, isa.mode_check(&self.processor.target)].concat(), ..aid })
    }

    fn bare(self) -> Machine {
        self.processor.isa.bare_machine(&self.processor.machine, self.processor.vector_bits)
    }

    /// `None` if no directives make this machine take the code.
    fn directives(
        self,
        listing: &FunctionListing,
        machine: &Machine,
    ) -> Result<Option<Aid>, Reason> {
        let (isa, mut aid) = (self.processor.isa, Aid::default());
        for round in 0..MOST_FEATURES {
            let Err(complaint) = self.assemble(&aid.before, listing, machine)? else {
                return Ok(Some(aid));
            };
            // LLVM selects some instructions whose feature is off. Then the shim lacks it too.
            if round == 0 {
                self.encode(listing)?;
            }
            let feature = isa.required_feature(&complaint);
            let Some([on, off]) = feature.and_then(|it| isa.feature_directives(&it)) else { break };
            aid.before.extend(on);
            aid.after.splice(..0, off);
        }
        Ok(None)
    }

    /// If this machine refuses the code, numbers for each instruction that the linker leaves alone.
    fn numbers(self, listing: &FunctionListing, machine: &Machine) -> Result<Aid, Reason> {
        if self.assemble(&[], listing, machine)?.is_ok() {
            return Ok(Aid::default());
        }
        let (isa, target, encoding) =
            (self.processor.isa, &self.processor.target, self.encode(listing)?);
        let (mut numbered, mut numbers) = (listing.clone(), Vec::new());
        for (index, (line, (bytes, is_relocated))) in
            numbered.code.iter_mut().zip(&encoding).enumerate()
        {
            if is_instruction(line) && !line.starts_with('.') && !is_relocated && !bytes.is_empty()
            {
                *line = isa.number(bytes, target);
                numbers.push((index, line.clone()));
            }
        }
        // A branch's number holds a distance, so the lines that remain text must keep their sizes.
        let sizes = |it: &Encoding| Vec::from_iter(it.iter().map(|(bytes, _)| bytes.len()));
        match self.assemble(&[], &numbered, machine)? {
            Ok(again) if sizes(&again) == sizes(&encoding) => Ok(Aid { numbers, ..Aid::default() }),
            _ => Err(Reason::unsupported(
                "its code refers to a symbol in an instruction that needs a feature",
            )),
        }
    }

    /// Each instruction that names no symbol is assembled in a section of its own, without labels.
    fn numbers_for_fragile(self, listing: &FunctionListing) -> Result<Aid, Reason> {
        let Processor { isa, target, machine, .. } = self.processor;
        let names_nothing = |(_, line): &(usize, &String)| {
            is_instruction(line)
                && !line.contains(".L")
                && !line.starts_with('.')
                && isa.jump_target(mnemonic(line), operands(line)).is_none()
        };
        let plain = || listing.code.iter().enumerate().filter(names_nothing);
        let lines =
            plain().flat_map(|(index, line)| [format!(".section .text.{index}"), line.clone()]);
        let object = self.object(lines, machine)?.map_err(Reason::llvm)?;
        let object = Object::new(&object).ok_or_else(not_understood)?;
        let mut numbers = Vec::new();
        for (index, line) in plain() {
            let section = format!(".text.{index}");
            let bytes = object.contents(&section).ok_or_else(not_understood)?;
            if isa.is_fragile(mnemonic(line), bytes) {
                object.relocations(&section).filter(Vec::is_empty).ok_or_else(not_understood)?;
                numbers.push((index, isa.number(bytes, target)));
            }
        }
        Ok(Aid { numbers, ..Aid::default() })
    }

    /// The encoding under all of the shim's features.
    fn encode(self, listing: &FunctionListing) -> Result<Encoding, Reason> {
        let isa = self.processor.isa;
        self.assemble(&[], listing, &self.processor.machine)?.map_err(|complaint| {
            match isa.required_feature(&complaint) {
                Some(name) => Reason::Lacks(rustc_name(isa.arch(), &name).to_owned()),
                None => Reason::llvm(complaint),
            }
        })
    }

    /// The inner error is the assembler's complaint.
    fn assemble(
        self,
        directives: &[String],
        FunctionListing { code, data }: &FunctionListing,
        machine: &Machine,
    ) -> Result<Result<Encoding, LlvmMessage>, Reason> {
        let mut lines = [directives, &[".Lline0:".to_owned()]].concat();
        for (line, next) in code.iter().zip(1..) {
            lines.extend([line.clone(), format!(".Lline{next}:")]);
        }
        lines.push(format!(".section {OFFSETS},\"a\""));
        lines.extend((0..=code.len()).map(|index| format!(".long .Lline{index}-.Lline0")));
        lines.push(".section .rodata,\"a\"".to_owned());
        match self.object(lines.into_iter().chain(data.iter().cloned()), machine)? {
            Ok(object) => encoding(&object).map(Ok).ok_or_else(not_understood),
            Err(complaint) => Ok(Err(complaint)),
        }
    }

    fn object(
        self,
        lines: impl Iterator<Item = String>,
        machine: &Machine,
    ) -> Result<Result<Vec<u8>, LlvmMessage>, Reason> {
        let lines: String = lines.map(|line| format!("module asm {}\n", Quoted(&line))).collect();
        let ir = format!("target triple = \"{}\"\n{lines}", machine.triple);
        Ok(self.live.compile(&ir, machine, Output::Object)?)
    }
}

fn not_understood() -> Reason {
    Reason::unsupported("its machine code is not understood")
}

fn encoding(object: &[u8]) -> Option<Encoding> {
    let object = Object::new(object)?;
    let (text, relocations) = (object.contents(".text")?, object.relocations(".text")?);
    let line = |ends: &[usize]| {
        let range = ends[0]..ends[1];
        Some((text.get(range.clone())?.to_vec(), relocations.iter().any(|it| range.contains(it))))
    };
    object.numbers(OFFSETS)?.windows(2).map(line).collect()
}
