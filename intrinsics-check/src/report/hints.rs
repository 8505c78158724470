//! What another run would cover that this one did not.

use std::fs;

use crate::options::Options;
use crate::scan::Scan;

pub(super) fn hints(scan: &Scan, options: &Options) -> Vec<String> {
    let mut hints = Vec::new();
    if scan.built.is_some() {
        let advice = if options.selection.kinds.all {
            ""
        } else {
            "; `--all-targets` adds tests, examples and benchmarks"
        };
        hints.push(format!(
            "generic and `#[inline]` code is checked only where something instantiates it{advice}"
        ));
    }
    let uses_arch = |text: String| text.contains("core::arch") || text.contains("std::arch");
    let mut files = scan.crates.iter().flat_map(|it| it.source.files());
    if scan.crates.iter().all(|it| it.source.declarations().is_empty())
        && files.any(|it| fs::read_to_string(it).is_ok_and(uses_arch))
    {
        hints.push("this code uses `core::arch`, whose calls only `--build` checks".to_owned());
    }
    hints
}
