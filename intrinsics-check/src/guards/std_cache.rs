//! Learns from the active toolchain where its standard library keeps each feature that it detects.
//!
//! rustc compiles a function for each feature that only tests for it. Those are then run on a fleet
//! in which each processor has every bit of the library's cache but one.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::Target;
use intrinsics_core::needs::Feature;
use intrinsics_core::toolchain::Toolchain;

use super::answers::{Answers, FilledCache, claiming, word_of_bits};
use super::fleet::{Family, Fleet};
use super::processors::Processors;
use super::program::{ModuleText, Object, Program};
use super::solver::Run;
use super::value::{Atom, Source, Value};
use super::world::World;

/// The names that only the macro has, each with the target feature that it stands for.
const OTHER_NAMES: [(&str, &str); 4] =
    [("abm", "lzcnt"), ("asimd", "neon"), ("fp", "neon"), ("pmull", "aes")];

/// rustc reports unknown names before it reports unstable ones, and then it succeeds.
const TRIES: usize = 3;

/// The probes take far fewer steps than this.
const BUDGET: usize = 1 << 20;

/// The layout of the cache.
pub(super) struct StdCache {
    symbol: String,
    /// The size of a word, in bits.
    width: u32,
    words: usize,
    /// Each bit, counted through all words, with its feature.
    bits: Vec<(usize, &'static str)>,
}

impl Family {
    /// The macro of the standard library that tests for a feature.
    pub(super) fn detection_macro(self) -> &'static str {
        match self {
            Self::X86 => "is_x86_feature_detected",
            Self::Aarch64 => "std::arch::is_aarch64_feature_detected",
        }
    }
}

impl StdCache {
    pub(super) fn learn(
        rustc: &Toolchain,
        target: &Target,
        family: Family,
        llvm: u32,
    ) -> Result<Self> {
        let own = Feature::all(target.arch()).map(|it| (it.name, it.name));
        let names = Vec::from_iter(own.chain(OTHER_NAMES));
        let text = &compile_probes(rustc, target, family, &names)?;
        let program =
            &Program::link(&[ModuleText { text, crate_name: "probes", group: 0 }], target, family);
        let mut declared = program.modules[0].ir.globals.iter().filter(|it| it.value.is_none());
        let (Some(cache), None) = (declared.next(), declared.next()) else {
            bail!("its tests don't read one variable");
        };
        let width = target.pointer_width();
        let size = program.layout(0).size(&cache.ty).context("its cache has no size")?;
        let mut this = Self {
            symbol: cache.name.to_owned(),
            width,
            words: (size * 8 / width) as usize,
            bits: Vec::new(),
        };
        ensure!(this.words * (width as usize) < Processors::COUNT, "its cache is too large");

        let fleet = &Fleet::uniform(family, target);
        let world =
            &World::new(program, fleet, Answers::new(fleet, Some(this.with_one_bit_clear())), llvm);
        for (index, (_, feature)) in names.into_iter().enumerate() {
            let name = probe_name(index);
            let mut named = program.named_objects().filter_map(|(_, object)| match object {
                Object::Function(_, function) => Some(function.name),
                Object::Global(_, alias) => Some(alias.name),
                Object::Unnamed => None,
            });
            let Some(Atom::Address(probe)) =
                named.find(|it| *it == name).map(|it| program.address_of(0, it))
            else {
                continue;
            };
            let mut run = Run::new(world, None);
            run.enter(probe.object, Processors::ALL, Source::Input);
            let result = run.finish(BUDGET).ok().and_then(|_| run.frames[0].results.first());
            let result =
                result.filter(|it| it.entries().all(|(atom, _)| !matches!(atom, Atom::Unknown(_))));
            let result =
                result.with_context(|| format!("its test for `{feature}` is not understood"))?;
            this.bits.extend(result.set_of(Atom::Integer(0)).iter().map(|bit| (bit, feature)));
        }
        // A test that no bit satisfies is of no use here.
        let never = BTreeSet::from_iter(
            this.bits.iter().filter(|it| it.0 == Processors::COUNT - 1).map(|it| it.1),
        );
        this.bits.retain(|(_, feature)| !never.contains(feature));
        Ok(this)
    }

