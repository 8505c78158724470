//! Random functions of IR, with no undefined behaviour and with one result for their arguments.
//!
//! A shim goes wrong where an instruction insists on a register while many operands compete for
//! them. So most functions are one or two such instructions, each from a [`Recipe`], among up to 12
//! general and 12 vector operands. Some have more steps, loops and branches, or tables and helpers.

mod conversion;
mod flow;
mod operands;
mod parts;
mod placeholders;
mod recipe;
mod results;
mod shape;
mod step;
mod value;
mod writer;

use std::collections::BTreeSet;

use anyhow::Result;
use fastrand::Rng;
use intrinsics_shim::WITH_HELPERS;

use self::recipe::Recipe;
use self::shape::Shape;
use self::writer::BodyWriter;
use super::processor::RunningProcessor;

/// Some functions claim these, whatever they do.
const CLAIMS: [&str; 4] = ["", "", "memory(none) willreturn", "readonly nounwind"];

/// How many of the functions with general operands use a table or a helper.
const PARTS_PERCENT: u8 = 15;

pub(super) struct Body {
    /// What the shim needs.
    pub(super) features: BTreeSet<&'static str>,
    /// The value of the const parameter `N`.
    pub(super) constant: i64,
    /// From the result's type to the end of the parameters.
    head: String,
    claim: &'static str,
    blocks: String,
    /// Its tables and helpers.
    parts: String,
}

/// What the functions for one processor are made of.
pub(super) struct Bodies<'a> {
    processor: &'a RunningProcessor,
    /// The ordinary recipes, the portable ones that insist on registers, and the architecture's own.
    groups: [Vec<Recipe>; 3],
}

impl Body {
    /// The function as a user would write it.
    pub(super) fn text(&self) -> String {
        format!("{}define {} {} {{\n{}}}", self.parts, self.head, self.claim, self.blocks)
    }

    /// The function `@random` as LLVM takes it, with its constant and without its claim.
    pub(super) fn definition(&self) -> String {
        let blocks = self.blocks.replace("${N}", &self.constant.to_string());
        format!("{}define internal {} {{\n{blocks}}}\n", self.parts, self.head)
    }
}

impl<'a> Bodies<'a> {
    pub(super) fn new(processor: &'a RunningProcessor) -> Result<Self> {
        let usable = |text| -> Result<Vec<Recipe>> {
            let mut recipes = Recipe::parse_all(text)?;
            recipes.retain(|it| it.features.iter().all(|feature| processor.has(feature)));
            Ok(recipes)
        };
        let groups = [
            usable(include_str!("recipes/ordinary.txt"))?,
            usable(include_str!("recipes/insisting.txt"))?,
            usable(processor.arch.recipes)?,
        ];
        Ok(Self { processor, groups })
    }

    pub(super) fn random(&self, rng: &mut Rng) -> Body {
        let (widening, arch) = (self.processor.random_widening(rng), self.processor.arch);
        let widths = arch.widths.iter().filter(|it| **it <= arch.vector_bits(widening));
        let shape = Shape::random(rng, &Vec::from_iter(widths.copied()), arch.has_few_registers);
        let (constant, claim) = (rng.i64(1..8), CLAIMS[rng.usize(..CLAIMS.len())]);
        let mut writer = BodyWriter::new(rng.fork(), shape, &self.groups);
        writer.features.extend(widening);
        for _ in 0..writer.shape.steps {
            match (writer.chance(writer.shape.flow_percent), rng.bool()) {
                (false, _) => writer.step(),
                (true, true) => writer.repeat(),
                (true, false) => writer.branch(),
            }
        }
        if writer.shape.operands.general >= 2 && writer.chance(PARTS_PERCENT) {
            match writer.rng.u8(..3) {
                0 => writer.look_up(),
                kind => writer.call_helper(kind == 1 && WITH_HELPERS.contains(&arch.name)),
            }
        }
        let result = writer.finish();
        rng.shuffle(&mut writer.params);
        let params = Vec::from_iter(writer.params.iter().map(ToString::to_string)).join(", ");
        let head = format!("{result} @random({params})");
        Body {
            features: writer.features,
            constant,
            head,
            claim,
            blocks: writer.text,
            parts: writer.parts,
        }
    }
}
