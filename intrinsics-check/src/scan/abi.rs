//! An ABI string, or its feature gate, that the rustc being checked for does not have or does not want.

use std::collections::{BTreeSet, HashSet};

use intrinsics_core::lints::SourceFact;
use intrinsics_core::toolchain::ABI_GATE;
use intrinsics_core::{Level, RustcVersion, Target};
use intrinsics_source::{CrateSource, Declaration, Gate, Span};

use super::placer::CratePlacer;
use super::platforms::Platforms;
use crate::diagnostic::{Diagnostic, Replacement, Suggestion};
use crate::generated::editable;
use crate::project::Crate;

/// The gate that every crate with intrinsics has.
const LINK_GATE: &str = "link_llvm_intrinsics";

/// An extern block whose ABI string rustc lacks.
struct WrongBlock<'a> {
    literal: &'a Span,
    /// The block's first declaration that is compiled.
    declaration: &'a Declaration,
    /// The targets that compile that declaration.
    targets: Vec<Target>,
}

pub(super) fn check(
    source: &CrateSource,
    platforms: &Platforms<'_>,
    rustc: RustcVersion,
    placer: &CratePlacer<'_>,
) -> Vec<Diagnostic> {
    let mut diagnostics = unknown_abi(source, platforms, rustc, placer);
    diagnostics.extend(discouraged_abis(source, platforms, rustc, placer));
    diagnostics
}

/// Warns of each block that declares intrinsics under an ABI such as `"C"`.
fn discouraged_abis(
    source: &CrateSource,
    platforms: &Platforms<'_>,
    rustc: RustcVersion,
    placer: &CratePlacer<'_>,
) -> Vec<Diagnostic> {
    let (mut diagnostics, mut seen) = (Vec::new(), HashSet::new());
    for declaration in source.declarations() {
        let (Some(abi), Some(keyword)) = (declaration.abi(), declaration.block_keyword()) else {
            continue;
        };
        if !rustc.discourages_abi(abi)
            || !platforms.may_hold(&declaration.condition())
            || !seen.insert(keyword)
        {
            continue;
        }
        let own = format!("{:?}", rustc.intrinsic_abi());
        let edit = match declaration.abi_literal() {
            Some(literal) => Replacement { span: literal.clone(), text: own },
            None => Replacement { span: keyword.clone(), text: format!("extern {own}") },
        };
        let has_other_items = !source.has_block_to_itself(declaration);
        let may_edit = !has_other_items
            && is_written_out(keyword, declaration.abi_literal())
            && is_editable(&edit.span, source, placer.krate);
        for finding in (SourceFact::DiscouragedAbi { rustc, abi, has_other_items }).findings() {
            let mut diagnostic = placer.text(finding, &edit.span, declaration.lint_levels());
            diagnostic.content.set_level(Level::Warn);
            let description = "use the ABI of intrinsics";
            diagnostic.fix =
                may_edit.then(|| Suggestion { description, edits: vec![edit.clone()] });
            diagnostics.push(diagnostic);
        }
    }
    diagnostics
}

