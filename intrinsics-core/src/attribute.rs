//! What the arguments of `#[llvm_intrinsic]` and `#[link_name]` mean.
//!
//! The macro and the source reader each take their own tokens apart, and both ask here.

use std::fmt;

use intrinsics_db::InvalidValues;

use crate::lints::UnknownLint;
use crate::text::BYTE_ORDER_MARK;
use crate::{Lint, Values};

/// What the link name of every intrinsic starts with.
pub const LINK_PREFIX: &str = "llvm.";

/// Whether a string may have a prefix, given its known `start`, which may be the whole.
pub fn may_start_with(start: &str, is_whole: bool, prefix: &str) -> bool {
    start.starts_with(prefix) || !is_whole && prefix.starts_with(start)
}

/// The macros of rustc that a link name or `ir` may be written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringMacro {
    /// `concat!`
    Concat,
    /// `stringify!`
    Stringify,
    /// `env!`
    Env,
    /// `include_str!`
    IncludeStr,
}

impl StringMacro {
    /// The one whose path ends in `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "concat" => Some(Self::Concat),
            "stringify" => Some(Self::Stringify),
            "env" => Some(Self::Env),
            "include_str" => Some(Self::IncludeStr),
            _ => None,
        }
    }
}

/// The options of one `#[llvm_intrinsic]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttributeOptions {
    /// From `allow(..)`.
    pub allow: Vec<Lint>,
    /// From `features = "a,b"`.
    pub features: Vec<String>,
    /// From `range(NAME = values)`.
    pub ranges: Vec<(String, Values)>,
    /// From `ir = ".."`.
    pub ir: Option<String>,
    /// From `function = ".."`: the function of `ir` that Rust calls.
    pub function: Option<String>,
    /// From `cpu = ".."`.
    pub cpu: Option<String>,
    /// Whether it has `detect`.
    pub detects: bool,
}

impl AttributeOptions {
    /// Takes in an entry of `allow(..)`.
    pub fn add_allowed(&mut self, path: &str) -> Result<(), UnknownLint> {
        self.allow.push(path.parse()?);
        Ok(())
    }

    /// Takes in the string of `features = ".."`.
    pub fn add_features(&mut self, list: &str) -> Result<(), InvalidFeatures> {
        self.features.extend(feature_list(list)?);
        Ok(())
    }

    /// Takes in an entry of `range(..)`.
    pub fn add_range(&mut self, name: &str, values: &str) -> Result<(), InvalidValues> {
        self.ranges.push((name.trim_start_matches("r#").to_owned(), values.parse()?));
        Ok(())
    }

    /// Takes in the string of `ir = ..`, without the byte order marks of its files.
    pub fn set_ir(&mut self, text: &str) {
        self.ir = Some(text.replace(BYTE_ORDER_MARK, ""));
    }

    /// The values of a const parameter. Of several entries, the last counts.
    pub fn values_of(&self, constant: &str) -> Option<&Values> {
        self.ranges.iter().rfind(|(name, _)| name == constant).map(|(_, values)| values)
    }
}

/// The names in a list of target features, such as `avx2,fma`.
pub fn feature_list(list: &str) -> Result<Vec<String>, InvalidFeatures> {
    let is_name = |name: &String| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    let names = Vec::from_iter(list.split_terminator(',').map(|name| name.trim().to_owned()));
    if names.iter().all(is_name) { Ok(names) } else { Err(InvalidFeatures) }
}

/// A text that is not a list of target features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidFeatures;

impl fmt::Display for InvalidFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected names between commas, such as \"avx2,fma\"")
    }
}
