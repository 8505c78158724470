//! The bits by which a processor, or Linux on aarch64, reports its features.
//!
//! LLVM has no table of these. They are from the makers' manuals and from Linux's `hwcap.h`, and
//! the differential test compares them with qemu.

use std::sync::LazyLock;

/// What a program can ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Cpuid,
    Xgetbv,
    Getauxval,
}

/// One word of an answer.
pub(super) struct FeatureWord {
    pub(super) question: Question,
    /// The first argument of the question.
    pub(super) leaf: u128,
    /// The second argument, if it matters.
    pub(super) subleaf: Option<u128>,
    /// The register that holds the word, such as `ecx`.
    pub(super) register: &'static str,
    pub(super) bits: Vec<(u32, &'static str)>,
}

pub(super) static FEATURE_WORDS: LazyLock<Vec<FeatureWord>> = LazyLock::new(|| {
    let rows = include_str!("feature_bits.tsv").lines().skip(1);
    rows.map(|row| FeatureWord::parse(row).expect("the table is well formed")).collect()
});

impl FeatureWord {
    fn parse(row: &'static str) -> Option<Self> {
        let mut cells = row.split('\t');
        let mut asked = cells.next()?.split(' ');
        let question = match asked.next()? {
            "cpuid" => Question::Cpuid,
            "xgetbv" => Question::Xgetbv,
            _ => Question::Getauxval,
        };
        let mut numbers =
            asked.map(|it| u128::from_str_radix(it.trim_start_matches("0x"), 16).ok());
        let (leaf, subleaf, register) = (numbers.next()??, numbers.next().flatten(), cells.next()?);
        let bit = |entry: &'static str| {
            let (number, feature) = entry.split_once('=')?;
            Some((number.parse().ok()?, feature))
        };
        let bits = cells.next()?.split(' ').map(bit).collect::<Option<_>>()?;
        Some(Self { question, leaf, subleaf, register, bits })
    }
}

/// Every feature that `cpuid` reports.
pub(super) fn cpuid_features() -> impl Iterator<Item = &'static str> {
    let words = FEATURE_WORDS.iter().filter(|word| word.question == Question::Cpuid);
    words.flat_map(|word| &word.bits).map(|&(_, feature)| feature)
}

/// A Rust expression that asks `cpuid` for a feature.
pub(super) fn cpuid_test(feature: &str) -> Option<String> {
    let mut words = FEATURE_WORDS.iter().filter(|word| word.question == Question::Cpuid);
    words.find_map(|FeatureWord { leaf, subleaf, register, bits, .. }| {
        let (bit, _) = bits.iter().rfind(|(_, name)| *name == feature)?;
        // Past the highest leaf of its range, `cpuid` answers with another leaf.
        let highest = format!("__cpuid({:#x}).eax >= {leaf:#x}", leaf & 0x8000_0000);
        let subleaf = subleaf.unwrap_or_default();
        Some(format!(
            "{highest} && __cpuid_count({leaf:#x}, {subleaf}).{register} & (1 << {bit}) != 0"
        ))
    })
}
