//! Decides where the first run may have lost the result of a test.
//!
//! A choice is *in doubt* for a processor that may go several ways at it, if the way may really depend
//! on the processor. That is so if the outcomes differ from those of its twin, or bear the mark
//! [`Atom::Tested`]. It is also so if the choice reads memory that is not followed, and its crate has
//! written something there that tells the two apart. A single byte may have been written by any crate.
//! Any such choice is in doubt for a processor that has gone around a test.

use foldhash::HashMap;

use super::code::{BlockRef, Rejoin, Site};
use super::memory::Write;
use super::processors::Processors;
use super::value::{Atom, Source, Value};
use super::world::World;

pub(super) struct Doubts<'r, 'a> {
    world: &'r World<'r, 'a>,
    /// The outcomes in the first run.
    choices: &'r HashMap<Site, Value>,
    /// For each block, the processors that may have gone around a test on their way to it.
    bypasses: HashMap<BlockRef, Processors>,
    /// For each crate, the processors that its writes to such memory tell from their twins.
    lost: HashMap<String, Processors>,
    lost_in_any: Processors,
    lost_in_bytes: Processors,
    known: HashMap<Site, Processors>,
}

impl<'r, 'a> Doubts<'r, 'a> {
    /// `writes` are those of the first run to memory that is not followed.
    pub(super) fn new<'w>(
        world: &'r World<'r, 'a>,
        choices: &'r HashMap<Site, Value>,
        bypasses: HashMap<BlockRef, Processors>,
        writes: impl Iterator<Item = (&'w Write, &'w Value)>,
    ) -> Self {
        let mut doubts = Self {
            world,
            choices,
            bypasses,
            lost: HashMap::default(),
            lost_in_any: Processors::NONE,
            lost_in_bytes: Processors::NONE,
            known: HashMap::default(),
        };
        for (write, value) in writes {
            // That a constant is written at all may tell, but in a kernel it is only data.
            let is_kernel =
                world.demand(write.site.at.function).is_some_and(|it| it.fit != Processors::ALL);
            let among = if is_kernel { value.support() } else { Processors::ALL };
            let told = value.varying(among, world.fleet)
                | value.set_of(Atom::Tested) & among
                | value.set_of(Atom::Unknown(Source::Processor));
            if told.is_empty() {
                continue;
            }
            for name in doubts.crates_at(write.site) {
                *doubts.lost.entry(name).or_default() |= told;
            }
            doubts.lost_in_any |= told;
            if write.is_byte {
                doubts.lost_in_bytes |= told;
            }
        }
        doubts
    }

    /// The processors for which a choice is in doubt. It has these outcomes in the second run.
    pub(super) fn at(&mut self, site: Site, in_second_run: &Value) -> Processors {
        let Some(outcomes) = self.choices.get(&site) else {
            return self.having_bypassed(site) & in_second_run.where_it_is(Atom::is_unknown);
        };
        if !self.known.contains_key(&site) {
            self.known.insert(site, self.work_out(site, outcomes));
        }
        self.known[&site]
    }

    /// An assertion chooses no code, so it doesn't matter there which tests were gone around.
    fn having_bypassed(&self, site: Site) -> Processors {
        self.bypasses
            .get(&site.at)
            .copied()
            .filter(|_| !self.is_assertion(site))
            .unwrap_or_default()
    }

    fn work_out(&self, site: Site, outcomes: &Value) -> Processors {
        let from = |source| outcomes.set_of(Atom::Unknown(source));
        let mut doubted = from(Source::Processor) | from(Source::Byte) & self.lost_in_bytes;
        let from_memory = (from(Source::Memory) | from(Source::Byte)) & self.lost_in_any;
        if !(from_memory - doubted).is_empty() {
            for name in self.crates_at(site) {
                doubted |= from_memory & self.lost.get(&name).copied().unwrap_or_default();
            }
        }

        let ways = outcomes.map(|atom| match atom {
            Atom::Undefined | Atom::Tested => None,
            _ => Some(if atom.is_unknown() { Atom::INPUT } else { atom }),
        });
        let undecided = ways.where_it_is(Atom::is_unknown) | ways.with_several_constants();
        doubted |= undecided
            & (ways.varying(ways.support(), self.world.fleet)
                | outcomes.set_of(Atom::Tested)
                | self.having_bypassed(site));
        if doubted.is_empty() || self.is_standard_assertion(site) {
            Processors::NONE
        } else {
            doubted
        }
    }

    /// Under LTO, the code that runs before `main` checks the results of C's functions in this way.
    fn is_standard_assertion(&self, site: Site) -> bool {
        self.is_assertion(site) && self.world.is_standard(site)
    }

    fn is_assertion(&self, Site { at, step }: Site) -> bool {
        self.world.function(at.function).is_some_and(|function| {
            let block = &function.code.blocks[at.block];
            step == block.steps.len() && matches!(block.rejoin, Rejoin::Nowhere)
        })
    }

    /// The crates whose code a step is, or is inlined into. Code of the standard library counts as
    /// that of the crate which has compiled it.
    fn crates_at(&self, site: Site) -> Vec<String> {
        let frames = self.world.frames(site).into_iter().filter(|it| !it.function.is_standard());
        let names = Vec::from_iter(frames.filter_map(|it| it.function.path.into_iter().next()));
        match self.world.program.definition(site.at.function) {
            Some((module, _)) if names.is_empty() => {
                vec![self.world.program.modules[module].crate_name.to_owned()]
            }
            _ => names,
        }
    }
}
