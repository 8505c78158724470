//! Registers that code of version 1 uses without saying so.
//!
//! Its proof was sound where operands have fixed registers. Where rustc chooses them, an operand
//! could hide a register that an instruction insists on, or that an instruction takes only some.

use super::assembly::{AsmBlock, AsmLine};

/// The x86 instructions with registers that their text does not name. Each entry has mnemonics
/// without a suffix for the width, and the ends of the registers' names.
const UNNAMED: [(&str, &str); 14] = [
    ("cbtw clzero cltq cmpxchg cwtl hreset lahf sahf xbegin", "ax"),
    ("cltd cqto cwtd div idiv imul mul rdtsc tpause umwait", "ax dx"),
    ("xsave xsave64 xsavec xsavec64 xsaveopt xsaveopt64 xsaves xsaves64", "ax dx"),
    ("cmpxchg8b cmpxchg16b pcmpestri rdpkru rdpmc rdpru rdtscp wrpkru xgetbv xsetbv", "ax cx dx"),
    ("monitor monitorx mwait mwaitx", "ax cx dx"),
    ("mulx", "dx"),
    ("pcmpistri", "cx"),
    ("rep rep;movs rep;stos", "cx"),
    ("maskmovdqu maskmovq", "di"),
    ("pcmpistrm", "mm0"),
    ("pcmpestrm", "ax dx mm0"),
    ("loadiwkey", "ax mm0"),
    (
        "aesdecwide128kl aesdecwide256kl aesencwide128kl aesencwide256kl encodekey128 encodekey256",
        "mm0 mm1 mm2 mm3 mm4 mm5 mm6",
    ),
    ("zeroall zeroupper", "mm0 mm1 mm2 mm3 mm4 mm5 mm6 mm7"),
];

/// The AArch64 instructions that take a narrow lane of any register.
const LANE_MOVES: [&str; 5] = ["dup", "ins", "mov", "smov", "umov"];

/// What is wrong with the registers of some assembly, as a clause.
pub(super) fn fault(block: &AsmBlock<'_>, arch: &str) -> Option<String> {
    let is_x86 = arch.starts_with("x86");
    for &instruction in block.instructions.iter().filter(|_| !block.is_naked) {
        let mnemonic = instruction.mnemonic;
        let is_undeclared = is_x87(mnemonic) && !block.clobbers().any(|it| it == "st(0)")
            || block.is_renamed() && !declares_unnamed(block, instruction);
        if is_x86 && is_undeclared {
            return Some(format!("`{mnemonic}` uses a register that the shim does not declare"));
        } else if block.is_renamed() && takes_few_registers(instruction, block, arch) {
            return Some(format!("`{mnemonic}` may get a register that it does not take"));
        }
    }
    None
}

fn is_x87(mnemonic: &str) -> bool {
    ["fld", "fild", "fst", "fist"].iter().any(|start| mnemonic.starts_with(start))
        && !["fldcw", "fldenv"].contains(&mnemonic)
}

fn declares_unnamed(block: &AsmBlock<'_>, instruction: AsmLine<'_>) -> bool {
    let AsmLine { mnemonic, operands } = instruction;
    // With two operands or three, `imul` names all of its registers.
    if mnemonic.starts_with("imul") && operands.contains(", ") {
        return true;
    }
    let is_form_of = |stem: &str| {
        let suffix = mnemonic.trim_start_matches('v').strip_prefix(stem);
        matches!(suffix, Some("" | "b" | "w" | "l" | "q"))
    };
    let entries = UNNAMED.iter().filter(|(stems, _)| stems.split(' ').any(is_form_of));
    let mut unnamed = entries.flat_map(|(_, registers)| registers.split(' '));
    // The product or quotient of bytes is all in `ax`.
    let is_spared = |end: &str| end == "dx" && mnemonic.ends_with('b') && !mnemonic.contains("cmp");
    unnamed.all(|end| is_spared(end) || block.clobbers().any(|name| name.ends_with(end)))
}

/// Whether an instruction takes only some registers of the class that one of its operands has.
fn takes_few_registers(instruction: AsmLine<'_>, block: &AsmBlock<'_>, arch: &str) -> bool {
    let AsmLine { mnemonic, operands } = instruction;
    match arch {
        "aarch64" => {
            let has_lane = ["}.h[", "}.b[", "}.2b["].iter().any(|lane| operands.contains(lane));
            has_lane && !LANE_MOVES.contains(&mnemonic)
        }
        "arm" => ["cbnz", "cbz", "muls"].contains(&mnemonic) && operands.contains('{'),
        "x86_64" => {
            let has_high_byte = ["%ah", "%ch", "%dh"].iter().any(|name| operands.contains(name));
            has_high_byte && operands.contains('{') || has_part_of_zmm(operands, block)
        }
        _ => false,
    }
}

/// Whether these operands have the low part of one that may be in `zmm16` or above. LLVM prints
/// another register for that.
fn has_part_of_zmm(operands: &str, block: &AsmBlock<'_>) -> bool {
    let is_low_part =
        |name: &str| ['x', 'y'].iter().any(|part| operands.contains(&format!("{{{name}:{part}}}")));
    block.named_operands().any(|(name, class)| class == "zmm_reg" && is_low_part(name))
}

/// Whether x86 code may write the upper half of a vector register where its caller's LLVM can't see it.
pub(super) fn hides_upper_halves(block: &AsmBlock<'_>) -> bool {
    let has_operand = |start: &str| block.operands.iter().any(|it| it.contains(start));
    let is_wide = ["%ymm", "%zmm", ":y}", ":z}"].iter().any(|text| block.mentions(text));
    if !is_wide || has_operand("(ymm_reg)") || has_operand("(\"ymm") {
        return false;
    }
    let is_widened =
        |name: &str| ['y', 'z'].iter().any(|part| block.mentions(&format!("{{{name}:{part}}}")));
    block.is_naked
        || has_operand("(\"xmm")
        || block.named_operands().any(|(name, class)| class == "xmm_reg" && is_widened(name))
}
