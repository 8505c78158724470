//! Symbolic `cfg` predicates.

use crate::Cfg;
use crate::cfg::Atom;
use std::fmt;
use std::sync::Arc;

/// After this many steps, `may_hold` gives up and answers true.
const SEARCH_STEPS: usize = 200_000;

/// A new operand is compared with only this many others, so that building a condition takes linear
/// time.
const COMPARED_OPERANDS: usize = 16;

/// A `cfg` predicate. Displays as it would be written inside `cfg(..)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CfgCondition(ConditionNode);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum ConditionNode {
    Constant(bool),
    Atom(Arc<Atom>),
    Not(Arc<CfgCondition>),
    Junction { kind: JunctionKind, operands: Arc<[CfgCondition]> },
}

/// An option in a condition.
#[derive(Clone, Debug)]
pub struct TestedOption {
    /// Its name, such as `target_os`.
    pub key: String,
    /// What follows its `=`.
    pub value: Option<String>,
    /// Whether it stands under an odd number of `not`s.
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum JunctionKind {
    All,
    Any,
}

impl JunctionKind {
    /// The value with which one operand decides the whole.
    fn deciding_value(self) -> bool {
        self == Self::Any
    }
}

impl CfgCondition {
    pub(crate) const TRUE: Self = Self::constant(true);
    pub(crate) const FALSE: Self = Self::constant(false);

    pub(crate) const fn constant(value: bool) -> Self {
        Self(ConditionNode::Constant(value))
    }

    pub(crate) fn atom(atom: Atom) -> Self {
        Self(ConditionNode::Atom(Arc::new(atom)))
    }

    pub(crate) fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(JunctionKind::All, operands)
    }