    /// The cache of a fleet in which each processor lacks the bit with its own index.
    fn with_one_bit_clear(&self) -> FilledCache {
        let word = |word: usize| {
            let ones = u128::MAX >> (128 - self.width);
            let clear =
                |bit: u32| Processors::with(|it| it == word * self.width as usize + bit as usize);
            let lacking = Value::from_iter(
                (0..self.width).map(|bit| (Atom::Integer(ones ^ 1 << bit), clear(bit))),
            );
            lacking.or(&Value::of(Atom::Integer(ones), Processors::ALL - lacking.support()))
        };
        FilledCache { symbol: self.symbol.clone(), words: (0..self.words).map(word).collect() }
    }

    /// Whether the macro's test for a feature is understood.
    pub(super) fn has(&self, feature: &str) -> bool {
        self.bits.iter().any(|(_, name)| *name == feature)
    }

    /// The cache as it is once the library has asked each processor of a fleet.
    pub(super) fn filled(&self, fleet: &Fleet) -> FilledCache {
        let width = self.width as usize;
        let word = |word: usize| {
            let in_word = self.bits.iter().filter(|(bit, _)| bit / width == word);
            let claims = in_word
                .filter_map(|&(bit, name)| Some(((bit % width) as u32, claiming(fleet, name)?)));
            let mut bits = Vec::from_iter(claims);
            // The library takes a word of zero for one that it has not filled, so it sets a spare bit.
            let spare = (0..self.width).rfind(|bit| bits.iter().all(|(used, _)| used != bit));
            bits.extend(spare.map(|bit| (bit, Processors::ALL)));
            word_of_bits(&bits, self.width)
        };
        FilledCache { symbol: self.symbol.clone(), words: (0..self.words).map(word).collect() }
    }
}

fn probe_name(index: usize) -> String {
    format!("probe_{index}")
}

/// The IR of a function for each of `names` that the macro takes. Each has a line of its own, so
/// rustc's errors tell which to leave out.
fn compile_probes(
    rustc: &Toolchain,
    target: &Target,
    family: Family,
    names: &[(&str, &str)],
) -> Result<String> {
    let probe = |(index, (name, _)): (usize, &(&str, &str))| {
        let (function, test) = (probe_name(index), family.detection_macro());
        format!("#[no_mangle] pub fn {function}() -> bool {{ {test}!({name:?}) }}")
    };
    let (mut probes, mut gates) =
        (Vec::from_iter(names.iter().enumerate().map(probe)), BTreeSet::new());
    let folder = tempfile::tempdir()?;
    let mut complaint = String::new();
    for _ in 0..TRIES {
        let heading = String::from_iter(gates.iter().map(|gate| format!("#![feature({gate})]")));
        fs::write(folder.path().join("probes.rs"), format!("{heading}\n{}", probes.join("\n")))?;
        let mut command = rustc.command();
        command.arg(folder.path().join("probes.rs")).args(["--target", target.triple()]);
        command.args([
            "--crate-type=lib",
            "--edition=2021",
            "-O",
            "--emit=llvm-ir",
            "--cap-lints=allow",
        ]);
        command.args(["--error-format=short", "--out-dir"]).arg(folder.path());
        let output = command.env("RUSTC_BOOTSTRAP", "1").stdin(Stdio::null()).output()?;
        if output.status.success() {
            return Ok(fs::read_to_string(folder.path().join("probes.ll"))?);
        }
        complaint = String::from_utf8_lossy(&output.stderr).into_owned();
        for (_, error) in complaint.lines().filter_map(|line| line.split_once("probes.rs:")) {
            let gate = error
                .split_once("unstable library feature ")
                .and_then(|it| it.1.split(['`', '\'']).nth(1));
            let line =
                error.split(':').next().and_then(|it| it.parse::<usize>().ok()?.checked_sub(2));
            match (gate, line.and_then(|index| probes.get_mut(index))) {
                (Some(gate), _) => _ = gates.insert(gate.to_owned()),
                (None, Some(refused)) => refused.clear(),
                (None, None) => {}
            }
        }
    }
    bail!("rustc says: {}", complaint.lines().next().unwrap_or_default())
}
