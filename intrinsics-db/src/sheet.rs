//! One embedded file of facts: sorted rows of name, releases and value.

use std::fmt::Debug;
use std::str::FromStr;

use crate::Releases;
use crate::hash::first_bucket;

/// Embeds `tables/NAME.tsv` with the index that the build script made for it.
macro_rules! sheet {
    ($name:literal) => {
        $crate::sheet::Sheet {
            text: include_str!(concat!("../tables/", $name, ".tsv")),
            index: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".index")),
        }
    };
}
pub(crate) use sheet;

pub(crate) struct Sheet {
    pub(crate) text: &'static str,
    pub(crate) index: &'static [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SheetRow {
    pub(crate) name: &'static str,
    pub(crate) releases: Releases,
    pub(crate) value: &'static str,
}

/// Parses a field of a table. They are generated, and a test reads every one.
pub(crate) fn field<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().expect("the embedded tables are well-formed")
}

impl Sheet {
    pub(crate) fn rows(&self) -> impl Iterator<Item = SheetRow> + use<> {
        self.text.lines().skip(1).filter_map(row)
    }

    /// The rows of exactly this name.
    pub(crate) fn rows_of(&self, name: &str) -> impl Iterator<Item = SheetRow> + use<> {
        let mut rest = self.starting_at(name);
        // The name with its tab, borrowed from the table so that the iterator does not hold `name`.
        let key = rest.get(..=name.len()).unwrap_or_default();
        std::iter::from_fn(move || {
            if !rest.starts_with(key) {
                return None;
            }
            let (line, after) = rest.split_once('\n')?;
            rest = after;
            row(line.trim_end_matches('\r'))
        })
    }

    /// The rows whose names extend `name`, which must have a row itself.
    pub(crate) fn rows_extending(&self, name: &str) -> impl Iterator<Item = SheetRow> {
        let lines = self.starting_at(name).lines().take_while(move |line| line.starts_with(name));
        lines.filter_map(row).filter(move |row| row.name != name)
    }

    /// The text from the first row of `name` on, or nothing.
    fn starting_at(&self, name: &str) -> &'static str {
        let (buckets, _) = self.index.as_chunks::<4>();
        let mut bucket = first_bucket(name, buckets.len());
        loop {
            let rest = match u32::from_le_bytes(buckets[bucket]) {
                0 => return "",
                offset => &self.text[offset as usize..],
            };
            if rest.strip_prefix(name).is_some_and(|after| after.starts_with('\t'))
                && !name.contains('\t')
            {
                return rest;
            }
            bucket = (bucket + 1) % buckets.len();
        }
    }
}

fn row(line: &'static str) -> Option<SheetRow> {
    let (name, rest) = split_at_byte(line, b'\t')?;
    let (releases, value) = split_at_byte(rest, b'\t')?;
    Some(SheetRow { name, releases: field(releases), value })
}

/// For fields of a few bytes this is several times quicker than `split_once`.
fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}
