//! From a name as a user gives it to link names.

use anyhow::{Result, bail, ensure};
use intrinsics_core::arch::is_available;
use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::history::stem_on_record;
use intrinsics_core::prose::listed;
use intrinsics_core::{Definition, Target, demangle};

use crate::events::Events;
use crate::known_names::KnownName;

/// The link names that `name` stands for on these targets. It is an intrinsic, with or without
/// `llvm.`, or else a function of `core::arch` or a builtin.
pub(super) fn link_names(name: &str, targets: &[Target], events: &Events) -> Result<Vec<String>> {
    let full = format!("{LINK_PREFIX}{}", name.strip_prefix(LINK_PREFIX).unwrap_or(name));
    if name.contains('.') || stem_on_record(&full).is_some() {
        return Ok(vec![full]);
    }
    let Some(known) = KnownName::get(name) else {
        // LLVM's own near names are better for a word without an underscore.
        if !name.contains('_') {
            return Ok(vec![full]);
        }
        let near = KnownName::nearest(name).map(|it| format!("; did you mean `{}`?", it.name));
        bail!(
            "no intrinsic, function of `core::arch` or builtin has this name{}",
            near.unwrap_or_default()
        );
    };
    ensure!(
        known.link_names().next().is_some(),
        "this function of `core::arch` has no intrinsic on record; most such are plain vector operations"
    );
    let is_covered = |name: &&str| targets.iter().any(|it| is_available(name, it.arch()));
    let mut names = Vec::from_iter(known.link_names().filter(is_covered).map(spelled_or_stem));
    names.dedup();
    let quoted = |names: &[&str]| listed(names.iter().map(|it| format!("`{it}`")), "and");
    ensure!(
        !names.is_empty(),
        "it calls {}, of another architecture; choose that with `--target`",
        quoted(&Vec::from_iter(known.link_names()))
    );
    events.status("Found", &format!("`{}` calls {}", known.name, quoted(&names)));
    Ok(names.into_iter().map(str::to_owned).collect())
}

/// `core::arch` has some suffixes that don't spell all of their types.
fn spelled_or_stem(link_name: &str) -> &str {
    let stem = stem_on_record(link_name).unwrap_or(link_name);
    let spelled = demangle(&link_name[stem.len()..]).map(|it| it.len());
    let is_whole = |it: Definition| Some(it.pattern().slots()) == spelled;
    if Definition::history(stem).last().is_none_or(is_whole) { link_name } else { stem }
}
