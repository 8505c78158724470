//! The ways in which a function with the attribute may hold a mask.
//!
//! Rust has no `<8 x i1>`. A function takes either a `u8` with a bit for each lane, or a vector with a
//! whole lane for each, such as `[i32; 8]`. Each way needs its own shim.

use intrinsics_db::{Lanes, Scalar, ValueType};
use intrinsics_rules::case::MAX_OPERANDS;

use super::function_types::{MASK_LANE_BITS, lower, mask_lane_bits};
use crate::{Report, RustType, Target};

/// A mask whose type is not known gets a shim for each vector up to this many bits.
const WIDEST_UNKNOWN: u32 = 512;

/// If a function has more masks of unknown types than this, they are taken to be held all alike.
const MOST_INDEPENDENT: usize = 2;

/// What is known of the type of a parameter, or of a member of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    /// It is no vector.
    Scalar,
    /// It is a vector of so many bits.
    Vector(u32),
    /// The attribute sees only a name, such as an alias.
    Unknown,
}

/// How a function holds one mask.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    /// An integer with one bit for each lane.
    Integer,
    /// A vector whose lanes have this many bits.
    Vector(u32),
}

impl Width {
    /// The widths to use for a declaration in an extern block, where no vector stands for a mask.
    pub const IN_BLOCK: [Self; MAX_OPERANDS] = [Self::Scalar; _];

    /// The width of a type, or of each member of a tuple. `ty` is `None` if the type is not known.
    pub fn of(ty: Option<&RustType>, target: &Target) -> Vec<Self> {
        match ty {
            Some(RustType::Tuple(members)) => {
                members.iter().map(|it| Self::of_one(it, target)).collect()
            }
            Some(ty) => vec![Self::of_one(ty, target)],
            None => vec![Self::Unknown],
        }
    }

    fn of_one(ty: &RustType, target: &Target) -> Self {
        match lower(ty, None, target).ok().and_then(|lowered| lowered.value()) {
            // A vector of pointers has no width here, and holds no mask.
            Some(value) if value.is_vector() => {
                value.bits().map_or(Self::Scalar, |bits| Self::Vector(bits as u32))
            }
            Some(_) => Self::Scalar,
            None => Self::Unknown,
        }
    }

    /// The ways in which a type of this width may hold a mask of `lanes` lanes.
    fn holders(self, lanes: u32) -> Vec<Holder> {
        match self {
            Self::Scalar => vec![Holder::Integer],
            Self::Vector(bits) => {
                vec![mask_lane_bits(bits, lanes).map_or(Holder::Integer, Holder::Vector)]
            }
            Self::Unknown => {
                let fitting =
                    MASK_LANE_BITS.into_iter().filter(|bits| lanes <= WIDEST_UNKNOWN / bits);
                [Holder::Integer].into_iter().chain(fitting.map(Holder::Vector)).collect()
            }
        }
    }
}

impl Report {
    /// This form once for each way in which a function may hold its masks. `widths` go with the types of
    /// [`Report::passed`].
    ///
    /// With two masks of unknown types that may each be held in five ways, that makes 25 forms. With three
    /// it makes five, since so many are taken to be held alike.
    pub fn with_masks(&self, widths: &[Width]) -> Vec<Self> {
        let masks = self.masks(widths);
        let unsettled = Vec::from_iter((0..masks.len()).filter(|mask| masks[*mask].1.len() > 1));
        let mut combinations: Vec<Vec<Holder>> = vec![Vec::new()];
        for (mask, (_, holders)) in masks.iter().enumerate() {
            let follows_the_first =
                unsettled.len() > MOST_INDEPENDENT && unsettled[1..].contains(&mask);
            let mut longer = Vec::new();
            for combination in &combinations {
                for &holder in holders {
                    if !follows_the_first || holder == combination[unsettled[0]] {
                        longer.push([&combination[..], &[holder]].concat());
                    }
                }
            }
            combinations = longer;
        }
        let mut forms = Vec::new();
        for combination in combinations {
            let mut form = self.clone();
            for ((index, _), holder) in masks.iter().zip(combination) {
                if let Holder::Vector(lane_bits) = holder {
                    form.written.masks.push((*index, lane_bits));
                }
            }
            forms.push(form);
        }
        forms
    }

    /// Each mask's index in [`Report::passed`], with the ways in which it may be held.
    fn masks(&self, widths: &[Width]) -> Vec<(usize, Vec<Holder>)> {
        let mut masks = Vec::new();
        for (index, (_, ty)) in self.passed().into_iter().enumerate() {
            if let Some(ValueType { lanes: Lanes::Fixed(lanes), element: Scalar::Int(1) }) =
                ty.value()
            {
                masks.push((index, widths.get(index).unwrap_or(&Width::Unknown).holders(lanes)));
            }
        }
        masks
    }
}
