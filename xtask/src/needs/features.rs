//! Learns which features a call needs, on the back ends of CPUs.
//!
//! A clause is recorded only when the call fails with every feature on but the clause's, and those
//! that imply them. So whatever else a user turns on, it can't help.

use std::collections::{BTreeSet, HashMap};

use intrinsics_core::arch::is_for_scalable_vectors;
use intrinsics_core::live::Machine;
use intrinsics_core::needs::Feature;
use intrinsics_db::{Definition, Lanes, Scalar, Table, Type, ValueType};
use intrinsics_rules::Term;

use super::call::{Bench, EMPTY, ProbedCall, machine};
use super::family::Family;
use super::immediates;
use super::rows::{NewRows, row};
use super::subtargets::Subtargets;

/// Features, each by its place in `Learner::names`.
type Set = BTreeSet<usize>;

/// Features of which one is needed.
type Clause = Vec<String>;

const ELEMENTS: [(Scalar, u32); 8] = [
    (Scalar::Int(32), 32),
    (Scalar::Float, 32),
    (Scalar::Int(8), 8),
    (Scalar::Int(16), 16),
    (Scalar::Int(64), 64),
    (Scalar::Half, 16),
    (Scalar::BFloat, 16),
    (Scalar::Double, 64),
];

pub(super) fn probe(
    bench: &Bench,
    family: &Family,
    subtargets: &Subtargets,
    table: Table,
    intrinsics: &[Definition],
) -> NewRows {
    let learner = |machine| Learner::new(bench, family, subtargets, machine);
    let mut learners: Vec<_> = family.machines.iter().copied().map(learner).collect();
    let mut found = NewRows::default();
    for &intrinsic in intrinsics {
        let (mut answers, mut example) = (Vec::new(), None);
        for call in instances(table, intrinsic, family.vector_bits) {
            for learner in &mut learners {
                let Some(call) = bench.settle(&call, &learner.fullest) else { continue };
                answers.push(learner.learn(&call.ir()));
                if intrinsic.is_overloaded() && family.vector_bits.len() > 1 {
                    let own = common(subtargets, &answers[answers.len() - 1..]);
                    found.needs.extend(own.map(|needs| (call.link_name.clone(), needs)));
                }
                example.get_or_insert((call, learner.fullest.clone()));
            }
        }
        let name = intrinsic.name().to_owned();
        if let Some((call, machine)) = example.filter(|_| !intrinsic.is_overloaded()) {
            let values = immediates::probe(bench, family.name, &call, &machine);
            found.immediates.extend(values.into_iter().map(|it| (name.clone(), it)));
        }
        found.needs.extend(common(subtargets, &answers).map(|needs| (name, needs)));
    }
    found
}

/// A call for each common type of element, as a scalar and as a vector of each width.
pub(crate) fn instances(table: Table, intrinsic: Definition, widths: &[u32]) -> Vec<ProbedCall> {
    // An overloaded intrinsic for scalable vectors has too many instances to try.
    if intrinsic.is_overloaded() && is_for_scalable_vectors(intrinsic.name()) {
        return Vec::new();
    }
    let pattern = intrinsic.pattern();
    let slots = |lanes, element, bits| {
        let choices = [
            ValueType { lanes, element },
            ValueType { lanes, element: Scalar::Int(bits) },
            ValueType { lanes, element: Scalar::Float },
            ValueType::scalar(Scalar::Ptr(0)),
            ValueType { lanes: Lanes::Fixed(128 / bits), element },
        ];
        let choose = |term: &Term| match term {
            Term::Any(_, constraint) => choices.into_iter().find(|it| constraint.admits(*it)),
            _ => None,
        };
        let filling = pattern.terms.iter().filter(|term| term.fills().is_some());
        filling.map(|term| choose(term).map(Type::from)).collect::<Option<Vec<_>>>()
    };
    let choices = ELEMENTS.into_iter().flat_map(|(element, bits)| {
        let vectors = widths.iter().map(move |width| Lanes::Fixed(width / bits));
        [Lanes::None].into_iter().chain(vectors).map(move |lanes| slots(lanes, element, bits))
    });
    let choices: BTreeSet<_> = choices.flatten().collect();
    choices.iter().filter_map(|slots| ProbedCall::new(table, intrinsic, slots)).collect()
}

/// The row of what all the answers need, unless they differ and share nothing.
fn common(subtargets: &Subtargets, answers: &[Vec<Clause>]) -> Option<String> {
    let is_shared = |clause: &&Clause| {
        answers.iter().all(|answer| answer.iter().any(|other| subtargets.entails(other, clause)))
    };
    let shared: BTreeSet<_> = answers.iter().flatten().filter(is_shared).collect();
    let first = answers.first()?;
    let is_partial = answers.iter().any(|answer| answer != first);
    let clauses = shared.iter().map(|clause| clause.join("|"));
    (!is_partial || !shared.is_empty()).then(|| row(clauses, is_partial.then_some("partial")))
}

/// What a call was found to need. Intrinsics with like names mostly share one.
struct ProbeResult {
    clauses: Vec<Clause>,
    enough: Machine,
    too_little: Vec<Machine>,
}

struct Learner<'a> {
    bench: &'a Bench,
    machine: (&'a str, &'a str),
    /// The features that are switched, each after those that it implies.
    names: Vec<&'a str>,
    closures: Vec<Set>,
    architectures: &'static [&'static str],
    in_rustc: BTreeSet<&'static str>,
    /// As many features as go together.
    all: Set,
    fullest: Machine,
    /// The latest first.
    results: Vec<ProbeResult>,
    validity: HashMap<Set, bool>,
}

