//! The layout of structs and tuples.

use std::cmp::Reverse;

use super::calculator::{Calculator, Computed};
use super::layout::{BackendRepr, MemoryShape, Niche, RustLayout};
use super::{Repr, ReprKind};

/// The end of a struct towards which its niche is moved.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
}

impl Calculator<'_> {
    pub(super) fn structure(self, fields: &[RustLayout], repr: Repr) -> Computed {
        let front = self.place(fields, repr, Side::Front)?;
        // An enum packs its other variants beside the niche, so rustc wants the longest free run.
        let Some(niche) = front.niche else { return Ok(front) };
        let (before, after) = (niche.offset, niche.bytes_after(front.size));
        if repr.maybe_unsized || before == 0 || after == 0 {
            return Ok(front);
        }
        let back = self.place(fields, repr, Side::Back)?;
        let is_better = back.niche.is_some_and(|niche| niche.offset > before.max(after));
        Ok(if is_better { back } else { front })
    }

    /// Lays out the fields with their niche moved towards one side.
    fn place(self, fields: &[RustLayout], repr: Repr, side: Side) -> Computed {
        let mut order: Vec<_> = fields.iter().collect();
        if repr.kind != ReprKind::C {
            let movable = fields.len().saturating_sub(repr.maybe_unsized.into());
            reorder(&mut order[..movable], repr.packed, side);
        }
        let mut end = 0_u64;
        let mut placed = Vec::new();
        for field in order {
            let offset = end.next_multiple_of(field.align.min(repr.packed.unwrap_or(u64::MAX)));
            end = self.bounded(offset.checked_add(field.size))?;
            placed.push((offset, field.clone()));
        }
        let niches = placed.iter().filter_map(|(offset, field)| {
            field.niche.map(|niche| Niche { offset: offset + niche.offset, ..niche })
        });
        let niche = match side {
            Side::Front => niches.min_by_key(|niche| Reverse(niche.invalid_values)),
            Side::Back => niches.max_by_key(|niche| niche.invalid_values),
        };
        let align = self.aggregate_align(fields, repr);
        let size = self.bounded(end.checked_next_multiple_of(align))?;
        let backend_repr = self.backend_repr(&placed, size, align, repr.kind);
        Ok(RustLayout { size, align, backend_repr, shape: MemoryShape::Fields(placed), niche })
    }

    pub(super) fn aggregate_align(self, fields: &[RustLayout], repr: Repr) -> u64 {
        let widest = fields.iter().map(|field| field.align).max().unwrap_or(1);
        match repr.packed {
            Some(limit) => widest.min(limit),
            None => widest.max(self.target.layout().aggregate_align).max(repr.align.unwrap_or(1)),
        }
    }

    /// A struct travels in registers if it adds nothing to one such field or to two scalars.
    fn backend_repr(
        self,
        fields: &[(u64, RustLayout)],
        size: u64,
        align: u64,
        kind: ReprKind,
    ) -> BackendRepr {
        let sized: Vec<_> = fields.iter().filter(|(_, field)| field.size > 0).collect();
        match sized.as_slice() {
            [(0, only)] if (only.size, only.align) == (size, align) => match only.backend_repr {
                BackendRepr::Scalar(_) | BackendRepr::Vector(..) if kind == ReprKind::C => {
                    BackendRepr::Memory
                }
                backend_repr => backend_repr,
            },
            [(0, first), (offset, second)] => {
                let (BackendRepr::Scalar(a), BackendRepr::Scalar(b)) =
                    (first.backend_repr, second.backend_repr)
                else {
                    return BackendRepr::Memory;
                };
                let pair_align = a.align.max(b.align).max(self.target.layout().aggregate_align);
                let pair_offset = a.size.next_multiple_of(b.align);
                let pair_size = (pair_offset + b.size).next_multiple_of(pair_align);
                let is_pair = (*offset, size, align) == (pair_offset, pair_size, pair_align);
                if is_pair { BackendRepr::Pair(a, b) } else { BackendRepr::Memory }
            }
            _ => BackendRepr::Memory,
        }
    }
}

/// Sorts fields into groups of falling alignment, and moves niches to one side of each group.
fn reorder(fields: &mut [&RustLayout], packed: Option<u64>, side: Side) {
    let widest = fields.iter().map(|field| field.align).max().unwrap_or(1);
    let most_invalid = fields.iter().map(|field| field.invalid_values()).max().unwrap_or(0);
    let group = |field: &RustLayout| {
        // `[u8; 4]` needs no padding among `u32`s, so it is grouped with them.
        let by_size = 1 << field.size.max(field.align).trailing_zeros();
        match (packed, side) {
            (Some(limit), _) => field.align.min(limit),
            _ if most_invalid == 0 => by_size,
            (_, Side::Front) => widest.min(by_size),
            (_, Side::Back) if field.invalid_values() == most_invalid => field.align,
            (_, Side::Back) => by_size,
        }
    };
    match side {
        Side::Front => fields.sort_by_key(|field| {
            let before = field.niche.map(|niche| niche.offset);
            (Reverse(group(field)), Reverse(field.invalid_values()), before)
        }),
        Side::Back => fields.sort_by_key(|field| {
            let after = field.niche.map(|niche| niche.bytes_after(field.size));
            (Reverse(group(field)), field.invalid_values(), Reverse(after))
        }),
    }
}
