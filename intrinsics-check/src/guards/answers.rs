//! What each processor of a fleet answers when a program asks for its features.

use super::feature_bits::{FEATURE_WORDS, Question};
use super::fleet::Fleet;
use super::processors::Processors;
use super::value::{Atom, Source, Value};

/// If this variable is set, every processor claims every feature. No guard may then hold, which
/// tests the analysis.
pub(super) const ALWAYS_YES: &str = "INTRINSICS_TESTS_SAY_YES";

/// The leaves of `cpuid` that give the highest leaf and the maker's name.
const HEADING_LEAVES: [u128; 2] = [0, 0x8000_0000];

pub(super) struct Answers {
    /// A value for each of `FEATURE_WORDS`.
    words: Vec<Value>,
    /// The standard library's cache of features, if the program has one.
    pub(super) cache: Option<FilledCache>,
}

/// The variable in which the standard library keeps what it has detected.
pub(super) struct FilledCache {
    pub(super) symbol: String,
    pub(super) words: Vec<Value>,
}

impl Answers {
    pub(super) fn new(fleet: &Fleet, cache: Option<FilledCache>) -> Self {
        let word = |bits: &[(u32, &str)]| {
            let claims = bits.iter().filter_map(|&(bit, name)| Some((bit, claiming(fleet, name)?)));
            word_of_bits(&Vec::from_iter(claims), u32::BITS)
        };
        Self { words: FEATURE_WORDS.iter().map(|it| word(&it.bits)).collect(), cache }
    }

    /// What a register holds after a question with these arguments.
    pub(super) fn to(
        &self,
        question: Question,
        register: &str,
        leaf: &Value,
        subleaf: &Value,
    ) -> Value {
        let mut answer = Value::Nothing;
        for (leaf, with_leaf) in leaf.entries() {
            for (subleaf, with_subleaf) in subleaf.entries() {
                let word = self.word(question, register, leaf, subleaf);
                answer = answer.or(&word.on(with_leaf & with_subleaf));
            }
        }
        answer
    }

    fn word(&self, question: Question, register: &str, leaf: Atom, subleaf: Atom) -> Value {
        let listed = FEATURE_WORDS.iter().position(|word| {
            (word.question, word.register, Atom::Integer(word.leaf)) == (question, register, leaf)
                && word.subleaf.is_none_or(|own| Atom::Integer(own) == subleaf)
        });
        match (listed, question, leaf) {
            (Some(index), ..) => self.words[index].clone(),
            (None, Question::Xgetbv, Atom::Integer(0)) => Value::Uniform(Atom::Integer(0)),
            (None, Question::Cpuid, Atom::Integer(leaf)) if HEADING_LEAVES.contains(&leaf) => {
                Value::Uniform(Atom::INPUT)
            }
            _ => Value::Uniform(Atom::Unknown(Source::Processor)),
        }
    }
}

/// The processors that say that they have a feature, if it is known.
pub(super) fn claiming(fleet: &Fleet, feature: &str) -> Option<Processors> {
    let owners = fleet.owners_of(feature)?;
    Some(if std::env::var_os(ALWAYS_YES).is_some() { Processors::ALL } else { owners })
}

/// A word of this `width`, in which each of `bits` is set on its processors. The other bits are
/// unknown, so the word has them all clear, and also all set.
pub(super) fn word_of_bits(bits: &[(u32, Processors)], width: u32) -> Value {
    let unknown = bits.iter().fold(u128::MAX >> (128 - width), |rest, (bit, _)| rest & !(1 << bit));
    let mut entries = vec![(0, Processors::ALL)];
    for &(bit, set) in bits {
        let halves =
            |(word, all): (u128, Processors)| [(word | 1 << bit, all & set), (word, all - set)];
        entries = entries.into_iter().flat_map(halves).filter(|(_, it)| !it.is_empty()).collect();
    }
    let both = |(word, set)| [(Atom::Integer(word), set), (Atom::Integer(word | unknown), set)];
    entries.into_iter().flat_map(both).collect()
}

impl FilledCache {
    /// The words that a variable of the program holds, if it is the cache. LTO may add to the name, or
    /// make a variable of each word.
    pub(super) fn words_of(&self, name: &str) -> Option<&[Value]> {
        let suffix = name.strip_prefix(&self.symbol)?;
        if suffix.is_empty() || suffix.starts_with(".llvm.") {
            return Some(&self.words);
        }
        let index: usize = suffix.strip_prefix('.')?.parse().ok()?;
        self.words.get(index..=index)
    }
}
