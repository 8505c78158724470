//! `intrinsics::wrong_abi`

use std::collections::HashMap;
use std::sync::LazyLock;

use super::definition::LintDefinition;
use super::feature_help::for_function;
use super::{Finding, Level, Lint, SourceFact};
use crate::rustc::{ABI_GATE, INTRINSIC_ABIS};
use crate::{Call, EnabledFeatures, Lanes, Place, Report, RustcVersion, Signature, Type};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "rustc lacks the block's ABI, refuses the call under it, or changes its signature.",
    "rustc 1.100 renamed `extern \"unadjusted\"` to `extern \"llvm-intrinsic\"`, and removed the gate \
     `abi_unadjusted`; `--fix` makes both changes. From then on, another ABI on an intrinsic \
     is a warning. Until then, to pass a vector, `extern \"C\"` \
     needs the target feature for its width, and before rustc 1.97 so does \
     `extern \"unadjusted\"`. Before 1.95, `extern \"C\"` also repacks structs.",
)
.on_source(unknown_abi)
.on_call(check);

/// Each row holds an ABI, what each width of vector needs under it, and the targets where it does.
const VECTOR_ABI: &str = include_str!("../../vector_abi.tsv");

/// The first rustc that hands an `extern "C"` intrinsic's arguments to LLVM as they are.
const LEAVES_C_ALONE: RustcVersion = RustcVersion::new(1, 95);

fn unknown_abi(fact: &SourceFact<'_>) -> Option<Finding> {
    let ([old, new], release) = (INTRINSIC_ABIS, RustcVersion::RENAMED_ABI);
    let history = format!("rustc {release} renamed `{old:?}` to `{new:?}`, and removed its gate");
    let gate = format!("`#![feature({ABI_GATE})]`");
    match *fact {
        SourceFact::UnknownAbiGate { rustc } => {
            let message = format!("rustc {rustc} has no feature `{ABI_GATE}`");
            Some(finding(message, "removed").note([history]).help([format!("remove {gate}")]))
        }
        SourceFact::DiscouragedAbi { rustc, abi, has_other_items } => {
            let message = format!("an intrinsic is declared in `extern {abi:?}`");
            let note = format!("rustc {rustc} takes this, but a later one may not");
            let help = if has_other_items {
                format!("move the intrinsics to a block of their own, `extern {new:?}`")
            } else {
                format!("write `extern {new:?}`")
            };
            Some(finding(message, format!("intrinsics have `{new:?}`")).note([note]).help([help]))
        }
        SourceFact::UnknownAbi { rustc, blocks } => {
            let own = rustc.intrinsic_abi();
            let (lacked, verb) = if rustc >= release { (old, "remove") } else { (new, "add") };
            let message = format!("rustc {rustc} has no `extern {lacked:?}`");
            let finding = finding(message, format!("its name there is `{own:?}`"))
                .note([history])
                .note((blocks > 1).then(|| format!("the crate has {blocks} such blocks")));
            Some(finding.help([format!("write `extern {own:?}`, and {verb} {gate}")]))
        }
        _ => None,
    }
}

fn check(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    let (Some(abi), Some(caller)) = (call.abi, call.caller) else { return Vec::new() };
    if !call.reaches_llvm(report) || report.needs_shim() || call.has_more_features {
        return Vec::new();
    }
    Vec::from_iter(changed_signature(report, abi).or_else(|| refused_vector(report, abi, caller)))
}

/// Finds a call whose types rustc changes to suit the C ABI.
fn changed_signature(report: &Report, abi: &str) -> Option<Finding> {
    let Report { link_name, rustc, target, declared, .. } = report;
    if !is_c(abi) || *rustc >= LEAVES_C_ALONE || !c_changes(declared.as_ref()?, target.arch()) {
        return None;
    }
    let message = format!("rustc {rustc} changes the signature of `{link_name}` for the C ABI");
    Some(finding(message, "LLVM gets other types than are declared").help([own_abi(*rustc)]))
}