    pub(crate) fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(JunctionKind::Any, operands)
    }

    /// Joins the operands, and leaves out those that are constant or repeated.
    fn junction(kind: JunctionKind, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: Vec<Self> = Vec::new();
        for operand in operands {
            if operand == Self::constant(kind.deciding_value()) {
                return operand;
            }
            for part in operand.operands(kind) {
                if !kept.iter().take(COMPARED_OPERANDS).any(|other| other == part) {
                    kept.push(part.clone());
                }
            }
        }
        match kept.len() {
            0 => Self::constant(!kind.deciding_value()),
            1 => kept.remove(0),
            _ => Self(ConditionNode::Junction { kind, operands: kept.into() }),
        }
    }

    /// The operands of the condition, read as `any` or as `all`.
    fn operands(&self, wanted: JunctionKind) -> &[Self] {
        match &self.0 {
            ConditionNode::Constant(value) if *value != wanted.deciding_value() => &[],
            ConditionNode::Junction { kind, operands } if *kind == wanted => operands,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        match (self.is_true(), other.is_true()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Self::all([self.clone(), other.clone()]),
        }
    }

    pub(crate) fn not(&self) -> Self {
        match &self.0 {
            ConditionNode::Constant(value) => Self::constant(!value),
            ConditionNode::Not(inner) => (**inner).clone(),
            _ => Self(ConditionNode::Not(Arc::new(self.clone()))),
        }
    }

    /// Whether it holds in every configuration.
    pub fn is_true(&self) -> bool {
        matches!(self.0, ConditionNode::Constant(true))
    }

    /// Whether this is `other` with more conjuncts, and so implies it.
    pub(crate) fn narrows(&self, other: &Self) -> bool {
        other
            .operands(JunctionKind::All)
            .iter()
            .all(|operand| self.operands(JunctionKind::All).contains(operand))
    }

    /// The values that it compares `key` with.
    pub fn values_of(&self, key: &str) -> Vec<String> {
        self.options().into_iter().filter(|it| it.key == key).filter_map(|it| it.value).collect()
    }

    /// The values of `key` that it asks for, and does not only forbid.
    pub fn wanted_values(&self, key: &str) -> Vec<String> {
        let options = self.options().into_iter().filter(|it| it.key == key && !it.is_negated);
        options.filter_map(|it| it.value).collect()
    }

    /// Each option that it tests, as often as it does.
    pub fn options(&self) -> Vec<TestedOption> {
        match &self.0 {
            ConditionNode::Constant(_) => Vec::new(),
            ConditionNode::Atom(atom) => {
                let Atom { key, value, .. } = &**atom;
                vec![TestedOption { key: key.clone(), value: value.clone(), is_negated: false }]
            }
            ConditionNode::Not(inner) => {
                let negate = |it: TestedOption| TestedOption { is_negated: !it.is_negated, ..it };
                inner.options().into_iter().map(negate).collect()
            }
            ConditionNode::Junction { operands, .. } => {
                operands.iter().flat_map(Self::options).collect()
            }
        }
    }

    /// Whether some choice of the options that `cfg` leaves unknown makes the condition true.
    pub fn may_hold(&self, cfg: &Cfg) -> bool {
        // A depth-first search: each unknown option is assumed to be true, and then false.
        let mut assumed: Vec<(&Atom, bool)> = Vec::new();
        let mut steps = 0;
        while steps < SEARCH_STEPS {
            match self.evaluate(cfg, &assumed, &mut steps) {
                Ok(true) => return true,
                Err(atom) => assumed.push((atom, true)),
                Ok(false) => {
                    let Some(last) = assumed.iter().rposition(|&(_, value)| value) else {
                        return false;
                    };
                    assumed.truncate(last + 1);
                    assumed[last].1 = false;
                }
            }
        }
        true
    }

    /// Returns the value, or an unknown option that the value depends on.
    fn evaluate(
        &self,
        cfg: &Cfg,
        assumed: &[(&Atom, bool)],
        steps: &mut usize,
    ) -> Result<bool, &Atom> {
        *steps += 1 + assumed.len();
        match &self.0 {
            ConditionNode::Constant(value) => Ok(*value),
            ConditionNode::Atom(atom) => {
                let assumption =
                    || assumed.iter().find(|(other, _)| **other == **atom).map(|pair| pair.1);
                cfg.value(atom).or_else(assumption).ok_or(atom)
            }
            ConditionNode::Not(inner) => inner.evaluate(cfg, assumed, steps).map(|value| !value),
            ConditionNode::Junction { kind, operands } => {
                let mut result = Ok(!kind.deciding_value());
                for operand in operands.iter() {
                    match operand.evaluate(cfg, assumed, steps) {
                        Ok(value) if value == kind.deciding_value() => return Ok(value),
                        Ok(_) => {}
                        // The last unknown option is tried first, because inner `cfg`s contradict
                        // each other most often.
                        unknown => result = unknown,
                    }
                }
                result
            }
        }
    }

    /// What is left to decide once everything that `cfg` knows is filled in.
    pub(crate) fn given(&self, cfg: &Cfg) -> Self {
        match &self.0 {
            ConditionNode::Constant(_) => self.clone(),
            ConditionNode::Atom(atom) => {
                cfg.value(atom).map_or_else(|| self.clone(), Self::constant)
            }
            ConditionNode::Not(inner) => inner.given(cfg).not(),
            ConditionNode::Junction { kind, operands } => {
                Self::junction(*kind, operands.iter().map(|operand| operand.given(cfg)))
            }
        }
    }
}

impl fmt::Display for CfgCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ConditionNode::Constant(value) => value.fmt(f),
            ConditionNode::Atom(atom) => atom.fmt(f),
            ConditionNode::Not(inner) => write!(f, "not({inner})"),
            ConditionNode::Junction { kind, operands } => {
                let operands: Vec<_> = operands.iter().map(Self::to_string).collect();
                write!(
                    f,
                    "{}({})",
                    if *kind == JunctionKind::Any { "any" } else { "all" },
                    operands.join(", ")
                )
            }
        }
    }
}

/// Values that each apply under a condition.
pub(crate) type Choices<T> = Vec<(CfgCondition, T)>;

/// A feature of a dependency, with a condition under which it is enabled.
pub(crate) type DependencyFeature = (String, CfgCondition);

/// Turns "the first that holds wins" into conditions that exclude one another.
pub(crate) fn first_match<T>(choices: impl IntoIterator<Item = (CfgCondition, T)>) -> Choices<T> {
    first_match_or_none(choices).0
}

/// Like [`first_match`], and also returns the condition under which no choice holds.
pub(crate) fn first_match_or_none<T>(
    choices: impl IntoIterator<Item = (CfgCondition, T)>,
) -> (Choices<T>, CfgCondition) {
    let mut none = CfgCondition::TRUE;
    let mut exclusive = Vec::new();
    for (condition, value) in choices {
        exclusive.push((none.and(&condition), value));
        none = none.and(&condition.not());
        if none == CfgCondition::FALSE {
            break;
        }
    }
    (exclusive, none)
}
