//! Reads the files in `recipes/`. A recipe is a few lines of IR that lead LLVM to some instruction.
//!
//! ```text
//! recipe rotate
//! for i32 i64
//! needs bmi2
//! take a:T count:T
//!   %r = call $T @llvm.fshl.$S($T %a, $T %a, $T %count)
//! give r:T
//! ```
//!
//! Types are spelt as in an intrinsic's suffix, and `T` is one of those after `for`. There, `integers`
//! stands for `i8` to `i64`, and `vectors` and `float-vectors` for those of the function's width.
//! `weight 3` makes a recipe three times as likely, `unit` names a [`Unit`], and `#` starts a
//! comment. The IR has [placeholders].
//!
//! A recipe must be defined for all operands, and give one result for them. The floats that it takes
//! are finite, and those that it gives must be so too, and not much larger than their product.
//!
//! [placeholders]: super::placeholders

use anyhow::{Context, Result, bail};
use intrinsics_core::{Scalar, ValueType, demangle};

use super::value::{ValueBank, integer};

const INTEGERS: [Scalar; 4] = [Scalar::Int(8), Scalar::Int(16), Scalar::Int(32), Scalar::Int(64)];

pub(super) struct Recipe {
    pub(super) name: &'static str,
    pub(super) features: Vec<&'static str>,
    pub(super) weight: usize,
    pub(super) unit: Option<Unit>,
    pub(super) takes: Vec<Local>,
    pub(super) lines: Vec<&'static str>,
    pub(super) gives: Vec<Local>,
    types: Vec<TypeChoice>,
}

/// x87 and MMX share their registers, and LLVM doesn't keep them apart. So a function uses only one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    X87,
    Mmx,
}

/// An operand or a result of a recipe.
pub(super) struct Local {
    pub(super) name: &'static str,
    /// `None` for `T`.
    ty: Option<ValueType>,
}

/// What `T` may be.
#[derive(Clone, Copy)]
enum TypeChoice {
    Exactly(ValueType),
    VectorOf(Scalar),
}

impl Recipe {
    pub(super) fn parse_all(text: &'static str) -> Result<Vec<Self>> {
        let mut recipes = Vec::new();
        for line in text.lines().filter(|it| !it.is_empty() && !it.starts_with('#')) {
            match line.strip_prefix("recipe ") {
                Some(name) => recipes.push(Self::named(name)),
                None => {
                    let recipe = recipes.last_mut().context("a line precedes the first recipe")?;
                    recipe.read(line).with_context(|| format!("in the line `{line}`"))?;
                }
            }
        }
        Ok(recipes)
    }

    /// What `T` may be in a function with vectors of this width. Without `for`, any one type does.
    pub(super) fn types(&self, vector_bits: Option<u32>) -> Vec<ValueType> {
        if self.types.is_empty() {
            return vec![integer(32)];
        }
        let resolve = |choice: &TypeChoice| match *choice {
            TypeChoice::Exactly(ty) => Some(ty),
            TypeChoice::VectorOf(lane) => {
                Some(ValueType::vector(vector_bits? / lane.bits()?, lane))
            }
        };
        self.types.iter().filter_map(resolve).collect()
    }

    /// `Vector` if any of its operands or results is in that bank.
    pub(super) fn bank(&self, ty: ValueType) -> ValueBank {
        let mut banks = self.takes.iter().chain(&self.gives).map(|it| ValueBank::of(it.ty(ty)));
        if banks.any(|it| it == ValueBank::Vector) { ValueBank::Vector } else { ValueBank::General }
    }

    fn named(name: &'static str) -> Self {
        let (features, takes, lines, gives, types) = Default::default();
        Self { name, features, weight: 1, unit: None, takes, lines, gives, types }
    }

    fn read(&mut self, line: &'static str) -> Result<()> {
        let (keyword, rest) = line.split_once(' ').context("it has one word")?;
        let words = rest.split(' ');
        match (keyword, rest) {
            ("", _) => self.lines.push(rest.trim_start()),
            ("for", _) => self.types = words.map(choices).collect::<Result<Vec<_>>>()?.concat(),
            ("needs", _) => self.features.extend(words),
            ("weight", _) => self.weight = rest.parse()?,
            ("unit", "x87") => self.unit = Some(Unit::X87),
            ("unit", "mmx") => self.unit = Some(Unit::Mmx),
            ("take", _) => self.takes = words.map(Local::parse).collect::<Result<_>>()?,
            ("give", _) => self.gives = words.map(Local::parse).collect::<Result<_>>()?,
            _ => bail!("it starts with no keyword"),
        }
        Ok(())
    }
}

impl Local {
    /// Its type where `T` is `chosen`.
    pub(super) fn ty(&self, chosen: ValueType) -> ValueType {
        self.ty.unwrap_or(chosen)
    }

    fn parse(word: &'static str) -> Result<Self> {
        let (name, ty) = word.split_once(':').context("a name has no type")?;
        Ok(Self { name, ty: if ty == "T" { None } else { Some(value_type(ty)?) } })
    }
}

fn choices(word: &str) -> Result<Vec<TypeChoice>> {
    Ok(match word {
        "integers" => INTEGERS.map(ValueType::scalar).map(TypeChoice::Exactly).into(),
        "vectors" => INTEGERS.map(TypeChoice::VectorOf).into(),
        "float-vectors" => [Scalar::Float, Scalar::Double].map(TypeChoice::VectorOf).into(),
        _ => vec![TypeChoice::Exactly(value_type(word)?)],
    })
}

fn value_type(suffix: &str) -> Result<ValueType> {
    let ty = demangle(&format!(".{suffix}")).and_then(|types| types.first()?.value());
    ty.with_context(|| format!("`{suffix}` is no type"))
}
