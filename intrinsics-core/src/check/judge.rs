//! The verdicts, in the order in which they are tried.

use intrinsics_db::{Rewrite, Signature, Table, Type};
use intrinsics_rules::Cast;

use super::near::near_names;
use crate::history::{self, Outdated};
use crate::instances;
use crate::mangling::demangle_loosely;
use crate::oracle::{Answer, Found, Upgraded};
use crate::overload::{likely_slots, slots_of};
use crate::{
    Bypass, Caster, Deprecation, Mismatch, Oracle, RustcVersion, Verdict, arch, bypass, demangle,
    mangle,
};

pub(super) struct Judgement {
    pub(super) verdict: Verdict,
    pub(super) expected: Option<Signature>,
}

impl Judgement {
    pub(super) fn unresolved(reason: String) -> Self {
        Self { verdict: Verdict::Unresolved { reason, deprecation: None }, expected: None }
    }
}

pub(super) struct Judge<'a> {
    pub(super) oracle: &'a dyn Oracle,
    pub(super) rustc: RustcVersion,
    pub(super) link_name: &'a str,
    pub(super) arch: &'a str,
}

impl Judge<'_> {
    /// The verdict on a name with a signature.
    pub(super) fn declaration(&self, declared: &Signature) -> Answer<Judgement> {
        // LLVM takes a packed struct result for the plain one with the same fields.
        let mut declared = declared.clone();
        if let Type::Struct { packed, .. } = &mut declared.result {
            *packed = false;
        }
        let judgement = match self.oracle.lookup(self.link_name)? {
            Some(found) => self.current(&found, &declared)?,
            None => Judgement { verdict: self.absent(&declared)?, expected: None },
        };
        Ok(self.on_its_architecture(judgement))
    }

    /// The verdict on a name whose types are not known, for this reason.
    pub(super) fn name_alone(&self, reason: &str) -> Answer<Judgement> {
        let found = self.oracle.lookup(self.link_name)?;
        let nothing = Signature::EMPTY;
        let retired = self.retired(found.as_ref(), &nothing)?;
        let is_unknown = found.is_none()
            && retired.is_none()
            && self.oracle.upgrade(self.link_name, &nothing)? == Upgraded::Untouched;
        let deprecation = retired.map(|(_, rewrite)| self.deprecation(rewrite, None, false));
        let unresolved = Verdict::Unresolved { reason: reason.to_owned(), deprecation };
        Ok(self.on_its_architecture(Judgement {
            verdict: if is_unknown { self.unknown() } else { unresolved },
            expected: found.map(|found| self.spelled(&found)).transpose()?.flatten(),
        }))
    }

    /// Replaces the verdict if the intrinsic belongs to another architecture.
    fn on_its_architecture(&self, mut judgement: Judgement) -> Judgement {
        if let Some(architectures) = arch::architectures(self.link_name)
            && !architectures.contains(&self.arch)
            && !matches!(judgement.verdict, Verdict::Unknown { .. })
        {
            judgement.verdict = Verdict::WrongArch { architectures };
        }
        judgement
    }

    /// The verdict for a name that LLVM resolves to an intrinsic.
    fn current(&self, found: &Found, declared: &Signature) -> Answer<Judgement> {
        let canonical = self.oracle.canonical_name(found, declared)?;
        if canonical.as_deref() == Some(self.link_name) {
            return Ok(Judgement { verdict: Verdict::Ok, expected: Some(declared.clone()) });
        }
        let spelled = self.spelled(found)?;
        if let Some(Ok(casts)) = spelled.as_ref().map(|it| bypass::plan(declared, it, self.arch)) {
            let caster = self.caster(found, declared, casts.iter().map(|(_, cast)| *cast))?;
            return Ok(Judgement {
                verdict: Verdict::Bypass(Bypass { casts, caster }),
                expected: spelled,
            });
        }
        match (self.rewrite(declared)?, canonical) {
            (Some(rewrite), _) => {
                let deprecation = self.deprecation(rewrite, Some(found), true);
                Ok(Judgement { verdict: Verdict::Deprecated(deprecation), expected: spelled })
            }
            (None, Some(canonical)) => Ok(Judgement {
                verdict: Verdict::NoncanonicalName { canonical },
                expected: Some(declared.clone()),
            }),
            (None, None) => self.mismatch(found, declared, spelled),
        }
    }

    /// The verdict for a name that LLVM has no intrinsic for.
    fn absent(&self, declared: &Signature) -> Answer<Verdict> {
        if let Some(rewrite) = self.rewrite(declared)? {
            return Ok(Verdict::Deprecated(self.deprecation(rewrite, None, true)));
        }
        if let Some(verdict) = self.retired_mismatch(None, declared)? {
            return Ok(verdict);
        }
        // The name may be older than every release on record.
        Ok(match self.oracle.upgrade(self.link_name, declared)? {
            Upgraded::Rewritten(rewrite) => {
                Verdict::Deprecated(self.deprecation(rewrite, None, false))
            }
            Upgraded::Broken => Verdict::SignatureMismatch(Mismatch::default()),
            Upgraded::Untouched => self.unknown(),
        })
    }

    /// The instance that the link name spells, if it spells one.
    fn spelled(&self, found: &Found) -> Answer<Option<Signature>> {
        match demangle(self.suffix(found)) {
            Some(slots) => self.oracle.instance(found, &slots),
            None => Ok(None),
        }
    }

    fn suffix(&self, found: &Found) -> &str {
        self.link_name.strip_prefix(&found.name).unwrap_or_default()
    }

    /// Whether this rustc compares the declaration with LLVM's signature before LLVM sees it.
    fn rustc_compares(&self, found: &Found) -> bool {
        self.rustc >= RustcVersion::CASTING && !found.overloaded
    }

    /// Who makes the casts of a declaration with stand-ins, if anyone does.
    fn caster(
        &self,
        found: &Found,
        declared: &Signature,
        mut casts: impl Iterator<Item = Cast>,
    ) -> Answer<Option<Caster>> {
        Ok(if self.rustc_compares(found) {
            casts.all(|cast| cast != Cast::AddressSpace).then_some(Caster::Rustc)
        } else {
            self.rewrite(declared)?.map(|_| Caster::AutoUpgrade)
        })
    }

    fn outdated(&self) -> Vec<Outdated> {
        Outdated::all(self.link_name, self.oracle.llvm())
    }

    /// What AutoUpgrade makes of the declaration. It checks no signature, so it is asked only
    /// about those that the name once had.
    fn rewrite(&self, declared: &Signature) -> Answer<Option<Rewrite>> {
        if !self.outdated().iter().any(|old| slots_of(&old.pattern, declared).is_some()) {
            return Ok(None);
        }
        Ok(match self.oracle.upgrade(self.link_name, declared)? {
            Upgraded::Rewritten(Rewrite::Renamed(name)) => match self.oracle.lookup(&name)? {
                // An old overload may allow types that its successor does not.
                Some(found) => self.oracle.canonical_name(&found, declared)?.map(Rewrite::Renamed),
                None => Some(Rewrite::Renamed(name)),
            },
            Upgraded::Rewritten(rewrite) => Some(rewrite),
            Upgraded::Untouched | Upgraded::Broken => None,
        })
    }

    fn deprecation(
        &self,
        rewrite: Rewrite,
        found: Option<&Found>,
        signature_is_known: bool,
    ) -> Deprecation {
        // A retired name may extend an overloaded one, which LLVM then finds in its place.
        let longest = self.outdated().first().map_or(0, |old| old.name.len());
        let found = found.filter(|found| found.name.len() >= longest);
        Deprecation {
            rewrite,
            name_is_current: found.is_some(),
            signature_is_known,
            rustc_refuses: found.is_some_and(|found| self.rustc_compares(found)),
        }
    }

    /// If the name is a retired one that AutoUpgrade knows: the old signature that `declared`
    /// most likely means, and what becomes of it. A retired name may extend an overloaded one.
    fn retired(
        &self,
        found: Option<&Found>,
        declared: &Signature,
    ) -> Answer<Option<(Option<Signature>, Rewrite)>> {
        let current = found.map_or(0, |found| found.name.len());
        for old in self.outdated().iter().filter(|old| old.name.len() > current) {
            let likely = old.likely(self.link_name, declared);
            for probe in likely.clone().into_iter().chain(instances::varied(&old.pattern)) {
                if let Some(rewrite) = self.rewrite(&probe)? {
                    return Ok(Some((likely.filter(|it| *it == probe), rewrite)));
                }
            }
        }
        Ok(None)
    }

    /// The mismatch with the old signature, if the name is a retired one.
    fn retired_mismatch(
        &self,
        found: Option<&Found>,
        declared: &Signature,
    ) -> Answer<Option<Verdict>> {
        Ok(self.retired(found, declared)?.map(|(fitting, rewrite)| {
            Verdict::SignatureMismatch(Mismatch {
                retired: Some(rewrite),
                ..self.against(declared, fitting)
            })
        }))
    }

    /// The verdict on a signature that a current intrinsic does not take.
    fn mismatch(
        &self,
        found: &Found,
        declared: &Signature,
        spelled: Option<Signature>,
    ) -> Answer<Judgement> {
        if let Some(verdict) = self.retired_mismatch(Some(found), declared)? {
            return Ok(Judgement { verdict, expected: None });
        }
        // The pattern is used only for the message, so that of the nearest table is good enough.
        let definition = Table::declaring(self.oracle.llvm()).get(&found.name);
        let pattern = definition.filter(|_| found.overloaded).map(|it| it.pattern());
        let (mut expected, mut fitting_name) = (spelled, None);
        if expected.is_none()
            && let Some(pattern) = &pattern
            && let Some(slots) =
                likely_slots(pattern, &demangle_loosely(self.suffix(found)), declared)
        {
            expected = self.oracle.instance(found, &slots)?;
            fitting_name = expected.as_ref().map(|_| mangle(&found.name, &slots));
        }
        let mismatch =
            Mismatch { fitting_name, pattern, ..self.against(declared, expected.clone()) };
        Ok(Judgement { verdict: Verdict::SignatureMismatch(mismatch), expected })
    }

    /// How `declared` differs from a signature that would fit, and in which releases it would be right.
    fn against(&self, declared: &Signature, fitting: Option<Signature>) -> Mismatch {
        let faults = fitting.as_ref().and_then(|it| bypass::plan(declared, it, self.arch).err());
        let mut right_in = history::releases_taking(self.link_name, declared);
        right_in.retain(|releases| !releases.contains(self.oracle.llvm()));
        Mismatch { faults: faults.unwrap_or_default(), fitting, right_in, ..Mismatch::default() }
    }

    fn unknown(&self) -> Verdict {
        let mut releases = history::releases_having(self.link_name);
        releases.retain(|releases| !releases.contains(self.oracle.llvm()));
        let near = near_names(Table::declaring(self.oracle.llvm()), self.link_name);
        Verdict::Unknown { near, releases }
    }
}
