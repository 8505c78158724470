//! The names that an unknown one may be a slip for.

use std::cell::RefCell;
use std::sync::LazyLock;

use intrinsics_db::{Definition, Table, stems};

use crate::arch::architectures;
use crate::demangle;

const MOST: usize = 3;

/// No intrinsic has half so long a name, and the search takes time for each letter of it.
const LONGEST: usize = 256;

/// At most [`MOST`] names of a release that differ little from `link_name`, the nearest first.
pub(super) fn near_names(table: Table, link_name: &str) -> Vec<String> {
    thread_local! {
        /// One declaration asks again for each of its targets and oracles.
        static LAST: RefCell<(u32, String, Vec<String>)> = RefCell::default();
    }
    LAST.with_borrow_mut(|(major, name, near)| {
        if (*major, name.as_str()) != (table.major(), link_name) {
            (*major, *name, *near) =
                (table.major(), link_name.to_owned(), search(table, link_name));
        }
        near.clone()
    })
}

fn search(table: Table, link_name: &str) -> Vec<String> {
    /// The plain and the overloaded definitions, each sorted by name.
    static DEFINITIONS: LazyLock<(Vec<Definition>, Vec<Definition>)> =
        LazyLock::new(|| Definition::all().partition(|it| !it.is_overloaded()));
    if link_name.len() > LONGEST {
        return Vec::new();
    }
    let spells_types = |stem: &&str| demangle(&link_name[stem.len()..]).is_some();
    let stem = stems(link_name).take_while(spells_types).last().unwrap_or(link_name);
    let owners = architectures(link_name);
    let is_relevant = |it: &Definition| {
        it.releases().contains(table.major())
            && (owners.is_none() || [None, owners].contains(&architectures(it.name())))
    };
    let mut limit = (stem.len().saturating_sub("llvm.".len()) / 3).clamp(1, 8);
    let mut near = Vec::new();
    for (written, mut rest) in [(link_name, &DEFINITIONS.0[..]), (stem, &DEFINITIONS.1)] {
        let mut distances = Distances::to(written);
        while let [candidate, others @ ..] = rest {
            rest = others;
            match distances.measure(candidate.name(), limit) {
                Ok(distance) if distance <= limit && is_relevant(candidate) => {
                    near.push((
                        distance,
                        format!("{}{}", candidate.name(), &link_name[written.len()..]),
                    ));
                    // A name that is much less alike than the best one would only mislead.
                    limit = limit.min(distance + 1);
                }
                Ok(_) => {}
                Err(HopelessStart(hopeless)) => {
                    rest = &rest[rest.partition_point(|it| it.name().starts_with(hopeless))..]
                }
            }
        }
    }
    near.retain(|(distance, name)| *distance <= limit && name != link_name);
    near.sort();
    near.into_iter().take(MOST).map(|(_, name)| name).collect()
}

/// The start of a name. Every name that starts with it is too far away.
struct HopelessStart(&'static str);

/// Counts the insertions, deletions, changes and swaps that lead to one name. Candidates that
/// start alike share that part of the work, which no library does.
struct Distances<'a> {
    written: &'a [u8],
    previous: &'static str,
    /// A row for each start of the previous candidate: its distance to each start of `written`.
    rows: Vec<usize>,
}

impl<'a> Distances<'a> {
    fn to(written: &'a str) -> Self {
        Self { written: written.as_bytes(), previous: "", rows: (0..=written.len()).collect() }
    }

    /// The distance from `candidate`. It fails with a start of it that no ending brings within `limit`.
    fn measure(&mut self, candidate: &'static str, limit: usize) -> Result<usize, HopelessStart> {
        let (a, b, width) = (candidate.as_bytes(), self.written, self.written.len() + 1);
        let shared = self.previous.bytes().zip(a).take_while(|(old, new)| old == *new).count();
        let rows = &mut self.rows;
        rows.truncate((shared + 1) * width);
        self.previous = candidate;
        for i in rows.len() / width - 1..a.len() {
            let (above, start) = (i * width, rows.len());
            rows.push(i + 1);
            for j in 0..b.len() {
                let changed = rows[above + j] + usize::from(a[i] != b[j]);
                let mut least = changed.min(rows[above + j + 1] + 1).min(rows[start + j] + 1);
                if i > 0 && j > 0 && (a[i], a[i - 1]) == (b[j - 1], b[j]) {
                    least = least.min(rows[above - width + j - 1] + 1);
                }
                rows.push(least);
            }
            if rows[start..].iter().all(|distance| *distance > limit) {
                return Err(HopelessStart(&candidate[..=i]));
            }
        }
        Ok(rows[rows.len() - 1])
    }
}
