//! The attributes and immediates of an intrinsic's record.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use intrinsics_db::Attribute::*;
use intrinsics_db::{Immediate, Properties, Values};

use super::record::Record;

/// Properties that only help the optimiser. Leaving them out errs on the safe side.
const HINTS: &str = "Align ArgInfo Commutative Dereferenceable IntrCold IntrNoCallback \
    IntrNoCreateUndefOrPoison IntrNoDuplicate IntrNoFree IntrNoMerge IntrNoSync IntrRead \
    IntrStrictFP IntrTriviallyScalarizable IntrWrite NoAlias NoCapture NonNull NoUndef ReadNone \
    ReadOnly Returned WriteOnly";

pub(super) fn properties(intrinsic: Record) -> Result<Properties> {
    let mut attributes = BTreeSet::from([Reads, Writes]);
    if intrinsic.number::<u8>("DisableDefaultAttributes")? == 0 {
        attributes.insert(WillReturn);
    }
    let (mut immediates, mut ranges) = (BTreeSet::new(), BTreeMap::new());
    let mut properties = Properties::default();
    for property in intrinsic.records("IntrProperties") {
        let is_plain = property.class() == "IntrinsicProperty";
        match if is_plain { property.name() } else { property.class() } {
            "IntrNoMem" => attributes.retain(|it| ![Reads, Writes].contains(it)),
            "IntrReadMem" => attributes.retain(|it| *it != Writes),
            "IntrWriteMem" => attributes.retain(|it| *it != Reads),
            "IntrArgMemOnly" => attributes.extend([ArgumentMemory]),
            "IntrInaccessibleMemOnly" => attributes.extend([HiddenMemory]),
            "IntrInaccessibleMemOrArgMemOnly" => attributes.extend([ArgumentMemory, HiddenMemory]),
            "IntrHasSideEffects" => attributes.extend([SideEffects]),
            "IntrWillReturn" => attributes.extend([WillReturn]),
            "IntrNoReturn" => attributes.extend([NoReturn]),
            "Throws" => attributes.extend([Throws]),
            "IntrSpeculatable" => attributes.extend([Speculatable]),
            "IntrConvergent" => attributes.extend([Convergent]),
            "ImmArg" => {
                let number = property.number::<usize>("ArgNo")?;
                immediates.insert(number);
                let default =
                    property.record("Default").and_then(|it| it.number::<i64>("Value").ok());
                properties.defaults.extend(default.map(|value| (number - 1, value)));
            }
            "RangeSet" => {
                let (number, runs) = (property.number::<usize>("ArgNo")?, property.pairs());
                let (first, last) =
                    runs.first().zip(runs.last()).context("a `RangeSet` has no ranges")?;
                // Unlike `Range`, these include their ends.
                ranges.insert(number, first[0]..=last[1]);
                let values = Values::from_iter(runs.iter().map(|[first, last]| *first..=*last));
                properties.value_sets.extend((runs.len() > 1).then_some((number - 1, values)));
            }
            "Range" => {
                let range = property.number("Lower")?..=property.number::<i64>("Upper")? - 1;
                ranges.insert(property.number::<usize>("ArgNo")?, range);
            }
            hint if HINTS.split(' ').any(|known| known == hint) => {}
            unknown => bail!("unknown property `{unknown}`"),
        }
    }
    if attributes.contains(&NoReturn) {
        attributes.remove(&WillReturn);
    }
    // Number 0 is the result.
    let immediate = |number| Immediate::new(number - 1, ranges.remove(&number));
    properties.attributes = attributes.into_iter().collect();
    properties.immediates = immediates.into_iter().map(immediate).collect();
    Ok(properties)
}
