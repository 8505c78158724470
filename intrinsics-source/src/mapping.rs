//! Types that the user's configuration gives to names, in place of what the source says.

use crate::limits::NAME_LENGTH;
use crate::syntax::{GrammarError, NoExpansion, RustParser, Token, tokenize};
use crate::unit_id::UnitId;
use crate::{ReadError, SourceFile};
use intrinsics_core::RustType;
use std::fmt;
use std::sync::Arc;
use syn::ext::IdentExt;

/// A name, and the type that replaces every type of that name.
#[derive(Clone, Debug)]
pub struct TypeMapping {
    pub(crate) name: Arc<str>,
    pub(crate) ty: MappedType,
}

#[derive(Clone, Debug)]
pub(crate) enum MappedType {
    Known(RustType),
    /// A type whose names and macros are resolved in the crate's root.
    Written(Arc<[Token]>),
}

/// Why a [`TypeMapping`] could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MappingError {
    /// The name or the type is longer than [`NAME_LENGTH`].
    TooLong,
    /// The name is not one identifier.
    NotAName,
    /// The text is not one Rust type.
    NotAType,
    /// The type is nested more deeply than [`NESTING`](crate::limits::NESTING).
    TooDeep,
}

impl TypeMapping {
    /// Maps `name` to a type whose layout is known.
    pub fn known(name: &str, ty: RustType) -> Result<Self, MappingError> {
        Ok(Self { name: identifier(name)?, ty: MappedType::Known(ty) })
    }

    /// Maps `name` to a type as the crate's root would write it.
    pub fn written(name: &str, text: &str) -> Result<Self, MappingError> {
        let name = identifier(name)?;
        if text.len() > NAME_LENGTH {
            return Err(MappingError::TooLong);
        }
        let file =
            SourceFile::new(format!("<the type {name}>").into(), text.into(), UnitId::fresh());
        let tokens = match tokenize(&file) {
            Ok(tokens) => tokens,
            Err(ReadError::Limit { .. }) => return Err(MappingError::TooDeep),
            Err(_) => return Err(MappingError::NotAType),
        };
        match RustParser::new(&mut NoExpansion).whole(&tokens, RustParser::ty) {
            Ok(_) => Ok(Self { name, ty: MappedType::Written(tokens.into()) }),
            Err(GrammarError::Limit(_)) => Err(MappingError::TooDeep),
            Err(GrammarError::Syntax) => Err(MappingError::NotAType),
        }
    }
}

/// The name without `r#`, if it is an identifier.
fn identifier(name: &str) -> Result<Arc<str>, MappingError> {
    if name.len() > NAME_LENGTH {
        return Err(MappingError::TooLong);
    }
    let parsed: syn::Ident = syn::parse_str(name).map_err(|_| MappingError::NotAName)?;
    Ok(parsed.unraw().to_string().into())
}

impl fmt::Display for MappingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "it passes the limit of {NAME_LENGTH} bytes"),
            Self::NotAName => {
                f.write_str("write its bare name, without a path or generic arguments")
            }
            Self::NotAType => f.write_str("it is not a Rust type"),
            Self::TooDeep => f.write_str("it is nested too deeply"),
        }
    }
}

impl std::error::Error for MappingError {}
