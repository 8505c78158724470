//! What a function with the attribute may write in place of an intrinsic's own parameters: a const
//! parameter for an integer, and a vector for a mask.

use intrinsics_db::{Lanes, Scalar, Signature, Type, ValueType};
use intrinsics_rules::Cast;
use intrinsics_rules::case::MAX_OPERANDS;

use super::bodiless::lower;

use crate::{Report, RustType, Target};

const LANE_BITS: [u32; 4] = [8, 16, 32, 64];

/// A mask whose type is not known gets a shim for each vector up to this width.
const WIDEST_UNKNOWN: u32 = 512;

/// With more masks of unknown types, all are taken to be alike.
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

impl Width {
    /// Those of any declaration in an extern block, where no vector stands for a mask.
    pub const IN_BLOCK: [Self; MAX_OPERANDS] = [Self::Scalar; _];

    /// That of a type, or of each member of a tuple.
    pub fn of(ty: Option<&RustType>, target: &Target) -> Vec<Self> {
        let own = |ty: &RustType| match lower(ty, None, target).map(|it| it.value()) {
            Ok(Some(value)) if value.is_vector() => {
                vec![Self::Vector(value.bits().unwrap_or(0) as u32)]
            }
            Ok(Some(_)) => vec![Self::Scalar],
            _ => vec![Self::Unknown],
        };
        match ty {
            Some(RustType::Tuple(members)) => members.iter().flat_map(own).collect(),
            _ => ty.map_or(vec![Self::Unknown], own),
        }
    }

    /// The widths that the lanes of a mask may have. `None` is one bit for each, in an integer.
    fn lanes(self, count: u32) -> Vec<Option<u32>> {
        let mut all = LANE_BITS.into_iter();
        match self {
            Self::Scalar => vec![None],
            Self::Vector(bits) => vec![all.find(|lane| lane.checked_mul(count) == Some(bits))],
            Self::Unknown => {
                let fitting = all.filter(|lane| count <= WIDEST_UNKNOWN / lane);
                [None].into_iter().chain(fitting.map(Some)).collect()
            }
        }
    }
}

impl Report {
    /// The form with const parameters for its last integers, so that it has this arity. Where those
    /// are too few, a const parameter fills every lane of an integer vector.
    pub fn with_arity(&self, (parameters, constants): (usize, usize)) -> Option<Self> {
        let (params, immediates) = (&self.declared.as_ref()?.params, self.immediates());
        let wanted = constants.checked_sub(immediates.len())?;
        let open =
            (0..params.len()).rev().filter(|at| !immediates.iter().any(|it| it.param == *at));
        let of_kind = |is_vector| {
            open.clone().filter(move |at| {
                params[*at].value().is_some_and(|it| {
                    it.is_vector() == is_vector
                        && matches!(
                            (it.element, is_vector),
                            (Scalar::Int(8..=64), _) | (Scalar::Int(1), false)
                        )
                })
            })
        };
        let mut form = self.clone();
        form.written.constants = of_kind(false).chain(of_kind(true)).take(wanted).collect();
        (form.arity() == (parameters, constants)).then_some(form)
    }

    /// The form once for each way in which a function of these widths may hold its masks.
    pub fn with_masks(&self, widths: &[Width]) -> Vec<Self> {
        let masks = self.passed().into_iter().enumerate().filter_map(|(index, (_, ty))| {
            let ValueType { lanes: Lanes::Fixed(count), element: Scalar::Int(1) } = ty.value()?
            else {
                return None;
            };
            Some((index, widths.get(index).unwrap_or(&Width::Unknown).lanes(count)))
        });
        let masks: Vec<_> = masks.collect();
        let is_uniform =
            masks.iter().filter(|(_, lanes)| lanes.len() > 1).count() > MOST_INDEPENDENT;
        // Each with the choice for the last mask that had one.
        let mut forms = vec![(self.clone(), None)];
        for (index, lanes) in masks {
            let mut longer = Vec::new();
            for (form, last) in &forms {
                for &lane in &lanes {
                    let is_choice = lanes.len() > 1;
                    if !(is_uniform && is_choice) || last.is_none_or(|it| it == lane) {
                        let mut form = form.clone();
                        form.written.masks.extend(lane.map(|lane| (index, lane)));
                        longer.push((form, if is_choice { Some(lane) } else { *last }));
                    }
                }
            }
            forms = longer;
        }
        forms.into_iter().map(|(form, _)| form).collect()
    }

    /// The declared signature with the vectors that stand for masks, and one lane for each vector that
    /// a const parameter fills.
    pub fn written_signature(&self) -> Option<Signature> {
        let mut signature = self.declared.clone()?;
        for &position in &self.written.constants {
            signature.params[position] = signature.params[position].value()?.element.into();
        }
        for &(index, lane) in &self.written.masks {
            let (position, mask) = self.passed().swap_remove(index);
            let vector = ValueType { element: Scalar::Int(lane), ..mask.value()? }.into();
            match (position.checked_sub(signature.params.len()), &mut signature.result) {
                (None, _) => signature.params[position] = vector,
                (Some(member), Type::Struct { fields, .. }) => fields[member] = vector,
                (Some(_), result) => *result = vector,
            }
        }
        Some(signature)
    }

    /// The types that the function passes and gets back, each with its position among all parameters
    /// and then the members of the result.
    pub fn passed(&self) -> Vec<(usize, &Type)> {
        let (immediates, signature) = (self.immediates(), self.declared.iter());
        let all = signature.flat_map(|it| it.params.iter().chain(it.result.parts())).enumerate();
        all.filter(|(position, _)| !immediates.iter().any(|it| it.param == *position)).collect()
    }
}

/// `expected` or its usual stand-in, if `declared` is another stand-in that only functions may have.
pub(super) fn as_usual(
    declared: ValueType,
    is_untyped: bool,
    expected: ValueType,
) -> Option<ValueType> {
    if Cast::holds_halves(declared, expected) {
        return Some(expected);
    }
    let ValueType { lanes: Lanes::Fixed(count), element: Scalar::Int(1) } = expected else {
        return None;
    };
    let lane =
        Width::Vector(declared.bits()? as u32).lanes(count)[0].filter(|_| declared.is_vector())?;
    let fits = is_untyped || declared == ValueType::vector(count, Scalar::Int(lane));
    Cast::stand_in(expected).filter(|_| fits).map(|(usual, _)| usual)
}
