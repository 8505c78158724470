//! Filling in a line of a recipe.
//!
//! | Placeholder | Stands for | With `<4 x i32>` |
//! |---|---|---|
//! | `$T` | The type that the recipe is used for | `<4 x i32>` |
//! | `$S` | Its suffix in an intrinsic's name | `v4i32` |
//! | `$E` | The type of a lane | `i32` |
//! | `$B` | The bits of a lane | `32` |
//! | `$L` | The number of lanes | `4` |
//! | `$M` | Its mask | `<4 x i1>` |
//! | `$W` | Integers twice as wide | `<4 x i64>` |
//! | `$(7)` | A constant of the type | `splat (i32 7)` |
//! | `$[add sub]`, `$[0..8]` | One of the words or numbers, at random | |

use fastrand::Rng;
use intrinsics_core::{Scalar, ValueType, mangle};

use super::value::{lane_bits, lane_count, splat};

pub(super) fn expand(line: &str, ty: ValueType, rng: &mut Rng) -> String {
    let with_lanes = |bits| ValueType { element: Scalar::Int(bits), ..ty }.to_string();
    let line = line
        .replace("$T", &ty.to_string())
        .replace("$S", &mangle("", &[ty.into()])[1..])
        .replace("$E", &ty.element.to_string())
        .replace("$B", &lane_bits(ty).to_string())
        .replace("$L", &lane_count(ty).to_string())
        .replace("$M", &with_lanes(1))
        .replace("$W", &with_lanes(2 * lane_bits(ty)));
    let line = replace_between(&line, "$[", ']', |choices| choose(choices, rng));
    replace_between(&line, "$(", ')', |number| splat(ty, number))
}

/// Replaces each `%name` by what `rename` gives for `name`.
pub(super) fn rename_locals(line: &str, rename: impl Fn(&str) -> String) -> String {
    let mut pieces = line.split('%');
    let mut renamed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|it: char| !it.is_alphanumeric()).unwrap_or(piece.len());
        renamed += &rename(&piece[..end]);
        renamed += &piece[end..];
    }
    renamed
}

fn choose(choices: &str, rng: &mut Rng) -> String {
    let number = |text: &str| text.parse::<u32>().expect("a range is of numbers");
    match choices.split_once("..") {
        Some((start, end)) => rng.u32(number(start)..number(end)).to_string(),
        None => rng.choice(Vec::from_iter(choices.split(' '))).unwrap_or_default().to_owned(),
    }
}

fn replace_between(
    line: &str,
    open: &str,
    close: char,
    mut replacement: impl FnMut(&str) -> String,
) -> String {
    let mut pieces = line.split(open);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once(close).expect("a placeholder is closed");
        replaced += &replacement(inside);
        replaced += rest;
    }
    replaced
}