/// Finds a call that rustc refuses, because the caller has no registers for one of its vectors.
fn refused_vector(report: &Report, abi: &str, caller: &EnabledFeatures) -> Option<Finding> {
    let Report { link_name, rustc, target, declared, .. } = report;
    // The release that renamed the ABI also stopped checking an intrinsic's vectors.
    if *rustc >= RustcVersion::RENAMED_ABI {
        return None;
    }
    let checks_every_abi = *rustc < RustcVersion::CASTING;
    let abi = if is_c(abi) {
        "C"
    } else if checks_every_abi && INTRINSIC_ABIS.contains(&abi) {
        rustc.intrinsic_abi()
    } else {
        return None;
    };
    let declared = declared.as_ref()?;
    let values = declared.params.iter().chain([&declared.result]).filter_map(Type::value);
    for vector in values.filter(|it| matches!(it.lanes, Lanes::Fixed(_))) {
        let need = vector.bits().and_then(|bits| vector_need(target.triple(), abi, bits));
        let (label, help) = match need {
            Some(VectorNeed::Impossible) => {
                (format!("`extern {abi:?}` can't pass `{vector}` on this target"), None)
            }
            Some(VectorNeed::Feature(feature)) if caller.is_off_for_rustc(feature) => (
                format!("`extern {abi:?}` needs `{feature}` to pass `{vector}`"),
                Some(for_function("the caller", &[feature.to_owned()], target, false)),
            ),
            _ => continue,
        };
        let otherwise = if checks_every_abi {
            "call it through a shim of `#[llvm_intrinsic]`".to_owned()
        } else {
            own_abi(*rustc)
        };
        let message = format!("rustc {rustc} refuses this call of `{link_name}`");
        return Some(finding(message, label).help(help).help([otherwise]));
    }
    None
}

fn finding(message: String, label: impl Into<String>) -> Finding {
    Finding::new(Lint::WrongAbi, message, Place::Name, label)
}

fn own_abi(rustc: RustcVersion) -> String {
    format!("declare it in `extern {:?}`", rustc.intrinsic_abi())
}

fn is_c(abi: &str) -> bool {
    matches!(abi.trim_end_matches("-unwind"), "C" | "system" | "cdecl")
}

/// What rustc asks of a caller that passes a vector.
enum VectorNeed {
    Feature(&'static str),
    /// The target has no registers that are wide enough.
    Impossible,
}

fn vector_need(triple: &str, abi: &str, bits: u64) -> Option<VectorNeed> {
    static NEEDS: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
        let rows = VECTOR_ABI.lines().filter_map(|row| {
            let (abi, rest) = row.split_once('\t')?;
            let (needs, targets) = rest.split_once('\t')?;
            Some(targets.split(' ').map(move |target| ((abi, target), needs)))
        });
        rows.flatten().collect()
    });
    let mut needs = NEEDS.get(&(abi, triple))?.split(' ').filter_map(|need| need.split_once(':'));
    let (_, feature) = needs.find(|(width, _)| width.parse() == Ok(bits.next_power_of_two()))?;
    Some(if feature == "!" { VectorNeed::Impossible } else { VectorNeed::Feature(feature) })
}

/// Whether the C ABI certainly changes a type: it packs a small struct into an integer, returns a
/// large one in memory, and on some targets has no vector registers.
fn c_changes(signature: &Signature, arch: &str) -> bool {
    signature.params.iter().chain([&signature.result]).any(|ty| match (ty, arch) {
        (Type::Struct { fields, .. }, "x86_64") => {
            let bits = fields.iter().map(|field| field.value()?.bits()).sum::<Option<u64>>();
            bits.is_some_and(|bits| bits <= 64 || bits > 128)
        }
        (Type::Value(value), "riscv32" | "riscv64" | "loongarch64") => {
            matches!(value.lanes, Lanes::Fixed(_))
        }
        _ => false,
    })
}
