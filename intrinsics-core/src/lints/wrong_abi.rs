//! `intrinsics::wrong_abi`

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Definition, Finding, Level, Lint};
use crate::rustc::{ABI_GATE, INTRINSIC_ABIS};
use crate::{Call, EnabledFeatures, Lanes, Place, Report, RustcVersion, Signature, Type};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Deny,
    "rustc lacks the block's ABI, refuses the call under it, or changes its signature.",
    "rustc 1.100 renamed `extern \"unadjusted\"` to `extern \"llvm-intrinsic\"`, and removed the gate \
     `abi_unadjusted`; `--fix` makes both changes. To pass a vector, `extern \"C\"` \
     needs the target feature for its width, and before rustc 1.97 so does \
     `extern \"unadjusted\"`. Before 1.95, `extern \"C\"` also repacks structs.",
).on_call(check);

/// Each row holds an ABI, what each width of vector needs under it, and the targets where it does.
const VECTOR_ABI: &str = include_str!("../../vector_abi.tsv");

/// The first rustc that hands an `extern "C"` intrinsic's arguments to LLVM as they are.
const LEAVES_C_ALONE: RustcVersion = RustcVersion::new(1, 95);

/// A crate with `blocks` extern blocks whose ABI string this rustc lacks. With none, the fault is
/// the old string's feature gate.
pub fn missing_abi(rustc: RustcVersion, blocks: usize) -> Finding {
    let ([old, new], release) = (INTRINSIC_ABIS, RustcVersion::RENAMED_ABI);
    let (own, is_new) = (rustc.intrinsic_abi(), rustc >= release);
    let (message, label) = match blocks {
        0 => (format!("rustc {rustc} has no feature `{ABI_GATE}`"), "removed".to_owned()),
        _ => (
            format!("rustc {rustc} has no `extern {:?}`", if is_new { old } else { new }),
            format!("its name there is `{own:?}`"),
        ),
    };
    let gate = format!("{} `#![feature({ABI_GATE})]`", if is_new { "remove" } else { "add" });
    let remedy = if blocks == 0 { gate } else { format!("write `extern {own:?}`, and {gate}") };
    Finding::new(Lint::WrongAbi, message, Place::Name, label)
        .note([format!("rustc {release} renamed `{old:?}` to `{new:?}`, and removed its gate")])
        .note((blocks > 1).then(|| format!("the crate has {blocks} such blocks")))
        .help([remedy])
}

fn check(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    let is_compiled = call.reaches_llvm(report) && !report.needs_shim();
    let known = call.abi.zip(call.caller).filter(|_| is_compiled && !call.has_more_features);
    Vec::from_iter(known.and_then(|(abi, caller)| fault(report, abi, caller)))
}

fn fault(report: &Report, abi: &str, caller: &EnabledFeatures) -> Option<Finding> {
    let (name, declared) = (&report.link_name, report.declared.as_ref()?);
    let is_c = matches!(abi.trim_end_matches("-unwind"), "C" | "system" | "cdecl");
    let finding =
        |message, label: String| Finding::new(Lint::WrongAbi, message, Place::Name, label);
    let own_abi = || format!("declare it in `extern {:?}`", report.rustc.intrinsic_abi());
    if is_c && report.rustc < LEAVES_C_ALONE && c_changes(declared, report.target.arch()) {
        let message =
            format!("rustc {} changes the signature of `{name}` for the C ABI", report.rustc);
        return Some(
            finding(message, "LLVM gets other types than are declared".to_owned())
                .help([own_abi()]),
        );
    }
    let checks_all = report.rustc < RustcVersion::CASTING;
    let abi = match abi {
        _ if is_c => "C",
        _ if checks_all && INTRINSIC_ABIS.contains(&abi) => report.rustc.intrinsic_abi(),
        _ => return None,
    };
    let vectors = declared.params.iter().chain([&declared.result]).filter_map(Type::value);
    let (vector, feature) =
        vectors.filter(|it| matches!(it.lanes, Lanes::Fixed(_))).find_map(|vector| {
            let feature = vector_feature(report.target.triple(), abi, vector.bits()?)?;
            (feature == "!" || caller.is_off_for_rustc(feature)).then_some((vector, feature))
        })?;
    let message = format!("rustc {} refuses this call of `{name}`", report.rustc);
    let (label, help) = match feature {
        "!" => (format!("`extern {abi:?}` can't pass `{vector}` on this target"), None),
        _ => (
            format!("`extern {abi:?}` needs `{feature}` to pass `{vector}`"),
            Some(format!("add `#[target_feature(enable = {feature:?})]` to the caller")),
        ),
    };
    let otherwise = if checks_all {
        "call it through a shim of `#[llvm_intrinsic]`".to_owned()
    } else {
        own_abi()
    };
    Some(finding(message, label).help(help).help([otherwise]))
}

fn vector_feature(triple: &str, abi: &str, bits: u64) -> Option<&'static str> {
    static NEEDS: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
        let rows = VECTOR_ABI.lines().filter_map(|row| {
            let (abi, rest) = row.split_once('\t')?;
            let (needs, targets) = rest.split_once('\t')?;
            Some(targets.split(' ').map(move |target| ((abi, target), needs)))
        });
        rows.flatten().collect()
    });
    let mut needs = NEEDS.get(&(abi, triple))?.split(' ').filter_map(|need| need.split_once(':'));
    needs
        .find(|(width, _)| width.parse() == Ok(bits.next_power_of_two()))
        .map(|(_, feature)| feature)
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