/// Whether a block's `extern`, its ABI string and its brace stand together in the source. If a macro
/// has put them together, it may use the same string for something else.
fn is_written_out(keyword: &Span, literal: Option<&Span>) -> bool {
    let after_keyword = keyword.file().text()[keyword.range().end..].trim_start();
    let after_literal = after_keyword.strip_prefix(literal.map_or("", Span::text));
    after_literal.is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// What stands in a dependency's macro, or in a file that a build script made, is not ours to edit.
fn is_editable(span: &Span, source: &CrateSource, krate: &Crate) -> bool {
    let path = span.file().path();
    source.reaches(path) && editable(path, &krate.root).is_some()
}

/// Reports a crate once: at its first wrong string, or else at the gate that rustc has removed.
fn unknown_abi(
    source: &CrateSource,
    platforms: &Platforms<'_>,
    rustc: RustcVersion,
    placer: &CratePlacer<'_>,
) -> Vec<Diagnostic> {
    let gates = gates_named(source, ABI_GATE).filter(|gate| platforms.may_hold(&gate.condition));
    let gates = Vec::from_iter(gates);
    let needs_gate = rustc.intrinsic_abi_gate().is_some();
    // A gate under a `cfg` may be meant for older releases alone.
    let removed_gate = gates.iter().find(|gate| !needs_gate && gate.condition.is_true());
    let gates_are_right = if needs_gate { !gates.is_empty() } else { removed_gate.is_none() };
    let blocks = wrong_blocks(source.declarations(), platforms, rustc, gates_are_right);
    // The lint attributes around a declaration give the finding its level.
    let (fact, span, declaration) = match (blocks.first(), removed_gate) {
        (Some(first), _) => {
            let fact = SourceFact::UnknownAbi { rustc, blocks: blocks.len() };
            (fact, first.literal, Some(first.declaration))
        }
        (None, Some(gate)) => {
            (SourceFact::UnknownAbiGate { rustc }, &gate.name, source.declarations().first())
        }
        (None, None) => return Vec::new(),
    };
    let around = declaration.map_or(&[][..], Declaration::lint_levels);
    let targets = BTreeSet::from_iter(blocks.iter().flat_map(|block| &block.targets).cloned());
    let mut fix = suggestion(source, placer.krate, &blocks, &gates, rustc);
    let place = |finding| Diagnostic {
        targets: targets.clone(),
        fix: fix.take(),
        ..placer.text(finding, span, around)
    };
    fact.findings().into_iter().map(place).collect()
}

fn wrong_blocks<'a>(
    declarations: &'a [Declaration],
    platforms: &Platforms<'_>,
    rustc: RustcVersion,
    gates_are_right: bool,
) -> Vec<WrongBlock<'a>> {
    let in_blocks = declarations.iter().filter(|declaration| declaration.abi().is_some());
    let (wrong, right): (Vec<_>, Vec<_>) = in_blocks
        .partition(|declaration| declaration.abi().is_some_and(|abi| rustc.lacks_abi(abi)));
    let (mut blocks, mut seen) = (Vec::new(), HashSet::new());
    for declaration in wrong {
        let Some(literal) = declaration.abi_literal() else { continue };
        // `#[llvm_intrinsic]` renames the ABI, so a block under it is wrong only if the gate is.
        let is_excused = declaration.attribute().is_some() && gates_are_right;
        if is_excused || seen.contains(literal) {
            continue;
        }
        let targets = compiling_targets(declaration, &right, platforms);
        if !targets.is_empty() {
            seen.insert(literal);
            blocks.push(WrongBlock { literal, declaration, targets });
        }
    }
    blocks
}

/// The targets that compile a declaration whose ABI is wrong.
///
/// A crate may declare an intrinsic twice, once with each ABI, and choose by a `cfg` that we can't
/// evaluate. A target that may take the other declaration, one of `right`, doesn't count.
fn compiling_targets(
    declaration: &Declaration,
    right: &[&Declaration],
    platforms: &Platforms<'_>,
) -> Vec<Target> {
    let mut targets = Vec::new();
    for (condition, link_name) in declaration.link_names() {
        for platform in platforms.of(link_name.value.as_deref().ok(), &[condition]) {
            let is_replaced = right.iter().any(|other| {
                are_twins(declaration, other)
                    && other.condition().may_hold(platform.cfg)
                    && declaration.excludes(other, platform.cfg)
            });
            if !is_replaced {
                targets.push(platform.target.clone());
            }
        }
    }
    targets
}

/// Whether two declarations share their Rust name or a link name.
fn are_twins(a: &Declaration, b: &Declaration) -> bool {
    let known = |it: &Declaration| {
        HashSet::<_>::from_iter(
            it.link_names().iter().filter_map(|(_, name)| name.value.clone().ok()),
        )
    };
    a.name() == b.name() || !known(a).is_disjoint(&known(b))
}

/// The edits that rename each block's ABI, and add or remove the gate.
fn suggestion(
    source: &CrateSource,
    krate: &Crate,
    blocks: &[WrongBlock<'_>],
    gates: &[&Gate],
    rustc: RustcVersion,
) -> Option<Suggestion> {
    let mut edits = Vec::new();
    let mut replace = |span: &Span, text: String| {
        if is_editable(span, source, krate) {
            edits.push(Replacement { span: span.clone(), text });
        }
    };
    for block in blocks {
        replace(block.literal, format!("{:?}", rustc.intrinsic_abi()));
    }
    match rustc.intrinsic_abi_gate() {
        None => gates.iter().for_each(|gate| replace(&gate.extent, String::new())),
        Some(needed) if gates.is_empty() => {
            for gate in gates_named(source, LINK_GATE) {
                replace(&gate.name, format!("{needed}, {LINK_GATE}"));
            }
        }
        Some(_) => {}
    }
    let description = "use this rustc's name for the ABI";
    if edits.is_empty() { None } else { Some(Suggestion { description, edits }) }
}

fn gates_named<'a>(source: &'a CrateSource, name: &'a str) -> impl Iterator<Item = &'a Gate> {
    source.gates().iter().filter(move |gate| gate.name.text() == name)
}
