//! Reading the values of flags, so that a wrong one is refused with the command's usage. This module
//! serves the command, and may change in any release.

use anyhow::{Context, Result, bail};
use intrinsics_core::toolchain::Flags;

pub use crate::levels::LintSelector;

/// Reads one entry of `--target-feature`, which is empty or starts with a sign.
pub fn signed_feature(text: &str) -> Result<String> {
    let feature = text.trim();
    if !feature.is_empty() && !feature.starts_with(['+', '-']) {
        bail!("write `+{feature}` to enable it, or `-{feature}` to disable it");
    }
    Ok(feature.to_owned())
}

/// Reads a value of `--cfg`, which is `NAME` or `NAME="VALUE"`.
pub fn cfg_option(text: &str) -> Result<String> {
    split_cfg_option(text)?;
    Ok(text.to_owned())
}

/// The name and the value in a value of `--cfg`.
pub(crate) fn split_cfg_option(text: &str) -> Result<(String, Option<String>)> {
    Flags::cfg_option(text).context("expected NAME or NAME=\"VALUE\"")
}