impl<'a> Learner<'a> {
    fn new(
        bench: &'a Bench,
        family: &Family,
        subtargets: &'a Subtargets,
        (triple, cpu): (&'a str, &'a str),
    ) -> Self {
        let is_mode = |name: &str| family.is_mode(name);
        let in_rustc = family.architectures().iter().flat_map(|arch| Feature::all(arch));
        let in_rustc: BTreeSet<_> = in_rustc.flat_map(Feature::in_llvm).collect();
        let is_switched = |name: &&str| {
            let mut implied = subtargets.features[*name].iter();
            !is_mode(name) && !implied.any(|it| is_mode(it) && !subtargets.cpus[cpu].contains(it))
        };
        let mut names: Vec<_> =
            subtargets.features.keys().map(String::as_str).filter(is_switched).collect();
        names.sort_by_key(|name| subtargets.features[*name].len());
        let closure = |name: &&str| {
            (0..names.len()).filter(|it| subtargets.features[*name].contains(names[*it])).collect()
        };
        let mut learner = Self {
            bench,
            machine: (triple, cpu),
            closures: names.iter().map(closure).collect(),
            names,
            architectures: family.architectures(),
            in_rustc,
            all: Set::new(),
            fullest: machine(triple, cpu, ""),
            results: Vec::new(),
            validity: HashMap::new(),
        };
        // Otherwise no failure would count, and every call would seem to need nothing.
        assert!(learner.is_valid(&Set::new()), "{triple} has a mode among its switched features");
        // Of two features that exclude each other, the one that rustc knows is the likelier used.
        let mut order = Vec::from_iter(0..learner.names.len());
        order.sort_by_key(|&it| (!learner.in_rustc.contains(learner.names[it]), usize::MAX - it));
        let mut all = Set::new();
        learner.grow(&mut all, &order, &mut Vec::new(), &Self::is_valid);
        (learner.fullest, learner.all) = (learner.machine_with(&all), all);
        learner
    }

    fn machine_with(&self, set: &Set) -> Machine {
        let off = (0..self.names.len()).filter(|it| !set.contains(it)).map(|it| ('-', it));
        let settings = off.chain(set.iter().map(|it| ('+', *it)));
        let settings: Vec<_> =
            settings.map(|(sign, it)| format!("{sign}{}", self.names[it])).collect();
        machine(self.machine.0, self.machine.1, &settings.join(","))
    }

    /// LLVM refuses some combinations whatever the code, which says nothing about a call.
    fn is_valid(&mut self, set: &Set) -> bool {
        let (bench, machine) = (self.bench, self.machine_with(set));
        *self.validity.entry(set.clone()).or_insert_with(|| bench.compiles(EMPTY, &machine))
    }

    /// Adds to `set` as many of `candidates` as keep `holds` true.
    fn grow(
        &mut self,
        set: &mut Set,
        candidates: &[usize],
        refused: &mut Vec<usize>,
        holds: &impl Fn(&mut Self, &Set) -> bool,
    ) {
        let is_open = |it: &usize| {
            !set.contains(it) && !refused.iter().any(|other| self.closures[*it].contains(other))
        };
        let open: Vec<_> = candidates.iter().copied().filter(is_open).collect();
        let larger = open.iter().flat_map(|it| &self.closures[*it]).chain(&*set).copied().collect();
        if open.is_empty() || holds(self, &larger) {
            *set = larger;
        } else if let [only] = open[..] {
            refused.push(only);
        } else {
            let (first, second) = open.split_at(open.len() / 2);
            self.grow(set, first, refused, holds);
            self.grow(set, second, refused, holds);
        }
    }

    /// The clauses of a module that compiles with all features.
    fn learn(&mut self, ir: &str) -> Vec<Clause> {
        let fits = |result: &ProbeResult| {
            self.bench.compiles(ir, &result.enough)
                && !result.too_little.iter().any(|machine| self.bench.compiles(ir, machine))
        };
        let result = match self.results.iter().take(LESSONS_TRIED).position(fits) {
            Some(index) => self.results.remove(index),
            None => self.search(ir),
        };
        self.results.insert(0, result);
        self.results[0].clauses.clone()
    }

    /// Whether rustc has it imply one of `others`, as with `relaxed-simd`, where LLVM does not.
    fn is_roundabout(&self, name: &str, others: &[&str]) -> bool {
        let features = self.architectures.iter().filter_map(|arch| Feature::named(arch, name));
        features.flat_map(Feature::implied).any(|it| it != name && others.contains(&it))
    }

    fn search(&mut self, ir: &str) -> ProbeResult {
        let fails = |this: &mut Self, set: &Set| {
            !this.bench.compiles(ir, &this.machine_with(set)) && this.is_valid(set)
        };
        let candidates = Vec::from_iter(self.all.clone());
        let (mut chosen, mut clauses, mut too_little) = (Set::new(), Vec::new(), Vec::new());
        while fails(self, &chosen) {
            let (mut most, mut clause) = (chosen.clone(), Vec::new());
            self.grow(&mut most, &candidates, &mut clause, &fails);
            let names: Vec<_> = clause.iter().map(|it| self.names[*it]).collect();
            clause.sort_by_key(|&it| {
                let name = self.names[it];
                (!self.in_rustc.contains(name), self.is_roundabout(name, &names), it)
            });
            let Some(&best) = clause.first() else { break };
            chosen.extend(&self.closures[best]);
            clauses.push(clause.iter().map(|it| self.names[*it].to_owned()).collect());
            too_little.push(self.machine_with(&most));
        }
        clauses.sort();
        ProbeResult { clauses, enough: self.machine_with(&chosen), too_little }
    }
}

/// Beyond this many, a search is cheaper than making their machines again.
const LESSONS_TRIED: usize = 16;
