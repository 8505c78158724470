//! Type mappings: what a name means, for a type that can't be read from the source.

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::{Cast, Speller, Target, Type};
use intrinsics_source::limits::NAME_LENGTH;

/// Rust items that define `name` as `meaning`, which is a type of LLVM or of Rust.
pub(super) fn items(name: &str, meaning: &str) -> Result<String> {
    ensure!(
        name.len().max(meaning.len()) <= NAME_LENGTH,
        "it passes the limit of {NAME_LENGTH} bytes"
    );
    let name: syn::Ident = syn::parse_str(name)
        .map_err(|_| anyhow!("write its bare name, without a path or generic arguments"))?;
    let Ok(ty) = meaning.parse::<Type>() else {
        syn::parse_str::<syn::Type>(meaning)
            .map_err(|_| anyhow!("`{meaning}` is a type neither of LLVM nor of Rust"))?;
        return Ok(format!("type {name} = {meaning}\n;"));
    };
    let has_stand_in =
        ty.parts().iter().filter_map(Type::value).any(|it| Cast::stand_in(it).is_some());
    ensure!(!has_stand_in, "no Rust type lowers to `{ty}`; give the type that stands in for it");
    let target = Target::of_arch("x86_64").next().context("x86_64 is not built in")?;
    let mut speller = Speller::new(&target);
    let spelt = speller.spell(&ty).with_context(|| format!("no Rust type lowers to `{ty}`"))?;
    // The module keeps the speller's names from replacing the user's types.
    let (module, definitions) =
        (format!("__{}", syn::ext::IdentExt::unraw(&name)), speller.definitions().concat());
    Ok(format!(
        "mod {module} {{ {definitions} pub type Spelt = {spelt}; }} type {name} = {module}::Spelt;"
    ))
}
