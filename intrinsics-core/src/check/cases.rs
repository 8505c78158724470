//! The verdicts that a link name can get, for a caller who will learn the types only later.
//!
//! The attribute sees tokens, not types. So it writes every *case* into a constant, and rustc picks the
//! first that fits once it knows the types.

use intrinsics_db::{Pattern, Rewrite, Signature, Table, Type};

use super::Checker;
use crate::bypass::with_stand_ins;
use crate::history::Outdated;
use crate::instances;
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
    /// The report on the instance that a name spells, with that as its declared signature. If the name
    /// spells none, the error is the report on the name.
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

    /// The cases of a link name, of which the first that fits gives the verdict. The last fits
    /// anything. A `guess` at the declared signature only makes the wording more precise.
    pub fn cases(&self, link_name: &str, guess: Option<&Signature>, target: &Target) -> Vec<Case> {
        let by_name = self.check_name(link_name, "its old signature is not on record", target);
        if !matches!(by_name.verdict, Verdict::Unresolved { .. }) {
            return vec![Case { signatures: Signatures::Any, report: by_name }];
        }
        let outdated = Outdated::all(link_name, self.llvm());
        let mut cases = self.exact_cases(&by_name, &outdated, guess);
        cases.extend(self.stand_in_case(&by_name));
        cases.extend(self.overload_cases(&by_name, outdated));
        cases.push(Case {
            signatures: Signatures::Any,
            report: self.on_any_other_signature(by_name),
        });
        cases
    }

    /// A case for the signature that the name spells, for each that it once spelled, and for the guess.
    fn exact_cases(
        &self,
        by_name: &Report,
        outdated: &[Outdated],
        guess: Option<&Signature>,
    ) -> Vec<Case> {
        let Report { link_name, target, .. } = by_name;
        let old = outdated.iter().filter_map(|it| it.likely(link_name, &Signature::EMPTY));
        let mut cases: Vec<Case> = Vec::new();
        for signature in by_name.expected.clone().into_iter().chain(old).chain(guess.cloned()) {
            let report = self.check_lowered(link_name, &signature, target);
            let signatures = Signatures::Exact(signature);
            // The last case words a mismatch better, unless only LLVM knows the old signature.
            if described_mismatch(&report).is_none()
                && !cases.iter().any(|it| it.signatures == signatures)
            {
                cases.push(Case { signatures, report });
            }
        }
        cases
    }

    fn stand_in_case(&self, by_name: &Report) -> Option<Case> {
        let spelled = by_name.expected.clone()?;
        let report =
            self.check_lowered(&by_name.link_name, &with_stand_ins(&spelled)?, &by_name.target);
        let is_bypass = matches!(report.verdict, Verdict::Bypass(_));
        is_bypass.then_some(Case { signatures: Signatures::StandIns(spelled), report })
    }

    /// A case for all instances of each outdated overload, and then for those of the current one. An
    /// instance of the current one gets here only if the name does not spell it.
    fn overload_cases(&self, by_name: &Report, outdated: Vec<Outdated>) -> Vec<Case> {
        let Report { link_name, target, .. } = by_name;
        let table = Table::declaring(self.llvm());
        let current = table.lookup(link_name).filter(|it| it.is_overloaded());
        let current = current.map(|definition| (definition.name(), definition.pattern()));
        let mut cases = Vec::new();
        for old in outdated {
            let is_current = current
                .as_ref()
                .is_some_and(|(name, now)| *name == old.name && now.terms == old.pattern.terms);
            if old.pattern.slots() == 0 || is_current {
                continue;
            }
            let judge = |instance| generalised(self.check_lowered(link_name, &instance, target));
            let Some(report) = instances::varied(&old.pattern).find_map(judge) else { continue };
            let pattern = stricter_successor(&report, table).unwrap_or(old.pattern);
            cases.push(Case { signatures: Signatures::Pattern(pattern), report });
        }
        if let Some((stem, pattern)) = current {
            // Without a declared signature there is no right suffix to give, so the name has none.
            let verdict = Verdict::NoncanonicalName { canonical: stem.to_owned() };
            let report = Report { verdict, ..by_name.clone() };
            cases.push(Case { signatures: Signatures::Pattern(pattern), report });
        }
        cases
    }

    /// The report on a signature that fits no other case. It is got by checking one that no intrinsic has.
    fn on_any_other_signature(&self, by_name: Report) -> Report {
        let empty_struct = Type::Struct { fields: Vec::new(), packed: false };
        let result = Type::Array { length: 0, element: Box::new(empty_struct) };
        let impossible = Signature { result, ..Signature::EMPTY };
        let report = self.check_lowered(&by_name.link_name, &impossible, &by_name.target);
        let Some(mismatch) = described_mismatch(&report) else { return by_name };
        let mismatch = Mismatch { faults: Vec::new(), right_in: Vec::new(), ..mismatch.clone() };
        Report { declared: None, verdict: Verdict::SignatureMismatch(mismatch), ..report }
    }
}

impl Report {
    /// The case of any signature that is not this form's.
    pub fn mismatch_case(&self) -> Case {
        let mismatch = Mismatch { fitting: self.written_signature(), ..Mismatch::default() };
        let report = Report {
            declared: None,
            verdict: Verdict::SignatureMismatch(mismatch),
            ..self.clone()
        };
        Case { signatures: Signatures::Any, report }
    }
}

/// The report's mismatch, unless all that is known of it is that AutoUpgrade fails on the call.
fn described_mismatch(report: &Report) -> Option<&Mismatch> {
    match &report.verdict {
        Verdict::SignatureMismatch(mismatch) if *mismatch != Mismatch::default() => Some(mismatch),
        _ => None,
    }
}

/// Turns the report on one outdated instance into one on them all, by taking the suffixes off its names.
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
