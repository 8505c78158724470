//! Type mappings: what a name means, for a type that can't be read from the source.

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::{Cast, RustType, Speller, Target, Type};
use intrinsics_source::limits::NAME_LENGTH;
use intrinsics_source::{MappingError, TypeMapping};

/// Reads one entry of `types`, whose `meaning` is a type of LLVM or of Rust.
pub(super) fn mapping(name: &str, meaning: &str) -> Result<TypeMapping> {
    ensure!(meaning.len() <= NAME_LENGTH, MappingError::TooLong);
    if let Ok(llvm_type) = meaning.parse::<Type>() {
        return Ok(TypeMapping::known(name, rust_type(&llvm_type)?)?);
    }
    match TypeMapping::written(name, meaning) {
        Err(MappingError::NotAType) => bail!("`{meaning}` is a type neither of LLVM nor of Rust"),
        mapping => Ok(mapping?),
    }
}

/// A Rust type that lowers to exactly `ty`.
fn rust_type(ty: &Type) -> Result<RustType> {
    let has_stand_in =
        ty.parts().iter().filter_map(Type::value).any(|it| Cast::stand_in(it).is_some());
    ensure!(!has_stand_in, "no Rust type lowers to `{ty}`; give the type that stands in for it");
    let target = Target::of_arch("x86_64").next().context("x86_64 is not built in")?;
    Speller::new(&target).rust_type(ty).with_context(|| format!("no Rust type lowers to `{ty}`"))
}
