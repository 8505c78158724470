//! `intrinsics::undetected_feature`

use super::definition::LintDefinition;
use super::{BuildFact, Finding, Level, Lint, UndetectedUse};
use crate::Place;
use crate::prose::{listed, quoted};

pub(super) const DEFINITION: LintDefinition = LintDefinition::new(
    Level::Warn,
    "A supported processor can reach code that needs a feature which it lacks.",
    "The program then dies of an illegal instruction, though it passes every test on a newer \
     machine. Test for each feature before the call, or name the oldest processor that you support \
     in `min-cpu`. Only `check --build` finds these, on x86, aarch64 and wasm.",
)
.on_build(|fact| match fact {
    BuildFact::Undetected(undetected) => Some(finding(undetected)),
    BuildFact::WasmVectors { function } => Some(on_wasm(function)),
    _ => None,
});

fn finding(undetected: &UndetectedUse<'_>) -> Finding {
    let UndetectedUse { name, needs, missing, tested, tests_to_add, processor, emulator, .. } =
        undetected;
    let verb = if missing.len() == 1 { "is" } else { "are" };
    let message = match missing {
        [feature] if feature == name => format!("`{name}` is used, and is not tested for"),
        _ => format!("`{name}` needs {}, which {verb} not tested for", quoted(*missing)),
    };
    let label = format!("this needs {}", quoted(*needs));
    let mut finding = Finding::new(Lint::UndetectedFeature, message, Place::Name, label);

    let lacking = listed(missing.iter().map(|feature| format!("`{feature}`")), "or");
    let real =
        if tested.is_empty() { "gets here".to_owned() } else { format!("has {}", quoted(*tested)) };
    finding.notes.push(match processor {
        Some((processor, lacks)) => {
            format!("`{processor}` gets here, and lacks {}", quoted(*lacks))
        }
        None if undetected.is_only_virtual => {
            format!(
                "no processor that LLVM knows {real} without {lacking}, but a virtual machine can"
            )
        }
        None => format!("a virtual machine without {lacking} gets here, and a real processor may"),
    });
    finding.notes.extend(emulator.map(|command| format!("`{command}` emulates such a processor")));

    let also = if tested.is_empty() { "first" } else { "also" };
    if !tests_to_add.is_empty() {
        finding.helps.push(format!("{also} test `{}`", tests_to_add.join(" && ")));
    }
    if undetected.may_lack_std && tests_to_add.iter().any(|it| it.contains("_detected!")) {
        finding
            .helps
            .push("that macro needs `std`, and the crate cpufeatures tests without it".to_owned());
    }
    if processor.is_some() {
        finding.helps.push("or name the oldest processor that you support in `min-cpu`".to_owned());
    }
    finding.because(missing.join(", "))
}

fn on_wasm(function: &str) -> Finding {
    let message = format!("`{function}` has vector instructions, in a module without `simd128`");
    let note = "an engine without SIMD refuses the whole module, even if this never runs";
    let help = "build with `-Ctarget-feature=+simd128`, or put this code under \
                `#[cfg(target_feature = \"simd128\")]` and ship two modules";
    Finding::new(Lint::UndetectedFeature, message, Place::Name, "this needs `simd128`")
        .note([note.to_owned()])
        .help([help.to_owned()])
        .because("simd128")
}
