//! A set of integers, as a Rust pattern writes it.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Integers, such as `4 | 8..=11`.
///
/// ```
/// let modes: intrinsics_db::Values = "8..12 | 4".parse().unwrap();
/// assert_eq!(modes.to_string(), "4 | 8..=11");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Values(Vec<(i64, i64)>);

impl Values {
    fn merged(mut runs: Vec<(i64, i64)>) -> Self {
        runs.retain(|(first, last)| first <= last);
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let joins = next.0 <= run.1.saturating_add(1);
            if joins {
                run.1 = run.1.max(next.1);
            }
            joins
        });
        Self(runs)
    }

    /// Each, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = i64> + Clone {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    /// How many there are.
    pub fn count(&self) -> u128 {
        self.0.iter().map(|(first, last)| u128::from(first.abs_diff(*last)) + 1).sum()
    }

    /// Whether it is one of them.
    pub fn contains(&self, value: i128) -> bool {
        self.0.iter().any(|&(first, last)| (first.into()..=last.into()).contains(&value))
    }
}

impl From<RangeInclusive<i64>> for Values {
    fn from(range: RangeInclusive<i64>) -> Self {
        Self::merged(vec![range.into_inner()])
    }
}

impl FromIterator<i64> for Values {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self::merged(values.into_iter().map(|value| (value, value)).collect())
    }
}

impl FromIterator<RangeInclusive<i64>> for Values {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<i64>>>(ranges: I) -> Self {
        Self::merged(ranges.into_iter().map(RangeInclusive::into_inner).collect())
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |(first, last): &(i64, i64)| {
            if first == last { first.to_string() } else { format!("{first}..={last}") }
        };
        f.write_str(&self.0.iter().map(run).collect::<Vec<_>>().join(" | "))
    }
}

impl FromStr for Values {
    type Err = InvalidValues;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let run = |text: &str| match (text.split_once("..="), text.split_once("..")) {
            (Some((first, last)), _) => Some((number(first)?, number(last)?)),
            (_, Some((first, end))) => Some((number(first)?, number(end)?.checked_sub(1)?)),
            _ => number(text).map(|value| (value, value)),
        };
        let runs = text.replace([' ', '_'], "").split('|').map(run).collect::<Option<_>>();
        runs.map(Self::merged).filter(|it| it.count() > 0).ok_or(InvalidValues)
    }
}

/// Text that does not spell [`Values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidValues;

impl fmt::Display for InvalidValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected values such as `4 | 8..=11`, each of which fits an `i64`")
    }
}

impl std::error::Error for InvalidValues {}

/// An integer literal in any of Rust's bases, perhaps negative.
fn number(text: &str) -> Option<i64> {
    let prefixed =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| text.contains(prefix));
    let (prefix, radix) = prefixed.unwrap_or(("", 10));
    i64::from_str_radix(&text.replacen(prefix, "", 1), radix).ok()
}
