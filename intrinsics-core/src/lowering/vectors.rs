//! The layout of fixed vectors, and the types of scalable ones.

use intrinsics_db::{Type, ValueType};

use super::calculator::{Calculator, Computed};
use super::layout::{BackendRepr, MemoryShape, Primitive, RustLayout};
use super::{LayoutError, RustType};

const MAX_LANES: u32 = 1 << 15;

impl Calculator<'_> {
    pub(super) fn vector(self, element: &RustType, lanes: u64, packed: bool) -> Computed {
        let (lane, count) = (self.lane(element)?, lane_count(lanes)?);
        let array = self.array(RustLayout::scalar(lane, 0), lanes)?;
        let (backend_repr, align) = if packed && !lanes.is_power_of_two() {
            // LLVM would round such a vector's size up, so rustc keeps it as an array.
            (BackendRepr::Memory, 1 << array.size.trailing_zeros())
        } else {
            (BackendRepr::Vector(lane, count), self.target.layout().vector_align(array.size))
        };
        let size = self.bounded(array.size.checked_next_multiple_of(align))?;
        Ok(RustLayout {
            size,
            align,
            backend_repr,
            shape: MemoryShape::Fields(vec![(0, array)]),
            niche: None,
        })
    }

    pub(super) fn scalable(self, vector: &RustType) -> Computed<Type> {
        let RustType::Scalable { element, lanes } = vector else {
            return Err(LayoutError::InvalidScalableTuple);
        };
        let lane = match **element {
            RustType::Bool => Primitive { boolean: true, ..self.integer(8, false) },
            _ => self.lane(element)?,
        };
        Ok(ValueType::scalable(lane_count(*lanes)?, lane.immediate().element).into())
    }

    pub(super) fn scalable_tuple(self, vectors: &[RustType]) -> Computed<Type> {
        let fields = vectors.iter().map(|ty| self.scalable(ty)).collect::<Computed<Vec<_>>>()?;
        if !(2..=8).contains(&fields.len()) || fields.iter().any(|field| *field != fields[0]) {
            return Err(LayoutError::InvalidScalableTuple);
        }
        Ok(Type::Struct { fields, packed: false })
    }

    fn lane(self, element: &RustType) -> Computed<Primitive> {
        match (element, self.layout(element)?.backend_repr) {
            (
                RustType::Int(_) | RustType::Float(_) | RustType::Pointer { nullable: true, .. },
                BackendRepr::Scalar(lane),
            ) => Ok(lane),
            _ => Err(LayoutError::InvalidLane),
        }
    }
}

fn lane_count(lanes: u64) -> Computed<u32> {
    let count = u32::try_from(lanes).ok().filter(|count| (1..=MAX_LANES).contains(count));
    count.ok_or(LayoutError::InvalidLaneCount)
}
