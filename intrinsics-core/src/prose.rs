//! Phrases that several messages share.

use std::path::Path;

use intrinsics_db::{Releases, Rewrite};

/// Words runs of releases, as in `5 to 7 and 19 and later`.
pub fn runs(releases: &[Releases]) -> String {
    let run = |Releases { first, last }: &Releases| match last {
        None => format!("{first} and later"),
        Some(last) if last == first => last.to_string(),
        Some(last) => format!("{first} to {last}"),
    };
    listed(releases.iter().map(run), "and")
}

/// Joins items, as in `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl Into<String>>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Names the first items and counts the rest, as in `a, b, c and 5 more`. `None` if there are none.
pub fn some_of(items: impl ExactSizeIterator<Item = impl Into<String>>) -> Option<String> {
    const NAMED: usize = 3;
    let count = items.len();
    let rest = (count > NAMED).then(|| format!("{} more", count - NAMED));
    (count > 0).then(|| listed(items.take(NAMED).map(Into::into).chain(rest), "and"))
}

/// What LLVM makes of a call of a retired intrinsic.
pub fn replacement(rewrite: &Rewrite) -> String {
    let intrinsics = quoted(rewrite.intrinsics());
    match rewrite {
        Rewrite::Replaced(_) if !intrinsics.is_empty() => {
            format!("use {intrinsics}, whose arguments or result differ")
        }
        Rewrite::Replaced(names) if names.is_empty() => "remove the call, as LLVM does".to_owned(),
        Rewrite::Replaced(names) => {
            format!("no intrinsic is needed: LLVM uses plain {}", quoted(names))
        }
        _ => format!("use {intrinsics}, which has the same signature"),
    }
}

/// Joins names, each between backticks.
pub(crate) fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(names.into_iter().map(|name| format!("`{}`", name.as_ref())), "and")
}

/// A user's text, as a part of one line of ours.
pub trait Visible {
    /// With escapes such as `\n` for the characters that would end the line, steer a terminal, or
    /// reorder the text around them.
    fn visible(&self) -> String;
}

impl Visible for str {
    fn visible(&self) -> String {
        let mut text = String::with_capacity(self.len());
        for letter in self.chars() {
            if letter.is_control() && letter != '\t' || steers_direction(letter) {
                text.extend(letter.escape_debug());
            } else {
                text.push(letter);
            }
        }
        text
    }
}

/// Whether a character has Unicode's property `Bidi_Control`.
fn steers_direction(letter: char) -> bool {
    matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl Visible for Path {
    fn visible(&self) -> String {
        self.to_string_lossy().visible()
    }
}

/// A count with its noun, as in `1 target` or `2 targets`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
