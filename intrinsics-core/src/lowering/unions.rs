//! The layout of unions.

use super::calculator::{Calculator, Computed};
use super::layout::{BackendRepr, MemoryShape, RustLayout};
use super::{Repr, ReprKind};

impl Calculator<'_> {
    pub(super) fn union(self, fields: &[RustLayout], repr: Repr) -> Computed {
        let align = self.aggregate_align(fields, repr);
        let largest = fields.iter().map(|field| field.size).max().unwrap_or(0);
        let size = self.bounded(largest.checked_next_multiple_of(align))?;
        let backend_repr = common_backend_repr(fields)
            .filter(|&backend_repr| repr.kind != ReprKind::C && suits(backend_repr, align))
            .unwrap_or(BackendRepr::Memory);
        Ok(RustLayout { size, align, backend_repr, shape: MemoryShape::Opaque, niche: None })
    }
}

/// The way in which all fields that have a size are passed, if they agree.
fn common_backend_repr(fields: &[RustLayout]) -> Option<BackendRepr> {
    let sized = fields.iter().filter(|field| field.size > 0);
    let mut reprs = sized.map(|field| field.backend_repr.unconstrained());
    let first = reprs.next()?;
    reprs.all(|other| other == first).then_some(first)
}

/// Whether a union of this alignment may be passed as its fields are.
fn suits(backend_repr: BackendRepr, align: u64) -> bool {
    match backend_repr {
        BackendRepr::Scalar(only) => only.align == align,
        BackendRepr::Pair(first, second) => first.align.max(second.align) == align,
        BackendRepr::Vector(lane, _) => lane.align <= align,
        BackendRepr::Memory => true,
    }
}
