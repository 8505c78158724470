//! An intrinsic's attributes and immediates.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Values;
use crate::parse::{Notated, NotationCursor, ParseError};

/// Something that LLVM's definition says of an intrinsic as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Attribute {
    /// It may read memory.
    Reads,
    /// It may write memory.
    Writes,
    /// Of the program's memory, it touches only what its arguments point to.
    ArgumentMemory,
    /// It touches state that the program can't address, and no other unless `ArgumentMemory`.
    HiddenMemory,
    /// It has an effect that is not described as memory.
    SideEffects,
    /// It always comes back.
    WillReturn,
    /// It never comes back.
    NoReturn,
    /// It may unwind.
    Throws,
    /// It is defined for all arguments.
    Speculatable,
    /// It communicates with the other threads that run it in step.
    Convergent,
}

const ATTRIBUTES: [(Attribute, &str); 10] = [
    (Attribute::Reads, "reads"),
    (Attribute::Writes, "writes"),
    (Attribute::ArgumentMemory, "argmem"),
    (Attribute::HiddenMemory, "hiddenmem"),
    (Attribute::SideEffects, "sideeffects"),
    (Attribute::WillReturn, "willreturn"),
    (Attribute::NoReturn, "noreturn"),
    (Attribute::Throws, "throws"),
    (Attribute::Speculatable, "speculatable"),
    (Attribute::Convergent, "convergent"),
];

/// A parameter whose argument must be a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Immediate {
    /// Its position, from 0.
    pub param: usize,
    /// The values that LLVM's definition allows, if it limits them.
    pub range: Option<RangeInclusive<i64>>,
}

/// What LLVM's definition says of an intrinsic beyond its types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Properties {
    /// In a fixed order.
    pub attributes: Vec<Attribute>,
    /// In the order of the parameters.
    pub immediates: Vec<Immediate>,
    /// The position and values of each immediate whose [range](Immediate::range) has gaps.
    pub value_sets: Vec<(usize, Values)>,
    /// The position of each immediate that AutoUpgrade fills in if it is left out, and its value.
    pub defaults: Vec<(usize, i64)>,
}

impl Immediate {
    /// The parameter at this position, with the range that LLVM's definition gives it.
    pub fn new(param: usize, range: Option<RangeInclusive<i64>>) -> Self {
        Self { param, range }
    }
}

impl Properties {
    /// Whether the intrinsic has this attribute.
    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes.contains(&attribute)
    }

    /// The values that the definition allows for an immediate, if it limits them.
    pub fn values(&self, param: usize) -> Option<Values> {
        let set = self.value_sets.iter().find(|it| it.0 == param).map(|it| it.1.clone());
        set.or_else(|| {
            self.immediates.iter().find(|it| it.param == param)?.range.clone().map(Values::from)
        })
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ATTRIBUTES.iter().find(|(named, _)| named == self).ok_or(fmt::Error)?.1)
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let immediates = self.immediates.iter().map(|Immediate { param, range }| match range {
            Some(range) => format!("imm({param}, {range:?})"),
            None => format!("imm({param})"),
        });
        let sets =
            self.value_sets.iter().map(|(param, values)| format!("values({param}, {values})"));
        let defaults =
            self.defaults.iter().map(|(param, value)| format!("default({param}, {value})"));
        let attributes = self.attributes.iter().map(Attribute::to_string);
        let words: Vec<_> = attributes.chain(immediates).chain(sets).chain(defaults).collect();
        f.write_str(if words.is_empty() { "-".into() } else { words.join(" ") }.as_str())
    }
}

impl NotationCursor<'_> {
    fn signed(&mut self) -> Notated<i64> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let magnitude: i128 = self.number()?;
        (sign * magnitude).try_into().map_err(|_| self.error("a 64-bit number"))
    }

    pub(crate) fn range(&mut self) -> Notated<RangeInclusive<i64>> {
        let start = self.signed()?;
        Ok(start..=if self.eat("..=") { self.signed()? } else { start })
    }
}

impl FromStr for Properties {
    type Err = ParseError;

    fn from_str(text: &str) -> Notated<Self> {
        NotationCursor::whole(text, |cursor| {
            cursor.eat("-");
            let attributes =
                ATTRIBUTES.iter().filter(|(_, name)| cursor.eat(name)).map(|(it, _)| *it).collect();
            let mut immediates = Vec::new();
            while cursor.eat("imm(") {
                let param = cursor.number()?;
                let range = if cursor.eat(",") { Some(cursor.range()?) } else { None };
                cursor.expect(")")?;
                immediates.push(Immediate { param, range });
            }
            let (mut value_sets, mut defaults) = (Vec::new(), Vec::new());
            while cursor.eat("values(") {
                let (param, mut ranges) = (cursor.number()?, Vec::new());
                while cursor.eat(if ranges.is_empty() { "," } else { "|" }) {
                    ranges.push(cursor.range()?);
                }
                cursor.expect(")")?;
                value_sets.push((param, Values::from_iter(ranges)));
            }
            while cursor.eat("default(") {
                let (param, ()) = (cursor.number()?, cursor.expect(",")?);
                defaults.push((param, cursor.signed()?));
                cursor.expect(")")?;
            }
            Ok(Self { attributes, immediates, value_sets, defaults })
        })
    }
}
