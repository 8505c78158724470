//! Finding the new link names and ABI strings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use intrinsics_source::{Declaration, LinkName, Span};

use crate::generated::{is_build_output, is_generated};
use crate::paths::canonical;
use crate::project::Crate;
use crate::scan::{Outcome, Scan, Scanned};

/// A rename may lead to a name that a later LLVM has renamed again.
const MOST_CANDIDATES: usize = 8;

/// What `--fix` does about one finding.
#[derive(Clone)]
pub struct Suggestion {
    /// What it does, as advice.
    pub description: &'static str,
    /// They are to be made together.
    pub edits: Vec<Replacement>,
}

/// New text for a span.
#[derive(Clone)]
pub struct Replacement {
    /// The old text.
    pub span: Span,
    /// The new text.
    pub text: String,
}

/// A literal's file, by whichever path it was reached, and its offset.
type LiteralPlace = (PathBuf, usize);

/// The edit for each literal whose link name has a better one.
#[derive(Default)]
pub(crate) struct Renames(HashMap<LiteralPlace, Replacement>);

/// A declaration that a literal names, with one of its outcomes.
type LiteralUse<'a> = (&'a Declaration, &'a Outcome);

impl Renames {
    pub(crate) fn of(scan: &Scan) -> Self {
        // A crate that could not be read may share a file, and give it other types.
        if !scan.failures.is_empty() || !scan.outcomes().any(|(.., it)| better_name(it).is_some()) {
            return Self::default();
        }
        let mut files = HashMap::new();
        let mut literals = HashMap::<LiteralPlace, (&Span, Vec<LiteralUse<'_>>)>::new();
        for (krate, declaration, outcome) in scan.outcomes() {
            let Some(literal) = &outcome.variant.link_name.literal else { continue };
            let path = literal.file().path();
            let Some(file) = files.entry(path).or_insert_with(|| editable(path, krate)) else {
                continue;
            };
            let site = literals.entry((file.clone(), literal.range().start));
            site.or_insert((literal, Vec::new())).1.push((declaration, outcome));
        }
        let mut renames = Self::default();
        for (site, (literal, uses)) in literals {
            if let Some(name) = right_name(scan, &uses)
                && let Some(edit) = Replacement::new(literal, &name)
            {
                renames.0.insert(site, edit);
            }
        }
        renames
    }

    /// Removes and returns the edit of a link name, so that only one finding suggests it.
    pub(crate) fn take(&mut self, link_name: &LinkName) -> Option<Suggestion> {
        if self.0.is_empty() {
            return None;
        }
        let literal = link_name.literal.as_ref()?;
        let edit =
            self.0.remove(&(canonical(literal.file().path()).ok()?, literal.range().start))?;
        Some(Suggestion { description: "use the name that LLVM gives it", edits: vec![edit] })
    }
}

impl Suggestion {
    /// The suggestion to replace ABI strings. It leaves out those in a dependency's macro, and those
    /// in a file that a build script made.
    pub(crate) fn of_abi(scanned: &Scanned, replacements: &[(Span, String)]) -> Option<Self> {
        let is_own =
            |path| scanned.source.reaches(path) && editable(path, &scanned.krate).is_some();
        let own = replacements.iter().filter(|(span, _)| is_own(span.file().path()));
        let edits: Vec<_> = own.cloned().map(|(span, text)| Replacement { span, text }).collect();
        (!edits.is_empty())
            .then_some(Self { description: "use this rustc's name for the ABI", edits })
    }
}

impl Replacement {
    pub(crate) fn is_in_generated_file(&self) -> bool {
        let file = self.span.file();
        canonical(file.path()).is_ok_and(|path| is_generated(&path, file.text()))
    }

    /// The value of the new text, if that is a literal.
    pub(super) fn value(&self) -> Option<&str> {
        self.text.split('"').nth(1)
    }

    /// Puts `name` between the literal's own quotes, which may be raw.
    fn new(literal: &Span, name: &str) -> Option<Self> {
        let (opening, closing) =
            (literal.text().split_once('"')?.0, literal.text().rsplit_once('"')?.1);
        Some(Self { span: literal.clone(), text: format!("{opening}\"{name}\"{closing}") })
    }
}

/// The canonical path, unless the file is one that a build script made in cargo's target folder.
fn editable(path: &Path, krate: &Crate) -> Option<PathBuf> {
    canonical(path).ok().filter(|path| !is_build_output(path, &krate.root))
}

/// The name that LLVM gives a declaration, if that is not its link name.
fn better_name(outcome: &Outcome) -> Option<&str> {
    outcome.report.as_ref().ok()?.better_name()
}

/// A name that LLVM itself gives the declaration, and that leaves no finding in any of its uses.
fn right_name(scan: &Scan, uses: &[LiteralUse<'_>]) -> Option<String> {
    let mut candidates = vec![uses.iter().find_map(|(_, it)| better_name(it))?.to_owned()];
    for index in 0..MOST_CANDIDATES {
        let (name, mut is_clean) = (candidates.get(index)?.clone(), true);
        for (declaration, outcome) in uses {
            let renamed = outcome.renamed(declaration, &name, scan.checker(outcome.llvm)?);
            is_clean &= renamed.iter().all(|it| it.findings(declaration).is_empty());
            for other in renamed.iter().chain([*outcome]).filter_map(better_name) {
                if !candidates.iter().any(|known| known == other) {
                    candidates.push(other.to_owned());
                }
            }
        }
        if is_clean {
            return Some(name);
        }
    }
    None
}
