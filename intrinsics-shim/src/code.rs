//! The Rust that the attribute pastes.

/// A shim as Rust that needs nothing but `core`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShimCode {
    /// The target features that it needs, whether or not `#[target_feature]` can state them.
    pub features: Vec<String>,
    /// The types in which `body` reads the parameters, from `a0`, `a1` and so on.
    pub parameters: Vec<String>,
    /// The number of members of the tuple that `body` ends in.
    pub results: usize,
    /// The statements of an `unsafe` block.
    pub body: String,
    /// Set if it would be faster with more target features.
    pub slow: Option<Slow>,
    /// Set on a GPU.
    pub linked: Option<Linked>,
}

/// Why a shim is slower than it need be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slow {
    /// The target features that would mend it.
    pub features: Vec<String>,
    /// What it does without them, as a clause.
    pub cause: String,
}

/// The function that a GPU's shim calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linked {
    /// Its name.
    pub symbol: String,
    /// A module that defines it. It is empty unless the shim is prepared.
    pub bitcode: Vec<u8>,
}
