//! The steps of the analysis, from a program's modules to its verdicts.

use std::collections::BTreeMap;

use intrinsics_core::Target;
use intrinsics_core::toolchain::Toolchain;
use intrinsics_ir::Linkage;

use super::answers::Answers;
use super::code::{BlockRef, Call, Operand, Site, Step};
use super::doubt::Doubts;
use super::fleet::{Family, Fleet, Floor};
use super::processors::Processors;
use super::program::{ModuleText, Object, Program};
use super::solver::{Run, UsePlace};
use super::std_cache::StdCache;
use super::uses::ProgramUses;
use super::value::{Address, Atom, ObjectId, Source, Value};
use super::verdicts::{Judge, UsedCode};
use super::world::World;
use crate::ir::{FramedFunction, is_mangled};

/// How many steps a run may take, unless `STEPS` says otherwise.
const BUDGET: usize = 20_000_000;
pub(super) const STEPS: &str = "INTRINSICS_GUARD_STEPS";

pub(crate) struct Analysis<'a> {
    pub(crate) modules: &'a [ModuleText<'a>],
    pub(crate) target: &'a Target,
    pub(crate) family: Family,
    pub(crate) floor: &'a Floor,
    pub(crate) rustc: &'a Toolchain,
    pub(crate) llvm: u32,
}

/// How code outside the program calls one of its functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    /// Any processor may get there, with any arguments.
    Open,
    /// Its caller may have had to test the processor first.
    Doubtful,
}

/// A function of the program, which may be an entry.
pub(crate) struct EntryCandidate<'c> {
    pub(crate) module: usize,
    /// Its name, if code in other languages can call it by that.
    pub(crate) c_name: Option<&'c str>,
    /// Whether LLVM has merged it into a function with the same code, whose source is then given.
    pub(crate) is_merged: bool,
    pub(crate) source: &'c dyn Fn() -> Option<FramedFunction>,
}

impl Analysis<'_> {
    /// The values of the variables that change the result.
    pub(crate) fn environment() -> [Option<String>; 2] {
        [STEPS, super::answers::ALWAYS_YES].map(|name| std::env::var(name).ok())
    }

    pub(crate) fn run(
        &self,
        entry_kind: impl FnMut(EntryCandidate<'_>) -> Option<EntryKind>,
    ) -> ProgramUses {
        let Self { modules, target, family, floor, rustc, llvm } = *self;
        let (program, fleet) =
            (&Program::link(modules, target, family), &Fleet::new(family, target, floor, llvm));
        let mut globals = program.modules.iter().flat_map(|module| &module.ir.globals);
        let learnt = globals
            .any(|it| it.name.contains("std_detect"))
            .then(|| StdCache::learn(rustc, target, family, llvm));
        let (cache, mut obstacle) = match learnt.transpose() {
            Ok(cache) => (cache, None),
            Err(error) => (
                None,
                Some(format!(
                    "the standard library's way to detect features is not known: {error:#}"
                )),
            ),
        };
        let world = &World::new(
            program,
            fleet,
            Answers::new(fleet, cache.as_ref().map(|it| it.filled(fleet))),
            llvm,
        );
        let entries = entries(program, entry_kind);
        let budget = std::env::var(STEPS).ok().and_then(|it| it.parse().ok()).unwrap_or(BUDGET);

        let mut first = started(world, &entries, None);
        let is_finished = first.finish(budget).is_ok();
        let is_whole = first.frames.iter().all(|it| it.function.code.is_whole)
            && program.modules.iter().all(|it| it.ir.unknown.is_empty());
        if !is_finished {
            obstacle = Some(format!("the program takes more than {budget} steps to follow"));
        } else if !is_whole {
            obstacle = Some("the program has IR that is not understood".to_owned());
        }
        let is_reached_by_unfit = |(place, reaching): (&UsePlace, &Processors)| {
            UsedCode::at(world, *place).is_some_and(|it| !(it.unfit & *reaching).is_empty())
        };
        let second =
            (obstacle.is_none() && first.uses.iter().any(is_reached_by_unfit)).then(|| {
                let is_lost =
                    |object: Option<ObjectId>| object.is_none_or(|it| first.memory.has_lost(it));
                let lost = first.memory.writes.iter().filter(|(write, _)| is_lost(write.object));
                let mut second =
                    started(world, &entries, Some(Doubts::new(world, &first.choices, lost)));
                // What it has reached by then is still certain, and the rest is unproved.
                _ = second.finish(budget);
                second
            });
        let judge = Judge {
            world,
            first: &first,
            second: second.as_ref(),
            cache: cache.as_ref(),
            obstacle: obstacle.as_deref(),
        };
        let uses = if is_finished && is_whole {
            judge.uses(&first.uses)
        } else {
            judge.uses(&written_uses(world))
        };
        ProgramUses { uses, obstacle }
    }
}

