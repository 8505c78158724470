//! Phrases that several messages share.

use intrinsics_db::{Releases, Rewrite};

/// `5 to 7 and 19 and later`
pub fn runs(releases: &[Releases]) -> String {
    let run = |Releases { first, last }: &Releases| match last {
        None => format!("{first} and later"),
        Some(last) if last == first => last.to_string(),
        Some(last) => format!("{first} to {last}"),
    };
    listed(releases.iter().map(run), "and")
}

/// `a, b and c`
pub fn listed(items: impl IntoIterator<Item = impl Into<String>>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// What to use in place of a retired intrinsic.
pub fn replacement(rewrite: &Rewrite) -> String {
    let intrinsics = listed(rewrite.intrinsics().map(|name| format!("`{name}`")), "and");
    match rewrite {
        Rewrite::Replaced(_) if !intrinsics.is_empty() => {
            format!("use {intrinsics}, whose arguments or result differ")
        }
        Rewrite::Replaced(names) if names.is_empty() => "remove the call, as LLVM does".to_owned(),
        Rewrite::Replaced(names) => {
            let instructions = listed(names.iter().map(|name| format!("`{name}`")), "and");
            format!("no intrinsic is needed: LLVM uses plain {instructions}")
        }
        _ => format!("use {intrinsics}, which has the same signature"),
    }
}

/// `1 target`, `2 targets`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
