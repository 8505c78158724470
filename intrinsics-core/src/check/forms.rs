//! The forms that a function without a body may have, so that it builds with every LLVM release.
//!
//! A *form* is one way to write an intrinsic as such a function. The function is not handed to LLVM as it
//! is written. So it may spell the intrinsic as any release with a table does, if the release in use can
//! be told to make the same call.

use intrinsics_db::{
    Definition, Immediate, NEWEST, OLDEST, Rewrite, Signature, Table, Upgrade, stems,
};

use super::Checker;
use crate::overload::slots_of;
use crate::verdict::Followed;
use crate::{Report, Target, Verdict};

/// LLVM 22 took the alignment out of the operands of the intrinsics with this prefix. Leaving it out means 1.
const LOST_ALIGNMENT: &str = "llvm.masked.";

impl Checker {
    /// A report on each signature that a function without a body may have under this link name. This
    /// release's own comes first, and then those of the nearest releases. If there is none, the error is
    /// the report on the name.
    pub fn shim_forms(&self, link_name: &str, target: &Target) -> Result<Vec<Report>, Box<Report>> {
        let own = self.spelled_instance(link_name, target);
        let mut forms = Vec::from_iter(own.clone().ok());
        let mut others = Vec::from_iter((OLDEST..=NEWEST).filter(|major| *major != self.llvm()));
        others.sort_by_key(|major| major.abs_diff(self.llvm()));
        let mut seen = Vec::from_iter(
            Table::of(self.llvm()).and_then(|table| definition_in(table, link_name)),
        );
        for table in others.into_iter().filter_map(Table::of) {
            if let Some(definition) = definition_in(table, link_name)
                && !seen.contains(&definition)
            {
                seen.push(definition);
                forms.extend(self.form_of(table, link_name, target));
            }
        }
        match own {
            Err(on_the_name) if forms.is_empty() => Err(on_the_name),
            _ => Ok(forms),
        }
    }

    /// The form that the release `other` gives the name, if this release can make its call.
    fn form_of(&self, other: Table, link_name: &str, target: &Target) -> Option<Report> {
        let there = Self::new(other, self.rustc).spelled_instance(link_name, target).ok()?;
        if there.verdict != Verdict::Ok {
            return None;
        }
        let signature = there.declared.as_ref()?;
        let here = self.check_lowered(link_name, signature, target);
        let (followed, verdict) = match here.verdict {
            Verdict::Deprecated(deprecation) => {
                // AutoUpgrade takes the call as it is written.
                let intrinsics = deprecation.rewrite.intrinsics().map(str::to_owned).collect();
                let followed = Followed { intrinsics, ..call_of(&there, link_name, signature) };
                // Only a retired name has a replacement that suits every release, so only that is reported.
                let is_retired = !deprecation.name_is_current;
                (followed, if is_retired { Verdict::Deprecated(deprecation) } else { Verdict::Ok })
            }
            _ => (self.equivalent_call(other, &there)?, Verdict::Ok),
        };
        Some(Report { llvm: self.llvm(), verdict, followed: Some(followed.into()), ..there })
    }

    /// The call of this release that does what `there`, an instance of the release `other`, does.
    fn equivalent_call(&self, other: Table, there: &Report) -> Option<Followed> {
        let (link_name, signature) = (&there.link_name, there.declared.as_ref()?);
        let stem = other.lookup(link_name)?.name();
        let table = Table::nearest(self.llvm());
        // The other release has renamed the intrinsic.
        if table.get(stem).is_none() {
            let mut names = earlier_names(link_name, stem, other);
            let callee =
                names.find_map(|name| self.current_name(&name, signature, &there.target))?;
            return Some(call_of(there, &callee, signature));
        }
        // The signature is the same. The suffix or the immediates differ.
        if let Some(callee) = self.current_name(link_name, signature, &there.target) {
            let constants = there.immediates();
            let is_constant = |ours: &Immediate| constants.iter().any(|it| it.param == ours.param);
            let has_constants = table.properties(stem)?.immediates.iter().all(is_constant);
            return has_constants.then(|| call_of(there, &callee, signature));
        }
        // The values are the same bits in other lanes.
        let own = self.spelled_instance(link_name, &there.target).ok()?;
        let own_signature = own.declared.as_ref()?;
        if only_lanes_differ(stem, signature, own_signature) {
            return Some(call_of(there, link_name, own_signature));
        }
        // This release still takes an alignment.
        let [alignment] = &own.immediates()[..] else { return None };
        let mut without_alignment = own_signature.clone();
        without_alignment.params.remove(alignment.param);
        if !stem.starts_with(LOST_ALIGNMENT) || without_alignment != *signature {
            return None;
        }
        Some(Followed {
            constant: Some((alignment.param, 1)),
            ..call_of(there, link_name, own_signature)
        })
    }

    /// This release's name for `link_name` with `signature`, if it takes that signature as it is.
    fn current_name(
        &self,
        link_name: &str,
        signature: &Signature,
        target: &Target,
    ) -> Option<String> {
        let report = self.check_lowered(link_name, signature, target);
        match report.verdict {
            Verdict::Ok => Some(link_name.to_owned()),
            Verdict::NoncanonicalName { .. } => report.better_name().map(str::to_owned),
            _ => None,
        }
    }
}

impl Report {
    /// Whether a shim for this form also serves the `other`, whose values have the same bits.
    pub fn shares_a_shim_with(&self, other: &Report) -> bool {
        let (Some(ours), Some(theirs)) = (&self.declared, &other.declared) else { return false };
        self.arity() == other.arity() && only_lanes_differ(&self.link_name, ours, theirs)
    }
}

/// All that decides the form of a link name in one release.
fn definition_in(table: Table, link_name: &str) -> Option<(Definition, Vec<Immediate>)> {
    let definition = table.lookup(link_name)?;
    Some((definition, table.properties(definition.name())?.immediates))
}

/// A plain call of `callee`, made for a function that is written as the release of `there` has it.
fn call_of(there: &Report, callee: &str, signature: &Signature) -> Followed {
    Followed {
        llvm: there.llvm,
        callee: callee.to_owned(),
        signature: signature.clone(),
        constant: None,
        intrinsics: vec![callee.to_owned()],
    }
}

/// The names that `release` upgrades to `link_name`, whose intrinsic is `stem`.
fn earlier_names(link_name: &str, stem: &str, release: Table) -> impl Iterator<Item = String> {
    let suffix = &link_name[stem.len()..];
    Upgrade::all().filter_map(move |upgrade| {
        let Rewrite::Renamed(new_name) = &upgrade.rewrite else { return None };
        if !upgrade.releases.contains(release.major()) || !stems(link_name).any(|it| it == new_name)
        {
            return None;
        }
        let was_overloaded = upgrade.old.slots() > 0;
        Some(if was_overloaded { [upgrade.name, suffix].concat() } else { upgrade.name.to_owned() })
    })
}

/// Whether AutoUpgrade goes from one signature of the intrinsic `name` to the other by `bitcast` alone.
fn only_lanes_differ(name: &str, a: &Signature, b: &Signature) -> bool {
    let sizes = |it: &Signature| -> Option<Vec<_>> {
        it.params.iter().chain(it.result.parts()).map(|ty| ty.value()?.bits()).collect()
    };
    let is_bitcast = |upgrade: Upgrade| {
        upgrade.rewrite == Rewrite::Replaced(vec!["bitcast".to_owned(), name.to_owned()])
            && [a, b].iter().any(|it| slots_of(&upgrade.old, it).is_some())
    };
    sizes(a).is_some() && sizes(a) == sizes(b) && Upgrade::of(name).any(is_bitcast)
}
