//! A function's const parameters, and what restricts their values.

use super::ScopeId;
use crate::CfgCondition;
use crate::syntax::{Comparator, Expr, NoExpansion, RustParser, Token, TypeExpr};
use std::ops::{BitAnd, BitOr};
use std::sync::{Arc, OnceLock};

pub(crate) struct Generics {
    /// The parameters of the `impl` or the trait come first.
    pub(crate) parameters: Arc<[ConstParameter]>,
    /// `None` if the assertions were not all collected.
    pub(crate) assertions: Option<Vec<ConstConstraint>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ConstParameter {
    pub(crate) name: Arc<str>,
    pub(crate) ty: TypeExpr,
}

/// Indexes into [`Generics::parameters`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ParameterSet(u64);

/// An assertion, or the test of a branch that a call is in.
pub(crate) struct ConstConstraint {
    /// The parameters that it mentions.
    pub(crate) parameters: ParameterSet,
    pub(crate) condition: CfgCondition,
    pub(crate) scope: ScopeId,
    pub(crate) claim: Claim,
    /// Most checks never ask for values, so the claim is parsed at its first use.
    pub(crate) parsed: OnceLock<Option<Arc<Expr>>>,
}

#[derive(Clone)]
pub(crate) enum Claim {
    Holds(Vec<Token>),
    Fails(Vec<Token>),
    Compares(Comparator, [Vec<Token>; 2]),
    /// Something that may restrict the parameters, in a way that can't be evaluated.
    Opaque,
}

impl ConstParameter {
    pub(crate) fn is_bool(&self) -> bool {
        matches!(&self.ty, TypeExpr::Path(path) if path.as_name() == Some("bool"))
    }
}

impl ConstConstraint {
    /// The expression that must be true.
    pub(crate) fn expression(&self) -> Option<&Arc<Expr>> {
        let parse = |tokens: &[Token]| RustParser::new(&mut NoExpansion).whole_expression(tokens);
        let parsed = self.parsed.get_or_init(|| {
            Some(Arc::new(match &self.claim {
                Claim::Holds(test) => parse(test),
                Claim::Fails(test) => Expr::Not(parse(test).into()),
                Claim::Compares(comparison, [left, right]) => {
                    Expr::Compare(*comparison, parse(left).into(), parse(right).into())
                }
                Claim::Opaque => return None,
            }))
        });
        parsed.as_ref()
    }
}

impl ParameterSet {
    pub(crate) const NONE: Self = Self(0);

    /// A function's further parameters get no values.
    pub(crate) const CAPACITY: usize = u64::BITS as usize;

    pub(crate) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub(crate) fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        let end = Self::CAPACITY - self.0.leading_zeros() as usize;
        (0..end).filter(move |index| self.has(*index))
    }
}

impl FromIterator<usize> for ParameterSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indexes: I) -> Self {
        Self(indexes.into_iter().fold(0, |set, index| set | 1 << index))
    }
}

impl BitOr for ParameterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for ParameterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
