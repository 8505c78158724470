//! An ABI string, or its feature gate, that the rustc being checked for does not have.

use std::collections::{BTreeSet, HashSet};

use intrinsics_core::lints::missing_abi;
use intrinsics_core::toolchain::ABI_GATE;
use intrinsics_core::{Finding, RustcVersion, Target};
use intrinsics_source::{self as source, Declaration, Gate, Span};

use super::platforms::Platforms;

/// The gate that every crate with intrinsics has.
const LINK_GATE: &str = "link_llvm_intrinsics";

/// The one finding of a crate.
pub(crate) struct AbiFinding {
    pub(crate) finding: Finding,
    /// The first wrong string, or else the gate.
    pub(crate) span: Span,
    /// The index of a declaration in that block, or else of the first.
    pub(crate) declaration: Option<usize>,
    pub(crate) targets: Vec<Target>,
    /// New text for each string and for the gate.
    pub(crate) replacements: Vec<(Span, String)>,
}

pub(super) fn check(
    source: &source::CrateSource,
    platforms: &Platforms<'_>,
    rustc: RustcVersion,
) -> Option<AbiFinding> {
    let named = |name| source.gates().iter().filter(move |gate| gate.name.text() == name);
    let gates: Vec<&Gate> =
        named(ABI_GATE).filter(|it| platforms.may_hold(&it.condition)).collect();
    let dead_gate =
        gates.iter().find(|it| it.condition.is_true() && rustc.intrinsic_abi_gate().is_none());
    // The attribute renames the ABI, so a block under it is wrong only if the gate is.
    let has_right_gate =
        dead_gate.is_none() && (rustc.intrinsic_abi_gate().is_none() || !gates.is_empty());
    let declarations = source.declarations();
    let lacks = |it: &Declaration| it.abi().is_some_and(|abi| rustc.lacks_abi(abi));
    let others: Vec<_> =
        declarations.iter().filter(|it| it.abi().is_some() && !lacks(it)).collect();

    let (mut blocks, mut seen, mut targets) = (Vec::new(), HashSet::new(), BTreeSet::new());
    for (index, declaration) in declarations.iter().enumerate().filter(|(_, it)| lacks(it)) {
        let Some(literal) = declaration.abi_literal() else { continue };
        if seen.contains(literal) || declaration.attribute().is_some() && has_right_gate {
            continue;
        }
        let mut failing = Vec::new();
        for (condition, link_name) in declaration.link_names() {
            failing
                .extend(platforms.of(link_name.value.as_deref().unwrap_or_default(), &[condition]));
        }
        // A crate that has the declaration under another ABI too picks one by `cfg`.
        let twins = others.iter().filter(|other| are_twins(declaration, other));
        failing.retain(|it| {
            !twins
                .clone()
                .any(|twin| twin.condition().may_hold(it.cfg) && declaration.excludes(twin, it.cfg))
        });
        if !failing.is_empty() {
            targets.extend(failing.iter().map(|platform| platform.target.clone()));
            seen.insert(literal);
            blocks.push((index, literal));
        }
    }
    let first = blocks.first().map(|(index, literal)| (Some(*index), *literal));
    let (declaration, span) = first.or(dead_gate.map(|gate| (None, &gate.name)))?;

    let renamed = format!("{:?}", rustc.intrinsic_abi());
    let mut replacements =
        Vec::from_iter(blocks.iter().map(|(_, it)| ((*it).clone(), renamed.clone())));
    match rustc.intrinsic_abi_gate() {
        None => replacements.extend(gates.iter().map(|gate| (gate.extent.clone(), String::new()))),
        Some(gate) if gates.is_empty() => {
            replacements.extend(
                named(LINK_GATE).map(|it| (it.name.clone(), format!("{gate}, {LINK_GATE}"))),
            );
        }
        Some(_) => {}
    }
    Some(AbiFinding {
        finding: missing_abi(rustc, blocks.len()),
        span: span.clone(),
        declaration,
        targets: targets.into_iter().collect(),
        replacements,
    })
}

fn are_twins(a: &Declaration, b: &Declaration) -> bool {
    let has = |name: &_| b.link_names().iter().any(|(_, other)| other.value == *name);
    a.name() == b.name() || a.link_names().iter().any(|(_, name)| has(&name.value))
}
