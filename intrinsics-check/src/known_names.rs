//! The names by which people know intrinsics: functions of `core::arch`, and builtins of C compilers.

/// `cargo xtask names` writes it. Each row has a name, and the link names that it calls.
const TABLE: &str = include_str!("../tables/names.tsv");

/// More slips than these make another name.
const MOST_SLIPS: usize = 2;

#[derive(Clone, Copy)]
pub(crate) struct KnownName {
    pub(crate) name: &'static str,
    link_names: &'static str,
}

impl KnownName {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let rows = TABLE.lines().skip(1).filter_map(|row| row.split_once('\t'));
        rows.map(|(name, link_names)| Self { name, link_names })
    }

    /// A function may be given with its path.
    pub(crate) fn get(name: &str) -> Option<Self> {
        let name = name.rsplit("::").next()?;
        Self::all().find(|it| it.name == name)
    }

    pub(crate) fn nearest(name: &str) -> Option<Self> {
        let alike = Self::all().filter(|it| it.name.len().abs_diff(name.len()) <= MOST_SLIPS);
        let ranked = alike.map(|it| (strsim::osa_distance(name, it.name), it));
        ranked.filter(|(slips, _)| *slips <= MOST_SLIPS).min_by_key(|it| it.0).map(|it| it.1)
    }

    /// There are none for a function such as `_mm_add_epi32`.
    pub(crate) fn link_names(self) -> impl Iterator<Item = &'static str> {
        self.link_names.split_whitespace()
    }
}
