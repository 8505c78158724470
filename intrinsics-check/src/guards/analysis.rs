//! The steps of the analysis, from a program's modules to its verdicts.

use std::collections::BTreeMap;

use intrinsics_core::Target;
use intrinsics_core::toolchain::Toolchain;
use intrinsics_ir::Linkage;

use super::answers::Answers;
use super::bypass::bypasses;
use super::code::{BlockRef, Call, Operand, Site, Step};
use super::doubt::Doubts;
use super::fleet::{Family, Fleet, Floor};
use super::processors::Processors;
use super::program::{ModuleText, Object, Program};
use super::solver::{OverBudget, Run, UsePlace};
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
    /// Its caller is not known. It counts as doubtful if no other entry leads to it.
    Spare,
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

        let mut first = Run::new(world, None);
        let before_main = keep_used(&mut first);
        let is_finished = run_first(&mut first, &entries, budget).is_ok();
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
        let second = (obstacle.is_none() && first.uses.iter().any(is_reached_by_unfit))
            .then(|| run_second(&first, &entries, &before_main, budget));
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

/// Lets escape what `llvm.used` has the linker keep. Gives the functions among that, which may run
/// before `main`.
fn keep_used(run: &mut Run<'_, '_>) -> Vec<ObjectId> {
    for (id, object) in run.world.program.named_objects() {
        if matches!(object, Object::Global(_, global) if global.linkage() == Linkage::Appending) {
            run.memory.escape(&Value::Uniform(Atom::Address(Address::of(id))));
        }
    }
    run.memory.escaped_functions.iter().map(|&(function, _)| function).collect()
}

/// Enters a function on some processors. The caller of a function with features must have them.
fn enter(run: &mut Run<'_, '_>, function: ObjectId, set: Processors) {
    if let Some(demand) = run.world.demand(function) {
        run.enter(function, demand.fit & set, Source::Input);
    }
}

fn run_first(
    run: &mut Run<'_, '_>,
    entries: &[(ObjectId, EntryKind)],
    budget: usize,
) -> Result<(), OverBudget> {
    let (mut spare, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|(_, kind)| *kind == EntryKind::Spare);
    others.into_iter().for_each(|&(function, _)| enter(run, function, Processors::ALL));
    let left = run.finish(budget)?;
    spare.retain(|&&(function, _)| run.frame_of(function).is_none());
    spare.into_iter().for_each(|&(function, _)| enter(run, function, Processors::ALL));
    run.finish(left).map(drop)
}

/// The run that takes only the ways which are certain.
fn run_second<'r, 'a>(
    first: &'r Run<'r, 'a>,
    entries: &[(ObjectId, EntryKind)],
    before_main: &[ObjectId],
    budget: usize,
) -> Run<'r, 'a> {
    let is_lost = |object: Option<ObjectId>| object.is_none_or(|it| first.memory.has_lost(it));
    let lost = first.memory.writes.iter().filter(|(write, _)| is_lost(write.object));
    let doubts = Doubts::new(first.world, &first.choices, bypasses(first), lost);
    let mut run = Run::new(first.world, Some(doubts));
    keep_used(&mut run);

    // A function that runs before `main` may end the program on some processors.
    let returning = before_main.iter().filter_map(|&it| Some(first.frame_of(it)?.returns));
    let starting = returning.filter(|it| !it.is_empty()).fold(Processors::ALL, |all, it| all & it);
    for &(function, _) in entries.iter().filter(|(_, kind)| *kind == EntryKind::Open) {
        enter(&mut run, function, starting);
    }
    // What it has reached by then is still certain, and the rest is unproved.
    _ = run.finish(budget);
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
