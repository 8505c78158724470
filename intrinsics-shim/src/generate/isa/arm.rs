//! 32-bit Arm, in the A32 and Thumb instruction sets.

use std::collections::BTreeSet;

use intrinsics_core::live::Machine;
use intrinsics_core::{EnabledFeatures, Target};
use intrinsics_ir::LlvmMessage;

use super::condition::{CfgTerm, has_feature};
use super::interface::{Assembler, Isa};
use super::interface::{HiddenEffect, InlineIsa};
use super::register::{Bank, ClassMembers, Physical, Register, RegisterClass};
use crate::generate::ShimBuild;

/// Each version in LLVM's triples, with the features by which `cfg` shows it. The first that fits is
/// taken.
const VERSIONS: [(&str, &[&str]); 8] = [
    ("v7em", &["mclass", "v7", "dsp"]),
    ("v7m", &["mclass", "v7"]),
    ("v6m", &["mclass"]),
    ("v8r", &["rclass", "v8"]),
    ("v7r", &["rclass"]),
    ("v7a", &["v7"]),
    ("v6k", &["v6k"]),
    ("v6", &[]),
];

/// The least floating-point unit of the targets that have a feature. rustc lists `vfp3` and `d32`
/// even for those with only 16 registers.
const UNITS: [(&str, &str); 5] = [
    ("soft-float", "+soft-float"),
    ("neon", "+neon"),
    ("vfp3", "+vfp3d16"),
    ("vfp2", "+vfp2"),
    ("fpregs", "+vfp4d16sp"),
];

/// The features under which code means something else, or does not run, though they add nothing.
const MODES: [&str; 3] = ["thumb-mode", "mclass", "soft-float"];

/// The physical registers of machine IR that are flags or modes.
const STATE: [&str; 7] =
    ["apsr", "apsr_nzcv", "cpsr", "fpscr", "fpscr_nzcv", "fpscr_rm", "itstate"];

