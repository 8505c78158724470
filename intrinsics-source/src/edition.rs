//! Rust's editions.

/// A Rust edition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Edition {
    E2015 = 2015,
    E2018 = 2018,
    E2021 = 2021,
    E2024 = 2024,
}

impl Edition {
    /// The newest that the reader knows.
    pub const LATEST: Self = Self::E2024;

    /// The newest that is not after `year`, so that a later edition is read as the latest.
    pub fn nearest(year: u16) -> Self {
        let newer = [Self::E2024, Self::E2021, Self::E2018];
        newer.into_iter().find(|edition| edition.year() <= year).unwrap_or(Self::E2015)
    }

    /// Such as 2021.
    pub fn year(self) -> u16 {
        self as u16
    }
}
