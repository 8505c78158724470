//! Finding out what a release's AutoUpgrade makes of outdated declarations.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_core::live::Live;
use intrinsics_core::mangle;
use intrinsics_core::oracle::{Questions, Upgraded};
use intrinsics_db::{Pattern, Rewrite, Scalar, Signature, Type, ValueType, stems};
use intrinsics_rules::{Cast, Term};

use crate::opt::Opt;
use crate::sample::{Instance, Sampler, UNREAL_LANES};
use crate::tablegen::Intrinsic;
use crate::timeline::Fact;

/// How many instances of an overloaded name are tried.
#[derive(Clone, Copy)]
struct Samples {
    first: usize,
    /// If none of those is rewritten.
    when_none: usize,
    /// If they fare differently.
    when_mixed: usize,
}

/// The rows of `upgrades.tsv`, given the signatures of all earlier releases.
pub(crate) fn probe(
    live: &Live,
    current: &[Intrinsic],
    mut earlier: BTreeSet<Fact>,
) -> Result<BTreeSet<Fact>> {
    drop_current(&mut earlier, current);
    for Intrinsic { name, pattern, properties, .. } in current {
        earlier.extend(guesses(pattern).map(|guess| (name.clone(), guess.to_string())));
        // AutoUpgrade fills in the last arguments if they have defaults.
        for (param, _) in &properties.defaults {
            let terms = pattern.terms[..pattern.results + param].to_vec();
            earlier.insert((name.clone(), Pattern::new(terms, pattern.results, false).to_string()));
        }
    }
    rows(live, &earlier, Samples { first: 48, when_none: 0, when_mixed: 400 })
}

/// The rows of `upgrades.tsv` for an old release, whose `opt` is asked. Each question starts a
/// process, so fewer instances are tried. An overloaded name is tried only if `later`, the rows of a
/// newer release, have it: LLVM keeps its rewrites for the sake of old bitcode.
pub(crate) fn probe_old(
    opt: &Opt,
    current: &[Intrinsic],
    mut earlier: BTreeSet<Fact>,
    later: &BTreeSet<Fact>,
) -> Result<BTreeSet<Fact>> {
    let upgraded: BTreeSet<_> = later.iter().flat_map(|(name, _)| stems(name)).collect();
    let is_plain = |pattern: &str| pattern.parse::<Pattern>().is_ok_and(|it| it.slots() == 0);
    earlier.retain(|(name, pattern)| is_plain(pattern) || upgraded.contains(name.as_str()));
    // These have the guesses that proved right.
    let names: BTreeSet<_> = current.iter().map(|it| &it.name).collect();
    let old_signature = |(name, row): &Fact| Some((name.clone(), row.split_once('\t')?.0.into()));
    earlier.extend(later.iter().filter(|(name, _)| names.contains(name)).filter_map(old_signature));
    drop_current(&mut earlier, current);
    rows(opt, &earlier, Samples { first: 6, when_none: 32, when_mixed: 32 })
}

fn drop_current(earlier: &mut BTreeSet<Fact>, current: &[Intrinsic]) {
    for Intrinsic { name, pattern, .. } in current {
        let unconditional = Pattern::new(pattern.terms.clone(), pattern.results, pattern.variadic);
        earlier.remove(&(name.clone(), unconditional.to_string()));
        earlier.remove(&(name.clone(), pattern.to_string()));
    }
}

fn rows(llvm: &dyn Questions, old: &BTreeSet<Fact>, samples: Samples) -> Result<BTreeSet<Fact>> {
    let mut rows = BTreeSet::new();
    for (name, pattern) in old {
        rows.extend(Probe { llvm, name, old: &pattern.parse()? }.rows(samples)?);
    }
    Ok(rows)
}

/// Signatures that a current intrinsic may have had in a release too old to install: with
/// stand-ins, without its last flag, or with a wider last immediate. AutoUpgrade is the judge.
fn guesses(pattern: &Pattern) -> impl Iterator<Item = Pattern> {
    let int = |bits| Term::Exact(ValueType::scalar(Scalar::Int(bits)));
    let stand_in = |term: &Term| match term {
        Term::Exact(ty) => Cast::stand_in(*ty).map_or(*term, |(ty, _)| Term::Exact(ty)),
        _ => *term,
    };
    let mut guesses = vec![pattern.terms.iter().map(stand_in).collect()];
    match &pattern.terms[..] {
        [rest @ .., last] if rest.len() > pattern.results && *last == int(1) => {
            guesses.push(rest.to_vec())
        }
        [rest @ .., last] if rest.len() > pattern.results && *last == int(8) => {
            guesses.push([rest, &[int(32)]].concat());
        }
        _ => {}
    }
    let new = guesses.into_iter().filter(|terms| *terms != pattern.terms);
    new.map(|terms| Pattern::new(terms, pattern.results, pattern.variadic))
}

