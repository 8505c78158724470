//! What every run of one program shares.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use intrinsics_core::toolchain::Flags;

use super::answers::Answers;
use super::code::{Code, Site};
use super::fleet::{Features, Fleet};
use super::lower::lower;
use super::processors::Processors;
use super::program::Program;
use super::registers::Constants;
use super::value::ObjectId;
use crate::ir::{FeatureAttributes, SourceFrame};

pub(super) struct World<'w, 'a> {
    pub(super) program: &'w Program<'a>,
    pub(super) fleet: &'w Fleet,
    pub(super) answers: Answers,
    llvm: u32,
    /// The functions that have been asked for so far.
    functions: RefCell<HashMap<ObjectId, Rc<LoweredFunction<'a>>>>,
    demands: RefCell<HashMap<FeatureAttributes<'a>, Rc<Demand>>>,
}

pub(super) struct LoweredFunction<'a> {
    pub(super) code: Code<'a>,
    pub(super) demand: Rc<Demand>,
}

/// The features that some code is compiled with.
pub(super) struct Demand {
    pub(super) features: Features,
    /// The processors that can run it.
    pub(super) fit: Processors,
}

impl<'w, 'a> World<'w, 'a> {
    pub(super) fn new(
        program: &'w Program<'a>,
        fleet: &'w Fleet,
        answers: Answers,
        llvm: u32,
    ) -> Self {
        Self {
            program,
            fleet,
            answers,
            llvm,
            functions: RefCell::default(),
            demands: RefCell::default(),
        }
    }

    /// `None` unless the program defines a function there.
    pub(super) fn function(&self, id: ObjectId) -> Option<Rc<LoweredFunction<'a>>> {
        let (module, definition) = self.program.definition(id)?;
        let demand = self.demand(id)?;
        let constants = Constants { program: self.program, module };
        let lowered = || Rc::new(LoweredFunction { code: lower(constants, definition), demand });
        Some(Rc::clone(self.functions.borrow_mut().entry(id).or_insert_with(lowered)))
    }

    pub(super) fn demand(&self, function: ObjectId) -> Option<Rc<Demand>> {
        let (module, definition) = self.program.definition(function)?;
        let attributes = FeatureAttributes::of(&self.program.modules[module].ir, definition);
        let demand = || {
            let enabled = attributes.enabled(self.program.target, self.llvm, &Flags::default());
            let features = self.fleet.enabled_by(&enabled);
            Rc::new(Demand { fit: self.fleet.fit_for(&features), features })
        };
        Some(Rc::clone(self.demands.borrow_mut().entry(attributes).or_insert_with(demand)))
    }

    /// Whether a step is in the standard library's code, and not inlined into any other.
    pub(super) fn is_standard(&self, site: Site) -> bool {
        self.frames(site).iter().all(|frame| frame.function.is_standard())
    }

    /// The frames of a step, the innermost first.
    pub(super) fn frames(&self, Site { at, step }: Site) -> Vec<SourceFrame> {
        let location =
            self.function(at.function).and_then(|it| it.code.blocks[at.block].locations[step]);
        self.program.frames(at.function, location)
    }
}
