//! The intrinsics of compilers that are built on LLVM and add their own.

use intrinsics_core::{Report, Signature};
use serde::Deserialize;

/// A value of the key `backend`.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ExtendedLlvm {
    /// NVIDIA's compiler, with which Rust-CUDA compiles.
    Libnvvm,
}

impl ExtendedLlvm {
    /// The intrinsics that it adds to its LLVM, or gives another signature.
    pub(super) fn intrinsics(self) -> impl Iterator<Item = (String, Signature)> {
        self.rows().map(|(name, signature)| {
            (name.to_owned(), signature.parse().expect("a test reads every row"))
        })
    }

    fn rows(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let table = match self {
            Self::Libnvvm => include_str!("../../tables/libnvvm.tsv"),
        };
        table.lines().skip(1).filter_map(|row| row.split_once('\t'))
    }
}

/// Advice to set `backend`, for a faulty declaration that would be right with it.
pub(crate) fn hint(report: &Report) -> Option<String> {
    let (_, signature) =
        ExtendedLlvm::Libnvvm.rows().find(|(name, _)| *name == report.link_name)?;
    let is_meant = report.expected.is_none() || signature.parse().ok() == report.declared;
    (is_meant && report.verdict.lint().is_some()).then(|| {
        "libNVVM has it; if that compiles the crate, put `backend = \"libnvvm\"` in \
         `[package.metadata.intrinsics]`"
            .to_owned()
    })
}
