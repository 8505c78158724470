//! What differs between releases of rustc.

use std::fmt;
use std::str::FromStr;

/// The old and the new name of one ABI.
pub(crate) const INTRINSIC_ABIS: [&str; 2] = ["unadjusted", "llvm-intrinsic"];

/// The feature gate of the old name.
pub const ABI_GATE: &str = "abi_unadjusted";

/// A release of rustc, which decides whether a stand-in is cast, and what the ABI is called.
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

    /// The first release with `extern "llvm-intrinsic"`, and without `extern "unadjusted"`.
    pub(crate) const RENAMED_ABI: Self = Self::new(1, 100);

    /// The first release for which NVPTX starts at sm_70 and PTX 7.0.
    pub(crate) const NVPTX_FLOOR: Self = Self::new(1, 97);

    /// The first release with `-Zllvm-target-feature`, for the features that only LLVM has a name for.
    pub(crate) const LLVM_FEATURE_FLAG: Self = Self::new(1, 100);

    /// The first release that refuses a `#[target_feature]` which implies `sse` on soft-float x86.
    pub(crate) const REFUSES_SOFT_SSE: Self = Self::new(1, 100);

    /// The major of the LLVM that the release comes with from rustup, or of the last one known.
    ///
    /// ```
    /// assert_eq!(intrinsics_core::RustcVersion::new(1, 94).llvm(), 21);
    /// ```
    pub fn llvm(self) -> u32 {
        /// The first release with each major from 8 on.
        const FIRST_MINORS: [u32; 16] =
            [0, 38, 45, 47, 52, 56, 60, 65, 70, 73, 78, 82, 87, 91, 95, 99];
        7 + FIRST_MINORS.partition_point(|minor| Self::new(1, *minor) <= self) as u32
    }

    /// Whether it wants an intrinsic declared under [`intrinsic_abi`](Self::intrinsic_abi), and not `abi`.
    pub fn discourages_abi(self, abi: &str) -> bool {
        self >= Self::RENAMED_ABI && !INTRINSIC_ABIS.contains(&abi)
    }

    /// The ABI string of an extern block for LLVM's intrinsics.
    ///
    /// ```
    /// # use intrinsics_core::RustcVersion;
    /// assert_eq!(RustcVersion::new(1, 99).intrinsic_abi(), "unadjusted");
    /// assert_eq!(RustcVersion::new(1, 100).intrinsic_abi(), "llvm-intrinsic");
    /// ```
    pub fn intrinsic_abi(self) -> &'static str {
        INTRINSIC_ABIS[usize::from(self >= Self::RENAMED_ABI)]
    }

    /// The feature gate that [`intrinsic_abi`](Self::intrinsic_abi) needs besides `link_llvm_intrinsics`.
    pub fn intrinsic_abi_gate(self) -> Option<&'static str> {
        (self < Self::RENAMED_ABI).then_some(ABI_GATE)
    }

    /// Whether `abi` is what other releases call [`intrinsic_abi`](Self::intrinsic_abi).
    pub fn lacks_abi(self, abi: &str) -> bool {
        INTRINSIC_ABIS.contains(&abi) && abi != self.intrinsic_abi()
    }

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
