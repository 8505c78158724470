//! The bounds that keep any input from exhausting time, memory or stack.
//!
//! Passing one while reading is an [`ReadError::Limit`](crate::ReadError::Limit). Passing one of the last
//! three while resolving makes only that declaration [unresolved](crate::UnresolvedKind::Limit).

/// Bytes in one source file.
pub const FILE_SIZE: usize = 64 << 20;

/// Tokens in one source file.
pub const FILE_TOKENS: usize = 8_000_000;

/// Declarations in one crate.
pub const DECLARATIONS: usize = 100_000;

/// Calls of declarations in one crate, and as many of their wrappers.
pub const CALLS: usize = 100_000;

/// Tokens in the attributes of one item, not counting those that nothing here depends on.
pub const ATTRIBUTE_TOKENS: usize = 4096;

/// Levels of brackets, and of types such as `A<A<..>>` and `*const *const ..`.
pub const NESTING: usize = 128;

/// Macro calls, files, modules and blocks inside one another.
pub const MACRO_RECURSION: usize = 1024;

/// Tokens that one macro call expands to.
pub const EXPANSION_SIZE: usize = 4_000_000;

/// Tokens read, matched and expanded for one crate. Each item or macro call counts as a few dozen more.
pub const TOTAL_TOKENS: usize = 50_000_000;

/// Bytes in an identifier, a link name or a path. A function of IR may be as long as a file.
pub const NAME_LENGTH: usize = 4096;

/// Aliases, imports, fields and constants followed inside one another for one type.
pub const RESOLUTION_DEPTH: usize = 192;

/// Steps spent on one type. Every part of a type takes a step, so this also bounds the size of a
/// type whose aliases double it at each level.
pub const RESOLUTION_STEPS: usize = 100_000;

/// Ways in which unknown `cfg` options may change one declaration on one target.
pub const VARIANTS: usize = 256;

/// A limit that was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limit {
    pub(crate) name: &'static str,
    pub(crate) value: usize,
}

impl Limit {
    pub(crate) const FILE_SIZE: Self = Self { name: "file size", value: FILE_SIZE };
    pub(crate) const FILE_TOKENS: Self = Self { name: "file tokens", value: FILE_TOKENS };
    pub(crate) const DECLARATIONS: Self = Self { name: "declarations", value: DECLARATIONS };
    pub(crate) const CALLS: Self = Self { name: "calls", value: CALLS };
    pub(crate) const ATTRIBUTES: Self = Self { name: "attribute tokens", value: ATTRIBUTE_TOKENS };
    pub(crate) const NESTING: Self = Self { name: "nesting", value: NESTING };
    pub(crate) const RECURSION: Self = Self { name: "macro recursion", value: MACRO_RECURSION };
    pub(crate) const EXPANSION: Self = Self { name: "expansion size", value: EXPANSION_SIZE };
    pub(crate) const TOKENS: Self = Self { name: "total tokens", value: TOTAL_TOKENS };
    pub(crate) const NAME: Self = Self { name: "name length", value: NAME_LENGTH };
    pub(crate) const DEPTH: Self = Self { name: "resolution depth", value: RESOLUTION_DEPTH };
    pub(crate) const STEPS: Self = Self { name: "resolution steps", value: RESOLUTION_STEPS };
    pub(crate) const VARIANTS: Self = Self { name: "cfg variants", value: VARIANTS };

    pub(crate) fn check(self, amount: usize) -> Result<(), Self> {
        if amount > self.value { Err(self) } else { Ok(()) }
    }
}
