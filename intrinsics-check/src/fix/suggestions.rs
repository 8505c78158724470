//! Finding the new link names.

use std::collections::HashMap;
use std::path::PathBuf;

use intrinsics_source::{Declaration, Span};

use crate::diagnostic::{Replacement, Suggestion};
use crate::generated::{editable, is_generated};
use crate::paths::canonical;

use crate::scan::{Outcome, Scan};

/// A rename may lead to a name that a later LLVM has renamed again.
const MOST_CANDIDATES: usize = 8;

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
            let Some(file) = files.entry(path).or_insert_with(|| editable(path, &krate.root))
            else {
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
    pub(crate) fn take(&mut self, literal: &Span) -> Option<Suggestion> {
        if self.0.is_empty() {
            return None;
        }

        let edit =
            self.0.remove(&(canonical(literal.file().path()).ok()?, literal.range().start))?;
        Some(Suggestion { description: "use the name that LLVM gives it", edits: vec![edit] })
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
