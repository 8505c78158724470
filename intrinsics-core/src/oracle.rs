//! The questions that a verdict needs answered, and the embedded tables' answers.

use std::fmt;

use intrinsics_db::{Rewrite, Signature, Table, Type, Upgrade, stems};

use crate::mangle;
use crate::overload::{instantiate, slots_of};
use crate::toolchain::ToolError;

/// Why an oracle could not answer. The tables always can.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OracleError(pub(crate) String);

impl fmt::Display for OracleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for OracleError {}

impl OracleError {
    /// An error that prints as `cause` does.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl From<ToolError> for OracleError {
    fn from(error: ToolError) -> Self {
        Self::new(error)
    }
}

#[cfg(feature = "live")]
impl From<intrinsics_llvm::Unanswered> for OracleError {
    fn from(error: intrinsics_llvm::Unanswered) -> Self {
        Self::new(error)
    }
}

#[cfg(feature = "live")]
impl From<intrinsics_llvm::SearchError> for OracleError {
    fn from(error: intrinsics_llvm::SearchError) -> Self {
        Self::new(error)
    }
}

pub(crate) type Answer<T> = Result<T, OracleError>;

/// A source of facts about one LLVM major: a [`Table`], or with the feature `live` a libLLVM.
///
/// It is not for other crates to implement.
pub trait Oracle: Questions + Send + Sync {
    /// The LLVM major that it speaks for.
    fn llvm(&self) -> u32;
}

/// The intrinsic that a link name resolves to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Its name, without a suffix.
    pub name: String,
    /// Whether it takes one.
    pub overloaded: bool,
}

/// What AutoUpgrade does to a declaration and its call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Upgraded {
    /// Nothing, beyond repairing the suffix.
    Untouched,
    /// It becomes valid code.
    Rewritten(Rewrite),
    /// AutoUpgrade takes it up, and crashes or leaves invalid code.
    Broken,
}

/// The part of [`Oracle`] that may change between releases of this crate.
pub trait Questions {
    /// The intrinsic that LLVM takes `link_name` for.
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>>;

    /// The signature of `intrinsic` with these types in its slots, if they are allowed.
    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>>;

    /// The name of the instance of `intrinsic` that has this signature, if there is one.
    fn canonical_name(&self, intrinsic: &Found, signature: &Signature) -> Answer<Option<String>>;

    /// What AutoUpgrade does to this declaration.
    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded>;
}

impl Oracle for Table {
    fn llvm(&self) -> u32 {
        self.major()
    }
}

impl Questions for Table {
    fn lookup(&self, link_name: &str) -> Answer<Option<Found>> {
        let found = Table::lookup(*self, link_name);
        Ok(found.map(|it| Found { name: it.name().to_owned(), overloaded: it.is_overloaded() }))
    }

    fn instance(&self, intrinsic: &Found, slots: &[Type]) -> Answer<Option<Signature>> {
        Ok(self.get(&intrinsic.name).and_then(|it| instantiate(&it.pattern(), slots)))
    }

    fn canonical_name(&self, intrinsic: &Found, signature: &Signature) -> Answer<Option<String>> {
        let slots = self.get(&intrinsic.name).and_then(|it| slots_of(&it.pattern(), signature));
        Ok(slots.map(|slots| mangle(&intrinsic.name, &slots)))
    }

    fn upgrade(&self, link_name: &str, signature: &Signature) -> Answer<Upgraded> {
        let found = stems(link_name).flat_map(Upgrade::of).find(|upgrade| {
            upgrade.releases.contains(self.major())
                && (upgrade.name == link_name || upgrade.old.slots() > 0)
                && slots_of(&upgrade.old, signature).is_some()
        });
        Ok(found.map_or(Upgraded::Untouched, |upgrade| Upgraded::Rewritten(upgrade.rewrite)))
    }
}