fn has_unreal_lanes((slots, _): &Instance) -> bool {
    slots.iter().filter_map(Type::value).any(|slot| slot.lanes.count() == Some(UNREAL_LANES))
}

struct Probe<'a> {
    llvm: &'a dyn Questions,
    name: &'a str,
    old: &'a Pattern,
}

impl Probe<'_> {
    fn rows(&self, Samples { first, when_none, when_mixed }: Samples) -> Result<Vec<Fact>> {
        let (mut rewritten, mut untouched) = self.try_instances(first)?;
        if rewritten.is_empty() && when_none > first {
            (rewritten, untouched) = self.try_instances(when_none)?;
        }
        if rewritten.is_empty() {
            return Ok(Vec::new());
        }
        // Some rewrites skip suffixes that no release with the old name could spell.
        let mut is_general = untouched < rewritten.len() && self.old.slots() > 0;
        if !is_general {
            rewritten = self.try_instances(when_mixed)?.0;
            // A rewrite that takes any number of lanes has too many instances to list.
            is_general = rewritten.iter().any(|(instance, _)| has_unreal_lanes(instance));
        }
        if is_general {
            let rewrite = self.common(rewritten.iter().map(|(_, rewrite)| rewrite))?;
            return Ok(vec![(self.name.to_owned(), format!("{}\t{rewrite}", self.old))]);
        }
        // AutoUpgrade looks at the types, so each instance that it rewrites gets its own row.
        let row = |((slots, signature), rewrite): (Instance, Rewrite)| {
            (mangle(self.name, &slots), format!("{signature}\t{rewrite}"))
        };
        Ok(rewritten.into_iter().map(row).collect())
    }

    /// The instances that are rewritten, and the number of those that are left invalid.
    fn try_instances(&self, count: usize) -> Result<(Vec<(Instance, Rewrite)>, usize)> {
        let (mut rewritten, mut untouched) = (Vec::new(), 0);
        for instance in Sampler::for_name(self.name, 0).instances(self.old, count) {
            let link_name = mangle(self.name, &instance.0);
            let is_current = self.is_current(&link_name, &instance.1)?;
            match self.llvm.upgrade(&link_name, &instance.1)? {
                Upgraded::Rewritten(_) if is_current == Some(true) => {}
                Upgraded::Rewritten(rewrite) => rewritten.push((instance, rewrite)),
                Upgraded::Untouched if link_name.contains(".nxv") => {}
                Upgraded::Untouched => untouched += usize::from(is_current.is_none()),
                Upgraded::Broken => {}
            }
        }
        Ok((rewritten, untouched))
    }

    /// `None` if the signature is not valid under this name, else whether the name is canonical.
    fn is_current(&self, link_name: &str, signature: &Signature) -> Result<Option<bool>> {
        let Some(found) = self.llvm.lookup(link_name)? else { return Ok(None) };
        Ok(self.llvm.canonical_name(&found, signature)?.map(|canonical| canonical == link_name))
    }

    /// What holds for all the instances, with the suffixes taken off.
    fn common<'r>(&self, rewrites: impl Iterator<Item = &'r Rewrite>) -> Result<Rewrite> {
        let (mut names, mut all_renamed) = (BTreeSet::new(), true);
        for rewrite in rewrites {
            all_renamed &= matches!(rewrite, Rewrite::Renamed(_));
            for name in rewrite.to_string().split(' ').skip(1) {
                names.insert(self.llvm.lookup(name)?.map_or_else(|| name.to_owned(), |it| it.name));
            }
        }
        let mut names = Vec::from_iter(names);
        Ok(if all_renamed && names.len() == 1 {
            Rewrite::Renamed(names.remove(0))
        } else {
            Rewrite::Replaced(names)
        })
    }
}
