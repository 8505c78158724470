//! `intrinsics::deprecated_intrinsic`

use super::definition::LintDefinition;
use super::{Finding, Level, Lint};
use crate::advice::Advice;
use crate::{Place, Report, Verdict};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "The name or the signature is an old one, which LLVM's AutoUpgrade rewrites.",
    "It works for as long as LLVM keeps the rewrite. rustc 1.97 and later refuse the old \
     signature of a name that is still in use. The finding names a replacement, or says \
     that keeping the name is fine where Rust can use none.",
)
.on_declaration(check);

fn check(report: &Report) -> Option<Finding> {
    let (Verdict::Deprecated(deprecation)
    | Verdict::Unresolved { deprecation: Some(deprecation), .. }) = &report.verdict
    else {
        return None;
    };
    let (name, llvm) = (report.shown_name(), report.llvm);
    let unchecked = report.declared.is_some() && !deprecation.signature_is_known;
    let finding = if deprecation.name_is_current {
        let message = format!("`{name}` is declared with a signature older than LLVM {llvm}");
        Finding::new(Lint::DeprecatedIntrinsic, message, Place::Name, "LLVM rewrites each call")
            .because("an older signature")
            .note(report.signatures(report.expected.as_ref()))
    } else {
        let message = format!("`{name}` is retired in LLVM {llvm}");
        let advice = Advice::new(&deprecation.rewrite, report);
        // LLVM picks the successor by the declared types, so wrong lanes give another operation.
        let proviso = if unchecked {
            "if your types have the lanes that the instruction works on, "
        } else {
            ""
        };
        Finding::new(Lint::DeprecatedIntrinsic, message, Place::Name, "LLVM rewrites each call")
            .because(advice.summary())
            .help([format!("{proviso}{advice}")])
    };

    let refusal = || format!("rustc {} refuses the old signature once it is called", report.rustc);
    finding
        .note(
            unchecked.then(|| "its old signature is not on record, so yours is not checked".into()),
        )
        .note(deprecation.rustc_refuses.then(refusal))
        .into()
}
