//! Finding a declaration's case, and raising its error on the user's own token.
//!
//! The expansion is `conclude(at(at(judge(..))))`, with one `at` for each position and each call
//! at that position's span. A panic is reported at the call that makes it.

use intrinsics_rules::case::{FAIL, WARN};
use intrinsics_rules::digest;

use crate::lowering::Lowered;
use crate::matching::{Word, fits, number};
use crate::mismatch::describe;
use crate::text::Text;

/// What is to become of a declaration.
#[expect(clippy::large_enum_variant, reason = "constants can't allocate")]
pub enum Verdict {
    /// The warning of this number, or none for 0.
    Warn(usize),
    /// An error, after this many more positions.
    Fail(usize, Text),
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
) -> Verdict {
    if is_usual!(declared, usual) { Verdict::Warn(0) } else { first_case(&declared, cases, texts) }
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

const fn first_case(declared: &[&Lowered], cases: &[u8], texts: &str) -> Verdict {
    let mut cases: &[Word] = cases.as_chunks().0;
    while let [kind, consequence, first, second, length, rest @ ..] = cases {
        let list;
        (list, cases) = rest.split_at(number(length) as usize);
        if fits(declared, number(kind), list) {
            let first = number(first) as usize;
            return match number(consequence) {
                WARN => Verdict::Warn(first),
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

const fn failure(text: &str, position: usize) -> Verdict {
    let mut message = Text::new();
    message.push(text);
    Verdict::Fail(position, message)
}

const fn mismatch(declared: &[&Lowered], fitting: &[Word], texts: [&str; 3]) -> Verdict {
    let mut message = Text::new();
    match describe(&mut message, declared, fitting, texts) {
        Some(position) => Verdict::Fail(position, message),
        None => Verdict::Warn(0),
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
pub const fn at(mut verdict: Verdict) -> Verdict {
    match &mut verdict {
        Verdict::Fail(0, message) => panic!("{}", message.as_str()),
        Verdict::Fail(positions, _) => *positions -= 1,
        Verdict::Warn(_) => {}
    }
    verdict
}

/// Fails if the error has not been raised yet, or gives the number of the warning.
#[track_caller]
pub const fn conclude(verdict: Verdict) -> usize {
    match &verdict {
        Verdict::Fail(_, message) => panic!("{}", message.as_str()),
        Verdict::Warn(number) => *number,
    }
}
