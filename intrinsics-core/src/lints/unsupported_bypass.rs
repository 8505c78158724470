//! `intrinsics::unsupported_bypass`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::{Bypass, Cast, Place, Report, RustcVersion, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Deny,
    "A type stands in for one that Rust can't name, and nothing casts it.",
    "`u16` may stand for `bfloat`, an integer for `<N x i1>`, an 8192-bit vector for `x86_amx` \
     and a plain pointer for one in another address space. rustc 1.97 and later cast the first \
     three if the intrinsic is not overloaded. Otherwise the call crashes the compiler or is \
     miscompiled. `#[llvm_intrinsic]` on the block replaces the declaration with a shim.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let Verdict::Bypass(bypass @ Bypass { caster: None, .. }) = &report.verdict else {
        return None;
    };
    let message =
        format!("`{}` needs a cast that rustc {} does not make", report.shown_name(), report.rustc);
    let label = |cast| match cast {
        Cast::BFloat => "stands in for `bfloat`",
        Cast::Mask => "stands in for a vector of `i1`",
        Cast::Tile => "stands in for `x86_amx`",
        _ => "stands in for a pointer in another address space",
    };
    let mut labels: Vec<_> =
        bypass.casts.iter().map(|&(place, cast)| (place, label(cast).into())).collect();
    labels.dedup();
    let casting = format!(
        "rustc {} and later cast stand-ins other than pointers, if the intrinsic is not overloaded",
        RustcVersion::CASTING
    );
    Finding { labels, ..Finding::new(Lint::UnsupportedBypass, message, Place::Name, "") }
        .note(report.signatures(report.expected.as_ref()))
        .note([casting])
        .help(["`#[llvm_intrinsic]`, with its feature `shims`, can make the cast".to_owned()])
        .into()
}
