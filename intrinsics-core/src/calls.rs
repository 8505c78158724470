//! What can be wrong with a call of a declaration that is right.

use crate::internal::{Capabilities, Shortfall, immediate_values};
use crate::prose::listed;
use crate::target::feature::Feature;
use crate::{Finding, Lint, Place, Report};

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
