//! Which shims a run tries.

use std::fmt;

use fastrand::Rng;
use intrinsics_core::arch::is_available;
use intrinsics_core::architectures;

use super::bodies::{Bodies, Body};
use super::maker::Maker;
use super::processor::RunningProcessor;
use crate::needs::instances;
use crate::sample::Sampler;

/// The seeds of a run's functions start at its own seed times this.
const SEEDS_PER_RUN: u64 = 1_000_000;

#[derive(clap::Args)]
pub(super) struct Sampling {
    /// Try one in this many instances, besides the ones that are named. With 0, try none
    #[arg(long, value_name = "N", default_value_t = 1)]
    one_in: usize,
    /// Chooses the instances, the features for those that need none, the functions and the callers
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also try this many random functions of IR
    #[arg(long, value_name = "N", default_value_t = 0)]
    bodies: u64,
    /// Also try the random function that has this seed
    #[arg(long, value_name = "SEED")]
    body: Vec<u64>,
    /// An instance to try in any case, as NAME or NAME:FEATURE
    #[arg(value_name = "INSTANCE")]
    named: Vec<String>,
}

/// It prints as what is needed to try it again.
pub(super) struct SweptShim {
    pub(super) callee: Callee,
    /// Chooses the caller.
    pub(super) rng: Rng,
}

pub(super) enum Callee {
    Instance { name: String, feature: String },
    Function { seed: u64, body: Body },
}

impl Sampling {
    pub(super) fn subjects(
        &self,
        maker: &Maker,
        processor: &RunningProcessor,
        bodies: &Bodies,
    ) -> Vec<SweptShim> {
        let named = self.named.iter().map(|it| it.split_once(':').unwrap_or((it, "")));
        let named = named.map(|(name, feature)| (name.to_owned(), feature));
        let instances =
            named.chain(self.sample(maker, processor)).map(|(name, feature)| SweptShim {
                rng: Sampler::for_name(&name, self.seed).0,
                callee: Callee::Instance { name, feature: feature.to_owned() },
            });
        let first = self.seed.wrapping_mul(SEEDS_PER_RUN);
        let seeds = (0..self.bodies).map(|index| first.wrapping_add(index));
        let functions = seeds.chain(self.body.iter().copied()).map(|seed| {
            let mut rng = Rng::with_seed(seed);
            SweptShim { callee: Callee::Function { seed, body: bodies.random(&mut rng) }, rng }
        });
        instances.chain(functions).collect()
    }

    /// The names of instances, each with a feature or with "".
    fn sample(&self, maker: &Maker, processor: &RunningProcessor) -> Vec<(String, &'static str)> {
        if self.one_in == 0 {
            return Vec::new();
        }
        let (arch, mut rng) = (maker.target.arch(), Rng::with_seed(self.seed));
        let overloaded = maker
            .table
            .intrinsics()
            .filter(|it| it.is_overloaded() && is_available(it.name(), arch));
        // Their result must be a mask, which LLVM does not check, and which no instance here has.
        let overloaded = overloaded.filter(|it| !it.name().ends_with(".mask"));
        let overloaded = overloaded
            .flat_map(|it| instances(maker.table, it, maker.arch.widths))
            .map(|it| it.link_name);
        let mut sample = Vec::new();
        for name in maker.plain().map(|it| it.name().to_owned()).chain(overloaded) {
            let feature =
                processor.random_widening(&mut rng).filter(|_| architectures(&name).is_none());
            if rng.usize(..self.one_in) == 0 {
                sample.push((name, feature.unwrap_or_default()));
            }
        }
        sample
    }
}

impl fmt::Display for SweptShim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.callee {
            Callee::Instance { name, feature } => write!(f, "{name}:{feature}"),
            Callee::Function { seed, body } => write!(
                f,
                "the function of `--one-in=0 --body={seed}`, with the features {:?} and N = {}\n{}",
                Vec::from_iter(&body.features),
                body.constant,
                body.text()
            ),
        }
    }
}
