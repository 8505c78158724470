//! The forms that a function without a body may have, so that it builds with every LLVM release.
//!
//! Such a function is not handed to LLVM as it is written. So it may spell an intrinsic as any
//! release with a table does, if this release can be told to make the same call.

use intrinsics_db::{NEWEST, OLDEST, Rewrite, Signature, Table, Upgrade, stems};

use super::Checker;
use super::cases::{Case, Signatures};
use crate::verdict::Followed;
use crate::{Mismatch, Report, Target, Verdict};

/// LLVM 22 took the alignment out of these intrinsics' operands. To leave it out means 1.
const LOST_ALIGNMENT: &str = "llvm.masked.";

impl Checker {
    /// A report on each signature that a function without a body may have under this link name.
    /// This release's own comes first. If there is none, the error is the report on the name.
    pub fn shim_forms(&self, link_name: &str, target: &Target) -> Result<Vec<Report>, Box<Report>> {
        let own = self.spelled_instance(link_name, target);
        let mut forms = Vec::from_iter(own.clone().ok());
        let mut majors: Vec<_> = (OLDEST..=NEWEST).filter(|it| *it != self.llvm()).collect();
        majors.sort_by_key(|major| major.abs_diff(self.llvm()));
        let outline = |table: Table| {
            let definition = table.lookup(link_name)?;
            Some((definition, table.properties(definition.name())?.immediates))
        };
        let mut seen = vec![None, Table::of(self.llvm()).and_then(outline)];
        for table in majors.into_iter().filter_map(Table::of) {
            let outline = outline(table);
            if !seen.contains(&outline) {
                seen.push(outline);
                forms.extend(self.form_of(table, link_name, target));
            }
        }
        if forms.is_empty() { own.map(|it| vec![it]) } else { Ok(forms) }
    }

    /// The form that another release gives the name, if this one can make its call.
    fn form_of(&self, other: Table, link_name: &str, target: &Target) -> Option<Report> {
        let there = Self::new(other, self.rustc).spelled_instance(link_name, target).ok();
        let there = there.filter(|it| it.verdict == Verdict::Ok)?;
        let signature = there.declared.as_ref()?;
        let followed = self.follow(other, &there, signature)?;
        let here = self.check_lowered(link_name, signature, target);
        // Only a retired name has a replacement that suits every release, so only that is reported.
        let verdict = match here.verdict {
            Verdict::Deprecated(it) if !it.name_is_current => Verdict::Deprecated(it),
            _ => Verdict::Ok,
        };
        Some(Report { llvm: self.llvm(), verdict, followed: Some(followed.into()), ..there })
    }

    fn follow(&self, other: Table, there: &Report, signature: &Signature) -> Option<Followed> {
        let Report { link_name, target, .. } = there;
        let (stem, table) = (other.lookup(link_name)?.name(), Table::nearest(self.llvm()));
        let current_name = |name: &str, signature: &Signature| {
            let report = self.check_lowered(name, signature, target);
            match report.verdict {
                Verdict::Ok => Some(name.to_owned()),
                Verdict::NoncanonicalName { .. } => report.better_name().map(str::to_owned),
                _ => None,
            }
        };
        let calling = |callee: String, signature: &Signature| Followed {
            llvm: other.major(),
            signature: signature.clone(),
            intrinsics: vec![callee.clone()],
            callee,
            constant: None,
        };
        let here = self.check_lowered(link_name, signature, target);
        if let Verdict::Deprecated(deprecation) = &here.verdict {
            let intrinsics = deprecation.rewrite.intrinsics().map(str::to_owned).collect();
            return Some(Followed { intrinsics, ..calling(link_name.clone(), signature) });
        }
        if table.get(stem).is_none() {
            let renamed = |it: &Upgrade| {
                matches!(&it.rewrite, Rewrite::Renamed(new) if stems(link_name).any(|it| it == new))
                    && it.releases.contains(other.major())
            };
            let mut old_names = Upgrade::all().filter(renamed).map(|it| match it.old.slots() {
                0 => it.name.to_owned(),
                _ => [it.name, &link_name[stem.len()..]].concat(),
            });
            let callee = old_names.find_map(|name| current_name(&name, signature))?;
            return Some(calling(callee, signature));
        }
        if let Some(callee) = current_name(link_name, signature) {
            // Each immediate of this release must be a const parameter of the form.
            let (ours, theirs) = (table.properties(stem)?.immediates, there.immediates());
            let has_constants = ours.iter().all(|a| theirs.iter().any(|b| a.param == b.param));
            return has_constants.then(|| calling(callee, signature));
        }
        let own = self.spelled_instance(link_name, target).ok()?;
        let own_signature = own.declared.as_ref()?;
        if only_lanes_differ(stem, signature, own_signature) {
            return Some(calling(link_name.clone(), own_signature));
        }
        let [alignment] = &own.immediates()[..] else { return None };
        let mut without = own_signature.clone();
        without.params.remove(alignment.param);
        (stem.starts_with(LOST_ALIGNMENT) && without == *signature).then(|| Followed {
            constant: Some((alignment.param, 1)),
            ..calling(link_name.clone(), own_signature)
        })
    }
}

/// Whether AutoUpgrade goes from one signature to the other by `bitcast` alone.
pub(crate) fn only_lanes_differ(name: &str, a: &Signature, b: &Signature) -> bool {
    let sizes = |it: &Signature| -> Option<Vec<_>> {
        it.params.iter().chain(it.result.parts()).map(|ty| ty.value()?.bits()).collect()
    };
    let is_bitcast = |upgrade: Upgrade| {
        upgrade.rewrite == Rewrite::Replaced(vec!["bitcast".to_owned(), name.to_owned()])
            && [a, b].iter().any(|it| crate::overload::slots_of(&upgrade.old, it).is_some())
    };
    sizes(a).is_some() && sizes(a) == sizes(b) && Upgrade::of(name).any(is_bitcast)
}

impl Report {
    /// The numbers of parameters and of const parameters that a function of this form has.
    pub fn arity(&self) -> (usize, usize) {
        let all = self.declared.as_ref().map_or(0, |it| it.params.len());
        let constants = self.immediates().len();
        (all.saturating_sub(constants), constants)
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

impl Report {
    /// Whether a shim for one form also serves the other, whose values have the same bits.
    pub fn shares_a_shim_with(&self, other: &Report) -> bool {
        let signatures = self.declared.as_ref().zip(other.declared.as_ref());
        self.arity() == other.arity()
            && signatures.is_some_and(|(a, b)| only_lanes_differ(&self.link_name, a, b))
    }
}
