//! Checking a file of IR or bitcode.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::lints::ModuleFact;
use intrinsics_core::prose::Visible;
use intrinsics_core::text::BYTE_ORDER_MARK;
use intrinsics_core::{Checker, Target};
use intrinsics_ir::LlvmMessage;
use intrinsics_source::Span;

use super::index::ModuleIndex;
use super::judge::{ModuleFinding, ModuleJudge};
use crate::diagnostic::{Content, Diagnostic, Occurrence};
use crate::options::Options;
use crate::oracles;
use crate::session::Session;

/// What was found in one file.
#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) path: PathBuf,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
    /// For each call of an intrinsic, whether there is a release of LLVM for which it is unchecked.
    pub(crate) are_unchecked: Vec<bool>,
    /// The number of functions with syntax that is not known, and one for any outside them.
    pub(crate) unread: usize,
}

/// A module as text, and what LLVM's parser or verifier has against it.
struct ModuleText {
    text: String,
    complaint: Option<LlvmMessage>,
}

pub(crate) fn is_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll" || extension == "bc")
}

pub(crate) fn check(
    path: &Path,
    options: &Options,
    targets: &[Target],
    checkers: &[Checker],
    session: &Session,
) -> Result<Checked> {
    ensure!(
        targets.len() <= 1,
        "{} is for one target; give at most one `--target`",
        path.visible()
    );
    let unreadable = || format!("can't read {}", path.visible());
    let bytes = std::fs::read(path).with_context(unreadable)?;
    let flags = options.build.flags()?;
    let mut checked = Checked { path: path.to_owned(), ..Checked::default() };
    for checker in checkers {
        let llvm = checker.llvm();
        let ModuleText { text, complaint } =
            read(path, &bytes, llvm, options, session).with_context(unreadable)?;
        let file = Span::of_text(path, text)?;
        let index = ModuleIndex::read(file.text());
        let triple = index.module.triple.map(|it| it.value).filter(|it| !it.is_empty());
        let target = targets.first().cloned().or_else(|| target_of(triple?));
        let judge = ModuleJudge {
            index: &index,
            target: target.as_ref(),
            checker,
            flags: &flags,
            is_built: false,
        };
        let judged = judge.judge(complaint.as_ref());

        checked.declarations = judged.declarations;
        checked.unresolved = judged.unresolved;
        if let Some(triple) = triple.filter(|_| target.is_none()) {
            checked.unresolved += 1;
            for finding in (ModuleFact::UnknownTriple { triple }).findings() {
                let content = Content::at(finding, file.slice(triple));
                checked.diagnostics.push(diagnostic(content, None, checker));
            }
        }
        checked.targets = judged.targets;
        checked.unread = checked.unread.max(index.unread.len());
        checked.add_calls(&judged.are_unchecked);
        for ModuleFinding { content, .. } in judged.findings {
            let content = content.moved(|part| file.slice(part));
            checked.diagnostics.push(diagnostic(content, target.as_ref(), checker));
        }
    }
    Ok(checked)
}

fn diagnostic(mut content: Content, target: Option<&Target>, checker: &Checker) -> Diagnostic {
    let mut occurrences = Vec::new();
    // Several labels that have no parameter to go to are all at the name.
    content.labels.dedup();
    if let Some(lint) = content.lint() {
        content.set_level(checker.level(lint));
        let span = content.span();
        occurrences.push(Occurrence::new(None, lint, None, Some(span.text()), span, None));
    }
    Diagnostic {
        targets: target.into_iter().cloned().collect(),
        llvms: BTreeSet::from([checker.llvm()]),
        occurrences,
        ..Diagnostic::new(content)
    }
}

impl Checked {
    /// Adds what one more release of LLVM says of the calls.
    fn add_calls(&mut self, are_unchecked: &[bool]) {
        self.are_unchecked.resize(self.are_unchecked.len().max(are_unchecked.len()), false);
        for (known, is_unchecked) in self.are_unchecked.iter_mut().zip(are_unchecked) {
            *known |= is_unchecked;
        }
    }
}

/// Bitcode needs LLVM to become text. A file of text is taken as it is, and LLVM only verifies it.
fn read(
    path: &Path,
    bytes: &[u8],
    llvm: u32,
    options: &Options,
    session: &Session,
) -> Result<ModuleText> {
    let ask_llvm = |bytes: &[u8]| {
        anyhow::Ok(oracles::library(&options.oracle, llvm, session)?.read_module(bytes)?)
    };
    if path.extension().is_some_and(|extension| extension == "bc") {
        return match ask_llvm(bytes)? {
            Ok(parsed) => Ok(ModuleText { text: parsed.text, complaint: parsed.complaints }),
            Err(reason) => bail!("{reason}"),
        };
    }
    let bytes = plain_text(bytes.to_vec());
    let complaint = match ask_llvm(&bytes) {
        Ok(Ok(parsed)) => parsed.complaints,
        Ok(Err(parser_error)) => Some(parser_error),
        Err(error) => {
            session.events.warning(&format!("{} is not verified: {error:#}", path.visible()));
            None
        }
    };
    Ok(ModuleText { text: String::from_utf8(bytes)?, complaint })
}

/// LLVM ends a line at a lone carriage return too, but refuses a BOM. Every offset stays as it is.
fn plain_text(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        bytes[..BYTE_ORDER_MARK.len()].fill(b' ');
    }
    for index in 0..bytes.len() {
        if bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n') {
            bytes[index] = b'\n';
        }
    }
    bytes
}

/// The target with this triple of LLVM's, or else one of the same architecture.
fn target_of(triple: &str) -> Option<Target> {
    let has_its_arch =
        |target: &Target| target.llvm_triple().split('-').next() == triple.split('-').next();
    let exact = Target::all().find(|target| target.llvm_triple() == triple);
    // These are followed by a version, of which rustc has only some.
    let by_stem = || {
        let stems = [("amdgpu", "amdgpu"), ("armv", "arm"), ("thumbv", "arm")];
        Target::of_arch(stems.iter().find(|(stem, _)| triple.starts_with(stem))?.1).next()
    };
    exact.or_else(|| Target::all().find(has_its_arch)).or_else(by_stem)
}