const CONDITION_CODES: [&str; 15] =
    ["", "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

#[derive(Debug)]
pub(super) struct Arm;

impl Isa for Arm {
    fn arch(&self) -> &'static str {
        "arm"
    }

    fn inline(&self) -> Option<&dyn InlineIsa> {
        Some(self)
    }

    /// The version follows from the target's `cfg` alone. That can't tell all targets apart, not even
    /// Armv7-M from Armv8-M, and the code must run on each one that meets its conditions.
    fn triple(&self, target: &Target) -> String {
        let has = |name: &str| has_feature(target, name);
        let version =
            VERSIONS.iter().find(|it| it.1.iter().all(|it| has(it))).map_or("", |it| it.0);
        let set = if has("thumb-mode") { "thumb" } else { "arm" };
        let [system, library, abi] =
            ["target_os", "target_env", "target_abi"].map(|key| CfgTerm::same(target, key).value);
        match (system.as_str(), library.as_str()) {
            ("linux", "gnu" | "musl") => format!("{set}{version}-unknown-linux-{library}{abi}"),
            _ => format!("{set}{version}-unknown-none-{abi}"),
        }
    }

    /// The floating-point unit follows from `cfg` too.
    fn machine(&self, build: &ShimBuild, _: u64) -> Machine {
        let has = |name: &str| has_feature(&build.target, name);
        let unit = UNITS.iter().find(|it| has(it.0)).map(|it| it.1.to_owned());
        let mut beyond = build.clone();
        beyond.enabled.retain(|name| !has(name));
        let least = if has("dsp") { "-fpregs,-fp64,-d32" } else { "-fpregs,-fp64,-d32,-dsp" };
        let settings = [least.to_owned()].into_iter().chain(unit).chain(beyond.settings());
        Machine {
            cpu: build.cpu.clone().unwrap_or_else(|| "generic".to_owned()),
            features: Vec::from_iter(settings).join(","),
            ..build.machine()
        }
    }

    fn float_abi_features(&self) -> &'static [&'static str] {
        &["fpregs", "soft-float", "vfp2"]
    }

    /// The triple chooses.
    fn features_choose_float_abi(&self) -> bool {
        false
    }

    /// Those of Armv6-M and Armv8-M Baseline have none that rustc names.
    fn has_extensions(&self, target: &Target) -> bool {
        !has_feature(target, "mclass") || has_feature(target, "v7")
    }

    /// Many intrinsics need either of the two, and LLVM takes both on any profile.
    fn impossible_feature(
        &self,
        target: &Target,
        features: &BTreeSet<&str>,
    ) -> Option<&'static str> {
        let others: &[_] =
            if has_feature(target, "mclass") { &["neon"] } else { &["mve", "mve.fp"] };
        others.iter().copied().find(|it| features.contains(it))
    }

    fn conditions(&self, target: &Target) -> Vec<CfgTerm> {
        let modes = MODES.map(|name| CfgTerm::as_on(target, "target_feature", name));
        [CfgTerm::features_and_abi(target), modes.into()].concat()
    }

    /// NEON's types and its feature are unstable, so `asm!` takes no `q` register.
    fn vector_bits(&self, target: &Target, _: &EnabledFeatures) -> u64 {
        if has_feature(target, "vfp2") && !has_feature(target, "soft-float") { 64 } else { 0 }
    }

    fn comment(&self) -> &'static str {
        "@"
    }

    /// Alignment stays, since constants lie among the instructions.
    fn is_dispensable(&self, directive: &str) -> bool {
        let unwinding =
            [".cfi_", ".fn", ".cantunwind", ".save", ".vsave", ".pad", ".setfp", ".movsp"];
        unwinding.iter().any(|it| directive.starts_with(it))
    }

    /// Numbers hold the distance to a constant, so the padding before it must not vary.
    fn adapt(&self, code: &mut Vec<String>, _: &mut [String]) {
        let power = |line: &String| line.strip_prefix(".p2align ")?.split(',').next()?.parse().ok();
        if let Some(most) = code.iter().filter_map::<u32, _>(power).max() {
            code.insert(0, format!(".p2align {most}"));
        }
    }

    fn jump_target<'a>(&self, mnemonic: &str, operands: &'a str) -> Option<&'a str> {
        (is_form_of(mnemonic, "b") || is_form_of(mnemonic, "bl")).then_some(operands)
    }

    /// `.fpu` and `.arch` can't be undone.
    fn assembler(&self) -> Assembler {
        Assembler::Rigid
    }

    /// The triple of some targets names no version, and a Thumb target's may not name Thumb.
    fn bare_machine(&self, machine: &Machine, _: u64) -> Machine {
        let set = if machine.triple.starts_with("thumb") { "thumb" } else { "arm" };
        let triple = format!("{set}v4t-unknown-linux-gnueabi");
        Machine { triple, cpu: "generic".to_owned(), features: String::new() }
    }

    /// The complaint names predicates, such as `VFP2`, and not features.
    fn required_feature(&self, _: &LlvmMessage) -> Option<String> {
        None
    }

    fn number(&self, bytes: &[u8], target: &Target) -> String {
        let halves = bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it));
        match (has_feature(target, "thumb-mode"), &Vec::from_iter(halves)[..]) {
            (true, [only]) => format!(".inst.n {only:#06x}"),
            (true, [first, second]) => format!(".inst.w {first:#06x}{second:04x}"),
            (false, [low, high]) => format!(".inst {high:#06x}{low:04x}"),
            (_, halves) => {
                format!(".short {}", Vec::from_iter(halves.iter().map(u16::to_string)).join(", "))
            }
        }
    }

    /// A flag can change the instruction set, and stable `cfg` does not show it. The linker drops
    /// this section.
    fn mode_check(&self, target: &Target) -> Vec<String> {
        let nothing =
            if has_feature(target, "thumb-mode") { ".inst.n 0x46c0" } else { ".inst 0x01a00000" };
        [r#".pushsection .llvm_intrinsics.mode,"e""#, nothing, ".popsection"]
            .map(str::to_owned)
            .into()
    }
}

impl InlineIsa for Arm {
    fn word_bits(&self) -> u64 {
        32
    }

    fn registers(&self, vector_bits: u64) -> Vec<Register> {
        let generals = Bank::General.first(15).filter(|it| ![9, 13].contains(&it.number));
        generals.chain(Bank::Vector.first(if vector_bits == 0 { 0 } else { 16 })).collect()
    }

    /// A vector register is one of the first 16 `d`. Any other is `Other`, as are `pc` and MVE's
    /// predicate.
    fn register(&self, word: &str) -> Option<(Register, Option<&'static str>)> {
        let (prefix, digits) =
            word.split_at(word.find(|it: char| it.is_ascii_digit()).unwrap_or(word.len()));
        let (bank, number) = match (prefix, digits.parse::<u8>().ok()) {
            ("r", Some(number)) => (Bank::General, number),
            ("sp", None) => (Bank::General, 13),
            ("lr", None) => (Bank::General, 14),
            ("s", Some(number)) => (Bank::Vector, number / 2),
            ("d", Some(number @ ..16)) => (Bank::Vector, number),
            ("d" | "q", Some(_)) | ("pc" | "vpr", None) | ("p", Some(0)) => (Bank::Other, 0),
            _ => return None,
        };
        Some((Register { bank, number }, Some("")))
    }

