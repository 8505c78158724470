//! Finding a declaration's case, and raising its error on the user's own token.
//!
//! The expansion is `conclude(at(at(judge(..))))`, with one `at` for each position and each call
//! at that position's span. A panic is reported at the call that makes it.

use intrinsics_rules::case::{FAIL, WARN};
use intrinsics_rules::digest;

use crate::lowering::Lowered;
use crate::matching::{Word, fits, number};
use crate::mismatch::describe;
use crate::text::ConstText;

/// What is to become of a declaration.
#[expect(clippy::large_enum_variant, reason = "constants can't allocate")]
pub enum Ruling {
    /// The warning of this number, or none for 0.
    Warn(usize),
    /// An error, after this many more positions.
    Fail(usize, ConstText),
}

/// Whether the types have the digest of the signature that is expected. It is a macro because a
/// call costs constant evaluation more than this does.
macro_rules! is_usual {
    ($declared:ident, $usual:ident) => {{
        let (mut actual, mut index) = (0_u64, 0);
        while index < N {
            actual = digest!(actual, $declared[index].scrambled);
            index += 1;
        }
        actual == $usual
    }};
}

/// Judges the parameters and, last, the result.
pub const fn judge<const N: usize>(
    declared: [&Lowered; N],
    usual: u64,
    cases: &[u8],
    texts: &str,
) -> Ruling {
    if is_usual!(declared, usual) { Ruling::Warn(0) } else { first_case(&declared, cases, texts) }
}

/// Judges and concludes in one call, so that any error is raised there.
#[track_caller]
pub const fn settle<const N: usize>(
    declared: [&Lowered; N],
    usual: u64,
    cases: &[u8],
    texts: &str,
) -> usize {
    if is_usual!(declared, usual) { 0 } else { conclude(first_case(&declared, cases, texts)) }
}

const fn first_case(declared: &[&Lowered], cases: &[u8], texts: &str) -> Ruling {
    let mut cases: &[Word] = cases.as_chunks().0;
    while let [kind, consequence, first, second, length, rest @ ..] = cases {
        let list;
        (list, cases) = rest.split_at(number(length) as usize);
        if fits(declared, number(kind), list) {
            let first = number(first) as usize;
            return match number(consequence) {
                WARN => Ruling::Warn(first),
                FAIL => failure(nth(texts, first), number(second) as usize),
                _ => mismatch(
                    declared,
                    list,
                    [nth(texts, first), nth(texts, first + 1), nth(texts, first + 2)],
                ),
            };
        }
    }
    unreachable!()
}

const fn failure(text: &str, position: usize) -> Ruling {
    let mut message = ConstText::new();
    message.push(text);
    Ruling::Fail(position, message)
}

const fn mismatch(declared: &[&Lowered], fitting: &[Word], texts: [&str; 3]) -> Ruling {
    let mut message = ConstText::new();
    match describe(&mut message, declared, fitting, texts) {
        Some(position) => Ruling::Fail(position, message),
        None => Ruling::Warn(0),
    }
}

/// One of the texts, each of which ends in a NUL.
const fn nth(texts: &str, index: usize) -> &str {
    let mut length = 0;
    while texts.as_bytes()[length] != 0 {
        length += 1;
    }
    match index {
        0 => texts.split_at(length).0,
        _ => nth(texts.split_at(length + 1).1, index - 1),
    }
}

/// Fails if the error belongs at the next position.
#[track_caller]
pub const fn at(mut verdict: Ruling) -> Ruling {
    match &mut verdict {
        Ruling::Fail(0, message) => panic!("{}", message.as_str()),
        Ruling::Fail(positions, _) => *positions -= 1,
        Ruling::Warn(_) => {}
    }
    verdict
}

/// Fails if the error has not been raised yet, or gives the number of the warning.
#[track_caller]
pub const fn conclude(verdict: Ruling) -> usize {
    match &verdict {
        Ruling::Fail(_, message) => panic!("{}", message.as_str()),
        Ruling::Warn(number) => *number,
    }
}
