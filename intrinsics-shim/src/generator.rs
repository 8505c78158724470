//! From a plan to a shim, for every value of its immediates.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use intrinsics_core::Properties;
use intrinsics_core::live::Live;

use crate::asm::{Batches, Code, Compiler};
use crate::ir_body::weaker;
use crate::processor::Processor;
use crate::{Build, Error, Part, Plan, Shim};

type Made = Result<Arc<Shim>, Error>;

/// Makes shims, and remembers them.
pub struct Generator {
    live: Live,
    shims: Mutex<HashMap<(Plan, Build), Made>>,
    /// Most shims of a crate share their build.
    processors: Mutex<HashMap<Build, Processor>>,
}

impl Generator {
    /// A generator that compiles with this LLVM.
    pub fn new(live: Live) -> Self {
        Self { live, shims: Mutex::default(), processors: Mutex::default() }
    }

    /// The LLVM that it compiles with.
    pub fn live(&self) -> &Live {
        &self.live
    }

    /// The shim of a plan whose immediates all have their values.
    pub fn shim(&self, plan: &Plan, build: &Build) -> Result<Arc<Shim>, Error> {
        let mut shims = self.shims.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (plan.clone(), build.clone());
        if let Some(known) = shims.get(&key) {
            return known.clone();
        }
        let shim = match self.generate(plan, build) {
            // Where no features are named they are inferred, and the assembler knows more than the tables.
            Err(Error::Lacks(feature)) if build.features.is_empty() => {
                self.generate(plan, &Build { features: vec![feature], ..build.clone() })
            }
            shim => shim,
        };
        let shim = shim.map(Arc::new);
        if !matches!(shim, Err(Error::Unanswered(_))) {
            shims.insert(key, shim.clone());
        }
        shim
    }

    fn generate(&self, plan: &Plan, build: &Build) -> Result<Shim, Error> {
        let processor = match self
            .processors
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(build.clone())
        {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => unknown.insert(Processor::new(build)?).clone(),
        };
        plan.params
            .iter()
            .chain(&plan.results)
            .try_for_each(|part| Part::storage(part).map(drop))?;
        let mut arms: Vec<(Code, Vec<Vec<i64>>)> = Vec::new();
        let plan = &*plan.encodable_in(build);
        let (all, batches) = (plan.choices()?, &Batches::default());
        let mut plan = plan.clone();
        let mut inferred: Option<Properties> = None;
        for (position, choice) in all.iter().cloned().enumerate() {
            // Each choice has a function of IR to itself, so those share no module.
            let end = if plan.ir.is_some() { position + 1 } else { all.len() };
            let (live, immediates, choices) = (&self.live, &choice, &all[position..end]);
            let compile = |plan: &Plan| {
                let compiler =
                    Compiler { live, processor: &processor, plan, immediates, choices, batches };
                Code::new(compiler).map_err(|error| match error {
                    Error::Llvm(cause) if !choice.is_empty() => {
                        Error::Llvm(format!("{cause}, with the immediates {choice:?}"))
                    }
                    error => error,
                })
            };
            let for_target = (&processor.machine, &processor.target);
            let (mut code, properties) = plan.compile_with(&choice, live, for_target, compile)?;
            inferred = properties.map(|it| inferred.iter().fold(it, weaker));
            if let (Code::Inline(inline), Some(isa)) = (&mut code, processor.isa.inline()) {
                for (index, value) in choice.iter().enumerate() {
                    inline.template.abstract_over(&format!("i{index}"), *value, isa);
                }
            }
            match arms.iter_mut().find(|(known, _)| *known == code) {
                Some((_, choices)) => choices.push(choice),
                None => arms.push((code, vec![choice])),
            }
        }
        plan.properties = inferred;
        Ok(Shim { plan, features: processor.features.clone(), processor, arms })
    }
}