fn entries(
    program: &Program<'_>,
    mut entry_kind: impl FnMut(EntryCandidate<'_>) -> Option<EntryKind>,
) -> Vec<(ObjectId, EntryKind)> {
    let mut entries = Vec::new();
    for (id, object) in program.named_objects() {
        // Of two functions with the same code, LLVM makes one an alias.
        let (module, name, linkage) = match object {
            Object::Function(module, function) if function.is_definition() => {
                (module, function.name, function.linkage())
            }
            Object::Global(module, alias) if alias.aliasee().is_some() => {
                (module, alias.name, alias.linkage())
            }
            _ => continue,
        };
        let function = match (object, program.address_of(module, name)) {
            (Object::Global(..), Atom::Address(address)) => address.object,
            _ => id,
        };
        // The standard library calls the allocator and the panic handler by names in the crate `__rustc`.
        if name.contains("__rustc") {
            entries.push((function, EntryKind::Doubtful));
        }
        let c_name = Some(name).filter(|it| !linkage.is_local() && !is_mangled(it));
        let candidate = EntryCandidate {
            module,
            c_name,
            is_merged: function != id,
            source: &|| program.source_of(function),
        };
        entries.extend(entry_kind(candidate).map(|kind| (function, kind)));
    }
    entries
}

/// A run that has yet to take its first step. Only the first run takes what is in doubt.
fn started<'r, 'a>(
    world: &'r World<'r, 'a>,
    entries: &[(ObjectId, EntryKind)],
    doubts: Option<Doubts<'r, 'a>>,
) -> Run<'r, 'a> {
    let is_first = doubts.is_none();
    let mut run = Run::new(world, doubts);
    for &(function, _) in entries.iter().filter(|(_, kind)| is_first || *kind == EntryKind::Open) {
        // The caller of a function with features must have them.
        if let Some(demand) = world.demand(function) {
            run.enter(function, demand.fit, Source::Input);
        }
    }
    for (id, object) in world.program.named_objects() {
        // `llvm.used` lists what the linker keeps, such as the functions that run before `main`.
        if matches!(object, Object::Global(_, global) if global.linkage() == Linkage::Appending) {
            run.memory.escape(&Value::Uniform(Atom::Address(Address::of(id))));
        }
    }
    run
}

/// Every direct call and instruction that may be a use, whether or not anything reaches it.
fn written_uses(world: &World<'_, '_>) -> BTreeMap<UsePlace, Processors> {
    let mut places = BTreeMap::new();
    for (function, _) in world.program.named_objects() {
        let Some(lowered) = world.function(function) else { continue };
        for (block, contents) in lowered.code.blocks.iter().enumerate() {
            for (index, step) in contents.steps.iter().enumerate() {
                let site = Site { at: BlockRef { function, block }, step: index };
                let place = match *step {
                    Step::Call(Call {
                        callee: Operand::Constant(Atom::Address(callee)), ..
                    }) if world
                        .demand(callee.object)
                        .is_some_and(|it| it.fit != Processors::ALL) =>
                    {
                        UsePlace::Call(site, callee.object)
                    }
                    Step::Instruction(_) => UsePlace::Instruction(site),
                    _ => continue,
                };
                places.insert(place, Processors::ALL);
            }
        }
    }
    places
}
