//! Everything that an expansion depends on, besides its item.

use intrinsics_core::arch::is_gpu;
use intrinsics_core::toolchain::Flags;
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
    pub(crate) cfg: String,
    /// `CARGO_ENCODED_RUSTFLAGS`
    pub(crate) flags: String,
    pub(crate) options: Options,
}

impl Invocation<'_> {
    pub(crate) fn allows(&self, lint: Lint, item: &Attributes) -> bool {
        self.options.values.allow.contains(&lint) || item.allow.contains(&lint)
    }

    /// Lines to follow a message about this line of the function's IR.
    pub(crate) fn excerpt(&self, line: Option<usize>) -> String {
        let Options { ir, values, .. } = &self.options;
        let all = ir.as_ref().zip(values.ir.as_ref()).zip(line);
        all.map(|((source, text), line)| source.excerpt(text, line)).unwrap_or_default()
    }

    /// The target features that cargo lists for the whole build.
    pub(crate) fn features(&self) -> impl Iterator<Item = &str> {
        let listed = self.cfg.lines().filter_map(|line| line.strip_prefix("target_feature="));
        listed.map(|it| it.trim_matches('"')).filter(|it| !["", "crt-static"].contains(it))
    }

    /// Cargo's list has what a processor implies, but not the unstable features, which are a GPU's.
    pub(crate) fn gpu_flags(&self) -> Flags {
        let mut flags = Flags::default();
        flags.read(self.flags.split('\x1f').filter(|_| is_gpu(self.target.arch())));
        flags
    }
}
