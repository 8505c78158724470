//! The differential test of a table against its libLLVM.

use std::fmt::Debug;

use anyhow::{Context, Result, ensure};
use intrinsics_core::live::Live;
use intrinsics_core::oracle::{Found, Questions};
use intrinsics_core::{Oracle, mangle};
use intrinsics_db::{Definition, Pattern, Scalar, Signature, Table, Type, ValueType};
use intrinsics_rules::{Derivation, Term};

use crate::sample::Sampler;

pub(crate) const SAMPLES: usize = 12;

/// The generator's own samples use seed 0.
const SEED: u64 = 1;

pub(crate) fn run(live: &Live, samples: usize) -> Result<()> {
    let major = live.llvm();
    let table = Table::of(major).with_context(|| format!("no table for LLVM {major}"))?;
    let mut comparison =
        Comparison { table, live, samples, counts: Counts::default(), differences: 0 };
    for definition in table.intrinsics() {
        comparison.intrinsic(definition)?;
    }
    let Counts { plain, overloaded, valid, invalid, explained } = comparison.counts;
    println!(
        "LLVM {major}: {plain} plain intrinsics; {overloaded} overloaded ones in {valid} valid and \
         {invalid} invalid instances; {explained} left out as undefined in LLVM; {} differences",
        comparison.differences
    );
    ensure!(plain > 0 && valid > 0 && invalid > 0, "nothing was compared");
    ensure!(comparison.differences == 0, "the table disagrees with LLVM {major}");
    Ok(())
}

#[derive(Default)]
struct Counts {
    plain: usize,
    overloaded: usize,
    valid: usize,
    invalid: usize,
    explained: usize,
}

struct Comparison<'a> {
    table: Table,
    live: &'a Live,
    samples: usize,
    counts: Counts,
    differences: usize,
}

impl Comparison<'_> {
    /// Puts one question to both oracles, and gives the table's answer.
    fn both<T: PartialEq + Debug>(
        &mut self,
        subject: &str,
        ask: impl Fn(&dyn Questions) -> Result<T, intrinsics_core::OracleError>,
    ) -> Result<T> {
        let (ours, theirs) = (ask(&self.table)?, ask(self.live)?);
        if ours != theirs {
            println!("{subject}: the table says {ours:?}, LLVM says {theirs:?}");
            self.differences += 1;
        }
        Ok(ours)
    }

    fn intrinsic(&mut self, definition: Definition) -> Result<()> {
        let (name, pattern) = (definition.name(), definition.pattern());
        let found = Found { name: name.to_owned(), overloaded: definition.is_overloaded() };
        for link_name in [name, &format!("{name}.v4i32"), &name[..name.len() - 1]] {
            self.both(link_name, |oracle| oracle.lookup(link_name))?;
        }
        // The generator gives the reason.
        if pattern.terms.contains(&Term::Exact(ValueType::scalar(Scalar::ExnRef))) {
            self.counts.explained += 1;
            return Ok(());
        }
        if !found.overloaded {
            self.counts.plain += 1;
            return self.both(name, |oracle| oracle.instance(&found, &[])).map(drop);
        }
        self.counts.overloaded += 1;
        let mut sampler = Sampler::for_name(name, SEED);
        let instances = sampler.instances(&pattern, self.samples);
        ensure!(!instances.is_empty(), "found no instance of {name}: {pattern}");
        for (slots, signature) in instances {
            self.both(&mangle(name, &slots), |oracle| oracle.instance(&found, &slots))?;
            for signature in [altered(&signature, &mut sampler), signature] {
                if halves_the_indivisible(&pattern, &signature) {
                    self.counts.explained += 1;
                    continue;
                }
                let subject = format!("{name} as `{signature}`");
                match self.both(&subject, |oracle| oracle.canonical_name(&found, &signature))? {
                    Some(_) => self.counts.valid += 1,
                    None => self.counts.invalid += 1,
                }
            }
        }
        Ok(())
    }
}

/// Whether matching may need a type of half the width of one that has none, such as `half` or
/// `i1`. LLVM assumes that it never happens, and gives an arbitrary answer. The table says no.
fn halves_the_indivisible(pattern: &Pattern, signature: &Signature) -> bool {
    let types = signature.result.parts().iter().chain(&signature.params);
    let filling = pattern.terms.iter().zip(types).filter(|(term, _)| term.fills().is_some());
    let slots: Vec<_> = filling.map(|(_, ty)| ty.value().filter(|it| it.is_vector())).collect();
    pattern.terms.iter().any(|term| match *term {
        Term::Derived(slot, halving @ (Derivation::Truncated | Derivation::Subdivided(_))) => {
            let source = slots.get(usize::from(slot)).copied().flatten();
            source.is_some_and(|source| halving.apply(source).is_none())
        }
        _ => false,
    })
}

/// The signature with one type changed, or with a parameter more or fewer.
fn altered(signature: &Signature, sampler: &mut Sampler) -> Signature {
    let Signature { result, mut params, variadic } = signature.clone();
    let mut results = result.parts().to_vec();
    let mut types: Vec<_> = results.iter_mut().chain(&mut params).collect();
    match (sampler.0.u8(..12), sampler.0.usize(..types.len())) {
        (0, _) => _ = params.pop(),
        (1, _) => params.push(sampler.value().into()),
        (2, index) => {
            *types[index] = Type::Struct { fields: vec![Scalar::Int(8).into(); 2], packed: false };
        }
        (_, index) => *types[index] = sampler.akin(types[index].value()).into(),
    }
    Signature { result: Type::from_results(results), params, variadic }
}
