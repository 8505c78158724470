//! The Rust functions that call a shim as a user's code would, with no traps around it.
//!
//! The traps see one choice of registers. rustc makes others when registers are scarce, when an
//! argument is used again, or when two arguments are one value.

use std::fmt::Write;

use fastrand::Rng;
use intrinsics_core::ValueType;
use intrinsics_core::needs::Feature;

use super::maker::Maker;
use super::processor::RunningProcessor;

/// The slots of the other live values start here, as in the harness.
const FIRST_LIVE_SLOT: usize = 32;

/// The most live values of each bank. No architecture has more registers in one.
const MOST_LIVE: usize = 32;

/// The compiler moves no load or store across it.
const BARRIER: &str = "::core::arch::asm!(\"\", options(nostack, preserves_flags));";

/// How Rust calls a shim.
pub(super) struct ShimCall {
    /// The path of the function, with its const arguments.
    pub(super) path: String,
    pub(super) params: Vec<ValueType>,
    pub(super) results: usize,
}

/// A function into which the shim is inlined.
pub(super) struct Caller {
    features: Vec<String>,
    /// For each parameter, the slot of its argument. That is its own, or an earlier one of its type.
    pub(super) sources: Vec<usize>,
    /// The slots of the arguments that are used again after the call.
    kept: Vec<usize>,
    /// The Rust types of the other values that are alive across the call.
    live: Vec<String>,
}

impl ShimCall {
    /// The function `name`, which loads the arguments, calls `callee` and stores the results.
    pub(super) fn plain(&self, name: &str, callee: &str) -> String {
        let arguments = (0..self.params.len()).map(|slot| format!("take(from, {slot})"));
        function(name, &self.statements(callee, arguments))
    }

    /// The function `through_pointer`, which has no target features and can't inline the shim.
    pub(super) fn through_pointer(&self) -> String {
        let params = vec!["_"; self.params.len()].join(", ");
        let callee = format!("::core::hint::black_box::<unsafe fn({params}) -> _>({})", self.path);
        self.plain("through_pointer", &callee)
    }

    fn statements(&self, callee: &str, arguments: impl Iterator<Item = String>) -> String {
        let stores: String = match self.results {
            1 => "put(to, 0, results);\n".to_owned(),
            count => (0..count).map(|slot| format!("put(to, {slot}, results.{slot});\n")).collect(),
        };
        format!("let results = {callee}({});\n{stores}", Vec::from_iter(arguments).join(", "))
    }
}

impl Caller {
    /// It has the shim's `features`, and at times a wider one. Each argument is a value of its own.
    pub(super) fn random(
        rng: &mut Rng,
        call: &ShimCall,
        features: &[String],
        maker: &Maker,
        processor: &RunningProcessor,
    ) -> Self {
        let is_stable = |name: &&str| {
            Feature::named(maker.target.arch(), name).is_some_and(|it| it.is_stable_in(maker.rustc))
        };
        let wider = processor.random_widening(rng).filter(is_stable).filter(|_| rng.bool());
        let features = Vec::from_iter(features.iter().cloned().chain(wider.map(str::to_owned)));
        let widest = maker.arch.vector_bits(features.iter().map(String::as_str));
        let mut live = vec!["usize".to_owned(); rng.usize(..=MOST_LIVE)];
        for _ in 0..rng.usize(..=MOST_LIVE) {
            live.push(match rng.u8(..4) {
                0 => "f64".to_owned(),
                _ => format!("Vector<{}>", widest / 64),
            });
        }
        rng.shuffle(&mut live);
        let (sources, kept_of_four) = (Vec::from_iter(0..call.params.len()), rng.u8(..=4));
        let kept = sources.iter().copied().filter(|_| rng.u8(..4) < kept_of_four).collect();
        Self { features, sources, kept, live }
    }

    /// Passes one value for several parameters of a type.
    pub(super) fn share_arguments(&mut self, rng: &mut Rng, call: &ShimCall) {
        for (index, ty) in call.params.iter().enumerate() {
            let earlier = Vec::from_iter((0..index).filter(|it| call.params[*it] == *ty));
            if let Some(other) = rng.choice(earlier).filter(|_| rng.bool()) {
                self.sources[index] = self.sources[other];
                self.kept.retain(|slot| *slot != index);
            }
        }
    }

    /// The function `inlined`. After the call it writes each live value back to its slot, so a slot
    /// changes only if the shim has overwritten a register.
    pub(super) fn function(&self, call: &ShimCall) -> String {
        let mut body = String::new();
        let live_slots = FIRST_LIVE_SLOT..FIRST_LIVE_SLOT + self.live.len();
        for (slot, ty) in live_slots.clone().zip(&self.live) {
            _ = writeln!(body, "let v{slot}: {ty} = take(from, {slot});");
        }
        _ = writeln!(body, "{BARRIER}");
        for slot in (0..self.sources.len()).filter(|slot| self.sources[*slot] == *slot) {
            _ = writeln!(body, "let v{slot} = take(from, {slot});");
        }
        body += &call.statements(&call.path, self.sources.iter().map(|slot| format!("v{slot}")));
        _ = writeln!(body, "{BARRIER}");
        for slot in self.kept.iter().copied().chain(live_slots) {
            _ = writeln!(body, "put(from, {slot}, v{slot});");
        }
        let features =
            self.features.iter().map(|it| format!("#[target_feature(enable = {it:?})]\n"));
        String::from_iter(features) + &function("inlined", &body)
    }
}

fn function(name: &str, body: &str) -> String {
    format!("#[inline(never)]\npub unsafe fn {name}(from: *mut u8, to: *mut u8) {{\n{body}}}\n")
}
