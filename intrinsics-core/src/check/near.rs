//! The names that an unknown one may be a slip for.

use intrinsics_db::{Table, stems};

use crate::arch::architectures;
use crate::demangle;

const MOST: usize = 3;

/// No intrinsic has half so long a name, and the search is quadratic in it.
const LONGEST: usize = 256;

pub(super) fn near_names(table: Table, link_name: &str) -> Vec<String> {
    if link_name.len() > LONGEST {
        return Vec::new();
    }
    let spells_types = |stem: &&str| demangle(&link_name[stem.len()..]).is_some();
    let stem = stems(link_name).take_while(spells_types).last().unwrap_or(link_name);
    let owners = architectures(link_name);
    let is_relevant = |name| owners.is_none() || [None, owners].contains(&architectures(name));
    let mut limit = (stem.len().saturating_sub("llvm.".len()) / 3).clamp(1, 8);
    let mut near = Vec::new();
    for candidate in table.intrinsics().filter(|candidate| is_relevant(candidate.name())) {
        let written = if candidate.is_overloaded() { stem } else { link_name };
        if let Some(distance) = distance(written, candidate.name(), limit) {
            near.push((distance, format!("{}{}", candidate.name(), &link_name[written.len()..])));
            // A name much farther off than the best is no help.
            limit = limit.min(distance + 1);
        }
    }
    near.retain(|(distance, name)| *distance <= limit && name != link_name);
    near.sort();
    near.into_iter().take(MOST).map(|(_, name)| name).collect()
}

/// The number of insertions, deletions, changes and swaps from `a` to `b`, if within `limit`.
/// A library would do, but the attribute's users would have to compile it.
fn distance(a: &str, b: &str, limit: usize) -> Option<usize> {
    if a.len().abs_diff(b.len()) > limit {
        return None;
    }
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a.as_bytes()[shared..], &b.as_bytes()[shared..]);
    let mut row: Vec<_> = (0..=b.len()).collect();
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 0..a.len() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i + 1;
        for j in 0..b.len() {
            let changed = above[j] + usize::from(a[i] != b[j]);
            row[j + 1] = changed.min(above[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && (a[i], a[i - 1]) == (b[j - 1], b[j]) {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
        }
        if row.iter().all(|distance| *distance > limit) {
            return None;
        }
    }
    row.pop().filter(|distance| *distance <= limit)
}
