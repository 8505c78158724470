//! Checking a file of IR or bitcode.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use intrinsics_core::prose::Visible;
use intrinsics_core::{Checker, Finding, Target};
use intrinsics_source::Span;

use super::judge::{Found, judge};
use super::text::Module;
use crate::options::Options;
use crate::oracles;
use crate::session::Session;

/// What was found in one file.
#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) path: PathBuf,
    pub(crate) findings: Vec<Located>,
    pub(crate) declarations: usize,
    pub(crate) unresolved: usize,
    pub(crate) targets: Vec<Target>,
    /// For each call of an intrinsic, by its place in the module.
    pub(crate) are_unchecked: HashMap<usize, bool>,
}

pub(crate) struct Located {
    pub(crate) finding: Finding,
    /// One for each of its labels.
    pub(crate) spans: Vec<Span>,
    pub(crate) target: Option<Target>,
    pub(crate) llvm: u32,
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
    let unreadable = || format!("can't read {}", path.visible());
    ensure!(
        targets.len() <= 1,
        "{} is for one target; give at most one `--target`",
        path.visible()
    );
    let is_bitcode = path.extension().is_some_and(|it| it == "bc");
    let bytes = std::fs::read(path).with_context(unreadable)?;
    let bytes = if is_bitcode { bytes } else { plain_text(bytes) };
    let mut checked = Checked { path: path.to_owned(), ..Checked::default() };
    let flags = options.build.flags()?;
    for checker in checkers {
        let parsed = oracles::library(&options.oracle, checker.llvm(), session)
            .and_then(|live| Ok(live.read_module(&bytes)?))
            .map(|parsed| {
                parsed
                    .map(|it| (it.text, it.complaints.map(|it| it.to_string()).unwrap_or_default()))
                    .map_err(|it| it.to_string())
            });
        let (text, complaint) = match (is_bitcode, parsed) {
            (true, Ok(Ok((text, complaints)))) => (text, complaints),
            (true, Ok(Err(reason))) => {
                return Err(anyhow!("{}", reason.trim()).context(unreadable()));
            }
            (true, Err(error)) => return Err(error.context(unreadable())),
            (false, parsed) => {
                let unverified = |error| {
                    session
                        .events
                        .warning(&format!("{} is not verified: {error:#}", path.visible()))
                };
                let complaint = parsed
                    .map_err(unverified)
                    .ok()
                    .map(|it| it.map_or_else(|reason| reason, |it| it.1));
                (
                    String::from_utf8(bytes.clone()).with_context(unreadable)?,
                    complaint.unwrap_or_default(),
                )
            }
        };
        let file = Span::of_text(path, text)?;
        let module = Module::read(file.text());
        let target = targets.first().cloned().or_else(|| target_of(module.triple?));
        let judged = judge(&module, target.as_ref(), checker, &flags, &complaint);
        (checked.declarations, checked.unresolved) = (judged.declarations, judged.unresolved);
        checked.targets = judged.targets;
        for (call, is_unchecked) in judged.are_unchecked {
            *checked.are_unchecked.entry(call).or_default() |= is_unchecked;
        }
        checked.findings.extend(judged.findings.into_iter().map(
            |Found { finding, parts, .. }| {
                let spans = parts.into_iter().map(|part| file.slice(part)).collect();
                Located { finding, spans, target: target.clone(), llvm: checker.llvm() }
            },
        ));
    }
    Ok(checked)
}

/// LLVM ends a line at a lone carriage return too, but refuses a BOM. Every offset stays as it is.
fn plain_text(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes[..3].fill(b' ');
    }
    for index in 0..bytes.len() {
        if bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n') {
            bytes[index] = b'\n';
        }
    }
    bytes
}

fn target_of(triple: &str) -> Option<Target> {
    let arch = |triple: &str| triple.split('-').next().unwrap_or_default().to_owned();
    let exact = Target::all().find(|target| target.llvm_triple() == triple);
    exact.or_else(|| Target::all().find(|target| arch(target.llvm_triple()) == arch(triple)))
}