    fn physical(&self, name: &str) -> Option<Physical> {
        match STATE.contains(&name) {
            true => Some(Physical::State),
            false => Some(Physical::Register(self.register(name)?.0)),
        }
    }

    /// No operand is in `sp` or `pc`, or in a `d` register past the first 16.
    fn members(&self, class: &str) -> Option<ClassMembers> {
        let starts = |stems: &[&str]| stems.iter().any(|stem| class.starts_with(stem));
        Some(match class {
            "gpr" | "gprnopc" | "gprnosp" | "gprwithapsr" | "gprwithzr" | "rgpr" => {
                ClassMembers::Any
            }
            "dpr" | "dpr_vfp2" | "hpr" | "spr" => ClassMembers::Any,
            "tgpr" => ClassMembers::First(Bank::General, 8),
            _ if starts(&["gpr", "hgpr", "tcgpr", "tgpr"]) => ClassMembers::Few(Bank::General),
            _ if starts(&["dpair", "dpr", "dquad", "dtriple", "qpr", "qq", "spr"]) => {
                ClassMembers::Few(Bank::Vector)
            }
            _ => return None,
        })
    }

    /// Some of Thumb's 16-bit instructions have no longer form, such as `cbz`.
    fn short_forms(&self) -> Option<ClassMembers> {
        Some(ClassMembers::First(Bank::General, 8))
    }

    fn name(&self, Register { bank, number }: Register, bits: u64) -> String {
        match (bank, number, bits) {
            (Bank::General, 14, _) => "lr".to_owned(),
            (Bank::General, ..) => format!("r{number}"),
            (.., 32) => format!("s{}", 2 * number),
            _ => format!("d{number}"),
        }
    }

    fn watched(&self, register: Register) -> (String, &'static str) {
        (self.name(register, 64), if register.bank == Bank::General { "i32" } else { "double" })
    }

    fn halves_registers(&self) -> bool {
        true
    }

    fn stack_pointer(&self) -> Register {
        Register::general(13)
    }

    /// LLVM's base pointer, and the frame pointers of Thumb and of A32.
    fn reserved(&self) -> Vec<Register> {
        [6, 7, 11].map(Register::general).into()
    }

    fn class(&self, bank: Bank, bits: u64) -> RegisterClass {
        match (bank, bits) {
            (Bank::General, _) => RegisterClass { name: "reg", constraint: "r", last: 14 },
            (_, 32) => RegisterClass { name: "sreg", constraint: "t", last: 15 },
            _ => RegisterClass { name: "dreg_low16", constraint: "t", last: 15 },
        }
    }

    /// Lists, pairs, and lanes, which only the first registers have.
    fn orders_registers(&self, mnemonic: &str, operands: &str) -> bool {
        let pairs = ["ldrd", "strd", "ldrexd", "strexd", "ldaexd", "stlexd"];
        operands.contains('{')
            || mnemonic.starts_with('v') && operands.contains('[')
            || pairs.iter().any(|it| mnemonic.starts_with(it))
    }

    fn immediate_sign(&self) -> &'static str {
        "#"
    }

    fn effect(&self, mnemonic: &str) -> Option<HiddenEffect> {
        let is_among = |stems: &[&str]| stems.iter().any(|stem| is_form_of(mnemonic, stem));
        if is_among(&["push", "pop", "vpush", "vpop", "bl", "blx", "bx"]) {
            return Some(HiddenEffect::Stack);
        }
        is_among(&["udf", "bkpt", "trap", ".inst", "sdiv", "udiv"]).then_some(HiddenEffect::Trap)
    }

    /// Some instructions write two registers, or a list.
    fn may_write(&self, mnemonic: &str, named: &[Register], register: Register) -> bool {
        let writes_several = ["vld", "vmov", "vswp", "vtrn", "vuzp", "vzip"]
            .iter()
            .any(|it| mnemonic.starts_with(it));
        named.first() == Some(&register) || writes_several && named.contains(&register)
    }
}

/// Whether a mnemonic is `stem` with any condition and width.
fn is_form_of(mnemonic: &str, stem: &str) -> bool {
    let rest = mnemonic.trim_end_matches(".w").trim_end_matches(".n").strip_prefix(stem);
    rest.is_some_and(|it| CONDITION_CODES.contains(&it))
}
