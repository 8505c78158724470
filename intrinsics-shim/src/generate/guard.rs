//! The targets on which a shim's Rust is right, for source that may be built for any.

use crate::rules::{WholeBuild, assembly_since};
use intrinsics_core::Target;
use intrinsics_core::needs::Feature;

use crate::generate::AssemblyShim;
use crate::generate::isa::{CfgTerm, ObjectFormat, features};
use crate::refusal::Reason;

impl AssemblyShim {
    /// The targets on which [`AssemblyShim::body`] is right, as `all(key = "value", not(key = "value"), ..)`.
    ///
    /// It is to be evaluated against `Target::cfg`, which has the unstable target features too.
    pub fn conditions(&self) -> String {
        all(&self.relied_on(&|_| true))
    }

    /// The same for `#[cfg]`, which on some stable Rust shows only a part of the features.
    pub(crate) fn guard(&self) -> Result<String, Reason> {
        let (isa, own) = (self.processor.isa, &self.processor.target);
        let is_stable = |name: &str| {
            let known = Feature::named(isa.arch(), name).zip(assembly_since(isa.arch()));
            known.is_some_and(|(feature, since)| feature.is_stable_in(since))
        };
        let mut conditions = self.relied_on(&is_stable);
        let accesses_memory =
            !self.is_inline() || !matches!(self.plan.purity(), Some(("nomem", _)));
        // Without `target_abi`, only a feature tells in which registers a call passes floats.
        let is_abi_hidden = self.calls() && CfgTerm::same(own, "target_abi").value.is_empty();
        for other in Target::of_arch(isa.arch()) {
            if !conditions.iter().all(|condition| condition.holds_on(&other)) {
                continue;
            }
            let differs =
                |name: &&str| !CfgTerm::as_on(own, "target_feature", name).holds_on(&other);
            if is_abi_hidden && isa.float_abi_features().iter().any(differs) {
                return Err(Reason::Unsupported(format!(
                    "`#[cfg]` can't keep its code from {other}, whose runtime passes floats otherwise"
                )));
            }
            if WholeBuild::plain(other.clone()).forbids_code_of(own, accesses_memory) {
                let others = ["target_env", "target_os"].map(|key| CfgTerm::same(&other, key));
                let telling =
                    others.into_iter().find(|it| !it.value.is_empty() && !it.holds_on(own));
                conditions.extend(telling.map(|it| CfgTerm { holds: false, ..it }));
            }
        }
        Ok(all(&conditions))
    }

    /// Whether it calls the runtime.
    fn calls(&self) -> bool {
        self.arms.iter().any(|(code, _)| !code.template().callees.is_empty())
    }

    /// `is_visible` tells the features that may be named.
    fn relied_on(&self, is_visible: &dyn Fn(&str) -> bool) -> Vec<CfgTerm> {
        let (processor, target) = (&self.processor, &self.processor.target);
        let same = |key| CfgTerm::same(target, key);
        let calls = self.calls();
        let has_constants = self.arms.iter().any(|(code, _)| code.template().has_constants);

        let mut all = Vec::from(["target_arch", "target_pointer_width", "target_endian"].map(same));
        let has_floats = processor.vector_bits > 0;
        if let Some(name) = processor.isa.float_feature().filter(|_| has_floats || calls) {
            all.push(CfgTerm { key: "target_feature", value: name.to_owned(), holds: has_floats });
        }
        all.extend(processor.isa.conditions(target));
        all.retain(|it| it.key != "target_feature" || is_visible(&it.value));
        if calls {
            all.extend(["target_os", "target_env"].map(same));
        } else if has_constants && processor.format != ObjectFormat::Elf {
            all.push(same("target_os"));
        } else if has_constants {
            all.push(CfgTerm::as_on(target, "target_vendor", "apple"));
        }
        // The code may use what its target has beyond the architecture's least, as Apple's do.
        let least = Target::of_arch(processor.isa.arch()).next();
        let is_beyond = |name: &str| {
            !least.iter().flat_map(features).any(|it| it == name)
                && !all.contains(&CfgTerm::as_on(target, "target_feature", name))
        };
        if features(target).any(is_beyond) {
            all.extend(["target_os", "target_env"].map(same));
        }
        all
    }
}

fn all(conditions: &[CfgTerm]) -> String {
    let is_first = |(index, it): &(usize, &CfgTerm)| !conditions[..*index].contains(it);
    let distinct = conditions.iter().enumerate().filter(is_first).map(|(_, it)| it.to_string());
    format!("all({})", Vec::from_iter(distinct).join(", "))
}
