//! The functions of a crate that use SIMD, and of which a build has no code.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use intrinsics_source::{Cfg, CrateSource, Inlining, SourceFunction};

use super::call_graph::{CallGraph, SourceKey};
use super::sources::Sources;
use crate::ir::FramedFunction;
use crate::known_names::KnownName;

/// These words show SIMD code, as does any word with `simd` in it.
const SIMD_WORDS: [&str; 2] = ["asm", "target_feature"];

static ARCH_FUNCTIONS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| KnownName::all().map(|known| known.name).collect());

/// The lines at which the functions that have code are written, by their files and names.
pub(super) struct Instantiated<'a>(HashMap<(PathBuf, &'a str), Vec<usize>>);

impl<'a> Instantiated<'a> {
    pub(super) fn in_graph(graph: &CallGraph<'a>, sources: &mut Sources) -> Self {
        let mut lines = HashMap::<_, Vec<_>>::new();
        for SourceKey { file, line, name, .. } in graph.instantiated() {
            lines.entry((sources.canonical(file), name)).or_default().push(line);
        }
        Self(lines)
    }

    /// The generic and the `#[inline]` functions of a crate that use SIMD and have no code. `cfg` is that of
    /// the build.
    pub(super) fn missing(
        &self,
        source: &CrateSource,
        cfg: &Cfg,
        sources: &mut Sources,
    ) -> Vec<FramedFunction> {
        let declared = HashSet::<_>::from_iter(source.declarations().iter().map(|it| it.name()));
        let is_simd = |word: &str| {
            SIMD_WORDS.contains(&word)
                || word.to_ascii_lowercase().contains("simd")
                || declared.contains(word)
                || word.len() > 4 && ARCH_FUNCTIONS.contains(word)
        };
        let mut missing = Vec::new();
        for function in source.functions().iter().filter(|it| it.condition.may_hold(cfg)) {
            let written = as_framed(function);
            let lines = self.0.get(&(sources.canonical(&written.file), function.name.text()));
            if lines.is_some_and(|lines| lines.contains(&written.line)) {
                continue;
            }
            let Some(outline) = sources.outline(&written.file) else { continue };
            if let Some(outlined) = outline.function_at(written.line, written.name())
                && (outlined.is_generic || function.inlining != Inlining::Unasked)
                && outline.words_in(outlined).any(is_simd)
            {
                missing.push(written);
            }
        }
        missing
    }
}

fn as_framed(function: &SourceFunction) -> FramedFunction {
    FramedFunction {
        path: vec![function.name.text().to_owned()],
        file: function.name.file().path().to_owned(),
        line: function.name.line_column().0,
        is_closure: false,
        is_generic: false,
    }
}
