//! What differs between releases of rustc.

use std::fmt;
use std::str::FromStr;

/// A release of rustc, which decides whether a stand-in is cast.
///
/// ```
/// use intrinsics_core::RustcVersion;
///
/// assert_eq!("1.97.0-nightly".parse(), Ok(RustcVersion::new(1, 97)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RustcVersion {
    major: u32,
    minor: u32,
}

impl RustcVersion {
    /// The first release that compares a non-overloaded declaration with LLVM's signature. It casts
    /// stand-ins other than pointers, and refuses whatever else differs.
    pub(crate) const CASTING: Self = Self::new(1, 97);

    /// The release `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for RustcVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for RustcVersion {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.split(['.', '-']);
        let mut number = || parts.next().unwrap_or_default().parse();
        Ok(Self::new(number()?, number()?))
    }
}
