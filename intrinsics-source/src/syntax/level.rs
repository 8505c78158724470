//! What a lint attribute says.

/// The level that an attribute gives to a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of the attributes")]
pub enum WrittenLevel {
    Allow,
    Expect,
    Warn,
    Deny,
    Forbid,
}
