//! Why a macro call has no expansion.

use crate::limits::Limit;

pub(crate) enum ExpandError {
    Invalid(InvalidCall),
    Limit(Limit),
}

/// What is wrong with a macro or with its call.
#[derive(Clone, Copy)]
pub(crate) enum InvalidCall {
    MalformedRules,
    NoMatchingRule,
    DependsOnEdition,
    BadRepetition,
    UnsupportedExpression,
}

impl InvalidCall {
    /// Worded to follow the macro's name.
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::MalformedRules => "has rules that could not be parsed",
            Self::NoMatchingRule => "has no rule that matches this call",
            Self::DependsOnEdition => "expands by edition, and the edition is unknown",
            Self::BadRepetition => "has a repetition that doesn't fit its variables",
            Self::UnsupportedExpression => "uses a `${..}` expression, which isn't supported",
        }
    }
}

impl From<Limit> for ExpandError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
