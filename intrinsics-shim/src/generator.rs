//! From a plan to a shim, for every value of its immediates.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use intrinsics_core::internal::{Feature, Quoted};
use intrinsics_core::live::{Live, Output};

use crate::asm::{Code, Compiler};
use crate::isa::{Isa, Processor};
use crate::{Build, Error, Part, Plan};

/// The features that AArch64's assembler knows by a third name.
const EXTENSION_NAMES: [(&str, &str); 2] = [("rand", "rng"), ("spe", "profile")];

type Made = Result<Arc<Shim>, Error>;

/// Makes shims, and remembers them.
pub struct Generator {
    live: Live,
    shims: Mutex<HashMap<(Plan, Build), Made>>,
    /// Most shims of a crate share their build.
    processors: Mutex<HashMap<Build, Processor>>,
    /// Whether AArch64's assembler has an extension of this name.
    extensions: Mutex<HashMap<String, bool>>,
}

/// The machine code of a plan.
#[derive(Debug)]
pub struct Shim {
    pub(crate) plan: Plan,
    pub(crate) processor: Processor,
    /// Each with the choices of immediates that it serves.
    pub(crate) arms: Vec<(Code, Vec<Vec<i64>>)>,
    /// Lines that make the assembler accept the instructions.
    pub(crate) directives: Vec<String>,
    /// What the function must have in `#[target_feature]`.
    pub features: Vec<String>,
}

impl Generator {
    /// A generator that compiles with this LLVM.
    pub fn new(live: Live) -> Self {
        Self {
            live,
            shims: Mutex::default(),
            processors: Mutex::default(),
            extensions: Mutex::default(),
        }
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
        let shim = self.generate(plan, build).map(Arc::new);
        // A worker that was killed or too slow may do better next time.
        if !matches!(shim, Err(Error::Refused(_))) {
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
        for choice in plan.choices()? {
            let compiler =
                Compiler { live: &self.live, processor: &processor, plan, immediates: &choice };
            let mut code = compiler.code().map_err(|error| match error {
                Error::Llvm(cause) if !choice.is_empty() => {
                    Error::Llvm(format!("{cause}, with the immediates {choice:?}"))
                }
                error => error,
            })?;
            if let Code::Inline(inline) = &mut code {
                for (index, value) in choice.iter().enumerate() {
                    inline.template.abstract_over(&format!("i{index}"), *value);
                }
            }
            match arms.iter_mut().find(|(known, _)| *known == code) {
                Some((_, choices)) => choices.push(choice),
                None => arms.push((code, vec![choice])),
            }
        }
        let is_stable = |name: &&String| {
            Feature::named(build.target.arch(), name).is_some_and(|it| it.is_stable_in(build.rustc))
        };
        let mut features: Vec<_> = build.features.iter().filter(is_stable).cloned().collect();
        let is_missing = |name: &&str| !features.iter().chain(&build.enabled).any(|it| it == name);
        features.extend(processor.register_feature().filter(is_missing).map(str::to_owned));
        let directives = self.directives(build, &processor)?;
        Ok(Shim { plan: plan.clone(), processor, arms, directives, features })
    }

    /// x86's assembler takes every instruction. AArch64's goes by the function's features, which a
    /// naked function does not have, and which can't be unstable ones.
    fn directives(&self, build: &Build, processor: &Processor) -> Result<Vec<String>, Error> {
        let names = build.enabled.iter().chain(&build.features).filter(|name| *name != "neon");
        if processor.isa == Isa::X86 || names.clone().next().is_none() {
            return Ok(Vec::new());
        }
        let mut extensions = self.extensions.lock().unwrap_or_else(PoisonError::into_inner);
        // Many features have no name as an extension, but come with a release of the architecture.
        let mut directives = vec![".arch armv9.5-a".to_owned()];
        for name in names.flat_map(|name| build.in_llvm(name).into_iter().chain([name.as_str()])) {
            let name = EXTENSION_NAMES.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
            let directive = format!(".arch_extension {name}");
            if !extensions.contains_key(name) {
                let ir = format!("target triple = \"aarch64\"\nmodule asm {}", Quoted(&directive));
                let accepted = self.live.compile(&ir, &processor.machine, Output::Object)?;
                extensions.insert(name.to_owned(), accepted.is_ok());
            }
            if extensions[name] && !directives.contains(&directive) {
                directives.push(directive);
            }
        }
        Ok(directives)
    }
}
