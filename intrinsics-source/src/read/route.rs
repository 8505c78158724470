//! How the walk has come to some code, and whether it goes on after it.

use super::context::ItemContext;
use crate::model::ConstConstraint;
use crate::{CfgCondition, Doubt};
use std::rc::Rc;
use std::sync::Arc;

/// What holds for the code that the walk is at.
#[derive(Clone)]
pub(super) struct Route {
    pub(super) context: Rc<ItemContext>,
    /// What the `cfg!` tests and the exits around it and before it require.
    pub(super) condition: CfgCondition,
    /// Whether a constant may rule it out. rustc emits no code for a branch that one does.
    pub(super) may_be_dead: bool,
    /// Whether a test at run time may skip it.
    pub(super) is_branch: bool,
    /// The tests of const parameters that decide whether it is reached.
    pub(super) guards: Vec<Arc<ConstConstraint>>,
    /// Why no call here can be judged, if so.
    pub(super) doubt: Option<Doubt>,
    pub(super) is_in_const_block: bool,
    pub(super) is_in_closure: bool,
}

impl Route {
    pub(super) fn new(context: ItemContext, doubt: Option<Doubt>) -> Self {
        Self {
            may_be_dead: context.may_be_dead,
            context: Rc::new(context),
            condition: CfgCondition::TRUE,
            is_branch: false,
            guards: Vec::new(),
            doubt,
            is_in_const_block: false,
            is_in_closure: false,
        }
    }

    pub(super) fn within(&self, context: ItemContext) -> Self {
        Self { context: Rc::new(context), ..self.clone() }
    }

    pub(super) fn in_branch(&self) -> Self {
        Self { is_branch: true, ..self.clone() }
    }

    /// The route with a doubt, unless it has one already.
    pub(super) fn doubted(&self, doubt: Doubt) -> Self {
        Self { doubt: self.doubt.or(Some(doubt)), ..self.clone() }
    }

    /// Moves on to what follows some code.
    pub(super) fn pass(&mut self, onward: &Onward) {
        self.condition = self.condition.and(&onward.condition);
        self.may_be_dead |= onward.may_stop;
    }
}

/// When the code after some code is compiled.
#[derive(Clone)]
pub(super) struct Onward {
    pub(super) condition: CfgCondition,
    /// Whether a constant may decide on an exit.
    pub(super) may_stop: bool,
}

impl Onward {
    pub(super) const ALWAYS: Self = Self { condition: CfgCondition::TRUE, may_stop: false };
    pub(super) const NEVER: Self = Self { condition: CfgCondition::FALSE, may_stop: false };

    /// The way on after this code and then the `next`.
    pub(super) fn then(&self, next: &Self) -> Self {
        Self {
            condition: self.condition.and(&next.condition),
            may_stop: self.may_stop || next.may_stop,
        }
    }

    /// The way on after code that exists only where `present` holds.
    pub(super) fn only_if(self, present: &CfgCondition) -> Self {
        Self { condition: CfgCondition::any([present.not(), self.condition]), ..self }
    }
}
