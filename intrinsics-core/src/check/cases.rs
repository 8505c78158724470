//! The verdicts that a link name can get, for a caller who will learn the types only later.

use intrinsics_db::{Pattern, Rewrite, Signature, Table, Type};

use super::Checker;
use crate::bypass::with_stand_ins;
use crate::history::Outdated;
use crate::{Deprecation, Mismatch, Report, Target, Verdict};

/// Some signatures, and the report that they share.
#[derive(Clone, Debug)]
pub struct Case {
    /// Which signatures.
    pub signatures: Signatures,
    /// It has no declared signature, unless there is only one.
    pub report: Report,
}

/// A set of signatures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signatures {
    /// This one.
    Exact(Signature),
    /// This one, with any of its types replaced by a stand-in.
    StandIns(Signature),
    /// Every instance.
    Pattern(Pattern),
    /// All.
    Any,
}

impl Checker {
    /// The report on the instance that a name spells, with that as its declared signature; or else
    /// the report on the name.
    pub fn spelled_instance(
        &self,
        link_name: &str,
        target: &Target,
    ) -> Result<Report, Box<Report>> {
        let Case { signatures, report } = self.cases(link_name, None, target).swap_remove(0);
        match (signatures, &report.verdict) {
            (Signatures::Exact(_), Verdict::Ok | Verdict::Deprecated(_)) => Ok(report),
            _ => Err(Box::new(report)),
        }
    }
}

/// What the report on one outdated instance says of them all.
fn generalised(mut report: Report) -> Option<Report> {
    let Verdict::Deprecated(deprecation) = &mut report.verdict else { return None };
    let names = match &mut deprecation.rewrite {
        Rewrite::Renamed(name) => std::slice::from_mut(name),
        Rewrite::Replaced(names) => names,
        _ => &mut [],
    };
    for name in names {
        if let Some(definition) = Table::declaring(report.llvm).lookup(name) {
            *name = definition.name().to_owned();
        }
    }
    report.declared = None;
    Some(report)
}

/// The pattern of what an overload was renamed to, if the verifier has conditions for it. The old
/// releases were never asked for theirs.
fn stricter_successor(report: &Report, table: Table) -> Option<Pattern> {
    let Verdict::Deprecated(Deprecation { rewrite: Rewrite::Renamed(name), .. }) = &report.verdict
    else {
        return None;
    };
    Some(table.get(name)?.pattern()).filter(|pattern| !pattern.conditions.is_empty())
}

impl Checker {
    /// The cases of a link name, of which the first that fits gives the verdict. The last fits
    /// anything. A `guess` at the declared signature only makes the wording more precise.
    pub fn cases(&self, link_name: &str, guess: Option<&Signature>, target: &Target) -> Vec<Case> {
        let by_name = self.check_name(link_name, "its old signature is not on record", target);
        if !matches!(by_name.verdict, Verdict::Unresolved { .. }) {
            return vec![Case { signatures: Signatures::Any, report: by_name }];
        }
        let judged = |signature: &Signature| self.check_lowered(link_name, signature, target);
        let forms = Outdated::forms(link_name, self.llvm());
        let nothing = Signature { result: Type::Void, params: Vec::new(), variadic: false };
        let spelled = by_name.expected.clone();

        let mut exact = Vec::from_iter(spelled.clone());
        let old = forms.iter().filter_map(|form| form.likely(link_name, &nothing));
        for signature in old.chain(guess.cloned()) {
            if !exact.contains(&signature) {
                exact.push(signature);
            }
        }
        let case = |it: Signature| Case { report: judged(&it), signatures: Signatures::Exact(it) };
        let mut cases: Vec<_> = exact.into_iter().map(case).collect();
        // The last case words a mismatch better, unless only LLVM knows the old signature.
        cases.retain(|case| match &case.report.verdict {
            Verdict::SignatureMismatch(mismatch) => *mismatch == Mismatch::default(),
            _ => true,
        });

        if let Some((usual, spelled)) = spelled.and_then(|it| Some((with_stand_ins(&it)?, it))) {
            let report = judged(&usual);
            if matches!(report.verdict, Verdict::Bypass(_)) {
                cases.push(Case { signatures: Signatures::StandIns(spelled), report });
            }
        }

        let table = Table::declaring(self.llvm());
        let current = table.lookup(link_name).filter(|it| it.is_overloaded());
        let current_pattern = current.map(|it| it.pattern());
        for form in forms.into_iter().filter(|form| form.pattern.slots() > 0) {
            let is_current = current.is_some_and(|it| it.name() == form.name)
                && current_pattern.as_ref().is_some_and(|it| it.terms == form.pattern.terms);
            let report = form
                .some_instances()
                .filter(|_| !is_current)
                .find_map(|it| generalised(judged(&it)));
            if let Some(report) = report {
                let pattern = stricter_successor(&report, table).unwrap_or(form.pattern);
                cases.push(Case { signatures: Signatures::Pattern(pattern), report });
            }
        }
        if let Some(pattern) = current_pattern {
            let verdict = Verdict::NoncanonicalName { canonical: String::new() };
            let report = Report { verdict, ..by_name.clone() };
            cases.push(Case { signatures: Signatures::Pattern(pattern), report });
        }

        let impossible = Type::Array {
            length: 0,
            element: Box::new(Type::Struct { fields: Vec::new(), packed: false }),
        };
        let rest = judged(&Signature { result: impossible, ..nothing });
        let report = match rest.verdict {
            Verdict::SignatureMismatch(mismatch) if mismatch != Mismatch::default() => {
                let mismatch = Mismatch { faults: Vec::new(), right_in: Vec::new(), ..mismatch };
                Report { declared: None, verdict: Verdict::SignatureMismatch(mismatch), ..rest }
            }
            _ => by_name,
        };
        cases.push(Case { signatures: Signatures::Any, report });
        cases
    }
}
