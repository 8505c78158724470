//! Everything that an expansion depends on, besides its item.

use intrinsics_core::{Lint, Target};
use proc_macro2::TokenTree;

use crate::attributes::Attributes;
use crate::compiler::Compiler;
use crate::options::WrittenOptions;

pub(crate) struct Invocation<'a> {
    pub(crate) compiler: &'a Compiler,
    /// `$crate` of the facade.
    pub(crate) facade: TokenTree,
    pub(crate) target: Target,
    /// The `cfg` options about the target, with the features of the whole build, one a line.
    pub(crate) cfg: String,
    /// `CARGO_ENCODED_RUSTFLAGS`
    pub(crate) flags: String,
    pub(crate) options: WrittenOptions,
}

impl Invocation<'_> {
    pub(crate) fn allows(&self, lint: Lint, item: &Attributes) -> bool {
        self.options.values.allow.contains(&lint) || item.allow.contains(&lint)
    }

    /// Lines to follow a message about this line of the function's IR.
    pub(crate) fn excerpt(&self, line: usize) -> String {
        match (&self.options.ir, &self.options.values.ir) {
            (Some(source), Some(text)) => source.excerpt(text, line),
            _ => String::new(),
        }
    }

    /// The target features that cargo lists for the whole build.
    pub(crate) fn features(&self) -> impl Iterator<Item = &str> {
        let listed = self.cfg.lines().filter_map(|line| line.strip_prefix("target_feature="));
        listed.map(|it| it.trim_matches('"')).filter(|it| !["", "crt-static"].contains(it))
    }
}
