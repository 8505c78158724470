//! What can be wrong with a call of a declaration that is right.

use std::collections::HashMap;
use std::sync::LazyLock;

use intrinsics_db::{Lanes, Signature, Type};

use crate::finding::listed;
use crate::internal::{Capabilities, Shortfall, immediate_values};
use crate::target::feature::Feature;
use crate::{Finding, Lint, Place, Report, RustcVersion};

/// Each row holds an ABI, what each width of vector needs under it, and the targets where it does.
const VECTOR_ABI: &str = include_str!("../vector_abi.tsv");

/// The first rustc that hands an `extern "C"` intrinsic's arguments to LLVM as they are.
const LEAVES_C_ALONE: RustcVersion = RustcVersion::new(1, 95);

/// What is known of the argument for an immediate.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// It is certainly not a constant.
    RunTime,
    /// It is this constant.
    Constant(i128),
}

/// The argument for LLVM's parameter `param`, which is an immediate.
pub fn bad_immediate(report: &Report, param: usize, argument: Argument) -> Option<Finding> {
    let (name, number) = (&report.link_name, param + 1);
    let finding =
        |message, label| Finding::new(Lint::BadImmediate, message, Place::Param(param), label);
    let Argument::Constant(value) = argument else {
        let message = format!("argument {number} of `{name}` must be a constant");
        let help = "pass a literal, a `const` or a const parameter, or `match` on the value";
        return Some(finding(message, "known only at run time".to_owned()).help([help.to_owned()]));
    };
    let values = immediate_values(name, report.llvm, param)?;
    // LLVM's integers have no sign.
    let modulus =
        1_i128.checked_shl(report.declared.as_ref()?.params.get(param)?.value()?.bits()? as u32)?;
    let unsigned = value.checked_rem_euclid(modulus)?;
    let message = format!("argument {number} of `{name}` is out of range");
    (!values.contains(unsigned) && !values.contains(unsigned - modulus))
        .then(|| finding(message, format!("expected {values}, found {value}")))
}

/// A call from a function with these capabilities.
pub fn missing_feature(report: &Report, caller: &Capabilities) -> Option<Finding> {
    let shortfall = caller.shortfall(&report.link_name)?;
    let message = format!("`{}` needs {}", report.link_name, lacking(&shortfall));
    let Shortfall { features, cpus, ptx } = &shortfall;
    let is_rustcs = features.iter().all(|it| Feature::named(report.target.arch(), it).is_some());
    let flags = features.iter().cloned().chain(ptx.map(|version| format!("ptx{version}")));
    let flags = flags.map(|feature| format!("+{feature}")).collect::<Vec<_>>().join(",");
    let attribute =
        format!("add `#[target_feature(enable = {:?})]` to the caller, or ", features.join(","));
    let attribute = if is_rustcs && !features.is_empty() { attribute.as_str() } else { "" };
    let finding =
        Finding::new(Lint::MissingFeature, message, Place::Name, "not enabled for this call");
    Some(finding.help(cpus.first().map(|cpu| format!("build with `-Ctarget-cpu={cpu}`"))).help(
        (!flags.is_empty()).then(|| format!("{attribute}build with `-Ctarget-feature={flags}`")),
    ))
}

/// What a build lacks, worded to follow "needs".
pub fn lacking(Shortfall { features, cpus, ptx }: &Shortfall) -> String {
    const CPUS_NAMED: usize = 4;
    let quoted =
        |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>();
    let noun = if features.len() == 1 { "feature" } else { "features" };
    let features = (!features.is_empty())
        .then(|| format!("the target {noun} {}", listed(quoted(features), "and")));
    let others = (cpus.len() > CPUS_NAMED).then(|| format!("{} others", cpus.len() - CPUS_NAMED));
    let named = quoted(cpus).into_iter().take(CPUS_NAMED).chain(others);
    let cpus = (!cpus.is_empty()).then(|| format!("the processor {}", listed(named, "or")));
    let ptx = ptx.map(|version| format!("PTX {}.{}", version / 10, version % 10));
    listed([features, cpus, ptx].into_iter().flatten(), "and")
}

/// A call through an extern block of this ABI.
pub fn wrong_abi(report: &Report, abi: &str, caller: &Capabilities) -> Option<Finding> {
    let (name, declared) = (&report.link_name, report.declared.as_ref()?);
    let is_c = matches!(abi.trim_end_matches("-unwind"), "C" | "system" | "cdecl");
    let finding =
        |message, label: String| Finding::new(Lint::WrongAbi, message, Place::Name, label);
    let unadjusted = || "declare it in `extern \"unadjusted\"`".to_owned();
    if is_c && report.rustc < LEAVES_C_ALONE && c_changes(declared, report.target.arch()) {
        let message =
            format!("rustc {} changes the signature of `{name}` for the C ABI", report.rustc);
        return Some(
            finding(message, "LLVM gets other types than are declared".to_owned())
                .help([unadjusted()]),
        );
    }
    let checks_all = report.rustc < RustcVersion::CASTING;
    let abi = match abi {
        _ if is_c => "C",
        "unadjusted" if checks_all => abi,
        _ => return None,
    };
    let vectors = declared.params.iter().chain([&declared.result]).filter_map(Type::value);
    let (vector, feature) =
        vectors.filter(|it| matches!(it.lanes, Lanes::Fixed(_))).find_map(|vector| {
            let feature = vector_feature(report.target.triple(), abi, vector.bits()?)?;
            (!caller.has(feature)).then_some((vector, feature))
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
        unadjusted()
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

/// A call of `name`, which is a shim or a wrapper of `link_name`.
pub fn inline_blocked(
    name: &str,
    link_name: &str,
    callee: &Capabilities,
    caller: &Capabilities,
) -> Option<Finding> {
    let features = Some(caller.blocks_inlining(callee)).filter(|it| !it.is_empty())?;
    let message = format!("`{name}`, which calls `{link_name}`, can't be inlined here");
    let label =
        format!("the caller lacks {}", listed(features.iter().map(|it| format!("`{it}`")), "and"));
    let help = format!("add `#[target_feature(enable = {:?})]` to the caller", features.join(","));
    Some(Finding::new(Lint::InlineBlocked, message, Place::Name, label).help([help]))
}

/// An NVPTX kernel that is, or may be, merged with another.
pub fn kernel_merging(message: String, label: &str) -> Finding {
    Finding::new(Lint::KernelMerging, message, Place::Name, label)
        .help(["build with `-Zmerge-functions=disabled`, as rustc's own nvptx64 target does"
            .to_owned()])
}
