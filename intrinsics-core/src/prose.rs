//! Lists, as a sentence has them.

use intrinsics_db::Releases;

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
