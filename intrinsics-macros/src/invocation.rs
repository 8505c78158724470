//! Everything that an expansion depends on, besides its item.

use intrinsics_core::{Lint, Target};
use proc_macro2::TokenTree;

use crate::attributes::Attributes;
use crate::compiler::Compiler;
use crate::options::Options;

pub(crate) struct Invocation<'a> {
    pub(crate) compiler: &'a Compiler,
    /// `$crate` of the facade.
    pub(crate) facade: TokenTree,
    pub(crate) target: Target,
    /// The `cfg` options about the target, with the features of the whole build, one a line.
    #[cfg_attr(not(feature = "shims"), expect(dead_code))]
    pub(crate) cfg: String,
    /// `CARGO_ENCODED_RUSTFLAGS`
    #[cfg_attr(not(feature = "shims"), expect(dead_code))]
    pub(crate) flags: String,
    pub(crate) options: Options,
}

impl Invocation<'_> {
    pub(crate) fn allows(&self, lint: Lint, item: &Attributes) -> bool {
        self.options.values.allow.contains(&lint) || item.allow.contains(&lint)
    }
}
