//! Cases as the numbers and texts that the facade reads. `intrinsics_rules::case` has the format.

use intrinsics_core::forms::Signatures;
use intrinsics_core::{Signature, Type};
use intrinsics_rules::case::{ANY, EXACT, FAIL, MISMATCH, PATTERN, STAND_INS, WARN, scrambled};
use intrinsics_rules::{Operand, VOID, digest};
use proc_macro2::Literal;

pub(super) enum Consequence<'a> {
    Pass,
    Warn(String),
    /// A message, and the index of the span that it underlines.
    Fail(String, usize),
    /// A text is `None` if its lint is allowed.
    Mismatch {
        /// A right signature, if there is one.
        fitting: Option<&'a Signature>,
        headline: Option<String>,
        notes: Option<String>,
        /// The message if a type's lowering is not known.
        unknown_type: Option<String>,
    },
}

#[derive(Default)]
pub(super) struct Data {
    /// The digest of the first exact signature that passes.
    usual: Option<u64>,
    numbers: Vec<u8>,
    texts: String,
    text_count: usize,
    /// Numbered from 1.
    pub(super) warnings: Vec<String>,
}

impl Data {
    pub(super) fn add(&mut self, signatures: &Signatures, consequence: Consequence<'_>) {
        let (kind, mut list) = match signatures {
            Signatures::Exact(it) => {
                (EXACT, it.params.iter().chain([&it.result]).map(code).collect())
            }
            Signatures::StandIns(it) => (STAND_INS, in_parts(it)),
            Signatures::Pattern(it) => {
                let mut list = vec![it.results as u64, it.conditions.len() as u64];
                list.extend(it.conditions.iter().map(|condition| condition.code()));
                it.terms.iter().for_each(|term| list.extend_from_slice(&term.code()));
                (PATTERN, list)
            }
            Signatures::Any => (ANY, Vec::new()),
        };
        let (consequence, first, second) = match consequence {
            Consequence::Pass => {
                if kind == EXACT {
                    let add = |so_far: u64, code: &u64| digest!(so_far, scrambled(*code));
                    self.usual.get_or_insert(list.iter().fold(0, add));
                }
                (WARN, 0, 0)
            }
            Consequence::Warn(message) => (WARN, self.warning(message), 0),
            Consequence::Fail(message, position) => (FAIL, self.texts(&[message]), position),
            Consequence::Mismatch { fitting, headline, notes, unknown_type } => {
                let texts = [headline, notes, unknown_type].map(Option::unwrap_or_default);
                list = fitting.map(in_parts).unwrap_or_default();
                (MISMATCH, self.texts(&texts), 0)
            }
        };
        let head = [kind, consequence, first as u64, second as u64, list.len() as u64];
        for number in head.iter().chain(&list) {
            self.numbers.extend_from_slice(&number.to_le_bytes());
        }
    }

    fn warning(&mut self, message: String) -> usize {
        1 + self.warnings.iter().position(|known| *known == message).unwrap_or_else(|| {
            self.warnings.push(message);
            self.warnings.len() - 1
        })
    }

    /// Gives the number of the first. Core has escaped any NUL in a link name.
    fn texts(&mut self, texts: &[String]) -> usize {
        for text in texts {
            self.texts.extend([text, "\0"]);
        }
        self.text_count += texts.len();
        self.text_count - texts.len()
    }

    pub(super) fn literals(&self) -> [Literal; 3] {
        let usual = Literal::u64_unsuffixed(self.usual.unwrap_or_default());
        [usual, Literal::byte_string(&self.numbers), Literal::string(&self.texts)]
    }
}

fn in_parts(signature: &Signature) -> Vec<u64> {
    let results = signature.result.parts();
    let types = results.iter().chain(&signature.params).map(code);
    [results.len() as u64].into_iter().chain(types).collect()
}

fn code(ty: &Type) -> u64 {
    match ty {
        Type::Void => VOID,
        Type::Value(value) => value.code(),
        _ => Operand::aggregate_code(ty.to_string().as_bytes()),
    }
}
