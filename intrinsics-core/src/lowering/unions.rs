//! The layout of unions.

use super::calculator::{Calculator, Computed};
use super::layout::{Layout, Passing, Shape};
use super::{Repr, ReprKind};

impl Calculator<'_> {
    pub(super) fn union(self, fields: &[Layout], repr: Repr) -> Computed {
        let align = self.aggregate_align(fields, repr);
        let largest = fields.iter().map(|field| field.size).max().unwrap_or(0);
        let size = self.bounded(largest.checked_next_multiple_of(align))?;
        let passing = common_passing(fields)
            .filter(|&passing| repr.kind != ReprKind::C && suits(passing, align))
            .unwrap_or(Passing::Memory);
        Ok(Layout { size, align, passing, shape: Shape::Opaque, niche: None })
    }
}

/// The way in which all fields that have a size are passed, if they agree.
fn common_passing(fields: &[Layout]) -> Option<Passing> {
    let sized = fields.iter().filter(|field| field.size > 0);
    let mut passings = sized.map(|field| field.passing.unconstrained());
    passings.next().filter(|&first| passings.all(|other| other == first))
}

fn suits(passing: Passing, align: u64) -> bool {
    match passing {
        Passing::Scalar(only) => only.align == align,
        Passing::Pair(first, second) => first.align.max(second.align) == align,
        Passing::Vector(lane, _) => lane.align <= align,
        Passing::Memory => true,
    }
}
